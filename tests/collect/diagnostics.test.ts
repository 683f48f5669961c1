import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readResponses } from "../../src/archive/raw-file.ts";
import { Deadline } from "../../src/base/deadline.ts";
import { DAY, HOUR } from "../../src/base/time.ts";
import { importFiles } from "../../src/commands/import.ts";
import { status } from "../../src/commands/status.ts";
import { verifyLake } from "../../src/commands/verify.ts";
import { SavedImporter } from "../../src/datasets/runs/import/saved-importer.ts";
import { importLanded } from "../../src/intake/landing.ts";
import { logTables, queryReply } from "../../src/simulator/diagnostic-destinations.ts";
import { logRecords } from "../../src/simulator/diagnostic-records.ts";
import { estate, PLANTED_SECRET } from "../../src/simulator/estate.ts";
import { blobFolder, lines, logged, put, resourceId } from "../support/diagnostics.ts";
import { plainWorld } from "../support/few-tables.ts";
import { runledger } from "../support/in-process.ts";
import { scratch } from "../support/processes.ts";
import { allRows } from "../support/record.ts";
import { deliver, everythingIn } from "../support/tables.ts";
import { simpleRun, T0, world } from "../support/world.ts";

async function importInto(w, paths, { source = undefined, ...options }: any = {}) {
  const result = await importFiles(await w.context(), source, [paths].flat(), options);
  expect(result.published.flatMap(({ problems }) => problems)).toEqual([]);
  return result;
}

const file = (content) => put(scratch(), "PT1H.json", content);

async function archived(w, kind) {
  const paths = (await w.lake.archive.list(`raw/${kind}`)).map(({ path }) => path).sort();
  const files = await Promise.all(paths.map((path) => w.lake.archive.read(path)));
  return files.flatMap((bytes) => [...readResponses(bytes)].map(({ body }) => String(body))).join("");
}

describe("the simulator's estate, logged with repeated and missing records", async () => {
  const days = { seed: 18, from: T0 - 4 * DAY, to: T0 - DAY, present: T0 };
  const start = (make: typeof world) => {
    const w = make({ behaviour: { synapseNamesParents: true } });
    w.adf().add(estate("sampler", days));
    w.synapse().add(estate("warehouse", days));
    return w;
  };
  const polled = start(plainWorld);
  const records = logRecords(polled.simulator.factories, { now: T0, repeated: 0.1, missing: 0.2, keepsFinal: true });
  const inputs = {
    blobs: () => blobFolder(records),
    tables() {
      const folder = scratch();
      for (const [name, rows] of logTables(records)) put(folder, `${name}.json`, JSON.stringify(queryReply(rows)));
      return folder;
    },
  };
  const provenance = "origin, logged_at, commit_sequence, observed_at, raw_path, raw_response";
  const runs = `${provenance}, run_dimensions, seen_superseded`;
  const activities = `${provenance}, iteration_hash, runtime_type`;
  const selects = {
    blobs: [
      `select * exclude (${runs}, updated_at) from base_pipeline_runs where is_final = 1`,
      `select * exclude (${activities}) from activity_runs where is_final = 1`,
      `select * exclude (${provenance}, properties) from trigger_runs where is_final = 1`,
    ],
    tables: [
      `select * exclude (${runs}, updated_at, run_group_id, is_rerun) replace (if(source = 'dw', null, error_message) as error_message,
         if(source = 'dw', null, error_signature) as error_signature) from base_pipeline_runs where is_final = 1`,
      `select * exclude (${activities}, duration_ms, recovery_status) replace (date_trunc('second', started_at) as started_at,
         date_trunc('second', ended_at) as ended_at) from activity_runs where is_final = 1 and source = 'sales'`,
      "select source, run_id, activity_run_id, activity_name, activity_type, status from activity_runs where is_final = 1",
      `select * exclude (${provenance}, properties, group_id, triggered_pipelines, dependency_status) from trigger_runs where is_final = 1`,
    ],
  };

  test.for(["blobs", "tables"])(
    "as %s gives the polled rows, and changes none of them",
    { tags: "long" },
    async (form) => {
      expect(await polled.sync()).toEqual([]);
      const imported = start(world);
      const folder = inputs[form]();
      await importInto(imported, folder);
      for (const select of selects[form]) {
        const expected = await polled.rows(`${select} order by all`);
        expect(expected.length).toBeGreaterThan(5);
        expect(await imported.rows(`${select} order by all`)).toEqual(expected);
      }
      expect(JSON.stringify(records)).toContain(PLANTED_SECRET);
      expect(await everythingIn(join(imported.lake.location, "tables"))).not.toContain(PLANTED_SECRET);

      const [before, coverage] = [await allRows(polled.rows), await polled.coverage()];
      await importInto(polled, folder);
      expect(await allRows(polled.rows)).toEqual(before);
      expect(await polled.coverage()).toEqual(coverage);
    },
  );
});

