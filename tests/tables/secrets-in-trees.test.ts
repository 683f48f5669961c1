// A secret that one record gives away is masked in every record of its tree of runs.
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { sha256 } from "../../src/base/hash.ts";
import { DAY, iso } from "../../src/base/time.ts";
import { exportBundle } from "../../src/evidence/bundle.ts";
import { startMonitor } from "../../src/monitor/server.ts";
import { runledger } from "../support/in-process.ts";
import { pageUrl } from "../support/monitor.ts";
import { scratch } from "../support/processes.ts";
import { allRows } from "../support/record.ts";
import { type Delivery, deliver, everythingIn } from "../support/tables.ts";
import { casesToTry } from "../support/thorough.ts";
import { T0, world } from "../support/world.ts";

const VAULT = "https://kv.vault.azure.net/secrets/etl?api-version=7.4";

/** The ways in which a run or its activity gives a secret away. */
const PLANTS: ((secret: string) => { run?: object; activity?: object })[] = [
  (secret) => ({ run: { parameters: { dbPassword: secret } } }),
  (secret) => ({ run: { parameters: { target: `Server=db;User ID=etl;Password=${secret};` } } }),
  (secret) => ({ run: { parameters: { credentials: JSON.stringify({ user: "etl", password: secret }) } } }),
  (secret) => ({ activity: { input: { password: secret } } }),
  (secret) => ({ activity: { activityType: "WebActivity", input: { url: VAULT }, output: { value: secret } } }),
];

const member = fc.record({
  parent: fc.nat(),
  plant: fc.option(fc.nat(PLANTS.length - 1), { freq: 3 }),
  /** A parent's activity names its child, or the child names its parent. */
  isNamedByParent: fc.boolean(),
  isSaved: fc.boolean(),
});

/** Each record repeats all the secrets of its tree, bare. One secret of a tree is the start of the next. */
function treeOf(name: string, members: any[]) {
  const secrets = members.flatMap(({ plant }, at) => (plant === null ? [] : `Zq${name}x9w${"Kv7".repeat(at + 1)}`));
  const echo = `refused ${secrets.join(" and ")} at gate`;
  const planted = [...secrets];
  const deliveries = members.flatMap(({ parent, plant, isNamedByParent, isSaved }, at): Delivery[] => {
    const [runId, parentId] = [`${name}-${at}`, `${name}-${parent % Math.max(at, 1)}`];
    const time = iso(T0 - (20 - 3 * at) * DAY);
    const { run, activity } = plant === null ? ({} as any) : PLANTS[plant](planted.shift());
    const invokedBy = at > 0 && !isNamedByParent ? { pipelineRunId: parentId } : {};
    const common = { status: "Failed", activityRunStart: time, activityRunEnd: time, error: { message: echo } };
    const ran = { runId, pipelineName: "load", status: "Failed", runStart: time, lastUpdated: time, invokedBy };
    const own = { ...common, pipelineRunId: runId, activityRunId: "own", userProperties: { note: echo }, ...activity };
    const call = { ...common, pipelineRunId: parentId, activityRunId: runId, activityType: "ExecutePipeline" };
    const [runs, activities] = isSaved ? ["saved", "saved"] : ["pipeline_runs", "activity_runs"];
    return [
      [runs, [{ ...ran, message: echo, pipelineReturnValue: { note: echo }, parameters: { note: echo }, ...run }]],
      [activities, [own]],
      ["saved", [{ runId, loggedAt: time, customFields: { logged: echo } }]],
      ...(at > 0 && isNamedByParent ? [[activities, [{ ...call, output: { pipelineRunId: runId } }]] as Delivery] : []),
    ];
  });
  return { secrets, deliveries };
}

