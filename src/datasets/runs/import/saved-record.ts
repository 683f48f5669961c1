// A record of the API as a tool saved it: with other spellings of its names, and of its times.
import { jsonOrUndefined } from "../../../base/json.ts";
import { asTime, isObject, isTime, type JsonObject } from "../../../base/json-fields.ts";
import { recordFormatFor } from "../../../services/lookup.ts";
import type { RunKind } from "../../../services/run-kinds.ts";
import type { LogFacts } from "../diagnostics/record.ts";

export interface SavedRecord {
  /** logged_fields is what the logger template writes beside a run. */
  kind: RunKind | "logged_fields";
  /** As the service would have written it. */
  record: JsonObject;
  /** Present if it comes from a diagnostic log. */
  log?: LogFacts;
}

const TIMES =
  "runStart runEnd lastUpdated activityRunStart activityRunEnd triggerRunTimestamp loggedAt startTimeUtc endTimeUtc".split(
    " ",
  );
const OTHER_FIELDS =
  `value continuationToken content additionalProperties id status message dataFactoryName workspaceName customFields
  runId runGroupId pipelineName parameters invokedBy name invokedByType durationInMs annotations runDimension runDimensions
  isLatest pipelineReturnValue pipelineRunId activityRunId activityName activityType linkedServiceName input output error
  retryAttempt iterationHash userProperties recoveryStatus integrationRuntimeNames executionDetails triggerRunId triggerName
  triggerType properties triggeredPipelines groupId dependencyStatus itemId jobType invokeType failureReason`.split(
    /\s+/,
  );

/**
 * The .NET SDK's own names for times:
 * https://learn.microsoft.com/dotnet/api/azure.resourcemanager.datafactory.models.datafactorypipelineruninfo
 * https://learn.microsoft.com/dotnet/api/azure.resourcemanager.datafactory.models.pipelineactivityruninformation
 */
const DOTNET_NAMES = {
  runstarton: "runStart",
  runendon: "runEnd",
  lastupdatedon: "lastUpdated",
  starton: "activityRunStart",
  endon: "activityRunEnd",
};

const SERVICE_NAMES = new Set([...TIMES, ...OTHER_FIELDS]);

/** PowerShell writes RunId, and Python run_id. */
const SPELLINGS = new Map([
  ...[...SERVICE_NAMES].map((name): [string, string] => [name.toLowerCase(), name]),
  ...Object.entries(DOTNET_NAMES),
]);

/** A pipeline run can lack one or two of these. */
const RUN_FIELDS = ["runId", "pipelineName", "status", "runStart", "lastUpdated"];

/** The record's start, or else any other time that it has. */
export function timeOf({ record }: SavedRecord): string | undefined {
  for (const name of TIMES) {
    const time = asTime(record[name]);
    if (time) return time;
  }
  return undefined;
}

/** Undefined for an object that is no record. @param object has been `respelled`. */
export function asSavedRecord(object: JsonObject): SavedRecord | undefined {
  if ("activityRunId" in object) return saved("activity_runs", object);
  if ("triggerRunId" in object) return saved("trigger_runs", object);
  if ("runId" in object && "customFields" in object) return saved("logged_fields", object);
  if (RUN_FIELDS.filter((name) => name in object).length >= 3) return saved("pipeline_runs", object);
  const format = recordFormatFor(object);
  return format && { kind: "pipeline_runs", record: format.asRun(saved("pipeline_runs", object).record, undefined) };
}

/** With the service's names. The SDKs put the fields that they do not know in additionalProperties. */
export function respelled(object: JsonObject): JsonObject {
  if (Object.keys(object).every(isServiceSpelling)) return object;
  const entries = (from: JsonObject): [string, unknown][] =>
    Object.entries(from).map(([name, value]) => [SPELLINGS.get(name.replaceAll("_", "").toLowerCase()) ?? name, value]);
  const { additionalProperties: more, ...record } = Object.fromEntries(entries(object));
  return isObject(more) ? { ...Object.fromEntries(entries(more)), ...record } : record;
}

function isServiceSpelling(name: string): boolean {
  if (name === "additionalProperties") return false;
  return SERVICE_NAMES.has(name) || (name.charAt(0) >= "a" && !name.includes("_") && !name.endsWith("On"));
}

function saved(kind: SavedRecord["kind"], record: JsonObject): SavedRecord {
  for (const name of TIMES) {
    const value = record[name];
    if (value && !isTime(value)) record[name] = otherTimeIn(value, name);
  }
  if (isObject(record.invokedBy)) record.invokedBy = respelled(record.invokedBy);
  // Past its -Depth, ConvertTo-Json writes these as text.
  for (const name of ["input", "output", "error", "customFields"])
    if (typeof record[name] === "string") record[name] = jsonOrUndefined(record[name]) ?? record[name];
  return { kind, record };
}

function otherTimeIn(value: unknown, name: string): unknown {
  // Windows PowerShell's spelling, which can be wrapped in an object.
  const text = isObject(value) ? value.value : value;
  const milliseconds = /^\/Date\((-?\d{1,14})([+-]\d{4})?\)\/$/.exec(String(text))?.[1];
  if (milliseconds) return new Date(Number(milliseconds)).toISOString();
  if (String(text).startsWith("0001-")) return text;
  throw new SyntaxError(`its ${name} is not an ISO 8601 time, and a local spelling could be misread`);
}