test("a blob that grows adds only its new lines, and an unfinished one waits", async () => {
  const w = world();
  w.adf();
  const whole = lines(logged("a", "InProgress"), logged("a", "Failed"), logged("b", "Queued"));
  const path = file(whole.slice(0, whole.length / 2));
  expect((await importInto(w, path)).files).toMatchObject([
    { outcome: "new", warning: expect.stringContaining("unfinished") },
  ]);
  expect(await w.rows("select status from pipeline_runs")).toEqual([{ status: "Unknown" }]);
  appendFileSync(path, whole.slice(whole.length / 2));
  expect((await importInto(w, path)).files).toMatchObject([{ outcome: "grown" }]);
  expect((await importInto(w, file(whole))).files).toMatchObject([{ outcome: "unchanged", newBytes: 0 }]);
  expect(await archived(w, "diagnostics")).toBe(whole);
  expect(await w.rows("select status, is_open from pipeline_runs order by run_id")).toEqual([
    { status: "Failed", is_open: 0 },
    { status: "Unknown", is_open: 0 },
  ]);
  expect(await w.rows("from open_runs")).toEqual([]);

  const imported = [{ from: "2025-03-14T00:00:00.000Z", to: "2025-03-15T00:00:00.000Z" }];
  expect(await status(await w.context())).toMatchObject([{ imported, ranges: [], checkedAt: undefined }]);
  // The source is bound to its factory, and polling it begins as for a new one.
  w.simulator.factories[0].add({ runs: [simpleRun(T0 - DAY, T0 - HOUR)] });
  expect(await w.sync()).toEqual([]);
  expect(await w.rows("select origin from pipeline_runs order by run_at desc limit 1")).toEqual([{ origin: "polled" }]);
  expect(await w.rows("select cast(from_at as date) as day from imported_time")).toEqual([{ day: "2025-03-14" }]);
});

test("a file of several factories is archived whole, and no source or bundle has another's records", {
  tags: "long",
}, async () => {
  const cwd = scratch();
  const cli = (...args) => runledger(cwd, ...args);
  const sources = ["sales", "finance"].map((name) => ({
    name,
    type: "adf",
    resourceId: resourceId(name),
    endpoint: "http://127.0.0.1:1",
  }));
  put(cwd, "runledger.json", JSON.stringify({ sources }));
  const of = (factory) => logged(`run-of-${factory}`, "Failed", { factory });
  const dump = JSON.stringify({ records: ["sales", "finance", "hr", "lab"].map(of) }, null, 1);
  put(cwd, "dump.json", dump);

  const dryRun = await cli("import", "dump.json", "--dry-run");
  expect(dryRun.stdout).toMatch(/finance +factories\/finance +2025-03-14 10:00:00 +2025-03-14 10:00:00 +1\n/);
  expect(existsSync(join(cwd, "lake"))).toBe(false);
  expect(await cli("import", "dump.json", "--source", "old")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("hr, lab"),
  });
  const { code, stderr } = await cli("import", "dump.json", "--source", "hr");
  expect([code, stderr]).toEqual([2, expect.stringMatching(/^No source has the resource id \S+factories\/lab, so/)]);
  expect((await cli("query", "select source, run_id from pipeline_runs order by all", "--json")).json).toEqual(
    ["finance", "hr", "sales"].map((source) => ({ source, run_id: `run-of-${source}` })),
  );
  expect((await cli("import", "dump.json", "--json")).json).toMatchObject({
    newBytes: 0,
    runs: { 1: { source: "hr" } },
  });
  expect(await everythingIn(join(cwd, "lake/archive/raw/mixed"))).toContain(Buffer.from(dump).toString("latin1"));
  expect(await cli("export", "bundle", "--source", "sales")).toMatchObject({ code: 0 });
  expect(new Set((await everythingIn(join(cwd, "bundle"))).match(/run-of-\w+/g))).toEqual(new Set(["run-of-sales"]));
  expect(await cli("verify", "--tables")).toMatchObject({ code: 0, stdout: expect.stringContaining("4 sources") });
  const lists = [["status"], ["runs", "--source", "x"], ["export", "other"], ["rebuild"]];
  for (const { stdout, stderr } of await Promise.all(lists.map((args) => cli(...args))))
    expect((stdout + stderr).match(/finance|mixed/g)?.filter((name, at) => at === 0 || name === "mixed")).toEqual([
      "finance",
    ]);
});

