// Whatever a publish is doing, and wherever it is killed, a reader gets whole tables.
import { afterAll, beforeAll, expect, test } from "vitest";
import { DAY, iso } from "../../src/base/time.ts";
import { verifyLake } from "../../src/commands/verify.ts";
import { openLake } from "../../src/config/open-lake.ts";
import { folderLake } from "../../src/lake/folder.ts";
import { startMonitor } from "../../src/monitor/server.ts";
import { Engine } from "../../src/sql/duckdb.ts";
import { Reader } from "../../src/tables/reader.ts";
import { startAzurite } from "../support/azurite.ts";
import { pageUrl } from "../support/monitor.ts";
import { scratch } from "../support/processes.ts";
import { byWildcard, DIED, deliver, watched } from "../support/tables.ts";
import { NO_CREDENTIAL, T0, world } from "../support/world.ts";

const run = (runId: string, daysAgo?: number) => ({
  runId,
  pipelineName: "load",
  status: "Failed",
  parameters: { region: "north" },
  runStart: daysAgo === undefined ? undefined : iso(T0 - daysAgo * DAY),
});
const ANSWER = `select (select count(*) from pipeline_runs) as runs, (select count(*) from run_parameters) as fields,
  (select sum(errors) from daily_events) as errors`;
const [BEFORE, AFTER] = [
  { runs: 5, fields: 5, errors: 5 },
  { runs: 6, fields: 12, errors: 6 },
];

/** The next publish has a new custom field and a new run, and moves a run out of each of three months. */
async function beforeChange(lake = folderLake(scratch())) {
  const settings: { customFields?: object } = {};
  const w = world({ lake, settings });
  await deliver(w, [["saved", [run("stays", 1), run("august", 60), run("september", 30), run("july", 90)]]]);
  await deliver(w, [["saved", [run("no time")]]]);
  await w.publish();
  await deliver(w, [["saved", [run("no time", 30), run("september", 60), run("august", 90), run("new", 2)]]]);
  settings.customFields = { region: "$.parameters.region" };
  return { w, settings };
}

test("after each write of a publish, runledger has the old tables or the new, and a wildcard has no row twice", {
  tags: "long",
}, async () => {
  const { w } = await beforeChange();
  const engine = new Engine();
  const answers = [];
  const look = async () => {
    answers.push(...(await w.rows(ANSWER)));
    for (const table of ["pipeline_runs", "failure_causes"]) {
      const [{ rows, runs }] = await byWildcard(
        w.lake,
        table,
        "count(*) as rows, count(distinct run_id) as runs",
        engine,
      );
      expect([rows > 0, rows]).toEqual([true, runs]);
    }
  };
  expect((await w.publish({ through: watched(w.lake, look) }))[0].problems).toEqual([]);
  await engine.close();
  expect(answers.filter((answer, at) => answer.runs !== answers[at - 1]?.runs)).toEqual([BEFORE, AFTER]);
  expect(new Set(answers.map((answer) => JSON.stringify(answer))).size).toBe(2);
  expect(await byWildcard(w.lake, "pipeline_runs", "count(*) as n")).toEqual([{ n: 6 }]);
});

test("publishes that are killed further and further on leave no damage, and the last leaves nothing behind", {
  tags: "long",
}, async () => {
  const { w } = await beforeChange();
  const swapped = [];
  for (let [limit, finished] = [5, false]; !finished; limit += 7) {
    let writes = 0;
    const through = watched(w.lake, async () => (++writes === limit ? Promise.reject(DIED) : undefined));
    [{ finished }] = await w.publish({ through });
    expect((await w.rows(ANSWER))[0]).toBeOneOf([BEFORE, AFTER]);
    swapped.push(JSON.parse(String(await w.lake.tables.read("_manifests/sales.json"))).isSwapped);
    if (!swapped.at(-1)) expect((await verifyLake(await w.context(), { tables: true })).faults).toEqual([]);
  }
  expect(swapped).toContain(false);
  expect(await byWildcard(w.lake, "pipeline_runs", "count(*) as n")).toEqual([{ n: 6 }]);
  // What is left is the index of each file.
  const [staged, live] = await Promise.all(["_staged", "pipeline_runs"].map((folder) => w.lake.tables.list(folder)));
  expect(staged.length).toBe(live.length);
});

let azurite;
beforeAll(async () => {
  azurite = await startAzurite();
});
afterAll(() => azurite.stop());

test.for([
  ["a folder", async () => folderLake(scratch())],
  ["Azurite", () => openLake(azurite.url, NO_CREDENTIAL)],
] as const)("in %s, queries and pages during publishes are whole", { tags: "long" }, async ([, open]) => {
  const { w } = await beforeChange(await open());
  const context = await w.context();
  const monitor = await startMonitor(context, { port: 0 });
  // This reader has fetched one table when the publish replaces the others.
  let publishing: Promise<unknown>;
  const overtaken = Reader.use(context, async (reader) => {
    await reader.rows("from pipeline_runs");
    publishing ??= w.publish();
    await publishing;
    return reader.rows(ANSWER);
  });
  let isDone = false;
  const pages = new Set();
  const browsing = (async () => {
    for (let isLast = false; !isLast; ) {
      isLast = isDone;
      const response = await fetch(pageUrl(monitor.url, "/runs.csv?from=200d"));
      pages.add(`${response.status}: ${(await response.text()).match(/,load,/g)?.length}`);
    }
  })();
  expect(await overtaken).toEqual([AFTER]);
  isDone = true;
  await browsing.finally(() => monitor.close());
  expect([...pages]).toEqual(["200: 5", "200: 6"]);
});
