// Tables that publishing works out from other tables. queries/derived/ has the SQL for each.

import { type Columns, pick, SOURCE, type Table } from "../../sql/table.ts";
import { type Derivation, derivation } from "../../tables/derive.ts";
import { eventCountsOf } from "../event-counts.ts";
import { activityRuns, loggedFields, pipelineRuns } from "./tables.ts";

const ofRun = (...names: (keyof typeof pipelineRuns.columns)[]): Columns => pick(pipelineRuns.columns, names);
const ofActivity = (...names: (keyof typeof activityRuns.columns)[]): Columns => pick(activityRuns.columns, names);

const runProperties: Table = {
  name: "run_properties",
  description: "One row for each parameter, configured custom field and annotation of each run.",
  columns: {
    ...ofRun("source", "run_id", "pipeline_name", "run_date"),
    kind: ["id", "parameter, custom or annotation."],
    name: ["name", "The name, or the annotation."],
    value: ["text", "The value, with secrets masked."],
  },
  order: ["run_date", "run_id", "kind", "name"],
};

const reruns: Table = {
  name: "reruns",
  description: "The pipeline runs that are reruns.",
  columns: ofRun("source", "run_id", "run_group_id", "status", "run_date", "started_at", "ended_at", "observed_at"),
  order: ["run_date", "run_id"],
};

const activityProperties: Table = {
  name: "activity_properties",
  description: "One row for each user property and configured custom field of each activity run.",
  columns: {
    ...ofActivity("source", "run_id", "activity_run_id", "pipeline_name", "activity_name", "run_date"),
    kind: ["id", "property or custom."],
    name: ["name", "The property's name."],
    value: ["text", "The property's value, with secrets masked."],
  },
  order: ["run_date", "run_id", "activity_run_id", "kind", "name"],
};

const loggedProperties: Table = {
  name: "logged_properties",
  description: "One row for each custom field that the logger template was given.",
  columns: {
    ...pick(loggedFields.columns, ["source", "run_id", "run_date", "logged_at"]),
    name: ["name", "The field's name."],
    value: ["text", "The field's value, with secrets masked."],
  },
  order: ["run_date", "run_id", "name", "logged_at", "value"],
};

const activityTotals: Table = {
  name: "activity_totals",
  description: "The sums of a run's activities, one row for each day on which some started.",
  columns: {
    ...ofActivity("source", "run_id", "run_date"),
    activities: ["bigint", "How many activity runs there were."],
    failed_activities: ["bigint", "How many of them failed or timed out, tries that were retried included."],
    ...ofActivity("queue_ms", "rows_read", "rows_written", "rows_skipped", "bytes_read", "bytes_written"),
  },
  order: ["run_date", "run_id"],
};

const runUsage: Table = {
  name: "run_usage",
  description: "What a run's activities used of each billing meter, one row for each day on which some started.",
  columns: {
    ...ofActivity("source", "run_id", "run_date"),
    meter: [
      "id",
      "Orchestration, DataMovement and so on. Unmetered stands for activities that are billed but report no usage.",
    ],
    runtime: ["id", "azure, managed_vnet or self_hosted."],
    quantity: [
      "double",
      "Thousands of activity runs for Orchestration, a count for Unmetered, and otherwise the meter's hours.",
    ],
  },
  order: ["run_date", "run_id", "meter", "runtime"],
};

const failedRunColumns = ofRun(
  "source",
  "run_id",
  "pipeline_name",
  "run_date",
  "started_at",
  "ended_at",
  "triggered_by",
  "parent_run_id",
  "run_group_id",
  "error_message",
);

export const failedRuns: Table = {
  name: "failed_runs",
  description: "The pipeline runs that failed, without debug runs.",
  columns: { ...failedRunColumns, ...ofRun("error_signature") },
  order: ["run_date", "run_id"],
};

const tryColumns = {
  ...ofActivity(
    "source",
    "run_id",
    "activity_run_id",
    "activity_name",
    "activity_type",
    "run_date",
    "started_at",
    "ended_at",
    "iteration_hash",
    "child_run_id",
  ),
  ...ofActivity("error_code", "error_message", "error_signature", "failure_type"),
};

