// The monitor on lakes that are empty, in Azure, partly closed to the reader, or of another version.
import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/base/time.ts";
import { withQuery } from "../../src/commands/query.ts";
import { openContext } from "../../src/config/context.ts";
import { parseConfig } from "../../src/config/load.ts";
import { openLake } from "../../src/config/open-lake.ts";
import { startMonitor } from "../../src/monitor/server.ts";
import { Snapshot } from "../../src/monitor/snapshot.ts";
import type { Manifest } from "../../src/tables/manifest.ts";
import { Reader } from "../../src/tables/reader.ts";
import { WorkingFile } from "../../src/tables/working-files.ts";
import { startAzurite } from "../support/azurite.ts";
import { landServerLogs } from "../support/logs.ts";
import { pageUrl } from "../support/monitor.ts";
import { at, fails, run, step } from "../support/scenario.ts";
import { NO_CREDENTIAL, simpleRun, T0, world } from "../support/world.ts";

/** Gives the words of a page, which must be no error page. */
async function pagesOf(context) {
  const monitor = await startMonitor(context, { port: 0 });
  onTestFinished(() => monitor.close());
  return async (path: string) => {
    const response = await fetch(pageUrl(monitor.url, path));
    const words = (await response.text()).replace(/<option[^<]*|<[^>]*>/g, " ").replace(/\s+/g, " ");
    expect(response.status, `${path}: ${words}`).toBe(200);
    return words;
  };
}

const REFUSAL = "<Error><Code>AuthorizationPermissionMismatch</Code><Message>Not authorized.</Message></Error>";

