import { asObject, asTime, type JsonObject } from "../../../base/json-fields.ts";
import type { Masker } from "../../../masking/masker.ts";
import { idCell, jsonCell } from "../../../tables/cells.ts";
import type { loggedFields } from "../tables.ts";
import type { DecodedRow, RecordOrigin } from "./decoder.ts";

export function decodeLoggedFields(
  record: JsonObject,
  origin: RecordOrigin,
  masker: Masker,
): DecodedRow<typeof loggedFields> & { logged_at: string | undefined } {
  const loggedAt = asTime(record.loggedAt);
  return {
    run_id: idCell(record.runId),
    run_date: (loggedAt ?? origin.date).slice(0, 10),
    logged_at: loggedAt,
    fields: jsonCell(asObject(record.customFields), masker),
    raw_record: origin.position,
  };
}