test("another factory's records never enter the source that is named, from a file or from landing/", async () => {
  const w = world();
  w.adf();
  const foreign = lines(logged("a", "Failed", { factory: "finance" }));
  expect((await importInto(w, file(foreign), { source: "sales" })).files).toMatchObject([{ outcome: "skipped" }]);
  const { resourceId: _, ...nameless } = logged("a", "Failed");
  expect((await importInto(w, file(lines(nameless)))).files[0].problem).toContain("--source");
  expect(await w.lake.archive.list("")).toEqual([]);

  put(w.lake.location, "landing/runs/sales/foreign.json", foreign);
  put(w.lake.location, "landing/runs/sales/own.json", lines(logged("b", "Failed")));
  await importLanded(await w.context(), { dataset: "runs", source: "sales" }, new Deadline(w.clock));
  expect(await archived(w, "diagnostics")).toBe(lines(logged("b", "Failed")));
  expect((await status(await w.context()))[0].refused[0].problem).toContain("factories/finance");
});

test("debug runs are listed, and are in no statistic", async () => {
  const w = world();
  const factory = w.adf().add(estate("sampler", { seed: 18, from: T0 - 9 * DAY, to: T0, present: T0 }));
  await importInto(w, blobFolder(logRecords([factory], { now: T0, isDebug: () => true })));
  expect(await w.rows("select distinct is_debug, status from pipeline_runs where status = 'Failed'")).toEqual([
    { is_debug: 1, status: "Failed" },
  ]);
  const views =
    "run_facts activity_facts failures activity_failures run_causes failing_pipelines open_runs pipeline_days pipeline_trends run_costs daily_events";
  const counts = views.split(" ").map((view) => `select '${view}' as view from ${view}`);
  expect(await w.rows(`select distinct view from (${counts.join(" union all ")})`)).toEqual([]);
});

test("a secret in a record that loses is masked in its whole tree, also through a trigger in Log Analytics", async () => {
  const w = world();
  w.adf();
  const quoting = (runId, secret, Predecessors) =>
    logged(runId, "Failed", { properties: { Message: `Bad login ${secret}`, Predecessors } });
  const rows = (...records) => file(lines(...[...logTables(records).values()].flat()));
  await importInto(w, file(lines(quoting("child", "Tr0ub4dor-and-3", [{ PipelineRunId: "parent" }]))));
  await importInto(w, rows(quoting("started", "c0rrect-h0rse-9", [{ Id: "t9", InvokedByType: "BlobEventsTrigger" }])));
  const withSecret = (password) => ({ properties: { Parameters: { password } } });
  await importInto(w, [
    file(lines(logged("parent", "Failed"), logged("parent", "Queued", withSecret("Tr0ub4dor-and-3")))),
    rows(
      logged(undefined, "Succeeded", { category: "TriggerRuns", triggerId: "t9", ...withSecret("c0rrect-h0rse-9") }),
    ),
  ]);
  expect(await w.rows("select error_message from pipeline_runs where run_id <> 'parent'")).toEqual(
    Array(2).fill({ error_message: "Bad login ***" }),
  );
  expect((await verifyLake(await w.context(), { tables: true })).faults).toEqual([]);
});

test("diagnostic records that were archived as saved responses come out right, without another factory's", async () => {
  const w = world();
  w.adf();
  await w.sync();
  const { archive } = await w.context();
  const { origin } = (await archive.head("sales")).commit;
  const records = [logged("a", "Failed"), logged("a", "Queued"), logged("b", "Failed", { factory: "finance" })];
  await deliver(w, [["saved", records]], "sales", origin);
  await w.publish();
  expect(await w.rows("select run_id, run_date, status, origin, duration_ms from pipeline_runs")).toEqual([
    { run_id: "a", run_date: "2025-03-14", status: "Failed", origin: "diagnostic", duration_ms: 299877 },
  ]);
});

