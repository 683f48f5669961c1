// Imports straight from a storage account, which is Azurite, and from the simulator's Log Analytics workspace.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { DAY } from "../../src/base/time.ts";
import { importFiles } from "../../src/commands/import.ts";
import { Library } from "../../src/commands/library.ts";
import { scopeOf } from "../../src/datasets/runs/remote/query-api.ts";
import { STORAGE_HOST } from "../../src/datasets/runs/remote/storage-account.ts";
import { blobService } from "../../src/lake/azure.ts";
import { memoryLake } from "../../src/lake/memory.ts";
import { json, wrappedError } from "../../src/simulator/answers.ts";
import { logBlobs, logTables, queryReply } from "../../src/simulator/diagnostic-destinations.ts";
import { logRecords } from "../../src/simulator/diagnostic-records.ts";
import { steadyLoad } from "../../src/simulator/estate.ts";
import { startAzurite } from "../support/azurite.ts";
import { blobFolder, lines, logged } from "../support/diagnostics.ts";
import { plainWorld } from "../support/few-tables.ts";
import { liveSimulator } from "../support/live.ts";
import { T0 } from "../support/world.ts";

function estateOfTwo() {
  const w = plainWorld({ lake: memoryLake() });
  for (const factory of [w.adf(), w.synapse()])
    factory.add(steadyLoad({ seed: factory.name, from: T0 - 4 * DAY, to: T0 - DAY, runs: 6 }));
  return w;
}
const records = logRecords(estateOfTwo().simulator.factories, { now: T0, repeated: 0.1 });

/** The world's credential throws when it is asked for a token. */
const importInto = async (w, paths, options = {}) => new Library(await w.context()).import(paths, options);
const recordsIn = ({ runs }) => runs.flatMap((each) => Object.values(each.records)).reduce((sum, n) => sum + n, 0);
const outcomesOf = (w) =>
  w.rows(`select source, run_id, status from pipeline_runs
    union all select source, activity_run_id, status from activity_runs order by all`);

let fromDisk;
beforeAll(async () => {
  const w = estateOfTwo();
  await importFiles(await w.context(), undefined, [blobFolder(records)]);
  fromDisk = await outcomesOf(w);
  expect(fromDisk).toHaveLength(36);
});

describe("a storage account", () => {
  let azurite;
  async function append(container: string, path: string, body: string | Buffer) {
    const client = blobService(new URL(azurite.url), undefined).getContainerClient(container);
    await client.createIfNotExists();
    await client.getAppendBlobClient(path).createIfNotExists();
    await client.getAppendBlobClient(path).appendBlock(body, Buffer.byteLength(body));
  }
  beforeAll(async () => {
    azurite = await startAzurite();
    for (const { container, path, body } of logBlobs(records)) await append(container, path, body);
    await append("insights-logs-auditevent", "PT1H.json", "another service's");
  });
  afterAll(() => azurite.stop());

  test("gives the rows that its files give, and later only what has been added", async () => {
    const w = estateOfTwo();
    expect(recordsIn(await importInto(w, azurite.url, { dryRun: true }))).toBe(records.length);
    expect([await w.lake.archive.list(""), await w.lake.tables.list("")]).toEqual([[], []]);
    expect(await importInto(w, azurite.url)).toMatchObject({ ok: true });
    expect(await outcomesOf(w)).toEqual(fromDisk);
    expect((await importInto(w, azurite.url)).files).toEqual([]);

    const { container, path } = logBlobs(records).find((blob) => /-pipelineruns/.test(blob.container));
    const added = lines(logged("added", "Failed"));
    await append(container, path, added);
    expect((await importInto(w, azurite.url)).files).toMatchObject([
      { outcome: "grown", newBytes: Buffer.byteLength(added) },
    ]);

    // The note of what was imported counts only beside the ledger that it was made for.
    const other = estateOfTwo();
    const [note] = await w.lake.tables.list("_remote_imports");
    await other.lake.tables.replace(note.path, await w.lake.tables.read(note.path));
    expect(recordsIn(await importInto(other, azurite.url, { dryRun: true }))).toBe(records.length + 1);
  });

  test("is read by a container's signature, which is kept nowhere", async () => {
    const container = blobService(new URL(azurite.url), undefined).getContainerClient("insights-logs-pipelineruns");
    const url = await container.generateSasUrl({ permissions: "rl", expiresOn: new Date(Date.now() + DAY) });
    const w = estateOfTwo();
    const result = await importInto(w, url);
    expect([result.ok, result.runs.map(({ source }) => source)]).toEqual([true, ["sales"]]);
    const ledger = await Promise.all(
      (await w.lake.archive.list("ledger")).map(({ path }) => w.lake.archive.read(path)),
    );
    const refusal = await importInto(w, url.replace("sig=", "sig=x")).catch((error) => error);
    expect(refusal.code).toBe("SERVICE");
    expect([JSON.stringify(result), ...ledger, refusal.message].join()).not.toContain("sig=");
  });
});

