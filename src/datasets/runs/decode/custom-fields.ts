import { jsonOrUndefined } from "../../../base/json.ts";
import { asText, type JsonObject } from "../../../base/json-fields.ts";
import type { Masker } from "../../../masking/masker.ts";
import { kindOfMember } from "../../../masking/members.ts";
import { maskFor } from "../../../masking/values.ts";
import { jsonCell } from "../../../tables/cells.ts";
import type { CustomField } from "../custom-field.ts";

/** The fields that a record has, as a JSON object with secrets masked, or undefined when it has none. */
export function customFieldsOf(record: JsonObject, fields: CustomField[], masker: Masker): string | undefined {
  const activityName = asText(record.activityName)?.toLowerCase();
  const found = fields
    .filter(({ activity }) => !activity || activity.toLowerCase() === activityName)
    .map(({ name, path }) => [name, valueAt(record, path)])
    .filter(([, value]) => value !== undefined);
  return found.length > 0 ? jsonCell(Object.fromEntries(found), masker) : undefined;
}

/** The value at a path, or a mask when a name on the way to it gives a secret away. */
function valueAt(record: JsonObject, path: CustomField["path"]): unknown {
  let value: unknown = record;
  let isSecret = false;
  for (const step of path) {
    // Array and object parameters arrive as JSON text, so a path goes on into that.
    const parent = typeof value === "string" ? jsonOrUndefined(value) : value;
    if (typeof parent !== "object" || parent === null || !Object.hasOwn(parent, step)) return undefined;
    isSecret ||= kindOfMember(parent as JsonObject, step) !== undefined;
    value = (parent as JsonObject)[step];
  }
  if (value === null) return undefined;
  return isSecret ? maskFor(value) : value;
}
