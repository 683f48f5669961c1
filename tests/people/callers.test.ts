import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DAY, HOUR, iso, MINUTE, SECOND } from "../../src/base/time.ts";
import { importFiles } from "../../src/commands/import.ts";
import { triggerWithCaller } from "../../src/datasets/activity-log/callers.ts";
import type { LoggedRequest } from "../../src/simulator/activity-log.ts";
import type { Run } from "../../src/simulator/model.ts";
import { scratch } from "../support/processes.ts";
import { simpleRun, T0, world } from "../support/world.ts";

const AT = T0 - DAY;
const [ANN, BOT] = ["operator@example.com", "0f0e0d0c-0000-4000-8000-000000000001"];
const GUID = "a1b2c3d4-0000-4000-8000-00000000000a";

type Request = Partial<LoggedRequest> & { pipeline?: string };

/** Each case has a pipeline of its own name. Its runs have that name and a number as their id, unless they say otherwise. */
const STARTS: Record<string, [runs: (Partial<Run> & { at?: number })[], requests: Request[], expected: unknown[]]> = {
  "by request id, without dashes or case": [
    [{ id: GUID }],
    [{ clientRequestId: GUID.replaceAll("-", "").toUpperCase() }],
    [`${ANN} request_id`],
  ],
  "by correlation id": [[{ id: "c" }], [{ correlationId: "c", at: AT - MINUTE }], [`${ANN} correlation_id`]],
  "by time, alone": [[{}], [{}], [`${ANN} time`]],
  "two at once, by their ids": [
    [{ id: "x" }, { id: "y" }],
    [{ clientRequestId: "x" }, { clientRequestId: "y", caller: BOT }],
    [`${ANN} request_id`, `${BOT} request_id`],
  ],
  "what is left after the ids": [
    [{ id: "l1" }, { id: "l2" }],
    [{ clientRequestId: "l1" }, { caller: BOT }],
    [`${ANN} request_id`, `${BOT} time`],
  ],
  "two requests for one run": [[{}], [{}, { caller: BOT }], [null]],
  "two runs for one request": [[{}, { at: AT + 3 * SECOND }], [{}], [null, null]],
  "two requests that share a correlation id": [
    [{}],
    [{ correlationId: "same" }, { correlationId: "same", at: AT + 2 * SECOND }],
    [null],
  ],
  "a refused request": [[{ id: "r" }], [{ clientRequestId: "r", status: "Failed" }], [null]],
  "a refused request beside the real one": [[{}], [{ status: "Failed", caller: BOT }, {}], [`${ANN} time`]],
  "a run's id used again by another caller": [
    [{ id: "u" }],
    [{ clientRequestId: "u" }, { clientRequestId: "u", caller: BOT, at: AT + MINUTE }],
    [null],
  ],
  "a run's id used an hour later": [[{ id: "h" }], [{ clientRequestId: "h", at: AT + HOUR }], [null]],
  "a run's id used on another pipeline": [[{ id: "o" }], [{ clientRequestId: "o", pipeline: "other" }], [null]],
  "a run's id copied once the run exists": [[{ id: "k" }], [{ clientRequestId: "k", at: AT + MINUTE }], [null]],
  "begun after the run": [[{}], [{ at: AT + 5 * SECOND }], [null]],
  "too early": [[{}], [{ at: AT - 20 * SECOND }], [null]],
  "a triggered run": [[{ trigger: { name: "t", type: "ScheduleTrigger", runId: "t1" } }], [{}], [null]],
  "across the start of a month": [
    [{ at: Date.UTC(2026, 9, 1) }],
    [{ at: Date.UTC(2026, 9, 1) - 3 * SECOND }],
    [`${ANN} time`],
  ],
};

