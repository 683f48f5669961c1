import { type Column, type Columns, type KeyedTable, LATER_IN_ARCHIVE, PROVENANCE, SOURCE } from "../../sql/table.ts";

const CUSTOM_FIELDS: Column = [
  "json",
  'What the paths in "customFields" found, as a JSON object, with secrets masked.',
];

export const ORIGIN_COLUMNS = {
  origin: [
    "id",
    "polled: runledger asked the service. saved: from a saved response. diagnostic: from a diagnostic log.",
  ],
  logged_at: ["time", "When Azure wrote the diagnostic record. Null for any other origin."],
} as const satisfies Columns;

const IS_DEBUG: Column = ["flag", "1 for a debug run and its activities. Only diagnostic logs have them."];

const IS_POLLED = "origin = 'polled'";

/**
 * Nothing that is imported replaces a polled final state, and a diagnostic record never replaces a polled one. It does
 * tell how a run ended that was saved while it was open. An export without its category hides that a run is a debug run.
 * @param nested are columns that come from a record's nested objects. PowerShell's Export-Csv drops those, and a saved
 * record without any of them says less than a log's.
 */
const rankOf = (columns: Columns, nested: string[]): string => `case
  when is_final = 1 and ${IS_POLLED} then 7
  when is_final = 1 and origin = 'saved' and coalesce(${nested}) is not null then 6
  when ${IS_POLLED} then 5
  ${"is_debug" in columns ? "when is_debug = 1 then 4" : ""}
  when is_final = 1 and origin = 'diagnostic' then 3
  when is_final = 1 then 2
  when origin = 'saved' then 1
  else 0 end`;

/**
 * The one order of preference among the states of a run: with times before without, then by rank, then the newest.
 * Saving a response or exporting a log can drop fields and fractions of a second, so within one second the imported
 * state with the most fields wins.
 * @param times are the table's columns of time, from the one that changes last to the start.
 */
function preferred(columns: Columns, times: string[], nested: string[]): Pick<KeyedTable, "preference" | "datedWhen"> {
  const changedAt = `epoch_us(coalesce(${times}))`;
  const hasTime = `${changedAt} is not null`;
  // The service itself gives no start for a run that was cancelled in the queue.
  const hasItsStart = `(${times.at(-1)} is not null or ${IS_POLLED})`;
  const fields = Object.keys(columns).map((name) => `cast(${name} is not null as integer)`);
  const preference = [
    hasTime,
    hasItsStart,
    rankOf(columns, nested),
    "is_final",
    `${changedAt} // 1000000`,
    "epoch_us(logged_at) // 1000000",
    `if(${IS_POLLED}, 0, ${fields.join(" + ")})`,
    changedAt,
    "logged_at",
    ...LATER_IN_ARCHIVE,
  ];
  return { datedWhen: [`${hasTime} and ${hasItsStart}`, hasTime], preference };
}