test("the records of a factory that has moved find its source by its former id", async () => {
  const w = world();
  w.adf();
  const before = resourceId("sales").replace("/data/", "/old-group/");
  const path = file(lines(logged("a", "Failed", { resourceId: before })));
  const context = await w.context();
  expect((await importFiles(context, undefined, [path], { dryRun: true })).runs[0].source).toBeUndefined();
  await expect(importFiles(context, "sales-old", [path])).rejects.toThrow(`"formerly": ["${before.toLowerCase()}"]`);
  put(w.lake.location, "landing/runs/sales-old/a.json", lines(logged("a", "Failed", { resourceId: before })));
  await importLanded(context, { dataset: "runs", source: "sales-old" }, new Deadline(w.clock));
  expect(await archived(w, "diagnostics")).toBe("");
  context.config.sources[0].formerly = [before];
  expect((await importFiles(context, undefined, [path], { dryRun: true })).runs[0].source).toBe("sales");
});

test("records beside the runs that are about something else are named", async () => {
  const w = world();
  w.adf();
  const { files } = await importInto(
    w,
    file(lines(logged("a", "Failed"), logged("b", "Failed", { category: "AirflowTaskLogs" }))),
    { dryRun: true },
  );
  expect(files).toMatchObject([
    { records: { pipeline_runs: 1 }, warning: expect.stringMatching(/1 record .* AirflowTaskLogs/) },
  ]);
});

test.for([
  ["dw", "factory hr", "DataFactoryName,RunId,Status,RunStart"],
  ["dw", "workspace hr", "WorkspaceName,RunId,Status,RunStart"],
  ["sales", "factory hr", "Resource,runId_g,status_s,start_t"],
])("the source %s refuses an export that names the %s, and takes its own", async ([source, other, header]) => {
  const w = world();
  w.adf();
  w.synapse();
  const csv = (name) =>
    put(
      scratch(),
      "runs.csv",
      `${header},PipelineName,Category\n${name},a,Failed,2025-03-14T10:00:00Z,p,PipelineRuns\n`,
    );
  const { files } = await importInto(w, [csv("HR"), csv(source.toUpperCase())], { source, dryRun: true });
  expect(files).toMatchObject([{ outcome: "refused", problem: expect.stringContaining(other) }, { outcome: "new" }]);
});

test("an export that cannot show which runs are debug runs is refused, unless its service has none", async () => {
  const w = world();
  w.adf();
  w.synapse();
  const csv = (header, cells) =>
    put(scratch(), "runs.csv", `RunId,PipelineName,Status,Start${header}\na,p,Failed,2025-03-14T10:00:00Z${cells}\n`);
  const resultOf = async (source, path) => (await importInto(w, path, { source, dryRun: true })).files[0];
  for (const source of ["sales", "new"])
    expect((await resultOf(source, csv("", ""))).problem).toContain("debug runs cannot be told from real ones");
  expect((await resultOf("sales", csv(",Type", ",ADFSandboxPipelineRun"))).outcome).toBe("new");
  expect((await resultOf("dw", csv("", ""))).outcome).toBe("new");
});

test("a blob's records go before the rows of Export-Csv, which lack the trigger, and after a saved response", async () => {
  const w = world();
  w.adf();
  const times = "2025-03-14T10:00:00Z,2025-03-14T10:05:02Z";
  const runs = `RunId,PipelineName,Status,RunStart,LastUpdated\n${["a", "c"].map((id) => `${id},p,Failed,${times}\n`).join("")}`;
  const activities = `ActivityRunId,PipelineRunId,Status,ActivityRunStart,ActivityRunEnd,Output\nx,a,Failed,${times},Newtonsoft.Json.Linq.JObject\n`;
  const saved = { runId: "b", status: "Failed", runStart: "2025-03-14T10:00:00Z", invokedBy: { name: "saved" } };
  const copy = {
    category: "ActivityRuns",
    activityRunId: "x",
    pipelineRunId: "a",
    properties: { Output: { rowsRead: 7 } },
  };
  await importInto(
    w,
    file(lines(logged("a", "Failed"), logged("b", "Failed"), logged("c", "Queued"), logged(undefined, "Failed", copy))),
  );
  const paths = [put(scratch(), "runs.csv", runs), put(scratch(), "activities.csv", activities), file(lines(saved))];
  expect((await importInto(w, paths, { source: "sales" })).files).toMatchObject(Array(3).fill({ outcome: "new" }));
  expect(await w.rows("select origin, status, triggered_by from pipeline_runs order by run_id")).toEqual([
    { origin: "diagnostic", status: "Failed", triggered_by: "nightly" },
    { origin: "saved", status: "Failed", triggered_by: "saved" },
    { origin: "saved", status: "Failed", triggered_by: null },
  ]);
  expect(await w.rows("select rows_read from activity_runs")).toEqual([{ rows_read: 7 }]);
});

