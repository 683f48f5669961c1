import { beforeAll, expect, onTestFinished, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/base/time.ts";
import { prometheusText } from "../../src/cli/prometheus.ts";
import { check } from "../../src/commands/check.ts";
import { startMonitor } from "../../src/monitor/server.ts";
import { runledger } from "../support/in-process.ts";
import { fireTimer, instanceIn } from "../support/jobs.ts";
import { pageUrl } from "../support/monitor.ts";
import { project } from "../support/processes.ts";
import { at, fails, run, step } from "../support/scenario.ts";
import { world } from "../support/world.ts";

const NOW = at("11-10T12:00");
const NAME = 'a "b"\\\u001b[2J';
const expectations = ["absent", "slow"].map((pipeline) => ({
  source: "sales",
  pipeline,
  schedule: "0 6 * * *",
  deadline: "1h",
  from: "2026-11-09",
}));
const w = world({ start: at("10-01T00:00"), settings: { expectations } });

beforeAll(async () => {
  w.adf().add({
    runs: [
      run("broken", NAME, "11-05T06:00", 1, "Failed", {
        message: "Operation on target Copy failed: No disk",
        activities: [step("Copy", "Copy", "11-05T06:00", 1, fails("2200", "No disk"))],
      }),
      run("stuck", "stuck", "11-08T06:00", 1, "InProgress"),
      run("on-time", "slow", "11-09T06:00", 10, "Succeeded"),
      run("tardy", "slow", "11-10T06:00", 90, "Succeeded"),
    ],
  });
  w.fabric("calm").add({ runs: [run("abandoned", "old", "09-20T06:00", 1, "Failed")] });
  await w.sync();
  for (const time of [NOW - 20 * DAY, NOW]) {
    w.clock.time = time;
    await w.sync();
  }
});

const checked = async (options = {}) => check(await w.context(), options);
const titles = async (options = {}) => (await checked(options)).problems.map(({ title }) => title);

test("it lists what is failing and hung whatever the period, and what was missed within it", async () => {
  const always = ["stuck is hung", `${NAME} failed`];
  expect(await titles({ from: "1h" })).toEqual(always);
  await expect(checked({ from: "2030-01-01" })).rejects.toThrow("is in the future");
  expect(await titles()).toEqual(["absent did not run", "slow missed its deadline", ...always]);
  expect((await checked({ from: "2d" })).problems.map(({ detail }) => detail)).toEqual([
    "It was due at 2026-11-10 06:00:00.",
    "It was due at 2026-11-10 06:00:00, and succeeded 30 min after its deadline.",
    "It was due at 2026-11-09 06:00:00.",
    "Running for 2.3 days.",
    "Copy: No disk",
  ]);
});

test("a pipeline that has not run since it failed long ago is only noted, unless the period reaches it", async () => {
  expect(await checked({ sources: ["calm"] })).toMatchObject({
    ok: true,
    notes: [expect.stringContaining("calm/old")],
  });
  const { problems } = await checked({ sources: ["calm"], from: "60d" });
  expect(problems.find(({ kind }) => kind === "failed")?.url).toMatch(
    /^https:\/\/app.fabric.microsoft.com\/.*\/pipelines\/old\/abandoned$/,
  );
});

test("the monitor's overview lists the same, and a run's page leads to Studio", async () => {
  const monitor = await startMonitor(await w.context(), { port: 0 });
  onTestFinished(() => monitor.close());
  const page = async (path: string) => (await fetch(pageUrl(monitor.url, path))).text();
  const overview = await page("/?from=24h&source=sales");
  const lists = [...overview.matchAll(/aria-label="(?:Failing now|Hung runs|Missed runs)">(.*?)<\/section>/gs)];
  const linked = [...lists.join().matchAll(/<tr><td[^>]*><a href="[^"]*(?:id|name)=([\w-]+)/g)].map(([, name]) => name);
  const { problems } = await checked();
  expect(new Set(linked)).toEqual(new Set(problems.map(({ runId, subject }) => runId ?? subject)));
  expect(await page("/run?in=sales&id=broken")).toContain(
    `href="${problems.at(-1)?.url}" rel="noreferrer">Open in Studio`,
  );
});

test("a name stays one label for Prometheus, and a series is written once", async () => {
  const lines = prometheusText(await checked({ from: "2d" })).split("\n");
  expect(lines).toEqual(
    expect.arrayContaining([
      "runledger_check_ok 0",
      'runledger_problems{source="calm",kind="failed"} 0',
      'runledger_subject_problems{source="sales",kind="missing",subject="absent"} 2',
      'runledger_subject_problems{source="sales",kind="failed",subject="a \\"b\\"\\\\\uFFFD[2J"} 1',
    ]),
  );
});

test("the command exits with 1 for a problem and for stale data, and with 0 for an all-clear", async () => {
  const cwd = project({ lake: w.lake.location });
  const cli = (now: number, ...args: string[]) => runledger({ cwd, now }, "check", ...args);
  const [all, calm, stale] = await Promise.all([
    cli(NOW),
    cli(NOW + MINUTE, "--label", "type=fabric"),
    cli(NOW + 2 * HOUR, "--label", "type=fabric", "--json"),
  ]);
  expect([all.code, calm.code, stale.code]).toEqual([1, 0, 1]);
  expect(all.stdout).toMatch(/^Failing now \(1\)\n {2}sales: a "b".* failed.*\n {4}Copy: No disk\n.*4 problems/s);
  expect(all.stdout).not.toContain("\u001b");
  expect(calm.stdout).toContain("All clear");
  expect(stale.json).toMatchObject({ ok: false, problems: [{ title: "calm is stale" }] });
});

test("a source without tables, one that has never answered, one that is still catching up, and a lake without sources are no all-clear", async () => {
  const fresh = world({ start: NOW, latencyInMs: 1000 });
  expect((await check(await fresh.context(), {})).ok).toBe(false);
  fresh.adf();
  expect((await check(await fresh.context(), {})).problems).toMatchObject([{ title: "sales cannot be checked" }]);
  const factory = fresh.simulator.factories[0];
  factory.denied.add("queryPipelineRuns").add("queryTriggerRuns");
  const app = await instanceIn(fresh);
  for (const timer of ["collect", "publish"] as const) await fireTimer(app, timer, { log() {}, error() {} });
  expect((await check(await fresh.context(), {})).problems).toMatchObject([{ title: "sales is failing" }]);
  factory.denied.clear();
  await fresh.collect({ limitInMs: 5000 });
  await fresh.publish();
  expect((await check(await fresh.context(), { from: "40d" })).problems).toMatchObject([{ title: "sales has a gap" }]);
});
