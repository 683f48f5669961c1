// No SQL server can run here. A stand-in takes the driver's place: it notes each statement, and runs none.
import { EventEmitter } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DAY, MINUTE } from "../../src/base/time.ts";
import { deploySql, problemsOf } from "../../src/commands/sql-deploy.ts";
import { verifyLake } from "../../src/commands/verify.ts";
import { folderLake } from "../../src/lake/folder.ts";
import { readStream } from "../../src/sql/synapse.ts";
import { runledger } from "../support/in-process.ts";
import { project, scratch } from "../support/processes.ts";
import { simpleRun, T0, world } from "../support/world.ts";

function setUp() {
  const folder = scratch();
  const w = world({ lake: { ...folderLake(folder), location: "https://acme.blob.core.windows.net" } });
  const log: string[] = [];
  // It answers every count as it would for an empty lake.
  const server = { refuse: (_: string): object | undefined => undefined };
  const connect = async (database: string) => {
    const refusal = server.refuse("login");
    if (refusal) throw Object.assign(new Error("refused"), refusal);
    const run = async (sql: string) => {
      const refused = server.refuse(sql);
      if (refused) throw Object.assign(new Error("refused"), refused);
      log.push(`${database}: ${sql}`);
      return { columns: [], chunks: [[[sql.includes("day_numbers") ? 40_000 : 0]]] };
    };
    return { run, close: async () => {} };
  };
  const deploy = async () =>
    deploySql(await w.context(), { server: "acme-ondemand.sql.azuresynapse.net", reader: ["Analysts"], connect });
  return { w, folder, log, server, deploy };
}

test("deploying works on an empty lake, and names the views for which the server misses the lake's rows", {
  tags: "long",
}, async () => {
  const { w, folder, log, deploy } = setUp();
  expect(problemsOf(await deploy())).toEqual([]);
  expect(log[0]).toMatch(
    /^master: if not exists .*\n\s+create database \[runledger\] collate Latin1_General_100_BIN2_UTF8$/,
  );
  expect(
    log
      .slice(1)
      .filter((line) => !/^runledger: (-- .*\n)?(if |create or alter |grant |alter role |select )/.test(line)),
  ).toEqual([]);
  expect(log.join()).toContain(
    "location = 'https://acme.dfs.core.windows.net/tables', credential = runledger_identity)",
  );
  expect(log.join()).toContain("location = 'https://acme.dfs.core.windows.net/archive')");

  w.adf().add({ runs: [1, 2, 3].map((days) => simpleRun(T0 - days * DAY, T0 - days * DAY + MINUTE)) });
  await w.sync();
  const views = await deploy();
  expect(views).toContainEqual({ view: "pipeline_runs", onServer: 0, here: 3 });
  expect(problemsOf(views)).toContainEqual(expect.stringContaining("The counts differ for pipeline_runs."));
  expect(readdirSync(join(folder, "tables/pipeline_runs/month=1970-01"))).toEqual([]);
  expect((await verifyLake(await w.context(), { tables: true })).faults).toEqual([]);
});

test("views that the server refuses are all reported, and the other views and the reader role are made", async () => {
  const { log, server, deploy } = setUp();
  const refused = /^create or alter view \[(report_sources|open_runs)\]|^select top 1 \* from \[coverage\]/;
  server.refuse = (sql) => (refused.test(sql) ? { code: "EREQUEST", message: "Operand type clash" } : undefined);
  const views = await deploy();
  expect(problemsOf(views).sort()).toEqual([
    "Could not create the view open_runs: Operand type clash",
    "Could not create the view report_sources: Operand type clash",
    "Could not select from coverage: Operand type clash",
  ]);
  expect(views.filter(({ onServer }) => onServer !== null)).toHaveLength(views.length - 3);
  expect(log).toContain("runledger: alter role runledger_reader add member [Analysts]");
});

test("a sleeping pool and a file that was being replaced are waited out", async () => {
  const { w, server, deploy } = setUp();
  let replaced = 0;
  server.refuse = (sql) => {
    if (sql === "login" && w.clock.now() < T0 + 2 * MINUTE)
      return { code: "ELOGIN", message: "The serverless SQL pool is warming up. Please try again." };
    return sql.startsWith("select") && replaced++ === 0
      ? { code: "EREQUEST", message: "Error handling external file: HRESULT = 0x8007000C" }
      : undefined;
  };
  expect(problemsOf(await deploy())).toEqual([]);
});

test.for([
  ["a pool that never wakes", "login", { code: "ELOGIN", number: 42109 }, "az login", 5 * MINUTE],
  ["a refused login", "login", { code: "ELOGIN" }, "Synapse SQL Administrator", 0],
  [
    "a lake that the workspace may not read",
    "select",
    { code: "EREQUEST", number: 13807 },
    "Storage Blob Data Reader",
    0,
  ],
] as const)("%s ends the deployment with a hint", async ([, when, refusal, words, waited]) => {
  const { w, server, deploy } = setUp();
  server.refuse = (sql) => (sql.startsWith(when) ? refusal : undefined);
  await expect(deploy()).rejects.toMatchObject({ exitCode: 1, hint: expect.stringContaining(words) });
  expect(Math.floor((w.clock.now() - T0) / MINUTE)).toBe(waited / MINUTE);
});

test("the driver's rows become the same cells as DuckDB's, and its errors end them", async () => {
  const request = () => Object.assign(new EventEmitter(), { pause() {}, resume() {} });
  const [good, bad] = [request(), request()];
  const [result, failure] = [readStream(good), readStream(bad)];
  good.emit(
    "recordset",
    ["bigint", "bigint", "datetime2", "date"].map((declaration, index) => ({
      name: `c${index}`,
      type: { declaration },
    })),
  );
  good.emit("row", [
    "7",
    "9007199254740993",
    Object.assign(new Date(1123), { nanosecondsDelta: 0.000456 }),
    new Date(0),
  ]);
  good.emit("done");
  const { columns, chunks } = await result;
  const rows = [];
  for await (const chunk of chunks) rows.push(...chunk);
  expect([columns, rows]).toEqual([
    ["c0", "c1", "c2", "c3"],
    [[7, 9007199254740993n, "1970-01-01T00:00:01.123456Z", "1970-01-01"]],
  ]);
  for (const message of ["first", "second"]) bad.emit("error", new Error(message));
  await expect(failure).rejects.toThrow("first");
});

test("the real driver loads, and a server that is not there is explained", async () => {
  const folder = project({ sql: { server: "127.0.0.1:1" } });
  expect(await runledger(folder, "query", "what-failed", "--engine", "synapse")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Failed to connect to 127.0.0.1:1.*\nCheck the server's name/),
  });
  expect(await runledger(folder, "sql", "deploy")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("a folder, which Synapse cannot read"),
  });
});
