import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { chooseSources } from "../archive/sources.ts";
import { RunledgerError } from "../base/errors.ts";
import { parsePeriod } from "../base/period.ts";
import { readTextFile } from "../base/text-file.ts";
import type { Context } from "../config/context.ts";
import { cannotWrite } from "../config/output-file.ts";
import { queryableSources } from "../datasets/runs/import/mixed-files.ts";
import { activityRuns, pipelineRuns } from "../datasets/runs/tables.ts";
import { occurrences } from "../datasets/settings/tables.ts";
import { type Catalog, shippedQueries, tagsOf, type View } from "../sql/catalog.ts";
import { literal, type Parameters, type ResultSet } from "../sql/duckdb.ts";
import { type QuestionFilter, renderQuery } from "../sql/questions.ts";
import { Reader } from "../tables/reader.ts";
import type { QueryOptions } from "./library-types.ts";
import { type Ask, allRows, notesOn, readsRuns } from "./question-notes.ts";

/** What to ask, before it is written out for one engine. */
export interface Question {
  query: View;
  filter: QuestionFilter;
  now: number;
  /** Whether it is one of the shipped questions, and reads runs. */
  isAboutRuns: boolean;
}

export async function questionOf(
  context: Context,
  catalog: Catalog,
  argument: string,
  options: QueryOptions,
): Promise<Question> {
  const now = context.clock.now();
  const filter = { period: await parsePeriod(options, now), sources: options.sources, value: options.value?.trim() };
  const question = shippedQueries("questions").find(({ name }) => name === argument);
  const query = question ?? (await resolveQuery(argument, catalog));
  return { query, filter, now, isAboutRuns: question !== undefined && readsRuns(catalog, question) };
}

/** Calls `use` with a question's SQL for DuckDB, and then tells what the reader of its answer should know. */
export function withQuery<T>(
  context: Context,
  argument: string,
  options: QueryOptions,
  use: (reader: Reader, sql: string) => Promise<T>,
): Promise<T> {
  return Reader.use(context, async (reader) => {
    const { query, filter, now, isAboutRuns } = await questionOf(context, reader.catalog, argument, options);
    if (options.sources) chooseSources(await queryableSources(reader), options.sources);
    const sql = renderQuery(query, reader.dialect, filter, now);
    const ask: Ask = async (check, narrowed) =>
      allRows(await reader.stream(renderQuery(check, reader.dialect, narrowed, now)));
    await checkValue(query, filter, ask);
    const result = await use(reader, sql);
    for (const note of await notesOn(query, filter, isAboutRuns, ask)) context.onNotice?.(note);
    return result;
  });
}

/** The query that an argument stands for, if it names no question: all of a view, a file, or its own text. */
async function resolveQuery(argument: string, catalog: Catalog): Promise<View> {
  if (catalog.views.some(({ name }) => name === argument))
    return { name: argument, sql: `select * from "${argument}"` };
  if (/^[\w-]+$/.test(argument)) {
    throw new RunledgerError("USAGE", `There is no question or view "${argument}".`, {
      hint: '"runledger query" lists them.',
    });
  }
  const isFile = /^[^\n]*\.sql$/i.test(argument) && !/^\s*(select|with|from)\s/i.test(argument);
  return isFile
    ? { name: argument, sql: await readTextFile(argument, "the query") }
    : { name: "This query", sql: argument };
}

/** A kind of name, the views that have every such name, with their columns where they have only some, and a command that lists them. */
interface Names {
  noun: string;
  views: [view: string, columns?: string[]][];
  listedBy: string;
  /** The macro that compares a column with the value. */
  macro?: string;
}

const PIPELINES: Names = {
  noun: "pipeline",
  views: [pipelineRuns, occurrences, activityRuns].map(({ name, columns }) => [`base_${name}`, Object.keys(columns)]),
  listedBy: "runs",
};