test("secrets planted across trees of runs, delivered in any order, are in no table, output, page or bundle", {
  tags: "long",
}, async () => {
  const forest = fc.array(fc.array(member, { minLength: 1, maxLength: 5 }), { minLength: 25, maxLength: 25 });
  await fc.assert(
    fc.asyncProperty(forest, fc.infiniteStream(fc.nat(2)), async (members, batchOf) => {
      const w = world({ settings: { customFields: { note: "$.pipelineReturnValue.note" } } });
      const trees = members.map((tree, at) => treeOf(`t${at}`, tree));
      const batches: Delivery[][] = [[], [], []];
      for (const delivery of trees.flatMap(({ deliveries }) => deliveries))
        batches[batchOf.next().value].push(delivery);
      for (const batch of batches) {
        await deliver(w, batch);
        expect((await w.publish())[0].problems).toEqual([]);
      }

      const context = await w.context();
      const bundle = await exportBundle(context, join(scratch(), "bundle"), { timezone: "UTC", raw: false });
      const monitor = await startMonitor(context, { port: 0 });
      const paths = ["/?from=30d", "/runs?from=30d", "/events?from=30d", "/run?in=sales&id=t0-0"];
      const pages = await Promise.all(paths.map(async (path) => (await fetch(pageUrl(monitor.url, path))).text()));
      await monitor.close();
      const output = await runledger(
        w.lake.location,
        "query",
        "what-failed",
        "--from",
        "2026-01-01",
        "--json",
        "--lake",
        ".",
      );
      const shared = [
        await everythingIn(join(w.lake.location, "tables")),
        await everythingIn(bundle.folder),
        output.stdout,
        pages[3],
      ];
      for (const text of shared) expect(text).toContain("at gate");
      const all = [...shared, ...pages].join();
      expect(all.match(/Zq\w*|Kv7\w*/g)).toBe(null);
      const secrets = trees.flatMap((tree) => tree.secrets);
      expect(secrets.length).toBeGreaterThan(25);
      expect(secrets.filter((secret) => all.includes(sha256(secret).slice(0, 8)))).toEqual([]);

      const rows = async () => [await allRows(w.rows), await w.rows("from base_logged_fields order by all")];
      const published = await rows();
      await w.publish({ rebuild: true });
      expect(await rows()).toEqual(published);
    }),
    { seed: 13, numRuns: casesToTry(2), endOnFailure: true },
  );
});

test("a secret is not masked in another tree, and one that only an earlier state had still counts", async () => {
  const w = world();
  const run = (runId, more) => ({ runId, pipelineName: "load", status: "Failed", runStart: iso(T0), ...more });
  await deliver(w, [["pipeline_runs", [run("a", { status: "InProgress", parameters: { password: "Wintermute" } })]]]);
  await w.publish();
  await deliver(w, [["pipeline_runs", ["a", "b"].map((id) => run(id, { message: "Wintermute is down" }))]]);
  await w.publish();
  expect(await w.rows("select error_message from pipeline_runs order by run_id")).toEqual([
    { error_message: "*** is down" },
    { error_message: "Wintermute is down" },
  ]);
});

test("a run's secret is masked in its rerun, and in the event that started it", async () => {
  const w = world();
  const run = (runId, more) => ({ runId, pipelineName: "load", status: "Failed", runStart: iso(T0), ...more });
  const event = { triggerRunId: "t", triggerRunTimestamp: iso(T0), triggeredPipelines: { load: "a" } };
  await deliver(w, [
    ["trigger_runs", [{ ...event, properties: { EventPayload: '{"arg":"Wintermute"}' } }]],
    ["pipeline_runs", [run("b", { runGroupId: "a", message: "Wintermute is down" })]],
  ]);
  await w.publish();
  await deliver(w, [["pipeline_runs", [run("a", { parameters: { password: "Wintermute" } })]]]);
  await w.publish();
  expect(await everythingIn(join(w.lake.location, "tables"))).not.toContain("Wintermute");
  expect(await w.rows("select properties ->> 'EventPayload' as event from trigger_runs")).toEqual([
    { event: '{"arg":"***"}' },
  ]);
});

test("a trigger run from Log Analytics shares its secrets with a run that came from elsewhere", async () => {
  const w = world();
  const records = ["BlobEventsTrigger", "TumblingWindowTrigger"].flatMap((type) => [
    { Type: "ADFTriggerRun", TriggerId: type, Start: iso(T0), Status: "Failed", EventMessage: `No Zq9x${type}` },
    {
      ...{ runId: `run of ${type}`, status: "Failed", runStart: iso(T0), message: "It failed" },
      parameters: { password: `Zq9x${type}` },
      invokedBy: { id: type, invokedByType: type },
    },
  ]);
  await deliver(w, [["saved", records]]);
  await w.publish();
  expect(await w.rows("select message from trigger_runs")).toEqual([{ message: "No ***" }, { message: "No ***" }]);
});

test("a secret that is the name of a logged field is masked, and the run's other logged fields stay", async () => {
  const w = world();
  const logged = (customFields) => ({ runId: "a", loggedAt: iso(T0), customFields });
  const calls = [logged({ Wintermute: "tried" }), logged({ rows: 5 })];
  await deliver(w, [["saved", calls]]);
  await deliver(w, [["saved", calls.toReversed()]]);
  await w.publish();
  await deliver(w, [["pipeline_runs", [{ runId: "a", runStart: iso(T0), parameters: { password: "Wintermute" } }]]]);
  for (const rebuild of [false, true]) {
    await w.publish({ rebuild });
    expect(await w.rows("select fields from base_logged_fields order by all")).toEqual([
      { fields: '{"***":"tried"}' },
      { fields: '{"rows":5}' },
    ]);
    expect(await everythingIn(join(w.lake.location, "tables"))).not.toContain("Wintermute");
  }
});
