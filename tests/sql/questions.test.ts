import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { DAY } from "../../src/base/time.ts";
import { addBadDeployment } from "../../src/simulator/bad-deployment.ts";
import { estate } from "../../src/simulator/estate.ts";
import { tableLoop } from "../../src/simulator/table-loop.ts";
import { renderQuery } from "../../src/sql/questions.ts";
import { Reader } from "../../src/tables/reader.ts";
import { runledger } from "../support/in-process.ts";
import { landServerLogs } from "../support/logs.ts";
import { project } from "../support/processes.ts";
import { renderedQuestions } from "../support/tsql.ts";
import { T0, world } from "../support/world.ts";

const w = world({
  start: T0 - 10 * DAY,
  settings: {
    activityLog: true,
    expectations: [{ source: "sales", pipeline: "close_ledger", schedule: "0 5 * * *", deadline: "1h" }],
  },
});

beforeAll(async () => {
  w.adf().add(estate("sampler", { seed: 1, from: T0 - 50 * DAY, to: T0, present: T0 }));
  w.simulator.factories[0].add(tableLoop({ seed: 1, from: 0, to: T0, present: T0 }, 3));
  addBadDeployment(w.simulator.factories[0], { seed: 1, from: T0 - 12 * DAY, to: T0, present: T0 });
  w.simulator.activityLog.addManualRuns(w.simulator.factories[0], "operator@example.com");
  await w.sync();
  w.pass(10 * DAY);
  await landServerLogs(w, T0);
  await w.sync();
});

test("every question has an answer on the estate, and none for an awkward value", async () => {
  await Reader.use(await w.context(), async (reader) => {
    for (const question of renderedQuestions()) {
      const rows = await reader.rows(renderQuery(question, reader.dialect, question.narrowing, T0));
      expect(rows.length > 0, question.name).toBe(Object.keys(question.narrowing).length === 0);
    }
  });
});

test("a value, a period and a source narrow a question, and are refused where they would be ignored", async () => {
  const cli = (...args: string[]) => runledger(w.lake.location, "query", ...args, "--lake", ".", "--json");
  const expected = await w.rows(
    "select run_id from pipeline_runs where pipeline_name = 'nightly_load' and status = 'Failed' and run_date >= '2026-09-20' order by started_at desc",
  );
  expect(expected.length).toBeGreaterThan(0);
  expect((await cli("what-failed", "NIGHTLY_LOAD", "--from", "2026-09-20", "--source", "sales")).json).toMatchObject(
    expected,
  );
  expect(await cli("hung", "--from", "7d")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("hung does not take --from"),
  });
  expect(await cli("select", "1")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no question or view "select"'),
  });
  expect((await runledger(w.lake.location, "query")).stdout).toMatch(/^ +what-failed +What failed, where, and why/m);
});

function withViews(files: Record<string, string | Buffer>) {
  const folder = project({ lake: w.lake.location, views: "my views" });
  mkdirSync(join(folder, "my views"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, "my views", name), text);
  return (...args: string[]) => runledger(folder, ...args);
}

test("a user's own views load on both engines, in the order that they need, however they were saved", async () => {
  const cli = withViews({
    "A_Top.SQL": Buffer.from("\uFEFF-- Mine\r\nselect count(*) as n from z_long; -- the end\r\n", "utf16le"),
    "z_long.sql": "select run_id from base_pipeline_runs where {{ms_between(started_at, ended_at)}} > 1800000",
    "notes.txt": "not a view",
  });
  expect((await cli("query", "a_top", "--json")).json).toEqual(
    await w.rows("select count(*) as n from pipeline_runs where duration_ms > 1800000"),
  );
  expect((await cli("sql", "print")).stdout).toMatch(
    /view \[z_long\] as\n.*datediff_big[\s\S]*view \[a_top\] as\n-- Mine\nselect count\(\*\) as n from z_long -- the end\nGO/,
  );
});

test.for<[Record<string, string>, string[], string]>([
  [{ "bad.sql": "select nope from coverage" }, ["query", "bad"], "bad.sql: Binder Error"],
  [{ "bad.sql": "select 1; copy (select 1) to 'x.csv'" }, ["query", "bad"], "one SELECT statement"],
  [{ "a.sql": "select * from b", "b.sql": "select * from a" }, ["query", "a"], "in a circle"],
  [{ "coverage.sql": "select 1" }, ["runs"], 'the name "coverage" is taken'],
  [{ "my view.sql": "select 1" }, ["query"], "only letters, digits and _"],
  [
    { "wide.sql": "select * from failures, pipeline_runs, coverage" },
    ["sql", "print"],
    "wide.sql: it reads tables 8 times",
  ],
])("a mistake in a user's view is named: %j", async ([files, args, words]) => {
  expect(await withViews(files)(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
});
