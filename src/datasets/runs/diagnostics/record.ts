// Turns a diagnostic record into the record that the service's API gives for the same run.
// https://learn.microsoft.com/azure/data-factory/monitor-data-factory-reference#log-analytics-schema
import {
  asArray,
  asObject,
  asText,
  asTime,
  isObject,
  isTime,
  type JsonObject,
  toJson,
} from "../../../base/json-fields.ts";
import type { RunKind } from "../../../services/run-kinds.ts";
import { isFinal } from "../../../services/run-status.ts";
import { type Resource, resourceOf } from "./resource.ts";
import { asBlobRecord, isTableRow } from "./table-row.ts";

/** The status of a run whose final record is missing. The logs can lose records, so it need not be running. */
export const UNKNOWN_OUTCOME = "Unknown";

/** Azure's and .NET's ways to say "no time", which a local zone can move into the year before. */
export const NO_TIME: RegExp = /(?<!\d|:\d\d[.,])(?:160[01]|0001)(?!\d)|^None$/;

/** A category's or a table's name: PipelineRuns, SandboxActivityRuns, ADFTriggerRun, SynapseIntegrationPipelineRuns. */
const CATEGORY = /^(?:adf|synapse)?(?:integration)?(sandbox)?(pipeline|activity|trigger)runs?$/i;

const ID_FIELDS = { activity_runs: "activityRunId", pipeline_runs: "runId", trigger_runs: "triggerId" } as const;

/** What a diagnostic record says beyond the API's fields. */
export interface LogFacts {
  /** Undefined when an export left out that column. */
  resource: Resource | undefined;
  /** The column Resource of AzureDiagnostics, which an export can have without the id. */
  resourceName: string | undefined;
  /** Undefined when an export has neither the category nor the table's name. */
  isDebug: boolean | undefined;
  /** When Azure wrote the record. */
  loggedAt: string | undefined;
  /** Whether it has a start or an end that cannot be read, which the record then lacks. */
  hasUnreadTime: boolean;
}

export interface LoggedRun {
  kind: RunKind;
  record: JsonObject;
  log: LogFacts;
}

/** A record of Azure Monitor that is not about a run. */
export interface OtherRecord {
  resource: Resource | undefined;
  /** In words, such as "metrics". */
  what: string;
}

/** Whether Azure Monitor wrote this, in a blob, an event hub or a table. */
export function isDiagnostic(object: JsonObject): boolean {
  return ("time" in object && ("resourceId" in object || "category" in object)) || isTableRow(object);
}

/** @throws SyntaxError for a run whose resource id is damaged. */
export function readDiagnostic(object: JsonObject): LoggedRun | OtherRecord {
  const row = "time" in object ? object : asBlobRecord(object);
  const resourceId = asText(row.resourceId);
  const resource = resourceId === undefined ? undefined : resourceOf(resourceId);
  if (row.metricName) return { resource, what: "metrics" };
  const category = asText(row.category);
  const known = category ? categoryOf(category) : undefined;
  if (known && resource?.type === "")
    throw new SyntaxError("one of its runs has a resource id that is not whole. The file may be cut short");
  if (resource && !resource.origin) return { resource, what: `logs of ${resource.type || "another service"}` };
  if (category && !known) return { resource, what: `logs of the category ${category.slice(0, 60)}` };
  const kind = known?.kind ?? kindByIds(row);
  const log = {
    resource,
    resourceName: asText(row.resource),
    isDebug: known?.isDebug,
    loggedAt: asTime(row.time),
    hasUnreadTime: isUnread(row.start) || isUnread(row.end),
  };
  return { kind, record: AS_API_RECORD[kind](row, asObject(row.properties)), log };
}

function isUnread(time: unknown): boolean {
  return Boolean(time) && !isTime(time) && !NO_TIME.test(String(time));
}

/** The few names that have been seen and are of runs. */
const categories = new Map<string, { kind: RunKind; isDebug: boolean }>();

