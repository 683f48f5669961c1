import { beforeAll, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/base/time.ts";
import { describe } from "../../src/cli/describe-run.ts";
import { explain } from "../../src/commands/explain/index.ts";
import { show } from "../../src/commands/show.ts";
import { startMonitor } from "../../src/monitor/server.ts";
import { Reader } from "../../src/tables/reader.ts";
import { runledger } from "../support/in-process.ts";
import { pageUrl } from "../support/monitor.ts";
import { plantDelays } from "../support/planted-delays.ts";
import { scratch, toClose } from "../support/processes.ts";
import { simpleRun, T0, world } from "../support/world.ts";

const w = world();
let reader: Reader;
const explained = (id: string) => explain(reader, id, undefined);

beforeAll(async () => {
  const history = plantDelays(T0, {
    queueing: { queueMs: 2 * HOUR },
    iteration: { extraMs: HOUR },
    child: { childMs: 42 * MINUTE },
    rows: { rowsFactor: 10 },
    retries: { retries: 1 },
    usual: { besideMs: 10 * MINUTE, usualNights: 3 },
    young: { queueMs: 2 * HOUR, usualNights: 2 },
    crowded: { everyQueueMs: 5 * MINUTE, usualNights: 3 },
    grown: { tables: 120, usualNights: 3 },
    extended: { newStepMs: 30 * MINUTE, lateStartMs: 20 * MINUTE, usualNights: 3 },
    hanging: { childMs: 20 * HOUR, usualNights: 3 },
    nested: { extraMs: HOUR, hasChildren: true, usualNights: 3 },
    twofold: { queueMs: HOUR, tables: 200, usualNights: 3 },
    failing: { fails: true, tables: 100, usualNights: 0 },
  });
  history.runs.push(simpleRun(T0 - HOUR, T0 - HOUR, { id: "timeless", overrides: { runStart: null } }));
  // Three full runs of an hour, outnumbered by reruns of a minute that skipped most of the work.
  const patched = (start: number, length: number | undefined, more: object = {}) =>
    history.runs.push(simpleRun(start, length && start + length, { pipeline: "patched", ...more }));
  for (const ago of [3, 4, 5]) patched(T0 - ago * DAY, HOUR, { id: `patched-${ago}` });
  for (let n = 1; n <= 60; n++) patched(T0 - 2 * DAY + n * 2 * MINUTE, MINUTE, { groupId: "patched-3" });
  patched(T0 - 50 * MINUTE, undefined, { id: "patched-open" });
  const factory = w.adf();
  factory.add(history);
  const publish = (name: string, activity: string, ago: number) =>
    factory.definitions.publish("pipelines", name, { activities: [{ name: activity, type: "Script" }] }, T0 - ago);
  for (const name of ["extended", "queueing", "retries"]) publish(name, "Finish", 30 * DAY);
  publish("extended", "Reindex", 20 * HOUR);
  // Neither of these lies between the last usual run and the late one.
  publish("queueing", "Reindex", 2 * HOUR);
  publish("retries", "Reindex", 3 * DAY);
  // The copy in the loop uses a linked service through its dataset. What is beside the loop is not on the path.
  const uses = (name: string, kind: string) => ({ referenceName: name, type: `${kind}Reference` });
  const inLoop = { activities: [{ name: "Copy table", inputs: [uses("Source", "Dataset")] }] };
  const activities = [
    { name: "Each table", typeProperties: inLoop },
    { name: "Beside", linkedServiceName: uses("other", "LinkedService") },
  ];
  factory.definitions
    .publish("pipelines", "crowded", { activities }, T0 - 30 * DAY)
    .publish("datasets", "source", { linkedServiceName: uses("erp", "LinkedService") }, T0 - 30 * DAY);
  for (const name of ["erp", "other"]) {
    for (const ago of [30 * DAY, 20 * HOUR])
      factory.definitions.publish(
        "linkedservices",
        name,
        { connectVia: uses(`ir${ago}`, "IntegrationRuntime") },
        T0 - ago,
      );
  }
  w.clock.time = T0 - 20 * DAY;
  await w.collect();
  w.clock.time = T0;
  expect(await w.sync()).toEqual([]);
  reader = await Reader.open(await w.context());
  toClose.push(reader);
});

test.for([
  ["queueing", /^1 h 5\d longer than usual: Each table, dbo.GLEntries waited 2 h 00 for shir-onprem\.$/],
  ["iteration", /^5\d min longer than usual: Each table, dbo.GLEntries took 1 h 0\d instead of 4 min\.$/],
  ["child", /^40 min longer than usual: Build marts, child run child_marts, Aggregate took 42 min instead of 2 min\.$/],
  [
    "rows",
    /^2\d min longer than usual: Each table, dbo.GLEntries took 3\d min instead of 4 min, with (10|9\.\d) times the rows \(/,
  ],
  ["retries", /^3\d min longer than usual: Each table, dbo.GLEntries lost 41 min to 1 retry\.$/],
] as const)("it names the planted reason, and no other: %s", async ([kind, sentence]) => {
  const { summary, reasons } = await explained(kind);
  expect(summary).toMatch(sentence);
  expect(reasons.map((reason) => reason.kind)).toEqual([kind]);
});

test("on a usual run nothing stands out, although a step off its path was slow", async () => {
  const { summary, reasons, path } = await explained("usual");
  expect([summary, reasons]).toEqual([expect.stringMatching(/^Nothing stands out: it took 1\d min, .*usual/), []]);
  expect(path.filter(({ depth }) => depth === 0).map(({ activity }) => activity)).toEqual([
    "List tables",
    "Each table",
    "Build marts",
    "Finish",
  ]);
  // The first of the loop's four lanes has the largest table.
  expect(path.flatMap(({ table }) => table ?? [])).toEqual([
    "dbo.Largest",
    ...[2, 6, 10, 14, 18].map((at) => `dbo.T${at}`),
  ]);
});

test("with too little history it says so, and still splits queueing from work", async () => {
  const { summary, usualMs, reasons, time, durationMs } = await explained("young");
  expect(summary).toMatch(/^Too little history.* had 2 other successful runs/);
  expect([usualMs, reasons]).toEqual([null, []]);
  expect(Math.round((time?.queueMs ?? 0) / MINUTE)).toBe(120);
  expect(time?.otherMs).toBeLessThan((durationMs ?? 0) / 100);
});

test.for([
  [
    "crowded",
    /: Each table, Copy table waited 30 min for shir-onprem, over 6 iterations\. The definition of linked service erp has changed since the last usual run\.$/,
  ],
  ["grown", /: Each table took \d+ min instead of \d+ min, with 120 iterations instead of 24\.$/],
  [
    "extended",
    /: Reindex took 30 min, and has too few earlier runs to compare with; the run waited 20 min before its first activity\. The definition of extended has changed since the last usual run\.$/,
  ],
  [
    "hanging",
    /longer than usual so far: Build marts, child run hanging_marts, Aggregate has taken 11 h \d\d instead of 2 min\.$/,
  ],
  ["nested", /: Each table, Load one, child run nested_one, dbo.GLEntries took 1 h 0\d instead of 4 min\.$/],
  [
    "twofold",
    /: Each table, dbo.GLEntries waited 1 h 00 for shir-onprem; Each table took .* with 200 iterations instead of 24\.$/,
  ],
  ["timeless", /^The archive does not say how long this run took\.$/],
] as const)("other runs: %s", async ([id, sentence]) => {
  expect((await explained(id)).summary).toMatch(sentence);
});

test("usual is what the view of open runs calls usual", async () => {
  const [open] = await reader.rows("from open_runs where run_id = 'hanging'");
  expect(await explained("hanging")).toMatchObject({
    usualMs: Math.round(Number(open?.usual_ms)),
    durationMs: open?.age_ms,
  });
});

test("reruns, which can skip work, do not make a full run look slow or hung", async () => {
  expect(await explained("patched-open")).toMatchObject({ verdict: "usual", usualMs: HOUR, usualRuns: 3 });
  expect(await reader.rows("select usual_ms, is_hung from open_runs where run_id = 'patched-open'")).toEqual([
    { usual_ms: HOUR, is_hung: 0 },
  ]);
});

test("the command and the run's page give the same sentence, and the page marks the path", async () => {
  const { summary, path } = await explained("queueing");
  const { code, stdout } = await runledger(scratch(), "explain", "queueing", "--lake", w.lake.location);
  expect([code, stdout.split("\n")[1]]).toEqual([0, summary]);
  expect(stdout).toMatch(/\n {2}Copy table +dbo.GLEntries .* 02:00:00 /);

  const monitor = await startMonitor(await w.context(), { port: 0 });
  toClose.push(monitor);
  const page = async (more = "") => (await fetch(pageUrl(monitor.url, `/run?in=sales&id=queueing${more}`))).text();
  const marked = (body: string) =>
    body.split("<tr>").flatMap((row) => (row.includes(' critical"') ? (/<code>([\w-]+)</.exec(row)?.[1] ?? "") : []));
  const own = path.filter(({ runId }) => runId === "queueing").map(({ activityRunId }) => activityRunId);
  expect(await page()).toContain(summary);
  expect(marked(await page()).sort()).toEqual(own.sort());
  expect(await page("&path=critical")).toContain(`1–${own.length} of ${own.length}<`);
});

test("an id that is no pipeline run's is refused", async () => {
  const [activity] = await reader.rows("from activity_runs where run_id = 'usual' limit 1");
  await expect(explained(String(activity?.activity_run_id))).rejects.toMatchObject({
    hint: "It belongs to the run usual.",
  });
  await expect(explained("no-such-run")).rejects.toThrow("There is no run");
});

test("show folds a long loop into a summary with the failed and the slowest, unless it is to list all", async () => {
  const shown = await show(reader, "failing", undefined);
  const copies = (lines: string[]) => lines.filter((line) => /^Copy table +(\S+ +)?Copy /.test(line));
  const folded = describe(shown, undefined);
  expect(folded.join("\n")).toMatch(
    /\nBeside .*\n\nEach table: 100 iterations .*\nCopy table: 99 Succeeded, 1 Failed; median 00:00:4\d; [\d,]+ rows written\nLog: 99 Succeeded; median 00:00:02\nFailed\n.*\nCopy table .* Failed .*\nSlowest\n.*\nCopy table .* 00:10:\d\d /,
  );
  expect(describe(await show(reader, "nested", undefined), undefined).join("\n")).toContain(
    "\nnested_one: 24 Succeeded;",
  );
  expect(copies(folded)).toHaveLength(6);
  expect(copies(describe(shown, undefined, true))).toHaveLength(100);
});