const CANCELS: Record<string, [status: string, requests: Request[], expected: string | null]> = {
  once: ["Cancelled", [{}], ANN],
  twice: ["Cancelled", [{}, { at: AT + 2 * MINUTE }], ANN],
  "by-two": ["Cancelled", [{}, { caller: BOT }], null],
  "again-after-its-end": ["Cancelled", [{}, { caller: BOT, at: AT + 2 * HOUR }], ANN],
  "just-after-its-end": ["Cancelled", [{ at: AT + HOUR + 4 * SECOND }], null],
  "beside-one-without-an-end": ["Cancelled", [{}, { caller: BOT, status: "Accepted" }], null],
  refused: ["Cancelled", [{ status: "Failed" }], null],
  "too-late": ["Succeeded", [{}], null],
};

test("a run names its caller only where nothing leaves a doubt", async () => {
  const w = world({ settings: { activityLog: true, definitions: false } });
  const factory = w.adf();
  const log = (what: string, request: Request) =>
    w.simulator.activityLog.addOf(factory, what, { at: AT - SECOND, caller: ANN, ...request });
  for (const [pipeline, [runs, requests]] of Object.entries(STARTS)) {
    const made = runs.map(({ at = AT, ...run }, n) => simpleRun(at, at + HOUR, { pipeline, id: pipeline + n, ...run }));
    factory.add({ runs: made });
    for (const each of requests) log(`pipelines/${(each.pipeline ?? pipeline).toUpperCase()}/createRun/action`, each);
  }
  for (const [id, [status, requests]] of Object.entries(CANCELS)) {
    const run = simpleRun(AT, AT + HOUR, { id, pipeline: "cancels" });
    Object.assign(run.changes[1] ?? {}, { status });
    factory.add({ runs: [run] });
    for (const each of requests) log(`pipelineruns/${id}/cancel/action`, { at: AT + MINUTE, ...each });
  }
  expect(await w.sync()).toEqual([]);

  const rows = await w.rows(
    "select pipeline_name, run_id, started_by || ' ' || started_by_rule as starter, cancelled_by from pipeline_runs order by run_id",
  );
  for (const [name, [, , expected]] of Object.entries(STARTS))
    expect
      .soft(
        rows.filter((row) => row.pipeline_name === name).map((row) => row.starter),
        name,
      )
      .toEqual(expected);
  for (const [id, [, , expected]] of Object.entries(CANCELS))
    expect.soft(rows.find((row) => row.run_id === id).cancelled_by, id).toBe(expected);

  // A request that is logged late takes back an inference.
  log("pipelines/by time, alone/createRun/action", { caller: BOT });
  w.pass(DAY);
  await w.sync();
  expect(await w.rows("select started_by from pipeline_runs where pipeline_name = 'by time, alone'")).toEqual([
    { started_by: null },
  ]);
});

test("a change names its caller only if that caller's request can have made it, and no other's can", async () => {
  const w = world({ settings: { activityLog: true } });
  const factory = w.adf();
  const cases: Record<string, [requests: [verb: string, request?: Request][], expected: string | null]> = {
    alone: [[["stop/action"]], ANN],
    "beside-a-refusal": [[["stop/action"], ["stop/action", { caller: BOT, status: "Failed" }]], ANN],
    "beside-one-without-an-end": [[["stop/action"], ["stop/action", { caller: BOT, status: "Accepted" }]], null],
    "without-an-end": [[["stop/action", { status: "Accepted" }]], null],
    "the-opposite": [[["start/action"], ["write"]], null],
  };
  const at = T0 + HOUR;
  for (const [name, [requests]] of Object.entries(cases)) {
    factory.definitions.publish("triggers", name, { type: "BlobEventsTrigger", runtimeState: "Started" }, AT);
    factory.definitions.publish("triggers", name, { type: "BlobEventsTrigger", runtimeState: "Stopped" }, at);
    for (const [verb, request] of requests)
      w.simulator.activityLog.addOf(factory, `triggers/${name}/${verb}`, { at, caller: ANN, ...request });
  }
  await w.sync();
  w.pass(DAY);
  await w.sync();
  const rows = await w.rows("select name, changed_by from definition_changes");
  expect(Object.fromEntries(rows.map((row) => [row.name, row.changed_by]))).toEqual(
    Object.fromEntries(Object.entries(cases).map(([name, [, expected]]) => [name, expected])),
  );
});

