import { type Columns, pick, type Table } from "../../sql/table.ts";
import { activityRuns } from "../runs/tables.ts";

const BASES = "configured, property, query, input or definition";

const loadColumns: Columns = {
  ...pick(activityRuns.columns, ["source", "run_id", "activity_run_id", "pipeline_name", "activity_name"]),
  sink_name: ["name", "For a data flow, its sink."],
  table_name: [
    "name",
    "The name that the load is listed under: the table that it wrote, or else the one that it read, or else the path. A * stands for a date or an id.",
  ],
  from_name: ["name", "The table or path that was read, without quotes. Several are separated by commas."],
  to_name: ["name", "The table or path that was written, without quotes."],
  table_place: [
    "name",
    "Where table_name is, in lower case: its server and database, its storage account, or else its linked service. Null when that is not known.",
  ],
  from_place: ["name", "Where from_name is."],
  to_place: ["name", "Where to_name is."],
  name_basis: ["id", `Where table_name was found: ${BASES}. It is unresolved when neither side has a name.`],
  from_basis: ["id", `Where from_name was found: ${BASES}.`],
  to_basis: ["id", `Where to_name was found: ${BASES}.`],
  name_note: ["name", "Why a side has no name."],
  ...pick(activityRuns.columns, ["status", "run_date", "started_at", "ended_at"]),
  rows_read: ["bigint", "Rows that the load read."],
  rows_written: ["bigint", "Rows that the load wrote. Null when files were copied without being read."],
};

const SERIES = [
  "bigint",
  "The same for the loads of one activity between the same names. Null without a name.",
] as const;
const NAMES = ["json", "The names of both sides, with * for dates and ids, as a JSON array."] as const;
const IS_WRITTEN = ["flag", "1 for loads that wrote table_name, and 0 for those that read it."] as const;

const PLACE_VARIES = ["flag", "1 when table_place can differ between the loads of one activity."] as const;

export const namedLoads: Table = {
  name: "_named_loads",
  description: "The loads, before they are compared with earlier ones.",
  columns: {
    ...loadColumns,
    series: SERIES,
    names: NAMES,
    is_written: IS_WRITTEN,
    place_varies: PLACE_VARIES,
    told_apart_by: [
      "id",
      "place when both places are known. Otherwise run or day: two loads of the series in one of those may be of two tables.",
    ],
  },
  order: [],
};

export const loadDays: Table = {
  name: "_load_days",
  description: "The successful loads of each series, summed up for each day.",
  columns: {
    series: SERIES,
    names: NAMES,
    is_written: IS_WRITTEN,
    ...pick(loadColumns, ["source", "run_date", "table_name", "table_place", "pipeline_name", "activity_name"]),
    place_varies: PLACE_VARIES,
    is_mixed: ["flag", "1 when they may be loads of several tables of one name, whose places are not known."],
    loads: ["bigint", "How many there were."],
    median_rows: ["double", "The median of their rows."],
    fewest_rows: ["bigint", "The fewest rows of one."],
    most_rows: ["bigint", "The most rows of one."],
    last_at: ["time", "When the last one started."],
    last_run_id: ["id", "Its run."],
    last_rows: ["bigint", "Its rows."],
  },
  order: ["run_date", "series"],
};

export const tableLoads: Table = {
  name: "table_loads",
  description: "One row for each run of a Copy activity, and for each sink of a data flow's run.",
  columns: {
    ...loadColumns,
    usual_rows: [
      "bigint",
      "The median of the rows that the same activity wrote between the same names, on this weekday in the five weeks before. Null when the loads may belong to different tables that have the same name.",
    ],
    finding: ["id", "empty, low or high for a successful load whose rows are unusual. Otherwise null."],
  },
  order: ["started_at", "run_id", "activity_run_id", "sink_name"],
};

export const tableMonths: Table = {
  name: "table_months",
  description: "The successful loads from or to each name, summed up for each month.",
  isReadWhole: true,
  columns: {
    ...pick(loadColumns, ["source", "table_name", "table_place"]),
    place_varies: PLACE_VARIES,
    is_listed: [
      "flag",
      "1 for the loads that are listed under this name. 0 for those of one activity that have it on their other side, or in a user property.",
    ],
    is_written: [
      "flag",
      "Of the loads that are listed under this name: 1 for those that wrote it, and 0 for those that read it.",
    ],
    first_date: ["date", "The first day with a load."],
    load_days: ["bigint", "How many days had a load."],
    loads: ["bigint", "How many loads succeeded."],
    longest_pause_days: ["bigint", "The most days between two days with loads in the month."],
    last_loaded_at: ["time", "When the last successful load started."],
    last_rows: ["bigint", "The rows that it wrote."],
    ...pick(loadColumns, ["run_id", "pipeline_name", "activity_name"]),
  },
  order: ["is_listed", "table_name", "table_place", "place_varies", "is_written", "pipeline_name", "activity_name"],
};
