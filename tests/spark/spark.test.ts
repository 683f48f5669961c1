// It needs Java, and a python with pyspark: PYSPARK_PYTHON, or else python3 on PATH.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { packagePath } from "../../src/base/package-file.ts";
import { Engine, literal } from "../../src/sql/duckdb.ts";
import type { ColumnType } from "../../src/sql/table.ts";
import { blobFolder, logged } from "../support/diagnostics.ts";
import { runledger, scratch, start } from "../support/processes.ts";
import { TABLES } from "../support/tables.ts";

const SPARK_TYPES: Record<ColumnType, string> = {
  id: "string",
  name: "string",
  text: "string",
  json: "string",
  time: "timestamp",
  date: "date",
  integer: "int",
  bigint: "bigint",
  double: "double",
  flag: "int",
};

/** The demo gives these no rows, so Spark reads only their placeholder files. */
const EMPTY = ["logged_fields", "logged_properties", "pipeline_republishes", "retired_tables", "source_problems"];

const cwd = scratch();
const engine = new Engine();
const cli = async (...args: string[]) => {
  const result = await runledger(cwd, ...args, "--lake", "lake");
  expect(result.code, result.stderr).toBe(0);
  return result;
};
let reports: string[];
let types: Record<string, Record<string, string>>;

beforeAll(async () => {
  await cli("demo");
  await cli("import", blobFolder([logged("old", "Failed", { factory: "deleted" })]), "--source", "deleted");
  await cli("sql", "prepare");
  await cli("powerbi", "report");
  reports = readdirSync(join(cwd, "lake/tables/report")).filter((name) => name.startsWith("report_"));
  const folders = [...TABLES.map(({ name }) => name), ...reports.map((name) => `report/${name}`)];
  const spark = await start(
    process.env.PYSPARK_PYTHON ?? "python3",
    [packagePath("tests/spark/copy_tables.py"), join(cwd, "lake/tables"), join(cwd, "copy"), ...folders],
    { cwd, env: { SPARK_LOCAL_IP: "127.0.0.1", SPARK_LOCAL_HOSTNAME: "localhost" } },
  ).done;
  expect(spark.code, spark.stderr).toBe(0);
  types = spark.json;
}, 900_000);

afterAll(() => engine.close());

/** How many rows Spark read in a folder, and how many differ from those that DuckDB reads there. */
async function compare(folder: string, columns: string[]) {
  const rowsIn = (root: string) =>
    `select ${columns.map((name) => `"${name}"`)} from read_parquet(${literal(join(cwd, root, folder, "**/*.parquet"))})`;
  const own = rowsIn("lake/tables") + (columns.includes("source") ? " where source is not null" : "");
  const copy = rowsIn("copy");
  const [counts] = await engine.rows(
    `select (select count(*) from (${copy})) as rows,
      (select count(*) from ((${own} except all ${copy}) union all (${copy} except all ${own}))) as different`,
  );
  return { rows: Number(counts?.rows), different: Number(counts?.different) };
}

test("Spark gets each table's types and values, and as many rows as runledger's own queries", async () => {
  const selects = TABLES.map(({ name }) => `(select count(*) from base_${name}) as "${name}"`);
  const [counts] = (await cli("query", `select ${selects}`, "--json")).json;
  for (const { name, columns } of TABLES) {
    const expected = Object.entries(columns).map(([column, [type]]) => [column, SPARK_TYPES[type]]);
    expect(types[name], name).toMatchObject(Object.fromEntries(expected));
    expect(await compare(name, Object.keys(columns)), name).toEqual({ rows: counts[name], different: 0 });
  }
  expect(Object.keys(counts).filter((name) => counts[name] === 0 && !EMPTY.includes(name))).toEqual([]);
});

test("Spark gets the values of the report_ views, from the files that are written for Power BI", async () => {
  expect(reports).toContain("report_runs");
  for (const name of reports) {
    const folder = `report/${name}`;
    const { rows, different } = await compare(folder, Object.keys(types[folder] ?? {}));
    expect(rows, name).toBeGreaterThan(0);
    expect(different, name).toBe(0);
  }
});
