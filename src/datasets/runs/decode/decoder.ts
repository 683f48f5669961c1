import type { Origin } from "../../../archive/commit.ts";
import { parseRawPath } from "../../../archive/paths.ts";
import { type RawResponse, readResponses } from "../../../archive/raw-file.ts";
import { asTime, type JsonObject } from "../../../base/json-fields.ts";
import { pauseIfDue } from "../../../base/pause.ts";
import type { Masker } from "../../../masking/masker.ts";
import { readPage } from "../../../services/http/page.ts";
import { recordFormatOf } from "../../../services/lookup.ts";
import { isImportedKind, RUN_KINDS, type RunKind } from "../../../services/run-kinds.ts";
import type { KeyedTable, PROVENANCE, Row, Table } from "../../../sql/table.ts";
import type { RawFile } from "../../../tables/keyed/decode-task.ts";
import { type CustomField, isOfActivities } from "../custom-field.ts";
import { outdatedIn } from "../diagnostics/outdated.ts";
import type { LogFacts } from "../diagnostics/record.ts";
import { isAnotherThan } from "../diagnostics/resource.ts";
import { readSaved } from "../import/read-saved.ts";
import { type SavedRecord, timeOf } from "../import/saved-record.ts";
import { activityRuns, loggedFields, type ORIGIN_COLUMNS, pipelineRuns, triggerRuns } from "../tables.ts";
import { decodeActivityRun } from "./activity-run.ts";
import { customFieldsOf } from "./custom-fields.ts";
import { decodeLoggedFields } from "./logged-fields.ts";
import { decodePipelineRun } from "./pipeline-run.ts";
import { decodeTriggerRun } from "./trigger-run.ts";

/** The response that a record came in. */
export interface RecordOrigin {
  url: string;
  /** A day for a record without a usable time. */
  date: string;
  /** The columns that say where a row came from. */
  provenance: Row<typeof PROVENANCE> & { source: string; raw_path: string; raw_response: number };
  /** Whether it came from a file that a user imported. */
  isImported?: boolean;
  /** Its place among the records of that file, from 0. */
  position?: number;
  /** Present for a record of a diagnostic log. */
  log?: LogFacts;
  /** True when the same file has a later state of the run, so that this one adds nothing unless it has a secret. */
  isOutdated?: boolean;
}

export type DecodedRow<T extends Table> = Omit<
  Row<T["columns"]>,
  "source" | "custom_fields" | "is_debug" | keyof typeof PROVENANCE | keyof typeof ORIGIN_COLUMNS
>;

export type RecordKind = SavedRecord["kind"];

export type OnRecord = (kind: RecordKind, record: JsonObject, origin: RecordOrigin) => void;

export const TABLE_OF: Record<RecordKind, KeyedTable> = {
  pipeline_runs: pipelineRuns,
  activity_runs: activityRuns,
  trigger_runs: triggerRuns,
  logged_fields: loggedFields,
};

const DECODERS: Record<RecordKind, (record: JsonObject, origin: RecordOrigin, masker: Masker) => Row> = {
  pipeline_runs: decodePipelineRun,
  activity_runs: decodeActivityRun,
  trigger_runs: decodeTriggerRun,
  logged_fields: decodeLoggedFields,
};

/** Files of these kinds are dated by when they were archived, and can speak of any earlier day. */
export function isOfAnyDay(path: string): boolean {
  const kind = parseRawPath(path)?.kind;
  return isImportedKind(kind) || recordFormatOf(kind) !== undefined;
}

export function hasRuns(path: string): boolean {
  return isOfAnyDay(path) || RUN_KINDS.includes(parseRawPath(path)?.kind as RunKind);
}

export type RowDecoder = (kind: RecordKind, record: JsonObject, origin: RecordOrigin, masker: Masker) => Row;

/** The same record, fields and secrets always give the same row. */
export function rowDecoder(fields: CustomField[]): RowDecoder {
  const fieldsOf: Partial<Record<RecordKind, CustomField[]>> = {
    pipeline_runs: fields.filter((field) => !isOfActivities(field)),
    activity_runs: fields.filter(isOfActivities),
  };
  return (kind, record, origin, masker) => {
    const row = DECODERS[kind](record, origin, masker);
    if (fieldsOf[kind]?.length) row.custom_fields = customFieldsOf(record, fieldsOf[kind], masker);
    if (kind !== "logged_fields") addOrigin(row, kind, origin);
    return Object.assign(row, origin.provenance);
  };
}

function addOrigin(row: Row, kind: RunKind, { isImported, log }: RecordOrigin): void {
  row.origin = log ? "diagnostic" : isImported ? "saved" : "polled";
  row.logged_at = log?.loggedAt;
  // The services' lists of runs have no debug runs.
  if (kind !== "trigger_runs")
    row.is_debug = log && log.isDebug === undefined ? undefined : Number(log?.isDebug ?? false);
}

/** Goes through the records in a raw file that `hasRuns`, or in some of its responses. */
export async function readRecords(
  { path, bytes, sourceOrigin }: RawFile,
  onRecord: OnRecord,
  isWanted: (response: number) => boolean = () => true,
): Promise<void> {
  const { kind = "", date = "", source = "", sequence } = parseRawPath(path) ?? {};
  let index = -1;
  for (const response of readResponses(bytes)) {
    if (!isWanted(++index)) continue;
    const provenance = {
      source,
      commit_sequence: sequence,
      observed_at: asTime(response.receivedAt),
      raw_path: path,
      raw_response: index,
    };
    const origin = { url: response.request?.url ?? "", date, provenance };
    if (isImportedKind(kind)) readImported(response, origin, sourceOrigin, onRecord);
    else readPage(response.body, (record) => onPolled(kind, record, response, origin, onRecord));
    // Reading ahead and writing go on only while the event loop turns.
    await pauseIfDue();
  }
}

function onPolled(
  kind: string,
  record: JsonObject,
  { pipeline }: RawResponse,
  origin: RecordOrigin,
  onRecord: OnRecord,
): void {
  const format = recordFormatOf(kind);
  if (format) onRecord("pipeline_runs", format.asRun(record, pipeline), origin);
  else onRecord(kind as RunKind, pipeline ? { ...record, pipelineName: pipeline } : record, origin);
}

/** A file can be saved years before it is imported, so a record without a time goes by its neighbours. */
function readImported(response: RawResponse, origin: RecordOrigin, sourceOrigin: Origin, onRecord: OnRecord): void {
  const { records } = readSaved(response.body, response);
  const dated = records.find(timeOf);
  const date = (dated && timeOf(dated)?.slice(0, 10)) ?? origin.date;
  const { url, provenance } = origin;
  const outdated = outdatedIn(records);
  const resources = new Set(records.map(({ log }) => log?.resource));
  // Version 0.1 archived a diagnostic log in whichever source was named, also when it was another factory's.
  const foreign = [...resources].filter((resource) => resource && isAnotherThan(sourceOrigin, resource));
  for (const [position, each] of records.entries()) {
    const { kind, record, log } = each;
    if (foreign.includes(log?.resource)) continue;
    onRecord(kind, record, { url, date, provenance, isImported: true, position, log, isOutdated: outdated.has(each) });
  }
}
