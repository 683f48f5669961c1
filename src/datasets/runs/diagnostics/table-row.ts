// Log Analytics keeps a diagnostic record as a row with other names. This gives the row back the shape that it has in a blob.
// https://learn.microsoft.com/azure/azure-monitor/reference/tables/adfpipelinerun
// https://learn.microsoft.com/azure/azure-monitor/reference/tables/azurediagnostics
import { asObject, isObject, type JsonObject } from "../../../base/json-fields.ts";
import { parseExactly } from "../../../base/long-integers.ts";
import { kindOfMember } from "../../../masking/members.ts";

/** The fields at the top of a blob's record, by their names in lower case. */
const FIELDS = new Map(
  `resourceId category status start end runId groupId pipelineName activityRunId pipelineRunId activityName activityType
  activityRetryCount recoveryStatus failureType linkedServiceName effectiveIntegrationRuntime errorCode triggerId
  triggerName triggerType metricName resource`
    .split(/\s+/)
    .map((name) => [name.toLowerCase(), name]),
)
  .set("timegenerated", "time")
  .set("_resourceid", "resourceId");

/** The members of a record's "properties" that hold JSON. Their names can have no underscore. */
const JSON_PROPERTIES = new Set(
  "Input Output Error Parameters Predecessors Annotations UserProperties TriggeredPipelines DependencyStatus".split(
    " ",
  ),
);

/** Users choose the names in these, so an underscore there is part of a name. */
const FLAT_PROPERTIES = new Set(["Parameters", "UserProperties", "TriggeredPipelines"]);

const MESSAGES = ["ErrorMessage", "Message", "EventMessage"];

/** Columns that no saved response has. An export can leave out any of them. */
const TELLING_COLUMNS = ["TimeGenerated", "_ResourceId", "TableName", "Start", "TriggerId", "start_t", "status_s"];

/** AzureDiagnostics ends the name of a column with its type. */
const TYPE_SUFFIX = /_[sgtdb]$/;

/** The columns that are found by their exact names, those of Synapse's gateway among them. */
const EXACT_NAMES = new Map(
  [...TELLING_COLUMNS, ...JSON_PROPERTIES, ...MESSAGES]
    .concat("AdditionalFields", "Category", "Type", "ResourceId", "RequestUri")
    .map((name) => [name.toLowerCase(), name]),
);

/**
 * A CSV file's column names, in Azure's letter case where that matters.
 * @throws SyntaxError when a changed case cannot be undone.
 */
export function withAzureNames(names: string[]): string[] {
  // These are the fields of a blob, which has other names.
  if (names.includes("time")) return names;
  const respelled = names.map((name) => EXACT_NAMES.get(name.toLowerCase()) ?? name);
  const isChanged = respelled.includes("TimeGenerated") && !names.includes("TimeGenerated");
  if (isChanged && names.some((name) => TYPE_SUFFIX.test(name.toLowerCase())))
    throw new SyntaxError(
      "the letter case of its column names was changed. In AzureDiagnostics those hold the names of parameters and outputs, which cannot be restored. Import the export with its original header",
    );
  return respelled;
}

export function isTableRow(object: JsonObject): boolean {
  return TELLING_COLUMNS.some((name) => name in object);
}

export function asBlobRecord(row: JsonObject): JsonObject {
  const record: JsonObject = {};
  const properties: JsonObject = {};
  const messages: unknown[] = [];
  // The Azure CLI adds TableName, and writes null as Python does.
  const nothing = "TableName" in row ? "None" : null;
  const cells = row.AdditionalFields ? { ...asObject(jsonIn(row.AdditionalFields)), ...row } : row;
  for (const [column, value] of Object.entries(cells)) {
    if (value === "" || value === null || value === nothing) continue;
    const name = column.replace(TYPE_SUFFIX, "").replace(/^properties_/, "");
    const field = FIELDS.get(name.toLowerCase());
    if (field) record[field] = value;
    else if (JSON_PROPERTIES.has(name)) properties[name] = jsonIn(value);
    else if (MESSAGES.includes(name)) messages[MESSAGES.indexOf(name)] = value;
    else if (name.includes("_")) unflatten(properties, name.split("_"), value);
  }
  for (const name of FLAT_PROPERTIES) if (isObject(properties[name])) rejoinSecrets(properties[name]);
  properties.Message = messages.find(Boolean);
  record.category ??= row.Type === "AzureDiagnostics" || row.Type === nothing ? undefined : row.Type;
  record.properties = properties;
  return record;
}

/** Text that is not whole JSON stays text. */
function jsonIn(value: unknown): unknown {
  try {
    return typeof value === "string" ? parseExactly(value) : value;
  } catch {
    return value;
  }
}

/** AzureDiagnostics makes a column of each member, such as Output_dataRead_d. It keeps an array as JSON text. */
function unflatten(properties: JsonObject, [property = "", ...path]: string[], value: unknown): void {
  if (!JSON_PROPERTIES.has(property)) return;
  const top = objectAt(properties, property);
  // A name such as api_key shows that its value is a secret only when it is whole, so the whole name is always kept.
  top[path.join("_")] = value;
  if (FLAT_PROPERTIES.has(property)) return;
  const parent = path.slice(0, -1).reduce(objectAt, top);
  parent[path.at(-1) ?? ""] = typeof value === "string" && value.startsWith("[") ? jsonIn(value) : value;
}

/** Only cfg_type = SecureString shows that cfg_value is a secret, so such members become the one object cfg again. */
function rejoinSecrets(flat: JsonObject): void {
  const objects = new Map<string, JsonObject>();
  for (const [name, value] of Object.entries(flat)) {
    const at = name.lastIndexOf("_");
    if (at <= 0) continue;
    const owner = name.slice(0, at);
    objects.set(owner, Object.assign(objects.get(owner) ?? {}, { [name.slice(at + 1)]: value }));
  }
  for (const [owner, object] of objects) {
    const secret = ["value", "Value"].find((member) => member in object && kindOfMember(object, member));
    if (!secret) continue;
    for (const member of Object.keys(object)) delete flat[`${owner}_${member}`];
    flat[owner in flat ? `${owner}_${secret}` : owner] = object;
  }
}

function objectAt(parent: JsonObject, name: string): JsonObject {
  if (!Object.hasOwn(parent, name) || !isObject(parent[name])) parent[name] = {};
  return parent[name] as JsonObject;
}
