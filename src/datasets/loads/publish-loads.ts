// Each file of activity_runs gives one of named loads, one that sums up their days, and one of table_loads. Each is a
// function of other files alone, so the order in which runs and definitions arrived makes no difference.
import { withoutComments } from "../../sql/macros.ts";
import type { Table } from "../../sql/table.ts";
import { derivedQuery, makePlanned, noteMade, type PlannedFile } from "../../tables/derive.ts";
import { tableFilePath } from "../../tables/paths.ts";
import type { PublishJob } from "../../tables/publish-job.ts";
import { FILES_AT_ONCE, type Select, type TableWriter } from "../../tables/table-writer.ts";
import { activityRuns } from "../runs/tables.ts";
import { type DatedFile, DatedFiles } from "./dated-files.ts";
import { LoadNamer, type Naming } from "./load-namer.ts";
import { loadDays, namedLoads, tableLoads, tableMonths } from "./tables.ts";

/** As far as queries/derived/table_loads.sql looks back. */
const HISTORY_DAYS = 100;

interface Recipe {
  /** Everything that the rows depend on. */
  basis: unknown;
  select: Select;
}

/** @returns false when the deadline came first. */
export async function publishLoads(job: PublishJob<unknown>): Promise<boolean> {
  const { writer, deadline } = job;
  const runs = job.writerOf("runs");
  if (!runs) return true;
  const make = (table: Table, plan: PlannedFile[]): Promise<boolean> =>
    makePlanned(writer, (path) => path.startsWith(`${table.name}/`), plan, deadline, FILES_AT_ONCE);
  const fromEach = (table: Table, { files }: DatedFiles, recipeOf: (file: DatedFile) => Recipe): Promise<boolean> =>
    make(
      table,
      files.map((file) => planned(writer, table, pathIn(table, file), recipeOf(file), file.days)),
    );

  const activities = DatedFiles.of(runs, activityRuns);
  const namer = await LoadNamer.open(job, runs);
  const naming = activities.files.map((file) => namingFile(writer, file, namer.namingOf(activities.only(file))));
  if (!(await make(namedLoads, naming))) return false;

  const named = DatedFiles.of(writer, namedLoads);
  if (!(await fromEach(loadDays, named, (file) => query("load_days", { named_loads: named.only(file) })))) return false;

  const days = DatedFiles.of(writer, loadDays);
  const compared = (file: DatedFile): Recipe => {
    const own = named.where(({ path }) => path === pathIn(namedLoads, file));
    if (own.files.length === 0) return uncompared(namer.namingOf(activities.only(file)));
    return query("table_loads", { named_loads: own, load_days: days.upTo(file, HISTORY_DAYS) });
  };
  const months = [...new Set(days.files.map(({ month }) => month))].map((month) => {
    const recipe = query("table_months", { load_days: days.where((file) => file.month === month) });
    return planned(writer, tableMonths, tableFilePath(tableMonths.name, job.source, `${month}-01`), recipe);
  });
  if (!(await fromEach(tableLoads, activities, compared)) || !(await make(tableMonths, months))) return false;
  Object.assign(writer.dataset, { sequence: runs.dataset.sequence, sha256: runs.dataset.sha256 });
  return true;
}

function pathIn(table: Table, { path }: DatedFile): string {
  return path.replace(/^\w+/, table.name);
}

/** Loads without any name have nothing to be compared with, so such a file goes straight to table_loads. */
function namingFile(writer: TableWriter, file: DatedFile, { basis, name }: Naming): PlannedFile {
  const path = pathIn(namedLoads, file);
  const make = async (): Promise<void> => {
    const { table, rows } = await writer.inTurn(async (scratch) => {
      const { select, hasNames } = await name(scratch);
      const [table, loads] = hasNames ? [namedLoads, select] : [tableLoads, withoutFindings(select)];
      return { table, rows: await scratch.toParquet(table, loads) };
    });
    await writer.putRows(pathIn(table, file), rows, file.days);
    if (table === namedLoads) return;
    writer.remove(path);
    noteMade(writer, { ...plan, path: pathIn(table, file) });
  };
  const plan = { path, make, basis: [basis, file.days] };
  return plan;
}

function uncompared({ basis, name }: Naming): Recipe {
  return { basis, select: async (scratch) => withoutFindings((await name(scratch)).select) };
}

function withoutFindings(select: string): string {
  return `select *, null as usual_rows, null as finding from (${select})`;
}

function planned(writer: TableWriter, table: Table, path: string, recipe: Recipe, days?: number): PlannedFile {
  const make = (): Promise<void> => writer.putSelect(table, path, recipe.select, days);
  return { path, make, basis: [recipe.basis, days] };
}

/** A query of queries/derived/, in which each input's name stands for its files. */
function query(name: string, inputs: Record<string, DatedFiles>): Recipe {
  const sql = derivedQuery(name);
  return {
    basis: [withoutComments(sql), Object.values(inputs).map(({ hashes }) => hashes)],
    async select(scratch) {
      const steps: string[] = [];
      for (const [input, files] of Object.entries(inputs))
        steps.push(`${input} as not materialized (${await files.select(scratch)})`);
      return `with ${steps.join(", ")} from (\n${sql}\n)`;
    },
  };
}
