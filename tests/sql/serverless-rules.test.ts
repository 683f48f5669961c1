// What a parser cannot check: that the T-SQL keeps to serverless SQL's features and limits, and fits the files.

import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Deadline } from "../../src/base/deadline.ts";
import { DAY } from "../../src/base/time.ts";
import { importFiles } from "../../src/commands/import.ts";
import { prepareLake } from "../../src/commands/sql.ts";
import { importLanded } from "../../src/intake/landing.ts";
import { estate } from "../../src/simulator/estate.ts";
import { estateDefinitions } from "../../src/simulator/estate-definitions.ts";
import { Catalog, shippedQueries } from "../../src/sql/catalog.ts";
import { Engine } from "../../src/sql/duckdb.ts";
import { codeOnly, expand, T_SQL } from "../../src/sql/macros.ts";
import { lines, logged, put } from "../support/diagnostics.ts";
import { landServerLogs } from "../support/logs.ts";
import { scratch } from "../support/processes.ts";
import { TABLES } from "../support/tables.ts";
import { deploymentFor, renderedQuestions } from "../support/tsql.ts";
import { simpleRun, T0, type World, world } from "../support/world.ts";

const FUNCTIONS =
  `avg cast coalesce concat count dateadd datediff_big datefromparts floor isjson lead left lower max min month nchar nullif
  openjson openrowset percentile_cont replace round row_number rtrim sum sysutcdatetime try_cast year filepath filename
  datetime2 varchar nvarchar and apply as by else exists from group in join not on or over select then union when where with`.split(
    /\s+/,
  );
const FORBIDDEN = [
  /\|\||::|\b(limit|qualify|filter|using|ilike|true|false|nulls|window|recursive|top|option|grouping|rollup|cube|exclude)\b/,
  /\b(group|order) by (all|\d)/,
  /\bis (not )?distinct from\b|\bfor xml\b|\bdate ''|\btimestamp\b|#|\bas (float|bit|double(?! precision))\b/,
];

function breaches(sql: string, isView: boolean) {
  const code = codeOnly(sql).toLowerCase();
  const calls = [...code.matchAll(/(\w+)\s*\(/g)].map(([, name]) => name as string);
  const ctes = [...code.matchAll(/\b(\w+) as \(\n((?:.*\n)*?)\)/g)];
  return [
    ...calls.filter((name) => !FUNCTIONS.includes(name)),
    ...FORBIDDEN.flatMap((pattern) => pattern.exec(code)?.[0] ?? []),
    ...ctes
      .filter(([, name, body = ""]) => new RegExp(`(from|join) ${name}\\b`).test(body))
      .map(([, name]) => `recursive ${name}`),
    ...(isView && /^order by/m.test(code) ? ["order by in a view"] : []),
  ];
}

const createdViews = async (target: "synapse" | "fabric") =>
  new Map(
    (await deploymentFor(target)).flatMap(({ sql }) =>
      [...sql.matchAll(/^create or alter view \[(\w+)\] as\n(.*)$/gs)].map(
        ([, name, body]) => [name as string, body as string] as const,
      ),
    ),
  );

test("views, questions and templates use only what serverless SQL is known to have", async () => {
  for (const [name, body] of await createdViews("synapse")) expect(breaches(body, true), name).toEqual([]);
  for (const { name, tsql } of renderedQuestions()) expect(breaches(tsql, false), name).toEqual([]);
  for (const { name, sql } of shippedQueries("raw")) expect(breaches(sql, false), name).toEqual([]);
});

test("that check catches what it is there for", () => {
  const sql = "with a as (\nselect greatest(1, 2) || 'x' from a group by 1\n)\nselect * from a\norder by b";
  expect(breaches(sql, true)).toEqual(["greatest", "||", "group by 1", "recursive a", "order by in a view"]);
});

test("no view or question comes to more than ten wildcards, also when a step is read twice", async () => {
  const views = await createdViews("synapse");
  const wildcards = (sql: string): number => {
    const steps = new Map(
      [...sql.matchAll(/\b(\w+) as \(\n((?:.*\n)*?)\)/g)].map(([, name, body]) => [name as string, body as string]),
    );
    const count = (text: string): number =>
      [...codeOnly(text).matchAll(/\b(?:from|join) (\w+)/g)].reduce(
        (sum, [, name = ""]) =>
          sum +
          (steps.has(name) ? count(steps.get(name) ?? "") : views.has(name) ? wildcards(views.get(name) ?? "") : 0),
        0,
      );
    return (
      (/bulk '([^']*)'/.exec(sql)?.[1]?.split("*").length ?? 1) -
      1 +
      count([...steps.values()].reduce((rest, body) => rest.replace(body, ""), sql))
    );
  };
  expect(["base_coverage", "pipeline_runs", "label_costs"].map((name) => wildcards(views.get(name) ?? ""))).toEqual([
    2, 6, 10,
  ]);
  for (const [name, sql] of [...views, ...renderedQuestions().map(({ name, tsql }) => [name, tsql] as const)])
    expect(wildcards(sql), name).toBeLessThanOrEqual(10);
});

