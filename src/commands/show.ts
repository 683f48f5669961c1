import { chooseSources } from "../archive/sources.ts";
import { RunledgerError } from "../base/errors.ts";
import { count } from "../base/words.ts";
import { activitiesWithTables } from "../datasets/loads/activity-tables.ts";
import { queryableSources } from "../datasets/runs/import/mixed-files.ts";
import type { Parameters, ResultRow } from "../sql/duckdb.ts";
import type { Reader } from "../tables/reader.ts";

const SHORTEST_PREFIX = 6;
const FIELDS_SHOWN = 200;

/** What an id names. A trigger run has only `trigger`; an activity run is shown alone within its run. */
export interface Shown {
  run?: ResultRow;
  activities: ResultRow[];
  children: ResultRow[];
  /** The other runs of its rerun group. */
  reruns: ResultRow[];
  /** Why it failed, followed down through loops and child runs. */
  causes?: ResultRow[];
  /** Its custom fields, and its activities'. */
  fields?: ResultRow[];
  trigger?: ResultRow;
  logFile?: ResultRow;
}

/** @param id is the id of a run, a trigger run or an activity run, or the start of one. */
export async function show(reader: Reader, id: string, sources: string[] | undefined): Promise<Shown> {
  if (sources) chooseSources(await queryableSources(reader), sources);
  const noRelatives = { activities: [], children: [], reruns: [] };
  const found = await findOne(reader, "base_pipeline_runs", "run_id", id, sources);
  if (found) return withRelatives(reader, found);
  const trigger = await findOne(reader, "trigger_runs", "trigger_run_id", id, sources);
  if (trigger) return { ...noRelatives, trigger };
  const activity = await findOne(reader, "activity_runs", "activity_run_id", id, sources);
  if (activity) return { ...noRelatives, activities: await withTable(reader, activity) };
  const logFile = await findOne(reader, "log_files", "file_id", id, sources);
  if (logFile) return { ...noRelatives, logFile };
  throw noSuchRun(id);
}

export function noSuchRun(id: string): RunledgerError {
  return new RunledgerError("USAGE", `There is no run "${id}" in the tables.`, {
    hint: '"runledger runs" lists them. The services do not give out debug runs.',
  });
}

/** The row whose id is this one, or starts with it. @throws USAGE when there are several. */
export async function findOne(
  reader: Reader,
  view: string,
  column: string,
  id: string,
  sources: string[] | undefined,
): Promise<ResultRow | undefined> {
  const find = async (test: string): Promise<ResultRow[]> => {
    const rows = await reader.rows(`select * from ${view} where ${test} limit 50`, { id: id.trim() });
    return rows.filter((row) => !sources || sources.includes(String(row.source)));
  };
  let rows = await find(`${column} = $id`);
  if (rows.length === 0 && id.length >= SHORTEST_PREFIX)
    rows = await find(`starts_with(lower(${column}), lower(cast($id as varchar)))`);
  if (rows.length <= 1) return rows[0];
  const candidates = rows.slice(0, 5).map((row) => `${row[column]} in ${row.source}`);
  throw new RunledgerError("USAGE", `"${id}" fits more than one run: ${candidates.join(", ")}.`, {
    hint: "Give more of the id, or add --source.",
  });
}

function withTable(reader: Reader, { source, run_id, activity_run_id, run_date }: ResultRow): Promise<ResultRow[]> {
  const isOwn = `source = $source and run_id is not distinct from $run and activity_run_id = $id and run_date = date '${run_date}'`;
  const key = { source: String(source), run: run_id as string, id: String(activity_run_id) };
  return reader.rows(activitiesWithTables(isOwn), key);
}

async function withRelatives(reader: Reader, found: ResultRow): Promise<Shown> {
  const key = { source: String(found.source), id: String(found.run_id) };
  // With both ids in one condition, DuckDB would read every column of every run of those days.
  const [[run], children, activities, fields, causes] = await Promise.all([
    reader.rows(
      `from pipeline_runs where source = $source and run_id = $id and run_date = date '${found.run_date}'`,
      key,
    ),
    reader.rows(
      `from pipeline_runs where source = $source and parent_run_id = $id and run_id <> $id and ${daysAround(found)} order by run_at`,
      key,
    ),
    reader.rows(
      `${activitiesWithTables(`source = $source and run_id = $id and ${daysAround(found)}`)} order by started_at, activity_run_id`,
      key,
    ),
    reader.rows(...customFieldsQuery(found)),
    found.status === "Failed" ? reader.rows(...causesQuery(found)) : [],
  ]);
  // Reruns of reruns can go on for any time, so their days are not known.
  const reruns =
    run?.is_rerun || !run?.is_latest
      ? await reader.rows(
          "select * from pipeline_runs where source = $source and run_group_id = $original and run_id <> $id order by run_at",
          { ...key, original: String(found.run_group_id) },
        )
      : [];
  return { run, causes, activities, fields, children, reruns };
}

/** A condition on the days on which a run can have activities and children, so that other files are not read. The service shows a run for 45 days. */
export function daysAround({ run_date, observed_at }: ResultRow): string {
  return `run_date between date '${run_date}' - 46 and date '${String(observed_at).slice(0, 10)}' + 46`;
}

export function customFieldsQuery(run: ResultRow): [sql: string, parameters: Parameters] {
  return [
    `select name, value, activity_name from run_tags
    where source = $source and run_id = $id and kind = 'custom' and ${daysAround(run)} order by all limit ${FIELDS_SHOWN}`,
    { source: String(run.source), id: String(run.run_id) },
  ];
}

export function causesQuery(run: ResultRow): [sql: string, parameters: Parameters] {
  return [
    `from run_causes where source = $source and run_id = $id and run_date = date '${run.run_date}' order by cause_number`,
    { source: String(run.source), id: String(run.run_id) },
  ];
}

/** What follows a cause's activity, such as " (3 times, inferred from its time)". */
export function causeNote({ times, is_inferred }: ResultRow): string {
  const notes = [Number(times) > 1 && count(Number(times), "time"), is_inferred && "inferred from its time"].filter(
    Boolean,
  );
  return notes.length > 0 ? ` (${notes.join(", ")})` : "";
}

/** "batch", or "batch (Look up watermark)" for a field of an activity. */
export function fieldLabel({ name, activity_name }: ResultRow): string {
  return activity_name ? `${name} (${activity_name})` : String(name);
}
