// What a file must have before it is archived. Nothing can be taken out of the archive again.
import type { Origin } from "../../../archive/commit.ts";
import { asText, type JsonObject } from "../../../base/json-fields.ts";
import { count } from "../../../base/words.ts";
import { findService } from "../../../services/lookup.ts";
import { idOf } from "../../../services/run-kinds.ts";
import { checkGatewayColumns } from "../../activity-log/gateway.ts";
import { UNKNOWN_OUTCOME } from "../diagnostics/record.ts";
import type { SavedFile } from "./read-saved.ts";
import { type SavedRecord, timeOf } from "./saved-record.ts";

/** @throws SyntaxError that says why the file cannot be taken. */
export function checkSaved({ records, requests, others }: SavedFile): void {
  if (records.length + requests.length === 0 && others[0]) {
    throw new SyntaxError(
      `it holds ${others[0].what}, and no pipeline, activity or trigger runs of Data Factory or Synapse`,
    );
  }
  checkIds(records);
  checkTimes(records);
  checkColumns(records);
  checkGatewayColumns(requests.map(({ row }) => row));
}

/** Without ids, the several records of one run cannot be told from several runs. */
function checkIds(records: SavedRecord[]): void {
  const withoutId = records.filter(
    ({ kind, record, log }) =>
      log && kind !== "logged_fields" && (!idOf(kind, record) || (kind === "activity_runs" && !record.pipelineRunId)),
  );
  if (withoutId.length > 0) {
    throw new SyntaxError(
      `it has ${count(withoutId.length, "record")} without an id. Export all columns, with RunId, ActivityRunId and PipelineRunId, or TriggerId`,
    );
  }
}

/** The service gives a few activities no time, and those are filed with the others in their file. Fields need none. */
function checkTimes(records: SavedRecord[]): void {
  const unread = records.filter(({ log }) => log?.hasUnreadTime).length;
  if (unread > 0) {
    throw new SyntaxError(
      `it has ${count(unread, "record")} whose Start or End is not an ISO 8601 time, and another spelling could be misread. Import the log as Azure wrote it, with times such as 2025-03-14T10:00:00Z`,
    );
  }
  const withoutTime = records.filter((each) => each.kind !== "logged_fields" && !timeOf(each));
  if (!withoutTime.some(({ kind }) => kind !== "activity_runs" || withoutTime.length === records.length)) return;
  const advice = withoutTime[0]?.log
    ? "Export all columns, with Start and End in ISO 8601"
    : "Save the whole records, with fields such as runStart and lastUpdated";
  throw new SyntaxError(
    `it has ${count(withoutTime.length, "record")} without any time, so their day is not known. ${advice}`,
  );
}

/** The columns that an export of a log must have, each with its names and with what shows that a record had it. */
const NEEDED_COLUMNS: [title: string, names: RegExp, hasValue: (record: JsonObject) => unknown][] = [
  ["Status", /^status(?:_s)?$/i, ({ status }) => status !== UNKNOWN_OUTCOME],
  ["Start", /^start(?:_t)?$/i, (record) => record.runStart ?? record.activityRunStart ?? record.triggerRunTimestamp],
];

/** A single record can lack a value. When all of one kind do, the export has left out the column. */
function checkColumns(records: SavedFile["records"]): void {
  const logged = records.filter(({ log }) => log);
  for (const kind of new Set(logged.map((each) => each.kind))) {
    const ofKind = logged.filter((each) => each.kind === kind);
    for (const [title, names, hasValue] of NEEDED_COLUMNS)
      if (!ofKind.some(({ record, row }) => hasValue(record) || Object.keys(row).some((name) => names.test(name))))
        throw new SyntaxError(`its ${kind.replace("_", " ")} have no ${title}. Export all columns`);
  }
}

/** @throws SyntaxError when a log's records could be debug runs, which would then count as real ones. */
export function checkCategory(records: SavedRecord[], origin: Origin | undefined): void {
  if (findService(origin?.type)?.diagnosticLogs?.hasDebugRuns === false) return;
  const unknown = records.filter(({ kind, log }) => log && log.isDebug === undefined && kind !== "trigger_runs");
  if (unknown.length === 0) return;
  throw new SyntaxError(
    `it has ${count(unknown.length, "record")} without Category or Type, so debug runs cannot be told from real ones. Export all columns, or add the column Category with a value such as ${unknown[0]?.kind === "activity_runs" ? "ActivityRuns or SandboxActivityRuns" : "PipelineRuns or SandboxPipelineRuns"}`,
  );
}

const NAME_IN_ID = /\/(?:factories|microsoft\.synapse\/workspaces)\/([\w-]+)/i;

/**
 * Records without a resource id go where the user says.
 * @throws SyntaxError when they name another factory or workspace than the source's.
 */
export function checkFactory(records: SavedRecord[], origin: Origin | undefined): void {
  const own = origin && findService(origin.type)?.diagnosticLogs?.nameIn(origin.id).toLowerCase();
  for (const { record, log } of own ? records : []) {
    const inId = NAME_IN_ID.exec(asText(record.id) ?? "")?.[1];
    const workspace = asText(record.workspaceName);
    const name = (workspace ?? inId ?? asText(record.dataFactoryName) ?? log?.resourceName)?.toLowerCase();
    if (!name || name === own) continue;
    const noun = workspace || /synapse\/workspaces/i.test(asText(record.id) ?? "") ? "workspace" : "factory";
    throw new SyntaxError(
      `its runs are those of the ${noun} ${name.slice(0, 63)}, and this source is ${own}. Give them a source of their own`,
    );
  }
}