const pipelineRunColumns = {
  source: SOURCE,
  run_id: ["id", "The run's id. A rerun has a new one."],
  pipeline_name: ["name", "The pipeline that ran."],
  status: [
    "id",
    "Queued, InProgress, Canceling, Succeeded, Failed or Cancelled, or what the service wrote. Unknown when a diagnostic log lacks the final record.",
  ],
  is_final: ["flag", "1 when the status will not change again."],
  run_date: [
    "date",
    "The UTC day on which the run started. If its start moved while it was queued, the earliest such day.",
  ],
  started_at: ["time", "When the run started, or was queued."],
  ended_at: ["time", "When the run ended. Some cancelled runs have no end."],
  duration_ms: ["bigint", "How long the run took, as the service reports it."],
  updated_at: [
    "time",
    "When the service last changed the run. This time decides which range of coverage the run belongs to.",
  ],
  triggered_by: [
    "name",
    "The trigger's name, Manual, or for a child run an id, as the service gives it. It never names a person.",
  ],
  triggered_by_type: ["id", "Manual, PipelineActivity, or the kind of trigger."],
  trigger_run_id: ["id", "The trigger run that started this run."],
  parent_run_id: ["id", "The run whose Execute Pipeline activity started this run."],
  parent_pipeline_name: ["name", "The parent run's pipeline."],
  run_group_id: ["id", "The id of the original run, which its reruns share."],
  is_rerun: ["flag", "1 for a rerun, 0 for an original run. Null for a run from Log Analytics, which does not say."],
  seen_superseded: [
    "flag",
    "1 when the service said that a rerun had replaced this run. A 0 can be out of date, so use is_latest.",
  ],
  parameters: [
    "json",
    "The parameters as a JSON object, with secrets masked. An integer too long for a double is in quotes, so that it keeps its digits.",
  ],
  annotations: ["json", "The annotations as a JSON array."],
  run_dimensions: ["json", "The run dimensions as a JSON object, such as a tumbling window's bounds."],
  error_message: ["text", "The whole error message, with secrets masked."],
  error_signature: ["name", "The error without ids, numbers and times. It is the same each time the error recurs."],
  custom_fields: CUSTOM_FIELDS,
  is_debug: IS_DEBUG,
  ...ORIGIN_COLUMNS,
  ...PROVENANCE,
} as const satisfies Columns;

export const pipelineRuns: KeyedTable<typeof pipelineRunColumns> = {
  name: "pipeline_runs",
  description: "One row for each pipeline run, in its newest state.",
  columns: pipelineRunColumns,
  key: ["run_id"],
  ...preferred(pipelineRunColumns, ["updated_at", "ended_at", "started_at"], ["triggered_by", "triggered_by_type"]),
  order: ["started_at", "run_id"],
};

const activityRunColumns = {
  source: SOURCE,
  run_id: ["id", "The pipeline run that the activity belongs to."],
  activity_run_id: ["id", "The activity run's id."],
  pipeline_name: ["name", "The pipeline that the activity belongs to."],
  activity_name: ["name", "The activity's name. It repeats in loops and retries."],
  activity_type: ["id", "Copy, Lookup, ForEach and so on."],
  status: ["id", "Queued, InProgress, Succeeded, Failed, Cancelled, Skipped or Inactive, or what the service wrote."],
  is_final: ["flag", "1 when the status will not change again."],
  run_date: ["date", "The UTC day on which the activity started. If its start moved, the earliest such day."],
  started_at: ["time", "When the activity started."],
  ended_at: ["time", "When the activity ended. Some cancelled activities have no end."],
  duration_ms: ["bigint", "How long the activity took, as the service reports it."],
  queue_ms: ["bigint", "How long it waited for its integration runtime, plus a copy's own queue time."],
  error_code: ["id", "The error's code."],
  error_message: ["text", "The whole error message, with secrets masked."],
  error_signature: ["name", "The error without ids, numbers and times. It is the same each time the error recurs."],
  failure_type: ["id", "UserError or SystemError, as a rule."],
  error_target: ["name", "What the error concerns, usually the activity's name."],
  rows_read: ["bigint", "Rows that a copy or a data flow read."],
  rows_written: ["bigint", "Rows that a copy or a data flow wrote."],
  rows_skipped: ["bigint", "Rows that a copy left out as incompatible."],
  bytes_read: ["bigint", "Bytes that a copy read."],
  bytes_written: ["bigint", "Bytes that a copy wrote."],
  files_read: ["bigint", "Files that a copy read."],
  files_written: ["bigint", "Files that a copy wrote."],
  source_type: ["id", "The kind of store that a copy read."],
  sink_type: ["id", "The kind of store that a copy wrote."],
  data_integration_units: ["double", "The DIUs that a copy used."],
  integration_runtime: ["name", "The integration runtime that ran the activity."],
  runtime_type: ["id", "That runtime's kind: azure, managed_vnet or self_hosted."],
  usage: [
    "json",
    "The billing meters that the activity reports, as a JSON array of meter and quantity. An entry that is billed on another kind of runtime names it.",
  ],
  linked_service_name: ["name", "The linked service, where the service names one."],
  child_run_id: ["id", "The run that an Execute Pipeline or Invoke Pipeline activity started."],
  iteration_hash: ["id", "Shared by the activities of one iteration of a loop. It repeats across runs."],
  retry_attempt: ["bigint", "The retry's number, where the service gives one."],
  recovery_status: ["id", "The service's recovery status, usually None."],
  user_properties: ["json", "The user properties as a JSON object, with secrets masked."],
  input_names: ["json", "The names of tables and paths in a copy's or data flow's input. table_loads is made from it."],
  sink_rows: ["json", "The rows that each sink of a data flow read and wrote, as a JSON array."],
  custom_fields: CUSTOM_FIELDS,
  is_debug: IS_DEBUG,
  ...ORIGIN_COLUMNS,
  ...PROVENANCE,
} as const satisfies Columns;

