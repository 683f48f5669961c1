// The rows of archived Activity Log pages and gateway logs.
import { parseRawPath } from "../../archive/paths.ts";
import { type RawResponse, readResponses } from "../../archive/raw-file.ts";
import { asTime } from "../../base/json-fields.ts";
import { GATEWAY_LOGS } from "../../services/run-kinds.ts";
import type { Row } from "../../sql/table.ts";
import { idCell, nameCell } from "../../tables/cells.ts";
import type { Batch } from "../../tables/keyed/batch.ts";
import { type DecodeTask, decodeTask, type RawFile } from "../../tables/keyed/decode-task.ts";
import { readSaved } from "../runs/import/read-saved.ts";
import { type EventRow, eventsIn, rowOfEvent } from "./events.ts";
import { rowOfGatewayRecord } from "./gateway.ts";
import { activityLogEvents } from "./tables.ts";

export const decodeEvents: DecodeTask<undefined, undefined> = decodeTask("decodeEvents", (batch) => ({
  decode: (file) => addRows(batch, file),
  notes: undefined,
}));

function addRows(batch: Batch, { path, bytes }: RawFile): void {
  const { kind, source, sequence } = parseRawPath(path) ?? {};
  for (const [place, response] of [...readResponses(bytes)].entries()) {
    const observedAt = asTime(response.receivedAt);
    for (const event of kind === GATEWAY_LOGS
      ? gatewayRows(response)
      : eventsIn(response.body).events.map(rowOfEvent)) {
      if (!event?.occurred_at) continue;
      const row: Row = event;
      for (const name in event) {
        const [type] = activityLogEvents.columns[name as keyof EventRow];
        row[name] = (type === "name" ? nameCell : idCell)(row[name]);
      }
      batch.add(
        activityLogEvents,
        Object.assign(row, {
          source,
          run_date: String(event.occurred_at).slice(0, 10),
          commit_sequence: sequence,
          observed_at: observedAt,
          raw_path: path,
          raw_response: place,
        }),
      );
    }
  }
}

function gatewayRows(response: RawResponse): (EventRow | undefined)[] {
  return readSaved(response.body, response).requests.map(({ row }) => rowOfGatewayRecord(row));
}
