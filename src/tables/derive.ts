// Files that are worked out from other files. Each is made again only when its inputs or its SQL have changed.
import pMap from "p-map";
import type { Deadline } from "../base/deadline.ts";
import { each } from "../base/each.ts";
import { fingerprint } from "../base/hash.ts";
import { readPackageFile } from "../base/package-file.ts";
import { literal } from "../sql/duckdb.ts";
import { withoutComments } from "../sql/macros.ts";
import { shapeOf, type Table } from "../sql/table.ts";
import { monthAfter, parseTableFilePath, tableFilePath } from "./paths.ts";
import { FEW_ROWS, inStatements, type Statement } from "./small-files.ts";
import { FILES_AT_ONCE, type Select, type TableWriter } from "./table-writer.ts";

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
  /**
   * Its SQL joins, groups and ranks only rows with the same `source`. One statement then makes several small files, and
   * the inputs of each pass for a source of their own.
   */
  keepsSourcesApart?: boolean;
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
interface WantedFile {
  path: string;
  /** Everything that its content depends on. */
  basis: unknown;
}

export interface PlannedFile extends WantedFile {
  make(): Promise<void>;
}

interface Job {
  files: WantedFile[];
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
  removeUnplanned(writer, isInScope, plan);
  const jobs = dueIn(writer, plan).map((file) => ({ files: [file], make: file.make }));
  return runJobs(writer, jobs, deadline, concurrency);
}

/** For a planned file that was made along with another, so that it is not made again. */
export function noteMade(writer: TableWriter, { path, basis }: WantedFile): void {
  writer.dataset.derived[path] = fingerprint(JSON.stringify(basis));
}

function dueIn<File extends WantedFile>({ dataset }: TableWriter, plan: File[]): File[] {
  return plan.filter(({ path, basis }) => dataset.derived[path] !== fingerprint(JSON.stringify(basis)));
}

function removeUnplanned(writer: TableWriter, isInScope: (path: string) => boolean, plan: WantedFile[]): void {
  const { derived } = writer.dataset;
  const paths = new Set(plan.map(({ path }) => path));
  for (const path of Object.keys(derived).filter((known) => isInScope(known) && !paths.has(known))) {
    writer.remove(path);
    delete derived[path];
  }
}

async function runJobs(writer: TableWriter, jobs: Job[], deadline: Deadline, concurrency: number): Promise<boolean> {
  let left = jobs.length;
  await each(jobs, concurrency, async ({ files, make }) => {
    if (deadline.passed) return;
    await make();
    for (const file of files) noteMade(writer, file);
    left--;
  });
  return left === 0;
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
    const plans = ready.map((rule) => ({ rule, plan: planOf(writer, rule, writerOf) }));
    const isInScope = (path: string): boolean => ready.some(({ to }) => path.startsWith(`${to.name}/`));
    removeUnplanned(
      writer,
      isInScope,
      plans.flatMap(({ plan }) => plan),
    );
    const jobs = plans.flatMap(({ rule, plan }) => jobsFor(writer, rule, dueIn(writer, plan), writerOf));
    if (!(await runJobs(writer, jobs, deadline, FILES_AT_ONCE))) return false;
    left = left.filter((rule) => !ready.includes(rule));
  }
  return true;
}

interface DerivedFile extends WantedFile {
  /** Some files of each table in the derivation's `from`. */
  inputs: string[][];
  /** How many those have. */
  rows: number;
}

function planOf(writer: TableWriter, rule: Derivation, writerOf: WriterOf): DerivedFile[] {
  const { to, from, sql, monthsBeside, tag, onlyWith } = rule;
  const paths = from.map((table) => writerOf(table).pathsOf(table));
  const [firstPaths = []] = paths;
  if (firstPaths.length === 0) return [];
  const code = fingerprint(JSON.stringify([withoutComments(sql()), shapeOf(to)]));
  const planned = (plainPath: string, inputs: string[][]): DerivedFile => {
    const files = from.map((table, index) => inputs[index]?.map((input) => writerOf(table).files[input]) ?? []);
    return {
      path: tag ? plainPath.replace("__", `__${tag}-`) : plainPath,
      basis: [code, files.map((list) => list.map((file) => file?.hash))],
      inputs,
      rows: files.flat().reduce((sum, file) => sum + (file?.rows ?? 0), 0),
    };
  };
  if (monthsBeside === undefined)
    return firstPaths.map((path) => planned(to.name + path.slice(from[0].name.length), [[path]]));

  return [...new Set(firstPaths.map(monthOf))].flatMap((month) => {
    const [first, last] = [monthAfter(month, -monthsBeside), monthAfter(month, monthsBeside)];
    const inputs = paths.map((list) => list.filter((path) => monthOf(path) >= first && monthOf(path) <= last));
    if (onlyWith && !inputs[from.indexOf(onlyWith)]?.length) return [];
    return planned(tableFilePath(to.name, writer.source, `${month}-01`), inputs);
  });
}

/** A file's own size decides which way it is made, so the same inputs always give the same bytes. */
function jobsFor(writer: TableWriter, rule: Derivation, due: DerivedFile[], writerOf: WriterOf): Job[] {
  /** @param month is SQL for the month of a row's file. */
  const rowsFrom = async (rowsOf: (table: Table, index: number) => Promise<string>, month: string): Promise<string> => {
    const inputs = await pMap(rule.from, rowsOf, { concurrency: 1 });
    return `${derivedSelect(rule, inputs)} where ${rule.monthsBeside ? `strftime(run_date, '%Y-%m') = ${month}` : "true"}`;
  };
  const alone = (file: DerivedFile): Job => {
    const select: Select = (scratch) =>
      rowsFrom(
        (table, at) => writerOf(table).rowsOf(scratch, table, file.inputs[at] ?? []),
        literal(monthOf(file.path)),
      );
    return { files: [file], make: () => writer.putSelect(rule.to, file.path, select) };
  };
  const together = ({ files }: Statement<DerivedFile>): Job => {
    const number = "cast(source as integer)";
    const select: Select = async (scratch) => {
      const rows = await rowsFrom(
        (table, at) =>
          writerOf(table).rowsApart(
            scratch,
            table,
            files.map(({ inputs }) => inputs[at] ?? []),
          ),
        `[${files.map(({ path }) => literal(monthOf(path)))}][${number} + 1]`,
      );
      return `select * replace (${literal(writer.source)} as source), ${number} as file_number from (${rows})`;
    };
    return { files, make: () => writer.putSelects(rule.to, files, select, "file_number") };
  };
  const isSmall = ({ rows }: DerivedFile): boolean => rule.keepsSourcesApart === true && rows <= FEW_ROWS;
  return [
    ...due.filter((file) => !isSmall(file)).map(alone),
    ...inStatements(due.filter(isSmall), ({ rows }) => rows).map(together),
  ];
}

function monthOf(path: string): string {
  return parseTableFilePath(path)?.month ?? "";
}
