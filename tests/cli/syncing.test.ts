import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/base/time.ts";
import { ProgressMeter } from "../../src/cli/progress.ts";
import { steadyLoad } from "../../src/simulator/estate.ts";
import { runledger } from "../support/in-process.ts";
import { liveSimulator } from "../support/live.ts";
import { CLI, project, start } from "../support/processes.ts";
import { assertViewsMatchRecord } from "../support/record.ts";
import { simpleRun } from "../support/world.ts";

const ago = (durationInMs: number) => Date.now() - durationInMs;
const queryIn = (folder: string) => async (sql: string) => (await runledger(folder, "query", sql, "--json")).json;

async function estateOf(runs: number) {
  const live = await liveSimulator();
  const factory = live.simulator
    .addFactory({ type: "adf", name: "sales" })
    .add(steadyLoad({ seed: 1, from: ago(40 * DAY), to: ago(HOUR), runs }));
  return { ...live, factory };
}

test("a source that fails leaves the others complete; sync exits 1 and names the missing permission", async () => {
  const { simulator, sources } = await estateOf(120);
  simulator.addFactory({ type: "adf", name: "closed" }).denied.add("queryPipelineRuns");
  const folder = project({ sources: sources() });
  const { code, stdout, stderr } = await runledger(folder, "sync");
  expect([code, stdout]).toEqual([1, expect.stringMatching(/sales +120 +240 .*caught up\nclosed .*failed/)]);
  // On a slow machine, the other source also reports its progress.
  expect(stderr.replace(/^sales(, closed)?: (listing|reading) .*\n/gm, "")).toMatch(
    /^closed: .*403 AuthorizationFailed.*Microsoft.DataFactory\/factories\/querypipelineruns\/action.*\n$/,
  );
  await assertViewsMatchRecord(simulator, queryIn(folder), 0);
  expect((await runledger(folder, "status")).stdout).toMatch(/closed +never/);
});

test("status tells why a source that used to work is failing", async () => {
  const { factory, sources } = await estateOf(1);
  const folder = project({ sources: sources() });
  await runledger(folder, "sync");
  factory.denied.add("queryPipelineRuns");
  await runledger(folder, "sync");
  expect(await runledger(folder, "status")).toMatchObject({ code: 1, stderr: expect.stringContaining("403") });
  factory.denied.clear();
  await runledger(folder, "sync");
  expect((await runledger(folder, "status")).code).toBe(0);
});

test("a name cannot move to another factory, a factory cannot get a second name, and the demo keeps out", async () => {
  const { simulator, sources } = await estateOf(1);
  simulator.addFactory({ type: "adf", name: "other" });
  const [sales, other] = sources();
  const folder = project({ sources: [sales] });
  await runledger(folder, "sync");
  const syncWith = (source: object) => {
    writeFileSync(join(folder, "runledger.json"), JSON.stringify({ sources: [source] }));
    return runledger(folder, "sync");
  };
  expect(await syncWith({ ...other, name: "sales" })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("always means the same factory"),
  });
  expect(await syncWith({ ...sales, name: "renamed" })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Set "name" to "sales"'),
  });
  expect(await runledger(folder, "demo", "--lake", "lake")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("not the demo's"),
  });
});

test("two syncs at once both succeed, and a reconcile then finds a late run", { tags: "long" }, async () => {
  const { simulator, factory, sources } = await estateOf(300);
  const folder = project({ sources: sources() });
  const syncs = [1, 2].map(() => start(process.execPath, [CLI, "sync"], { cwd: folder }).done);
  expect((await Promise.all(syncs)).map(({ code }) => code)).toEqual([0, 0]);
  expect(simulator.counts.requests).toBeLessThan(450);
  factory.add({ runs: [simpleRun(ago(9 * DAY), ago(8 * DAY))] });
  expect((await runledger(folder, "reconcile", "--days", "10")).stdout).toContain(
    "1 missing and 0 changed, now archived",
  );
  await assertViewsMatchRecord(simulator, queryIn(folder), 0);
});

test.skipIf(process.platform === "win32").for(["SIGINT", "SIGKILL"] as const)(
  "after %s, the next sync finishes the job",
  { tags: "long" },
  async (signal) => {
    const { simulator, sources } = await estateOf(600);
    const folder = project({ sources: sources() });
    const { child, done } = start(process.execPath, [CLI, "sync"], { cwd: folder });
    simulator.intercept = () => {
      if (simulator.counts.requests < 400) return undefined;
      if (!child.killed) child.kill(signal);
      return "hang";
    };
    expect((await done).code).toBe(signal === "SIGINT" ? 130 : null);
    simulator.intercept = () => undefined;
    const { code, json } = await runledger(folder, "sync", "--json");
    expect([code, json.collected[0].tally.pipeline_runs]).toEqual([0, 0]);
    await assertViewsMatchRecord(simulator, queryIn(folder), 0);
    expect((await runledger(folder, "verify", "--tables")).code).toBe(0);
  },
);

test("an unreachable lake exits 3", async () => {
  const { sources } = await estateOf(1);
  const { code, stderr } = await runledger(
    project({ lake: "http://127.0.0.1:1/devstoreaccount1", sources: sources() }),
    "sync",
  );
  expect([code, stderr]).toEqual([3, expect.stringContaining("Check the lake's URL")]);
});

test("progress estimates the time left from the slowest source's pace", () => {
  const meter = new ProgressMeter();
  for (const [source, done, at] of [
    ["a", 0, 0],
    ["b", 0, 0],
    ["a", 900, MINUTE],
    ["b", 300, MINUTE],
  ] as const)
    meter.update({ source, step: "reading activities", done, total: 3000 }, at);
  expect(meter.line(MINUTE)).toBe("a, b: reading activities 1,200 of 6,000, about 9 min left");
});
