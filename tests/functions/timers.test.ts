import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { packagePath } from "../../src/base/package-file.ts";
import { DAY } from "../../src/base/time.ts";
import { openLake } from "../../src/config/open-lake.ts";
import { estate, PLANTED_SECRET } from "../../src/simulator/estate.ts";
import { startAzurite, startQueues } from "../support/azurite.ts";
import { runledger } from "../support/in-process.ts";
import { functionApp } from "../support/jobs.ts";
import { liveSimulator } from "../support/live.ts";
import { scratch, start } from "../support/processes.ts";
import { assertViewsMatchRecord } from "../support/record.ts";
import { NO_CREDENTIAL } from "../support/world.ts";

let azurite;
beforeAll(async () => {
  azurite = await startAzurite();
});
afterAll(() => azurite.stop());

async function host(config: object | undefined, ...timers: string[]) {
  const [home, temporary] = [scratch(), scratch()];
  const env = {
    RUNLEDGER_CONFIG: JSON.stringify(config),
    RUNLEDGER_ALERTS: "failed,hung,missing",
    HOME: home,
    USERPROFILE: home,
    LOCALAPPDATA: undefined,
    XDG_CACHE_HOME: undefined,
    TMPDIR: temporary,
  };
  const { json, stderr } = await start(
    process.execPath,
    [packagePath("tests/support/functions-host.mjs"), packagePath("."), ...timers],
    { env },
  ).done;
  expect(stderr).toBe("");
  // A function app's home is read-only. Permissions do not stop root, so this checks that nothing was written there.
  expect(readdirSync(home)).toEqual([]);
  expect(readdirSync(temporary)).toEqual([]);
  return json;
}

test("the bundle registers its timers without needing any setting", async () => {
  const { timers, queues, invocations } = await host(undefined, "collect");
  expect(queues).toEqual(["collect", "collect-poison", "process", "process-poison"]);
  expect(timers).toMatchObject({
    collect: { type: "timerTrigger", schedule: "0 */5 * * * *" },
    publish: { type: "timerTrigger", schedule: "0 25,55 * * * *" },
    reconcile: { schedule: expect.stringMatching(/^0 \d+ \d+ \* \* \*$/) },
    receipt: { schedule: expect.stringMatching(/^0 \d+ \d+ \* \* \*$/) },
  });
  expect(invocations[0].error).toContain("RUNLEDGER_CONFIG is missing");
});

test("the timers archive from the simulator into Azurite, past a source that fails, without writing in their home", {
  tags: "long",
}, async () => {
  const { simulator, sources } = await liveSimulator();
  const days = { seed: 1, from: Date.now() - 6 * DAY, to: Date.now() - 2 * DAY, present: Date.now() };
  simulator.addFactory({ type: "adf", name: "sales" }).add(estate("sampler", days));
  simulator.addFactory({ type: "synapse", name: "dw" }).add(estate("warehouse", days));
  simulator.addFactory({ type: "adf", name: "closed" }).denied.add("queryPipelineRuns");
  const vault = scratch();

  const { invocations } = await host(
    { lake: azurite.url, receipts: vault, sources: sources(), powerBi: { parquet: true } },
    "collect",
    "publish",
    "reconcile",
    "receipt",
    "verify",
  );
  expect(invocations.map(({ error }) => error)).toEqual([
    "collect failed for closed.",
    undefined,
    "reconcile failed for closed.",
    undefined,
    undefined,
  ]);
  const { tables } = await openLake(azurite.url, NO_CREDENTIAL);
  expect(await tables.list("report/report_runs")).not.toEqual([]);
  expect(invocations[0].logs.map(({ level, message }) => [level, JSON.parse(message).source])).toEqual([
    ["information", "sales"],
    ["error", "closed"],
    // What doctor found
    ["information", "lake"],
    ["error", "closed"],
    ["information", "dw"],
  ]);
  expect(JSON.parse(invocations[2].logs[0].message).comparisons[0].listed).toBeGreaterThan(0);
  expect(JSON.stringify(invocations)).not.toContain(PLANTED_SECRET);

  const cli = (...args: string[]) => runledger(vault, ...args, "--lake", azurite.url);
  await assertViewsMatchRecord(simulator, async (sql) => (await cli("query", sql, "--json")).json, 0);
  expect(JSON.parse(invocations[3].logs[0].message).receipt).toBe((await cli("receipt")).stdout);
  const receipt = join("receipts", readdirSync(join(vault, "receipts"))[0] as string);
  expect(await cli("verify", "--tables", "--receipt", receipt)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Intact"),
  });
  expect((await cli("export", "bundle", "--source", "dw")).code).toBe(0);
});

test("a worker polls the sources that its timer discovered, even when tables/ cannot tell it of them", async () => {
  const { simulator, url } = await liveSimulator();
  const { subscription } = simulator.addFactory({ type: "adf", name: "found" });
  const lake = scratch();
  writeFileSync(join(lake, "tables"), "not a folder");
  const queues = await startQueues();
  const app = functionApp(queues.url, { lake, discover: { subscriptions: [subscription], endpoint: url } }, 100);
  try {
    app.addWorker();
    await app.fire("collect");
    await expect.poll(() => app.lines("collect")).toMatchObject([{ source: "found", ok: true }]);
  } finally {
    await app.stop();
    await queues.stop();
  }
});