const NAMES: Record<string, Names> = {
  run_id: { ...PIPELINES, noun: "run" },
  label: { noun: "label", views: [["label_values"]], listedBy: "query source_labels" },
  table_name: {
    noun: "named table",
    views: [["base_table_months", ["table_name"]], ["base_table_loads"]],
    listedBy: "query table_freshness",
    macro: "names_table",
  },
  trigger_name: { noun: "trigger", views: [["base_trigger_runs"], ["stopped_triggers"]], listedBy: "query triggers" },
  server: {
    noun: "server",
    views: [
      ["base_log_files"],
      ["base_web_requests"],
      ["base_php_errors"],
      ["base_windows_events"],
      ["base_log_records"],
    ],
    listedBy: "query log_files",
  },
  service: {
    noun: "type of source",
    views: [["(select source, value as service from source_labels where label = 'type')"]],
    listedBy: "query sources",
  },
  annotation: { noun: "annotation", views: [["run_annotation_costs"]], listedBy: "query cost-by-annotation" },
  name: { noun: "definition", views: [["base_definition_events"]], listedBy: "query definition_versions" },
  level: { noun: "level of PHP error", views: [["base_php_errors"]], listedBy: "query levels" },
  kind: { noun: "kind of event", views: [["base_event_counts"]], listedBy: "query error-sources" },
  origin: { noun: "origin or signature of an event", views: [["base_event_counts"]], listedBy: "query first-seen" },
  caller: {
    noun: "caller or name",
    views: [
      ["base_activity_log", ["caller", "name"]],
      ["base_pipeline_runs", ["pipeline_name"]],
      ["base_trigger_runs", ["trigger_name"]],
    ],
    listedBy: "query who-did",
  },
  started_by: {
    noun: "pipeline or caller",
    views: [["base_run_callers", ["started_by", "cancelled_by"]], ...PIPELINES.views],
    listedBy: "query manual-runs",
  },
};

/**
 * A question about a misspelt pipeline would have no rows, which reads as "nothing is wrong". So a question
 * whose VALUE is a name lists the columns that can hold it, in a line such as "-- @value pipeline_name".
 * @throws USAGE when nothing in the chosen sources has that value.
 */
export async function checkValue(question: View, { value, sources }: QuestionFilter, ask: Ask): Promise<void> {
  const columns = tagsOf(question).value?.split(" ");
  if (value === undefined || !columns) return;
  const { noun, views, listedBy, macro = "matches" } = NAMES[columns[0] ?? ""] ?? PIPELINES;
  for (const [view, has = columns] of views) {
    const tests = columns
      .filter((column) => has.includes(column))
      .map((column) => `{{${column.endsWith("run_id") ? "matches_id" : macro}(${column})}}`);
    if (tests.length === 0) continue;
    const sql = `select distinct source from ${view} where {{in_sources(source)}} and (${tests.join(" or ")})`;
    if ((await ask({ name: question.name, sql }, { value, sources })).length > 0) return;
  }
  const what = columns.indexOf("run_id") > 0 ? `${noun} or run` : noun;
  throw new RunledgerError("USAGE", `No ${what} in ${sources?.join(", ") ?? "the archive"} matches "${value}".`, {
    hint: `* stands for any text, as in "load*". "runledger ${listedBy}" shows the names.`,
  });
}

export function runQuery(reader: Reader, sql: string, parameters?: Parameters): Promise<ResultSet> {
  return withQueryChecks(reader, sql, () => reader.stream(sql, parameters));
}

/** Writes a query's result as Parquet. DuckDB writes into a private folder, from which the file is copied. */
export async function queryToParquet(reader: Reader, sql: string, output: string): Promise<void> {
  const file = join(await reader.engine.scratch(), "result.parquet");
  await withQueryChecks(reader, sql, async () => {
    await reader.views.prepare(sql);
    await reader.engine.stream(`copy (from query(${literal(sql)})) to ${literal(file)} (format parquet)`);
  });
  await copyFile(file, output).catch((cause) => Promise.reject(cannotWrite(output, cause)));
}

/** Refuses SQL that could change anything, and adds the names of the views to the engine's message about a mistake. */
async function withQueryChecks<T>({ engine, catalog }: Reader, sql: string, work: () => Promise<T>): Promise<T> {
  try {
    await engine.checkReadOnly(sql);
    return await work();
  } catch (cause) {
    if (!(cause instanceof RunledgerError) || cause.code !== "USAGE") throw cause;
    throw new RunledgerError(
      "USAGE",
      `${cause.message.trimEnd()}\n\nThe views are: ${catalog.views.map(({ name }) => name).join(", ")}.`,
      { cause },
    );
  }
}