export const activityRuns: KeyedTable<typeof activityRunColumns> = {
  name: "activity_runs",
  description: "One row for each activity run, in its newest state.",
  columns: activityRunColumns,
  key: ["run_id", "activity_run_id"],
  ...preferred(activityRunColumns, ["ended_at", "started_at"], ["usage", "error_message", "user_properties"]),
  order: ["started_at", "run_id", "activity_run_id"],
};

const triggerRunColumns = {
  source: SOURCE,
  trigger_run_id: ["id", "The trigger run's id. A rerun has a new one."],
  trigger_name: ["name", "The trigger that fired."],
  trigger_type: ["id", "ScheduleTrigger, TumblingWindowTrigger, BlobEventsTrigger and so on."],
  status: [
    "id",
    "Succeeded, Failed, Running and others. A schedule trigger has succeeded once it has started its run. A tumbling window has the same result as its run.",
  ],
  is_final: ["flag", "1 when the status will not change again."],
  run_date: ["date", "The UTC day on which the trigger fired."],
  fired_at: ["time", "When the trigger fired."],
  scheduled_at: ["time", "When a schedule was due to fire."],
  window_start_at: ["time", "The start of a tumbling window."],
  window_end_at: ["time", "The end of a tumbling window."],
  group_id: ["id", "The id of the original trigger run, which its reruns share."],
  triggered_pipelines: ["json", "A JSON object from each pipeline's name to the run that was started."],
  properties: ["json", "The trigger run's properties as a JSON object, with secrets masked."],
  dependency_status: ["json", "A tumbling window's dependencies as a JSON object."],
  message: ["text", "The service's message, with secrets masked."],
  ...ORIGIN_COLUMNS,
  ...PROVENANCE,
} as const satisfies Columns;

export const triggerRuns: KeyedTable<typeof triggerRunColumns> = {
  name: "trigger_runs",
  description: "One row for each firing of a trigger, in its newest state.",
  columns: triggerRunColumns,
  key: ["trigger_run_id"],
  ...preferred(triggerRunColumns, ["fired_at"], ["properties", "dependency_status"]),
  order: ["fired_at", "trigger_run_id"],
};

const loggedFieldColumns = {
  source: SOURCE,
  run_id: ["id", "The run that the fields were logged with."],
  run_date: ["date", "The day on which they were logged."],
  logged_at: ["time", "When they were logged."],
  fields: ["json", "The fields as a JSON object, with secrets masked."],
  ...PROVENANCE,
  raw_record: ["integer", "The record's place in that response, from 0."],
} as const satisfies Columns;

export const loggedFields: KeyedTable<typeof loggedFieldColumns> = {
  name: "logged_fields",
  description: "One row for each time that the logger template was given custom fields.",
  columns: loggedFieldColumns,
  // The values are no part of the key, since masking can change them later.
  key: ["run_id", "run_date", "logged_at", "json_keys(fields)"],
  recordKey: ["raw_path", "raw_response", "raw_record"],
  preference: [...LATER_IN_ARCHIVE, "raw_record"],
  order: ["run_date", "run_id", "logged_at", "fields"],
};