describe("logs that version 0.1.0 archived in a source before its first sync", () => {
  const [own, foreign] = [lines(logged("a", "Failed")), lines(logged("b", "Failed", { factory: "finance" }))];
  const runsOf = (w) => w.rows("select source, run_id from pipeline_runs order by run_id");
  async function archivedIn(source) {
    const w = world();
    const { archive } = await w.context();
    const importer = new SavedImporter(archive, source, undefined, {}, w.clock);
    for (const body of [own, foreign])
      await importer.add({ name: "PT1H.json", kind: "saved", body: Buffer.from(body), records: 1, canGrow: false });
    await importer.commit();
    await w.publish();
    expect(await runsOf(w)).toHaveLength(2);
    return w;
  }

  test("lose another factory's runs at that sync, also after a rebuild", async () => {
    const w = await archivedIn("sales");
    w.adf();
    expect(await w.sync()).toEqual([]);
    expect(await runsOf(w)).toEqual([{ source: "sales", run_id: "a" }]);
    expect((await verifyLake(await w.context(), { tables: true })).faults).toEqual([]);
    await w.lake.tables.remove("_manifests/sales.json");
    await w.publish();
    expect(await runsOf(w)).toEqual([{ source: "sales", run_id: "a" }]);
  });

  test("move to their own source when they are imported again, once the first has a factory", async () => {
    const w = await archivedIn("old");
    const { files } = await importInto(w, file(foreign), { source: "finance" });
    expect(files).toMatchObject([
      { outcome: "refused", problem: expect.stringContaining('already in the source "old"') },
    ]);
    await importInto(w, file(own), { source: "old" });
    await importInto(w, file(foreign), { source: "finance" });
    expect(await runsOf(w)).toEqual([
      { source: "old", run_id: "a" },
      { source: "finance", run_id: "b" },
    ]);
  });

  test("leave a configured source as soon as they are imported again", async () => {
    const w = await archivedIn("sales");
    w.adf();
    await importInto(w, file(foreign), { source: "finance" });
    expect(await runsOf(w)).toEqual([
      { source: "sales", run_id: "a" },
      { source: "finance", run_id: "b" },
    ]);
  });
});

test("a debug run stays one after an export without its category that version 0.1.0 took, and an imported factory has its type", async () => {
  const w = world();
  const debug = (runId, status) => logged(runId, status, { category: "SandboxPipelineRuns" });
  const bare = (runId) => logged(runId, "Failed", { category: undefined });
  await importInto(w, file(lines(debug("a", "Failed"), debug("b", "InProgress"))), { source: "gone" });
  await deliver(
    w,
    [["saved", [bare("a"), bare("b")]]],
    "gone",
    (await (await w.context()).archive.head("gone")).commit.origin,
  );
  await w.publish();
  expect(await w.rows("select is_debug from pipeline_runs")).toEqual([{ is_debug: 1 }, { is_debug: 1 }]);
  expect(await w.rows("from source_labels")).toEqual([{ source: "gone", label: "type", value: "adf" }]);
});

test("an expected run whose outcome is unknown is not missed", async () => {
  const expectations = [{ source: "sales", pipeline: "p", schedule: "0 2 * * *", deadline: "1h" }];
  const w = world({ settings: { expectations } });
  w.adf();
  await w.sync();
  const start = `${new Date(T0 - 3 * DAY).toISOString().slice(0, 10)}T02:01:00Z`;
  await importInto(w, file(lines(logged("a", "InProgress", { pipelineName: "p", start }))));
  expect(await w.rows("select outcome, is_missed from expected_runs where runs > 0")).toEqual([
    { outcome: "not covered", is_missed: 0 },
  ]);
});
