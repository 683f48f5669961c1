import { coverage } from "./coverage-table.ts";
import { activityRuns, pipelineRuns, triggerRuns } from "./run-tables.ts";
import type { Table } from "./table.ts";

export const TABLES: readonly Table[] = [pipelineRuns, activityRuns, triggerRuns, coverage];

/** A table's file for one source. `day` is the first day that was put in it. */
export function tableFilePath(table: string, source: string, day: string): string {
  return `${table}/month=${day.slice(0, 7)}/${source}__${day}.parquet`;
}

export function parseTableFilePath(path: string): { table: string; month: string; source: string } | undefined {
  const [, table, month = "", source = ""] =
    /^(\w+)\/month=(\d{4}-\d\d)\/([a-z0-9-]+)__[^/]*\.parquet$/.exec(path) ?? [];
  return table ? { table, month, source } : undefined;
}