describe("in a lake with every table", () => {
  const engine = new Engine();
  let w: World;
  afterAll(() => engine.close());
  beforeAll(async () => {
    w = world({
      settings: {
        activityLog: true,
        expectations: [{ source: "sales", pipeline: "p", schedule: "0 2 * * *", deadline: "1h" }],
        retiredTables: [{ source: "sales", table: "dbo.Old", on: "2026-10-01" }],
      },
    });
    w.adf().add(estate("sampler", { seed: 1, from: T0 - 12 * DAY, to: T0, present: T0 }));
    w.simulator.factories[0].add({ runs: [simpleRun(T0 - DAY, T0 - DAY + 1, { groupId: "earlier" })] });
    w.simulator.activityLog.addManualRuns(w.simulator.factories[0], "operator@example.com");
    w.simulator.factories[0].definitions.add(estateDefinitions("sales", T0));
    for (const at of [T0 - DAY, T0 + DAY / 2])
      w.simulator.factories[0].definitions.publish("pipelines", "same", {}, at);
    w.adf("closed").denied.add("queryPipelineRuns");
    await landServerLogs(w, T0);
    await w.lake.landing.create("runs/sales/fields.json", [Buffer.from('{"runId":"r","customFields":{"a":1}}')]);
    await importLanded(await w.context(), { dataset: "runs", source: "sales" }, new Deadline(w.clock));
    await importFiles(await w.context(), undefined, [put(scratch(), "PT1H.json", lines(logged("old", "Failed")))]);
    await w.collect();
    w.pass(DAY);
    await w.sync();
    await prepareLake(await w.context());
  });

  test.for(["synapse", "fabric"] as const)(
    "on %s, each base view's columns are its Parquet files', in name, case, type and UTC flag",
    async (target) => {
      const views = await createdViews(target);
      const readsAs = ({ type, converted_type, logical_type }) => {
        if (type === "INT64" && converted_type === "TIMESTAMP_MICROS")
          return /isAdjustedToUTC=1/.test(logical_type) ? "datetime2" : "bigint, not being UTC";
        return {
          "BYTE_ARRAY UTF8": "varchar",
          "INT32 DATE": "date",
          "INT32 INT_32": "int",
          "INT64 INT_64": "bigint",
          "DOUBLE null": "float",
        }[`${type} ${converted_type}`];
      };
      for (const { name } of TABLES) {
        const sql = views.get(`base_${name}`) ?? "";
        const declared = [...sql.matchAll(/^ {4}\[(\w+)\] (\w+)/gm)].map(([, column, type]) => `${column} ${type}`);
        const glob = join(w.lake.location, "tables", /bulk '(?:https:.*?\/tables\/)?([^']*)'/.exec(sql)?.[1] ?? "");
        const schema = await engine.rows(
          `select file_name, name, type, converted_type, logical_type from parquet_schema('${glob}') where type is not null`,
        );
        const files = new Set(schema.map(({ file_name }) => file_name));
        expect(
          [...files].some((file) => /(sales|servers|closed)__/.test(file)),
          name,
        ).toBe(true);
        for (const file of files)
          expect(
            schema.filter(({ file_name }) => file_name === file).map((column) => `${column.name} ${readsAs(column)}`),
          ).toEqual(declared);
        expect(await engine.rows(`select distinct compression from parquet_metadata('${glob}')`)).toEqual([
          { compression: "SNAPPY" },
        ]);
      }
    },
  );
});

test("macros nest, and are left alone in strings and comments", async () => {
  expect(expand("{{ms_between(max(a, b), {{add_days({{now}}, -1)}})}} '{{now}}' -- {{x}}", T_SQL.macros)).toBe(
    "datediff_big(millisecond, max(a, b), dateadd(day, -1, sysutcdatetime())) '{{now}}' -- {{x}}",
  );
  expect(() => expand("{{constructor}}", T_SQL.macros)).toThrow("There is no macro");
  expect(() => expand("{{add_days(a)}}", T_SQL.macros)).toThrow("takes 2 operands");
  expect(
    (await Catalog.load(TABLES))
      .namedIn("select 'coverage', x.prices, 1 as failures from Open_Runs -- run_costs")
      .map(({ name }) => name),
  ).toEqual(["open_runs"]);
});
