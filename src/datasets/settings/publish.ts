import type { Deadline } from "../../base/deadline.ts";
import { DAY, dayOf } from "../../base/time.ts";
import { findService } from "../../services/lookup.ts";
import { type Row, shapeOf, type Table } from "../../sql/table.ts";
import { makePlanned, type PlannedFile } from "../../tables/derive.ts";
import { monthAfter, TIMELESS, tableFilePath } from "../../tables/paths.ts";
import type { TableWriter } from "../../tables/table-writer.ts";
import { priceRows } from "./prices.ts";
import type { SourceSettings } from "./settings.ts";
import { occurrences, prices, retiredTables, SETTINGS_TABLES, sourceLabels } from "./tables.ts";

/** The kind of service, and when the archive's coverage of it begins. */
export interface SourceFacts {
  type: string;
  since: string;
  /** True while the source has only imports, and so no coverage. */
  isImportedOnly?: boolean;
}

/**
 * Writes a source's labels, prices, retired tables and expected runs when they have changed, or another month comes into view.
 * @returns false when the deadline came first.
 */
export function publishSettings(
  writer: TableWriter,
  settings: SourceSettings,
  { type, since }: SourceFacts,
  deadline: Deadline,
): Promise<boolean> {
  const file = (table: Table, day: string, basis: unknown, rows: () => Row[] | Promise<Row[]>): PlannedFile => {
    const path = tableFilePath(table.name, writer.source, day);
    return { path, basis: [shapeOf(table), basis], make: async () => writer.writeRows(table, path, await rows()) };
  };
  const fixed = (table: Table, rows: Row[]): PlannedFile => file(table, TIMELESS, rows, () => rows);
  const labels = Object.entries({ ...settings.labels, type }).map(([label, value]) => ({ label, value }));
  // Saved responses do not say which service they came from, and are priced as Data Factory's.
  const isPriced = findService(type)?.hasDataFactoryPrices ?? true;
  const plan = [fixed(sourceLabels, labels), fixed(prices, isPriced ? priceRows(settings) : [])];
  const retired = settings.retiredTables?.map(({ table, on }) => ({ table_name: table, retired_date: on })) ?? [];
  if (retired.length > 0) plan.push(fixed(retiredTables, retired));

  const { expectations } = settings;
  const starts = expectations.map(({ from }) => (from ? Date.parse(from) - DAY : Date.parse(since)));
  const lastMonth = monthAfter(dayOf(deadline.clock.now()).slice(0, 7), 1);
  const firstMonth = starts.length > 0 ? dayOf(Math.min(...starts)).slice(0, 7) : "9999";
  for (let month = firstMonth; month <= lastMonth; month = monthAfter(month, 1)) {
    const [from, to] = [Date.parse(month), Date.parse(monthAfter(month, 1))];
    const rows = async (): Promise<Row[]> => {
      const { occurrencesOf } = await import("./occurrences.ts");
      return expectations.flatMap((each, index) =>
        occurrencesOf(each, { from: Math.max(from, starts[index] ?? from), to }),
      );
    };
    plan.push(file(occurrences, `${month}-01`, [expectations, starts], rows));
  }
  return makePlanned(writer, (path) => SETTINGS_TABLES.some(({ name }) => path.startsWith(`${name}/`)), plan, deadline);
}
