import { type Columns, type KeyedTable, LATER_IN_ARCHIVE, PROVENANCE, SOURCE, type Table } from "../../sql/table.ts";
import { coverage } from "../runs/coverage-table.ts";

const eventColumns = {
  source: SOURCE,
  event_id: ["id", "The event's id. A record of a gateway log has none, so it gets a hash."],
  run_date: ["date", "The UTC day of the event."],
  occurred_at: ["time", "When it happened."],
  action: ["id", "run, debug, cancel, rerun, start, stop, write or delete."],
  kind: [
    "id",
    "What it was done to: pipeline, run, trigger, trigger_run, dataset, data_flow, linked_service, global_parameters, integration_runtime or factory.",
  ],
  name: ["name", "That thing's name, or the id of a run or a trigger run."],
  status: ["id", "Started, Succeeded or Failed. One request usually has two events."],
  caller: ["name", "A person's sign-in name, or an application's id. Synapse gives only an object id."],
  caller_id: ["id", "The caller's object id in Microsoft Entra."],
  request_id: ["id", "The id that the caller gave the request."],
  correlation_id: ["id", "Shared by the events of one request, or of one deployment."],
  origin: ["id", "activity_log: from the Azure Activity Log. gateway_log: from a Synapse gateway log."],
  ...PROVENANCE,
} as const satisfies Columns;

export const activityLogEvents: KeyedTable<typeof eventColumns> = {
  name: "activity_log",
  description: "One row for each event of a request that started, cancelled or changed something.",
  columns: eventColumns,
  key: ["event_id"],
  // An export of a gateway log can cut the time, and leave out a column.
  preference: ["request_id is not null", "occurred_at", ...LATER_IN_ARCHIVE],
  order: ["occurred_at", "event_id"],
};

export const activityLogCoverage: Table<typeof coverage.columns> = {
  ...coverage,
  name: "activity_log_coverage",
  description: "What the archive holds and lacks of each factory's Activity Log, as ranges of time without gaps.",
};

export const runCallers: Table = {
  name: "run_callers",
  description: "Who started or cancelled each run, where that is known.",
  columns: {
    source: SOURCE,
    run_id: ["id", "The run's id."],
    run_date: ["date", "The UTC day on which the run started."],
    started_by: [
      "name",
      "Who started the run by hand or through the API. Null unless the Activity Log or a gateway log shows it for certain.",
    ],
    started_by_rule: [
      "id",
      "How that request was tied to the run. request_id or correlation_id: it has the run's id. time: it was the only one for that pipeline within 10 seconds.",
    ],
    start_event_id: ["id", "That request's event in activity_log."],
    cancelled_by: ["name", "Who cancelled the run. Null if that is not known, or if several callers did."],
    cancelled_by_rule: ["id", "How that request was tied to the run. run_id: it names the run."],
    cancel_event_id: ["id", "That request's event in activity_log."],
  },
  order: ["run_date", "run_id"],
};
