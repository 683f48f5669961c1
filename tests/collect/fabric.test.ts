import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/base/time.ts";
import { connectSources } from "../../src/services/connect.ts";
import { checkSource } from "../../src/setup/doctor.ts";
import { estate } from "../../src/simulator/estate.ts";
import { assertViewsMatchRecord } from "../support/record.ts";
import { directTransport, simpleRun, T0, world } from "../support/world.ts";

const jobs = (count, from, pipeline = "busy") =>
  Array.from({ length: count }, (_, index) =>
    simpleRun(from + index * 10 * SECOND, from + index * 10 * SECOND + 5000, { pipeline }),
  );

async function settled(w) {
  w.pass(HOUR);
  expect(await w.sync()).toEqual([]);
  return (await w.coverage("plant")).filter(({ state }) => state !== "covered" && state !== "pending");
}

test.for([false, true])(
  "150 jobs between two polls leave the dropped ones' time unconfirmed (by start: %s)",
  async (expiresByStart) => {
    const w = world({ behaviour: { expiresByStart } });
    const plant = w.fabric().add({ runs: jobs(3, T0 - DAY) });
    expect(await settled(w)).toEqual([]);
    const burst = jobs(150, w.clock.now() + MINUTE);
    plant.add({ runs: burst });
    const [gap, ...others] = await settled(w);
    expect([gap.state, others]).toEqual(["unconfirmed", []]);
    const have = new Set((await w.rows("select run_id from pipeline_runs")).map(({ run_id }) => run_id));
    const missed = burst.filter(({ id }) => !have.has(id)).map(({ changes }) => changes[1].at);
    expect([missed.length, have.size]).toEqual([50, 103]);
    expect(missed.filter((at) => at < Date.parse(gap.from) || at >= Date.parse(gap.to))).toEqual([]);
    expect(Date.parse(gap.to)).toBeLessThan(burst[52].changes[0].at);
    const head = await (await w.context()).archive.head("plant");
    expect(head?.commit.findings?.[0].reason).toMatch(/^busy finished more runs/);
  },
);

test("a full list that overlaps the last leaves no doubt, and nothing is read or stored twice", async () => {
  const w = world();
  const plant = w.fabric().add({ runs: jobs(3, T0 - DAY) });
  await settled(w);
  for (let round = 0; round < 3; round++) {
    plant.add({ runs: jobs(80, w.clock.now()) });
    expect(await settled(w)).toEqual([]);
  }
  await assertViewsMatchRecord(w.simulator, w.rows, 0);
  const before = (await w.lake.archive.list("raw")).length;
  w.pass(HOUR);
  const asked: string[] = [];
  w.simulator.intercept = ({ query }) => void asked.push(query);
  await w.collect();
  expect([(await w.lake.archive.list("raw")).length, asked]).toEqual([
    before,
    ["listPipelines", "listPipelines", "listJobs"],
  ]);
});

test("a deleted pipeline leaves doubt, and one that is listed late loses nothing", async () => {
  const w = world();
  const plant = w.fabric().add({ runs: [...jobs(2, T0 - DAY, "old"), ...jobs(2, T0 - DAY, "late")] });
  plant.deleted.add("late");
  await settled(w);
  plant.deleted.clear();
  expect(await settled(w)).toEqual([]);
  await assertViewsMatchRecord(w.simulator, w.rows, 0);
  plant.deleted.add("old");
  expect(await settled(w)).toMatchObject([{ state: "unconfirmed" }]);
});

test("more pipelines than one timer call can list are all read in turn", { tags: "long" }, async () => {
  const w = world({ queriesPerMinute: 200, latencyInMs: 100 });
  w.fabric().add({ runs: Array.from({ length: 800 }, (_, index) => jobs(1, T0 - DAY, `pipeline ${index}`)).flat() });
  for (let tick = 0; tick < 5; tick++) {
    const began = w.clock.now();
    expect((await w.collect({ limitInMs: 4.5 * MINUTE }))[0].problems).toEqual([]);
    w.clock.time = began + 5 * MINUTE;
  }
  await w.publish();
  await assertViewsMatchRecord(w.simulator, w.rows, 0);
  expect(w.simulator.counts.throttled).toBe(0);
  expect((await w.coverage("plant")).at(-2)?.state).toBe("covered");
});

test("reconciling finds a job that showed up after its time had settled", async () => {
  const w = world();
  const plant = w.fabric().add({ runs: [...jobs(2, T0 - 10 * DAY), ...jobs(2, T0 - DAY)] });
  await settled(w);
  plant.add({ runs: jobs(1, T0 - 2 * DAY) });
  const [{ comparisons }] = await w.collect({ reconcileDays: 3 });
  expect(comparisons).toMatchObject([{ kind: "pipeline_runs", complete: true, listed: 3, added: 1, changed: 0 }]);
  await w.publish();
  await assertViewsMatchRecord(w.simulator, w.rows, 0);
});

test("activities have their pipeline's name, and Data Factory's prices do not apply", async () => {
  const w = world();
  w.fabric().add(estate("lakehouse", { seed: 1, from: T0 - 2 * DAY, to: T0 - DAY, present: T0 }));
  await settled(w);
  expect(await w.rows("select distinct pipeline_name from activity_runs")).toEqual([
    { pipeline_name: "Load lakehouse" },
  ]);
  expect(await w.rows("select distinct estimated_cost, known_cost from run_costs")).toEqual([
    { estimated_cost: null, known_cost: 0 },
  ]);
});

test("doctor tries each call, and gives the command for the role", async () => {
  const w = world();
  const plant = w.fabric().add({ runs: jobs(1, T0 - DAY) });
  plant.denied.add("queryActivityruns");
  const context = await w.context();
  const [source] = connectSources(context, { transport: directTransport(w.simulator, w.clock, 0) });
  const checks = await checkSource(context, source, "app-id");
  expect(checks.filter(({ ok }) => ok).map(({ call }) => call)).toEqual([
    "list pipelines",
    "list jobs",
    "read a run",
    "match the archive",
  ]);
  expect(checks.find(({ ok }) => !ok)).toMatchObject({
    problem: expect.stringMatching(/403 InsufficientPrivileges.*Viewer role/),
    fix: expect.stringMatching(new RegExp(`^az rest .*${plant.workspaceId}/roleAssignments .*"app-id"`)),
  });
});