/** It is small, so that tries can be compared across days and months without reading every activity again. */
const activityTries: Table = {
  name: "activity_tries",
  description: "The activity runs that failed or timed out, their other tries on that day, and all numbered retries.",
  columns: { ...tryColumns, is_failed: ["flag", "1 when this try failed or timed out."] },
  order: ["run_date", "run_id", "activity_run_id"],
};

export const failedActivities: Table = {
  name: "failed_activities",
  description: "The activity runs that failed or timed out, without those of debug runs.",
  columns: {
    ...tryColumns,
    was_retried: [
      "flag",
      "1 when the same activity started again afterwards, in the same iteration of its loop. A retry that succeeds on a later UTC day is seen by its retry_attempt.",
    ],
  },
  order: ["run_date", "run_id", "activity_run_id"],
};

/** Serverless SQL has no recursion, so the way down through child pipelines is stored. */
const runCauses: Table = {
  name: "run_causes",
  description: "Each failed run with each activity that caused its failure, followed down through child pipelines.",
  key: ["run_id"],
  columns: {
    ...failedRunColumns,
    source: SOURCE,
    root_run_id: [
      "id",
      "The topmost parent run that failed because this one did. Without such a parent, this run itself.",
    ],
    root_pipeline_name: ["name", "That run's pipeline."],
    root_run_group_id: ["id", "That run's rerun group."],
    cause_run_id: ["id", "The deepest run in which the failure arose."],
    cause_pipeline_name: ["name", "That run's pipeline."],
    cause_activity_run_id: ["id", "The activity run that failed there. Null when the run failed without one."],
    cause_activity_name: ["name", "That activity's name."],
    cause_activity_type: ["id", "That activity's type."],
    cause_error_code: ["id", "That activity's error code."],
    cause_failure_type: ["id", "UserError or SystemError, as a rule."],
    cause_error_message: ["text", "That activity's whole message, or else that run's."],
    error_signature: [
      "name",
      "The cause's code and message without ids, numbers and times. It is the same each time the error recurs.",
    ],
    cause_number: ["integer", "The cause's place among those of this run, from 1."],
    other_causes: ["integer", "How many other causes this run has."],
    times: ["integer", "How often that activity failed in this way, in iterations of a loop or in child runs."],
    is_inferred: ["flag", "1 when no message of the service names that activity, so that it was chosen by its time."],
  },
  order: ["run_date", "run_id", "cause_number"],
};

const failureCauses: Table = {
  ...runCauses,
  name: "failure_causes",
  description: "Each failed run with the first of its causes.",
};

/** It stays small however many runs there are, so Power BI's lists of pipelines and days need not read the runs. */
const pipelineSpans: Table = {
  name: "pipeline_spans",
  description: "The first and last day on which each pipeline ran, for each file of pipeline_runs.",
  columns: {
    ...ofRun("source", "pipeline_name"),
    first_date: ["date", "The first day."],
    last_date: ["date", "The last day."],
  },
  order: ["pipeline_name"],
  addedUp: "select source, pipeline_name, min(first_date), max(last_date) from rows group by all",
};

export const RUN_DERIVATIONS: readonly Derivation[] = [
  derivation(runProperties, [pipelineRuns]),
  derivation(reruns, [pipelineRuns]),
  derivation(pipelineSpans, [pipelineRuns]),
  derivation(activityProperties, [activityRuns]),
  derivation(loggedProperties, [loggedFields]),
  derivation(activityTotals, [activityRuns]),
  derivation(runUsage, [activityRuns]),
  derivation(failedRuns, [pipelineRuns]),
  derivation(activityTries, [activityRuns]),
  derivation(failedActivities, [activityTries], 1),
  derivation(runCauses, [failedRuns, failedActivities], 1),
  derivation(failureCauses, [runCauses]),
  eventCountsOf(runCauses),
].map((rule) => ({ ...rule, keepsSourcesApart: true }));