describe("a Log Analytics workspace", () => {
  async function workspaceOf(logs) {
    const { simulator, url } = await liveSimulator();
    const workspace = Object.assign(simulator.logWorkspace, { tables: logTables(logs) });
    const read = (w, options = {}) => importInto(w, [], { logAnalytics: workspace.id, endpoint: url, ...options });
    return { workspace, read };
  }
  const at = (time: string, id: string, more = {}) =>
    logged(id, "Succeeded", { time: `2025-03-${time}:00.0000000Z`, ...more });

  test("gives every row once, through partial results and a timeout", async () => {
    const { workspace, read } = await workspaceOf(records);
    workspace.mostRows = 7;
    workspace.intercept = () => (workspace.queries.length === 1 ? wrappedError(504, "GatewayTimeout", "") : undefined);
    const w = estateOfTwo();
    const result = await read(w);
    expect([result.ok, recordsIn(result)]).toEqual([true, records.length]);
    expect(await outcomesOf(w)).toEqual(fromDisk);
    expect((await read(w)).files).toEqual([]);
    for (const { path } of await w.lake.tables.list("_remote_imports")) await w.lake.tables.remove(path);
    expect(new Set((await read(w)).files.map(({ outcome }) => outcome))).toEqual(new Set(["unchanged"]));
  });

  test("later gives only newer rows, or the whole day of a row that arrived late", async () => {
    const logs = [at("14T11:00", "a"), at("14T13:00", "b"), at("15T11:00", "c")];
    const { workspace, read } = await workspaceOf(logs);
    const w = estateOfTwo();
    const importWith = async (...more) => {
      logs.push(...more);
      workspace.tables = logTables(logs);
      return recordsIn(await read(w));
    };
    expect(await importWith()).toBe(3);
    expect(await importWith(at("14T14:00", "d"), at("15T12:00", "e"), at("16T00:00", "f"))).toBe(3);
    expect(await importWith(at("15T10:00", "late"), at("15T13:00", "g"))).toBe(4);
    logs.shift();
    expect(await importWith()).toBe(0);
    expect(await w.rows("select count(*)::int as runs from pipeline_runs")).toEqual([{ runs: 8 }]);
  });

  test.for([
    ["a refusal", wrappedError(403, "InsufficientAccessError", ""), /Log Analytics Reader/],
    ["rows that are missing without a word", json(200, queryReply([])), /counted 1 rows, and gave 0/],
  ] as const)("goes on after %s", async ([, answer, problem]) => {
    const { workspace, read } = await workspaceOf([
      at("14T11:00", "a"),
      at("14T11:00", "b", { category: "SandboxPipelineRuns" }),
    ]);
    workspace.intercept = (query) => (/^ADFSandbox.*order by/.test(query) ? answer : undefined);
    const w = estateOfTwo();
    expect(await read(w)).toMatchObject({
      ok: false,
      files: [{ outcome: "new" }, { problem: expect.stringMatching(problem) }],
    });
    workspace.intercept = () => undefined;
    expect(await read(w)).toMatchObject({ ok: true, files: [{ name: expect.stringContaining("Sandbox") }] });
  });

  test("leaves out a factory without a source, until --source gives it one", async () => {
    const { workspace, read } = await workspaceOf([at("14T11:00", "a", { factory: "old" })]);
    const w = estateOfTwo();
    expect(await read(w)).toMatchObject({ ok: false, files: [{ outcome: "skipped" }] });
    expect(await read(w, { source: "retired" })).toMatchObject({ ok: true, runs: [{ source: "retired" }] });
    expect(workspace.queries.filter((query) => query.includes("order by"))).toHaveLength(2);
  });

  test("takes only Data Factory's runs from AzureDiagnostics", async () => {
    const { workspace, read } = await workspaceOf([]);
    const { time, resourceId, start, end } = logged("a", "Failed");
    const row = {
      TimeGenerated: time,
      _ResourceId: resourceId,
      ResourceProvider: "MICROSOFT.DATAFACTORY",
      Category: "PipelineRuns",
    };
    const run = { ...row, runId_g: "a", pipelineName_s: "p", status_s: "Failed", start_t: start, end_t: end };
    workspace.tables.set("AzureDiagnostics", [
      run,
      { ...row, Category: "SSISPackageEventMessages" },
      { ...row, ResourceProvider: "MICROSOFT.SQL" },
    ]);
    const result = await read(estateOfTwo());
    expect([result.ok, recordsIn(result)]).toEqual([true, 1]);
  });

  test("says when it is empty, unknown, or refuses a table", async () => {
    const { workspace, read } = await workspaceOf([]);
    const w = estateOfTwo();
    await expect(read(w)).rejects.toThrow("has no logs");
    await expect(read(w, { logAnalytics: workspace.id.replace("1", "2") })).rejects.toThrow("404 PathNotFoundError");
    workspace.intercept = () => wrappedError(400, "BadArgumentError", "This table's plan has no such queries.");
    await expect(read(w)).rejects.toThrow("Could not query ADFPipelineRun");
  });

  test("has its token's audience from its endpoint", () => {
    expect(["https://api.loganalytics.azure.com", "https://api.loganalytics.us"].map(scopeOf)).toEqual([
      "https://api.loganalytics.io/.default",
      "https://api.loganalytics.us/.default",
    ]);
  });
});

test.for([
  ["ftp://127.0.0.1/logs", {}, "not a storage account's"],
  [["http://127.0.0.1/account", "a-file.json"], {}, "by itself"],
  ["a-file.json", { endpoint: "http://127.0.0.1" }, "goes with --log-analytics"],
  [[], { logAnalytics: "my-workspace" }, "is a GUID"],
] as const)("%j with %j is refused before anything is sent", async ([paths, options, message]) => {
  await expect(importInto(estateOfTwo(), paths, options)).rejects.toThrow(message);
});

test("only the names of storage accounts may get a storage token", () => {
  const accounts = ["logs.blob.core.windows.net", "logs.dfs.core.usgovcloudapi.net", "logs.z17.blob.storage.azure.net"];
  const others = ["logs.blob.core.windows.net.example", "logs.blob.core.example", "logs.z6.web.core.windows.net"];
  expect([...accounts, ...others].filter((host) => STORAGE_HOST.test(host))).toEqual(accounts);
});