/** Azurite has no roles, so this stands before it and answers as Azure does to a reader of the container "tables". */
async function tablesOnly(azuriteUrl: string) {
  const server = createServer((incoming, response) => {
    const { url = "", method = "", headers } = incoming;
    if (!/^\/\w+\/tables\b/.test(url) || !["GET", "HEAD"].includes(method))
      return response.writeHead(403, { "content-type": "application/xml" }).end(REFUSAL);
    return request(new URL(url, azuriteUrl), { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode ?? 500, answer.headers)),
    ).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(new URL(azuriteUrl), { port: (server.address() as AddressInfo).port }).href;
}

test("an empty lake says what to do, and then shows the log events that arrive", async () => {
  const w = world();
  const page = await pagesOf(await w.context());
  expect(await page("/")).toMatch(/Nothing to show yet.*runledger sync/);
  for (const path of ["/runs", "/timeline", "/pipelines", "/archive"]) await page(path);
  await landServerLogs(w, T0);
  await w.publish();
  expect(await page("/")).toMatch(/Log events .* Errors [1-9].* Origins .*web1/);
});

test("many sources in the same trouble share a notice, which leads to each one's reason", async () => {
  const w = world();
  for (const name of ["a1", "a2"]) w.adf(name);
  for (const name of ["b1", "b2", "b3", "b4"]) w.adf(name).denied.add("queryPipelineRuns");
  await w.sync();
  w.pass(3 * DAY);
  const page = await pagesOf(await w.context());
  expect(await page("/hung")).toMatch(
    /4 sources are failing b1 .* b4 .* 2 sources are stale a1 .*3 days ago.* a2 .* runledger sync/,
  );
  expect(await page("/archive?source=b4")).toMatch(/b4 is failing .*403 .*from this source\. Coverage/);
});

test("a failing or stale source gives no all-clear, on a page or in a question about runs", async () => {
  const w = world();
  w.adf();
  w.adf("vault").denied.add("queryPipelineRuns");
  await w.sync();
  const notes = async (question: string, options = {}) => {
    const told: string[] = [];
    const context = { ...(await w.context()), onNotice: (text) => told.push(text) };
    await withQuery(context, question, options, (reader, sql) => reader.rows(sql));
    return told.filter((text) => text.includes("may lack runs")).join();
  };
  expect(await notes("what-failed", { sources: ["vault"] })).toContain("vault is failing");
  expect(await notes("what-failed", { sources: ["sales"] })).toBe("");
  w.pass(3 * DAY);
  expect(await notes("triggers", { from: "2d" })).toContain("sales is stale, vault is failing");
  expect(await notes("what-failed", { sources: ["sales"], to: "5d" })).toBe("");
  expect(await notes("requests-by-status")).toBe("");
  const page = await pagesOf(await w.context());
  for (const path of ["/runs", "/timeline", "/triggers", "/pipelines"])
    expect(await page(path)).toMatch(/vault is failing.*sales is stale/);
  expect(await page("/pipeline?in=sales&name=any")).toMatch(/^(?!.*vault is).*sales is stale/);
});

test("search finds a run by its cause, and names that differ in case are one pipeline", async () => {
  const w = world({ start: at("10-02T00:00") });
  const activities = [step("Copy", "Copy", "10-01T00:00", 1, fails("2200", "No table dbo.Customers"))];
  const runs = [
    run("one", "CaseName", "10-01T00:00", 2, "Failed", { message: "It\u3000failed\u202f!", activities }),
    run("two", "casename", "10-01T01:00", 2, "Succeeded"),
  ];
  w.adf().add({ runs });
  await w.sync();
  const page = await pagesOf(await w.context());
  expect(await page("/runs?search=dbo.Customers")).toContain("CaseName");
  for (const typed of ["It\u3000failed\u202f!", "it failed !"])
    expect(await page(`/runs?search=${typed}`)).toContain("CaseName");
  expect(await page("/runs?search=dbo.Orders")).toContain("No runs");
  expect(await page("/pipeline?in=sales&name=CaseName")).toMatch(/Runs 2 Failed 1/);
  expect(await page("/pipelines")).toMatch(/casename sales 2 1/);
  expect(await page("/timeline?from=2d")).toMatch(/casename sales 2 Failed: 1 run .* Succeeded: 1 run .* of 1 /);
});

test("each pipeline has its own cost, in any order of the list and once the costs are kept", async () => {
  const w = world({ start: at("10-02T00:00") });
  const runsOf = (id: string, pipeline: string, steps: number) =>
    run(id, pipeline, "10-01T00:00", 9, "Succeeded", {
      activities: Array.from({ length: steps }, (_, n) => step(`${id}${n}`, "Wait", "10-01T00:00", 1)),
    });
  w.adf().add({ runs: [runsOf("a", "Small", 1), runsOf("b", "small", 1), runsOf("c", "O'Large", 5)] });
  await w.sync();
  const context = await w.context();
  const page = await pagesOf(context);
  for (const sort of ["-runs", "-known_cost"]) {
    const words = await page(`/pipelines?sort=${sort}`);
    expect(words).toMatch(/mall sales 2 [^U]* 0.0020 USD/);
    expect(words).toMatch(/Large sales 1 [^U]* 0.0050 USD/);
  }
  await Reader.use(context, async (reader) => {
    const snapshot = await Snapshot.of(reader);
    expect([await snapshot.prepareMore(), snapshot.isPriced]).toEqual([true, false]);
    // A page can ask while the work in the background is half done.
    const warm = async () => (await snapshot.prepareMore()) && warm();
    const [kept] = await Promise.all([snapshot.row("select count(*) as runs from kept_costs"), warm()]);
    expect([kept, snapshot.isPriced]).toEqual([{ runs: 3 }, true]);
  });
});

test("tables of another version or an unfinished source give a notice, and no all-clear", async () => {
  const w = world();
  w.adf();
  await w.sync();
  const file = new WorkingFile<Manifest>(w.lake.tables, "manifest", "sales");
  await file.write({ ...((await file.read()) as Manifest), columns: "others" });
  const page = await pagesOf(await w.context());
  expect(await page("/hung")).toMatch(/Another version of runledger .*sales.* runledger rebuild .* may lack some/);
  await w.publish();
  expect(await page("/hung")).toMatch(/^(?!.*Another version).*No open run/);
  await w.lake.tables.replace("_staged/plant/first.parquet", Buffer.alloc(1));
  w.pass(15 * MINUTE);
  expect(await page("/hung")).toMatch(/The first tables of plant are not finished.* may lack some/);
});

test("in Azure, a reader of tables alone, without a configuration, sees each publish and each source's trouble", {
  tags: "long",
}, async () => {
  const azurite = await startAzurite();
  onTestFinished(azurite.stop);
  const w = world({ lake: await openLake(azurite.url, NO_CREDENTIAL) });
  const sales = w.adf().add({ runs: [simpleRun(T0 - 2 * HOUR, T0 - HOUR, { id: "first" })] });
  w.adf("vault").denied.add("queryPipelineRuns");
  await w.sync();
  const lake = await openLake(await tablesOnly(azurite.url), NO_CREDENTIAL);
  const page = await pagesOf(
    await openContext(parseConfig("{}", "test"), { lake, clock: w.clock, credential: NO_CREDENTIAL }),
  );
  expect(await page("/")).toMatch(/vault is failing .*403 .*runledger doctor .* Runs 1 /);
  expect(await page("/run?in=sales&id=first")).toContain("The ledger could not be read");

  sales.add({ runs: [simpleRun(T0 + 1000, T0 + 2000)] });
  w.pass(2 * MINUTE);
  await w.sync();
  expect(await page("/runs")).toContain("1–2 of 2");
  w.pass(50 * DAY);
  expect(await page("/archive")).toMatch(
    /vault is failing .* sales is stale .* only what the tables know.*Storage Blob Data Reader.* 5 days lost/,
  );
  // For one who may read the archive, verifying waits to be asked for, since it downloads everything.
  expect(await (await pagesOf(await w.context()))("/archive")).toContain("Verification Verify Verifying reads");
});
