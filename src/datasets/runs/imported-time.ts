import type { Span } from "../../base/spans.ts";
import { type Columns, SOURCE, type Table } from "../../sql/table.ts";

const columns = {
  source: SOURCE,
  from_at: ["time", "The start of the range. Imported runs started on each of its UTC days."],
  to_at: ["time", "The end of the range's last day."],
} as const satisfies Columns;

export const importedTime: Table<typeof columns> = {
  name: "imported_time",
  description: "The days that have imported run history, as ranges. An import never shows that a day is complete.",
  columns,
  isSingleFile: true,
  order: ["from_at"],
};

/** The manifest has the same ranges, so that `status` needs no SQL. */
export interface ImportedSummary {
  imported?: Span[];
}