function categoryOf(name: string): { kind: RunKind; isDebug: boolean } | undefined {
  const [, sandbox, noun] = (categories.has(name) ? undefined : CATEGORY.exec(name)) ?? [];
  if (noun) categories.set(name, { kind: `${noun.toLowerCase()}_runs` as RunKind, isDebug: sandbox !== undefined });
  return categories.get(name);
}

function kindByIds(row: JsonObject): RunKind {
  if (row.activityName) return "activity_runs";
  return (Object.keys(ID_FIELDS) as RunKind[]).find((kind) => row[ID_FIELDS[kind]]) ?? "pipeline_runs";
}

const AS_API_RECORD: Record<RunKind, (row: JsonObject, properties: JsonObject) => JsonObject> = {
  pipeline_runs(row, properties) {
    const end = endOf(row);
    const invoker = asObject(asArray(properties.Predecessors)[0]);
    return {
      runId: row.runId,
      runGroupId: row.groupId,
      pipelineName: row.pipelineName,
      parameters: withTextValues(properties.Parameters),
      invokedBy: {
        id: invoker.Id,
        name: invoker.Name,
        invokedByType: invoker.InvokedByType,
        pipelineName: invoker.PipelineName,
        pipelineRunId: invoker.PipelineRunId,
      },
      runStart: row.start,
      runEnd: end,
      durationInMs: durationOf(row.start, end),
      status: statusOf(row.status, end),
      message: properties.Message,
      lastUpdated: end,
      annotations: properties.Annotations,
    };
  },

  activity_runs(row, properties) {
    const end = endOf(row);
    const error = asObject(properties.Error);
    return {
      activityRunId: row.activityRunId,
      pipelineRunId: row.pipelineRunId,
      pipelineName: row.pipelineName,
      activityName: row.activityName,
      activityType: row.activityType,
      activityRunStart: row.start,
      activityRunEnd: end,
      durationInMs: durationOf(row.start, end),
      status: statusOf(row.status, end),
      input: properties.Input,
      output: properties.Output,
      error: {
        ...error,
        errorCode: error.errorCode || row.errorCode,
        // A table can hold an error as text that is not whole JSON.
        message: error.message || properties.Message || asText(properties.Error),
        failureType: error.failureType || row.failureType,
      },
      userProperties: properties.UserProperties,
      linkedServiceName: row.linkedServiceName,
      integrationRuntimeNames: row.effectiveIntegrationRuntime ? [row.effectiveIntegrationRuntime] : undefined,
      // The API gives a first try no number.
      retryAttempt: Number(row.activityRetryCount) || undefined,
      recoveryStatus: row.recoveryStatus,
    };
  },

  trigger_runs: (row, properties) => ({
    triggerRunId: row.triggerId,
    triggerName: row.triggerName,
    triggerType: row.triggerType,
    triggerRunTimestamp: row.start,
    status: statusOf(row.status, undefined),
    message: properties.Message,
    properties: properties.Parameters,
    triggeredPipelines: properties.TriggeredPipelines,
    groupId: row.groupId,
    dependencyStatus: properties.DependencyStatus,
  }),
};

/** An open run has an end in the year 1601. */
function endOf({ end }: JsonObject): string | undefined {
  return asTime(end);
}

/** A run that has an end keeps its status, also one that is not known here. */
function statusOf(status: unknown, end: string | undefined): unknown {
  return isFinal(status) || (end && asText(status)) ? status : UNKNOWN_OUTCOME;
}

function durationOf(start: unknown, end: string | undefined): number | undefined {
  const startedAt = end && asTime(start);
  return startedAt && end ? Date.parse(end) - Date.parse(startedAt) : undefined;
}

function isText(value: unknown): boolean {
  return typeof value === "string" || value === null;
}

/** The API gives every parameter as text. */
function withTextValues(parameters: unknown): unknown {
  if (!isObject(parameters) || Object.values(parameters).every(isText)) return parameters;
  return Object.fromEntries(
    Object.entries(parameters).map(([name, value]) => [name, isText(value) ? value : toJson(value)]),
  );
}

export function isRunCategory(name: string): boolean {
  return CATEGORY.test(name);
}
