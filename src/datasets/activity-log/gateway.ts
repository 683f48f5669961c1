// Synapse starts runs and publishes through its own gateway, which the Activity Log does not see.
// https://learn.microsoft.com/azure/azure-monitor/reference/tables/synapsegatewayapirequests
import { sha256 } from "../../base/hash.ts";
import { jsonOrUndefined } from "../../base/json.ts";
import { asObject, asText, asTime, type JsonObject } from "../../base/json-fields.ts";
import { actionOf, type EventRow, KINDS, type Operation, partsOf, statusOf } from "./events.ts";

type Fields = Map<string, unknown>;

/** A record's fields by their names in lower case, whether it comes from a blob or from a table. */
function fieldsOf(record: JsonObject): Fields {
  const entries = [...Object.entries(asObject(record.properties)), ...Object.entries(record)];
  // The Azure CLI writes null as Python does.
  const given = entries.filter(([, value]) => value !== "" && value !== null && value !== "None");
  return new Map(given.map(([name, value]) => [name.toLowerCase().replace(/_[sgtdb]$/, ""), value]));
}

export function isGatewayRecord(record: JsonObject): boolean {
  const category = asText(record.category ?? record.Category ?? record.Type);
  return category === undefined ? "RequestUri" in record : /^(synapse)?gatewayapirequests$/i.test(category);
}

/** The id of the record's workspace. @throws SyntaxError when an export has left it out. */
export function workspaceOf(record: JsonObject): string {
  const resourceId = asText(record.resourceId ?? record._ResourceId ?? record.ResourceId);
  if (resourceId) return resourceId;
  throw new SyntaxError("its gateway requests have no _ResourceId. Export all columns");
}

/** One record can lack a value. @throws SyntaxError when all do, since the export has then left out the column. */
export function checkGatewayColumns(records: JsonObject[]): void {
  const has = (name: string) => (fields: Fields) => [...fields.keys()].some((each) => each.startsWith(name));
  const tests = {
    TimeGenerated: timeIn,
    RequestUri: has("requesturi"),
    Identity: has("identity"),
    OperationName: has("operationname"),
    ResultType: has("resulttype"),
  };
  for (const [title, hasValue] of Object.entries(tests))
    if (records.length > 0 && !records.some((record) => hasValue(fieldsOf(record))))
      throw new SyntaxError(`its gateway requests have no ${title} that can be read. Export all columns`);
}

function timeIn(fields: Fields): string | undefined {
  return asTime(fields.get("time") ?? fields.get("timegenerated"));
}

/** Undefined for a request that only reads. */
export function rowOfGatewayRecord(record: JsonObject): EventRow | undefined {
  const fields = fieldsOf(record);
  const text = (name: string): string | undefined => asText(fields.get(name));
  const uri = text("requesturi") ?? "";
  const path = partsOf(uri.replace(/^https?:\/\/[^/]*|[?#].*$/gis, ""));
  const operation = operationOf(text("operationname") ?? "", path);
  if (!operation) return undefined;
  const given = fields.get("identity");
  const identity = fieldsOf(asObject(typeof given === "string" ? jsonOrUndefined(Buffer.from(given)) : given));
  const caller = asText(identity.get("objectid")) ?? text("identity_objectid");
  const time = timeIn(fields);
  const status = /^[45]\d\d\b/.test(text("resultsignature") ?? "") ? "Failed" : statusOf(text("resulttype"));
  const correlation = text("correlationid")?.toLowerCase();
  return {
    ...operation,
    // An export can round the time, and the same record must get the same id from every export.
    event_id: sha256(JSON.stringify([correlation ?? time, status, operation, caller])).slice(0, 32),
    occurred_at: time,
    status,
    caller,
    caller_id: caller,
    request_id: text("clientcorrelationid"),
    correlation_id: correlation,
    origin: "gateway_log",
  };
}

/** The log has no HTTP method, so only the operation's name tells a write from a read. */
function operationOf(name: string, path: string[]): Operation | undefined {
  const lists = path.filter((_, at) => at % 2 === 0).map((part) => part.toLowerCase());
  if (path.length !== 2) return actionOf(lists.join("/"), path);
  const kind = KINDS.get(lists[0] ?? "");
  const action = /^(create|update|put)/i.test(name) ? "write" : /^delete/i.test(name) ? "delete" : undefined;
  return kind && action ? { action, kind, name: path[1] } : undefined;
}