test("a list of runs marks a name that is inferred", () => {
  const label = (started_by_rule: string) => triggerWithCaller({ started_by: ANN, started_by_rule });
  expect([label("request_id"), label("time")]).toEqual([`${ANN} (manual)`, `probably ${ANN} (manual)`]);
});

test("Synapse's gateway logs say the same, from blobs and from an export", async () => {
  const w = world({ settings: { definitions: false } });
  const cancelled = simpleRun(AT + HOUR, AT + 2 * HOUR, { id: GUID, pipeline: "Other" });
  Object.assign(cancelled.changes[1] ?? {}, { status: "Cancelled" });
  const workspace = w
    .synapse()
    .add({ runs: [simpleRun(AT, AT + HOUR, { id: "a", pipeline: "Load märts" }), cancelled] });
  await w.sync();

  const requests = [
    [AT - SECOND, "CreatePipelineRun", "pipelines/Load%20m%C3%A4rts/createRun", "id-1"],
    [AT - SECOND, "GetPipeline", "pipelines/Other", "reader"],
    [AT + 90 * MINUTE, "CancelPipelineRun", `pipelineruns/${GUID}/cancel`, "id-2"],
    [AT + 3 * HOUR, "CreateOrUpdatePipeline", "pipelines/Other", "id-3"],
  ] as const;
  const records = requests.flatMap(([at, operationName, path, objectId], index) =>
    ["Started", "Succeeded"].map((resultType) => ({
      time: iso(at + 123),
      resourceId: workspace.resourceId.toUpperCase(),
      category: "GatewayApiRequests",
      operationName,
      resultType,
      correlationId: `c${index}`,
      identity: { objectId, applicationId: "studio" },
      properties: { requestUri: `https://dw.dev.azuresynapse.net/${path}?api-version=2020-12-01` },
    })),
  );
  const csv = records.map(({ time, resourceId, operationName, resultType, correlationId, identity, properties }) => {
    const json = `"${JSON.stringify(identity).replaceAll('"', '""')}"`;
    const cells = [operationName, resultType, correlationId, json, properties.requestUri, resourceId];
    return [time.replace(".123", ""), ...cells].join();
  });
  const header = "TimeGenerated [UTC],OperationName,ResultType,CorrelationId,Identity,RequestUri,_ResourceId";
  const files = {
    "export.csv": [header, ...csv].join("\r\n"),
    "PT1H.json": records.map((record) => `${JSON.stringify(record)}\n`).join(""),
    "lower-case.csv": [header.toLowerCase(), ...csv].join("\r\n"),
    "no-identity.csv": [header.replace("Identity", "Other"), ...csv].join("\r\n"),
  };
  const folder = scratch();
  const outcomes = [];
  for (const [name, text] of Object.entries(files)) {
    writeFileSync(join(folder, name), text);
    const [file] = (await importFiles(await w.context(), undefined, [join(folder, name)])).files;
    outcomes.push(file?.problem ?? file?.records?.gateway_requests);
    expect(await w.rows("select started_by, started_by_rule, cancelled_by from pipeline_runs order by run_at")).toEqual(
      [
        { started_by: "id-1", started_by_rule: "time", cancelled_by: null },
        { started_by: null, started_by_rule: null, cancelled_by: "id-2" },
      ],
    );
  }
  expect(outcomes).toEqual([8, 8, 8, expect.stringContaining("Export all columns")]);
  // The export that came last has no fractions of a second.
  expect(await w.rows("select distinct epoch_ms(occurred_at) % 1000 as ms from activity_log")).toEqual([{ ms: 123 }]);
  expect(
    await w.rows("select action, caller from activity_log where status = 'Succeeded' order by occurred_at"),
  ).toEqual([
    { action: "run", caller: "id-1" },
    { action: "cancel", caller: "id-2" },
    { action: "write", caller: "id-3" },
  ]);
});
