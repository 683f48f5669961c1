// Files that are worked out from other files. Each is made again only when its inputs or its SQL have changed.
import type { Deadline } from "../base/deadline.ts";
import { each } from "../base/each.ts";
import { fingerprint } from "../base/hash.ts";
import { readPackageFile } from "../base/package-file.ts";
import { withoutComments } from "../sql/macros.ts";
import { shapeOf, type Table } from "../sql/table.ts";
import { monthAfter, parseTableFilePath, tableFilePath } from "./paths.ts";
import { FILES_AT_ONCE, type TableWriter } from "./table-writer.ts";

export interface Derivation {
  to: Table;
  /** Tables of its own dataset, or of one that is listed before that. */
  from: [Table, ...Table[]];
  /** A SELECT in DuckDB's SQL, in which the name of each table in `from` stands for some of its files. */
  sql(): string;
  /**
   * Without it, each file of the first input gives one file. With it, each month of the first input gives one: the
   * query gets every input's files of that month and of so many months on each side, and the month's rows are kept.
   */
  monthsBeside?: number;
  /** Goes into the names of its files, where several derivations fill one table. */
  tag?: string;
  /** A month gets no file unless this input has one in or beside that month. */
  onlyWith?: Table;
}

/** The writer of the dataset that has a table. */
type WriterOf = (table: Table) => TableWriter;

export function derivedQuery(name: string): string {
  return readPackageFile(`queries/derived/${name}.sql`);
}

/** A table whose SQL is queries/derived/NAME.sql. Its rows are told apart as those of its first input are. */
export function derivation(to: Table, from: Derivation["from"], monthsBeside?: number): Derivation {
  const key = from[0].key?.filter((column) => column in to.columns);
  return { to: { key, ...to }, from, monthsBeside, sql: () => derivedQuery(to.name) };
}

/** A derivation's rows. @param inputs has a SELECT for each table in its `from`. */
export function derivedSelect({ from, sql }: Derivation, inputs: string[]): string {
  const named = from.map(({ name }, index) => `${name} as not materialized (${inputs[index]})`);
  return `with ${named.join(", ")} from (\n${sql()}\n)`;
}

/** A file that should exist, unless it turns out to have no rows. */
export interface PlannedFile {
  path: string;
  /** Everything that its content depends on. */
  basis: unknown;
  make(): Promise<void>;
}

/**
 * Makes those of the planned files whose basis has changed, and removes the derived files that are in the plan's scope
 * and no longer in the plan. @returns false when the deadline came first.
 */
export async function makePlanned(
  writer: TableWriter,
  isInScope: (path: string) => boolean,
  plan: PlannedFile[],
  deadline: Deadline,
  concurrency: number = 1,
): Promise<boolean> {
  const { derived } = writer.dataset;
  const bases = new Map(plan.map((file) => [file.path, basisOf(file)]));
  for (const path of Object.keys(derived).filter((known) => isInScope(known) && !bases.has(known))) {
    writer.remove(path);
    delete derived[path];
  }
  const isDue = ({ path }: PlannedFile): boolean => derived[path] !== bases.get(path);
  await each(plan.filter(isDue), concurrency, async ({ path, make }) => {
    if (deadline.passed) return;
    await make();
    derived[path] = bases.get(path) ?? "";
  });
  return !plan.some(isDue);
}

/** For a planned file that was made along with another, so that it is not made again. */
export function noteMade(writer: TableWriter, file: PlannedFile): void {
  writer.dataset.derived[file.path] = basisOf(file);
}

function basisOf({ basis }: PlannedFile): string {
  return fingerprint(JSON.stringify(basis));
}

/** Brings a dataset's derived tables up to date with its others. @returns false when the deadline came first. */
export async function derive(
  writer: TableWriter,
  derivations: readonly Derivation[],
  deadline: Deadline,
  writerOf: WriterOf = () => writer,
): Promise<boolean> {
  // Each round makes all the tables whose inputs are ready, so that several files are nearly always under way.
  for (let left = derivations; left.length > 0; ) {
    const unmade = new Set(left.map(({ to }) => to.name));
    const waiting = left.filter(({ from }) => from.some(({ name }) => unmade.has(name))).map(({ to }) => to.name);
    const ready = left.filter(({ to }) => !waiting.includes(to.name));
    if (ready.length === 0) throw new Error(`These tables are derived from each other: ${waiting}.`);
    const plan = ready.flatMap((rule) => planOf(writer, rule, writerOf));
    const isInScope = (path: string): boolean => ready.some(({ to }) => path.startsWith(`${to.name}/`));
    if (!(await makePlanned(writer, isInScope, plan, deadline, FILES_AT_ONCE))) return false;
    left = left.filter((rule) => !ready.includes(rule));
  }
  return true;
}

function planOf(writer: TableWriter, rule: Derivation, writerOf: WriterOf): PlannedFile[] {
  const { to, from, sql, monthsBeside, tag, onlyWith } = rule;
  const paths = from.map((table) => writerOf(table).pathsOf(table));
  const [firstPaths = []] = paths;
  if (firstPaths.length === 0) return [];
  const code = fingerprint(JSON.stringify([withoutComments(sql()), shapeOf(to)]));
  const planned = (plainPath: string, inputs: string[][], condition: string = "true"): PlannedFile => {
    const path = tag ? plainPath.replace("__", `__${tag}-`) : plainPath;
    const make = (): Promise<void> =>
      writer.putSelect(to, path, async (scratch) => {
        const selects: string[] = [];
        for (const [index, table] of from.entries())
          selects.push(await writerOf(table).rowsOf(scratch, table, inputs[index] ?? []));
        return `${derivedSelect(rule, selects)} where ${condition}`;
      });
    const hashes = from.map((table, index) => inputs[index]?.map((input) => writerOf(table).files[input]?.hash));
    return { path, make, basis: [code, hashes] };
  };
  if (monthsBeside === undefined)
    return firstPaths.map((path) => planned(to.name + path.slice(from[0].name.length), [[path]]));

  const monthOf = (path: string): string => parseTableFilePath(path)?.month ?? "";
  return [...new Set(firstPaths.map(monthOf))].flatMap((month) => {
    const [first, last] = [monthAfter(month, -monthsBeside), monthAfter(month, monthsBeside)];
    const inputs = paths.map((list) => list.filter((path) => monthOf(path) >= first && monthOf(path) <= last));
    if (onlyWith && !inputs[from.indexOf(onlyWith)]?.length) return [];
    const ownRows = monthsBeside > 0 ? `strftime(run_date, '%Y-%m') = '${month}'` : undefined;
    return planned(tableFilePath(to.name, writer.source, `${month}-01`), inputs, ownRows);
  });
}
