// Tables that publishing makes from the configuration, so that every engine and reader sees the same settings.
import { SOURCE, type Table } from "../../sql/table.ts";

export const prices: Table = {
  name: "prices",
  description: "The prices that costs are estimated with.",
  columns: {
    source: SOURCE,
    meter: ["id", "The billing meter."],
    runtime: ["id", "azure, managed_vnet or self_hosted."],
    price: ["double", "The price of one unit: 1,000 activity runs for Orchestration, and otherwise an hour."],
    currency: ["id", "The currency's code, such as USD. Null when the configuration sets prices without naming it."],
    from_date: ["date", "The first UTC day of this price. Null when it has always applied."],
    until_date: ["date", "Its last UTC day. Null when no change follows it."],
  },
  order: ["meter", "runtime", "from_date"],
};

export const sourceLabels: Table = {
  name: "source_labels",
  description: 'The labels of each source. Every source also has the label "type".',
  columns: { source: SOURCE, label: ["name", "The label's name."], value: ["name", "The label's value."] },
  order: ["label"],
};

export const occurrences: Table = {
  name: "occurrences",
  description:
    "Each time at which a run is due by an expectation, from the start of the archive to the end of next month.",
  columns: {
    source: SOURCE,
    expectation: ["name", "The expectation's name, which by default is its pipeline's."],
    pipeline_name: ["name", "The pipeline that should run."],
    due_date: ["date", "The day on which it is due, in the expectation's time zone."],
    due_at: ["time", "When it should start."],
    deadline_at: ["time", "When it should have succeeded."],
    opens_at: ["time", "From this time a run counts for this occurrence: a little before it is due."],
    closes_at: ["time", "When the schedule's next time opens."],
  },
  order: ["due_at", "expectation"],
};

export const retiredTables: Table = {
  name: "retired_tables",
  description: 'The tables that "retiredTables" in the configuration says are no longer loaded on purpose.',
  columns: {
    source: SOURCE,
    table_name: ["name", "The table's name, with or without its place."],
    retired_date: ["date", "The UTC day on which it was retired."],
  },
  order: ["table_name"],
};

/** The columns of pipeline_runs that the view expected_runs reads. */
export const EXPECTED_RUN_COLUMNS =
  "source run_id run_group_id pipeline_name status is_final is_debug run_date started_at ended_at updated_at origin".split(
    " ",
  );

export const SETTINGS_TABLES: readonly Table[] = [prices, sourceLabels, occurrences, retiredTables].map((table) => ({
  ...table,
  isSetting: true,
}));
