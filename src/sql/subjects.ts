// The order in which "runledger query" and docs/views.md list the questions and views.
import type { View } from "./catalog.ts";

type Subjects = Record<string, string>;

export const QUESTION_SUBJECTS: Subjects = {
  "Pipeline failures": "what-failed failing-now common-errors caught-errors reruns",
  "Slow and missing runs": "hung slower queueing missed triggers stopped-triggers",
  "Finding runs": "sources tagged parents forgotten",
  "Data loads": "loads unusual-loads data-moved",
  "Changes and people": "changes started-by manual-runs who-did",
  Costs: "cost-by-pipeline cost-by-label cost-by-annotation",
  "The archive": "freshness gaps evidence secrets",
  "Pipeline failures and server logs together": "error-sources new-events first-seen event-count",
  "Server logs": "requests-by-status requests-by-server requests-by-uri levels fatal-files error-places",
};

export const VIEW_SUBJECTS: Subjects = {
  Runs: `pipeline_runs activity_runs trigger_runs run_facts all_run_facts activity_facts run_totals run_parameters
    run_annotations run_tags user_properties`,
  Failures: "attention failures run_causes failing_pipelines failure_fixes activity_failures",
  "Slow and missing runs": "open_runs pipeline_days pipeline_trends expected_runs stopped_triggers",
  "Data loads": "table_loads unusual_loads table_freshness activity_tables table_labels",
  "Changes and people": "definition_changes definition_versions run_versions changed_before_failure activity_log",
  Costs: "run_costs pipeline_costs label_costs annotation_costs run_annotation_costs prices",
  "The archive": `source_freshness source_problems coverage activity_log_coverage imported_time source_labels
    label_values`,
  "Pipeline failures and server logs together":
    "daily_events event_types event_rollups event_facts calendar day_numbers",
  "Server logs": "web_requests php_errors windows_events log_files rejected_lines",
  "Power BI": `report_runs report_activities report_failures report_causes report_loads report_tables report_costs
    report_expectations report_coverage report_events report_pipelines report_sources report_labels report_calendar`,
};

/** The queries under each subject that has any. Those without one, such as a user's own views, come last. */
export function bySubject(queries: View[], subjects: Subjects): { subject: string; queries: View[] }[] {
  const groups = Object.entries(subjects).map(([subject, names]) => ({
    subject,
    queries: names.split(/\s+/).flatMap((name) => queries.filter((query) => query.name === name)),
  }));
  const listed = new Set(groups.flatMap((group) => group.queries));
  const others = { subject: "Others", queries: queries.filter((query) => !listed.has(query)) };
  return [...groups, others].filter((group) => group.queries.length > 0);
}
