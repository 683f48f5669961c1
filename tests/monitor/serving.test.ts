import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/base/time.ts";
import { bucketsOf } from "../../src/monitor/buckets.ts";
import { startMonitor } from "../../src/monitor/server.ts";
import { runledger } from "../support/in-process.ts";
import { pageUrl } from "../support/monitor.ts";
import { scratch } from "../support/processes.ts";
import { simpleRun, T0, world } from "../support/world.ts";

const HOSTILE = `"><img src=x onerror=alert(1)>'; drop table x; -- {{now}} $id`;

async function served() {
  const w = world();
  const sales = w.adf();
  const failed = simpleRun(T0 - 3 * HOUR, T0 - 2 * HOUR, {
    id: "bad/<id>",
    pipeline: HOSTILE,
    message: `=${HOSTILE} Password=hunter2-secret;`,
    parameters: { [HOSTILE]: HOSTILE, token: "hunter2-secret" },
    annotations: [HOSTILE],
    trigger: { name: HOSTILE, type: "ScheduleTrigger", runId: "t1" },
  });
  failed.changes[1].status = "Failed";
  Object.assign(failed.activities[0], {
    name: HOSTILE,
    status: "Failed",
    failure: { code: HOSTILE, message: HOSTILE },
  });
  const bare = { pipelineName: undefined, runStart: undefined, runEnd: null, invokedBy: undefined, durationInMs: null };
  sales.add({
    runs: [
      failed,
      simpleRun(T0 - 2 * DAY, T0 - 2 * DAY + MINUTE),
      simpleRun(T0 - HOUR, T0 - HOUR + 1, { id: "bare", overrides: bare }),
    ],
    triggerRuns: [
      {
        id: "t1",
        name: HOSTILE,
        type: "ScheduleTrigger",
        changes: [{ at: T0 - 3 * HOUR, status: "Succeeded" }],
        pipelines: { [HOSTILE]: failed.id },
      },
    ],
  });
  expect(await w.sync()).toEqual([]);
  const monitor = await startMonitor(await w.context(), { port: 0 });
  const get = async (path, headers = {}, method = "GET") => {
    const [response] = await once(request(pageUrl(monitor.url, path), { headers, method }).end(), "response");
    return { status: response.statusCode, body: await text(response) };
  };
  return { w, sales, monitor, get };
}

describe("a monitor", () => {
  let m: Awaited<ReturnType<typeof served>>;
  beforeAll(async () => {
    m = await served();
  });
  afterAll(() => m.monitor.close());

  test("leads only to pages that work, in which users' text stays text and secrets stay masked", {
    tags: "long",
  }, async () => {
    const [seen, shapes] = [new Set(["/"]), new Set()];
    for (const path of seen) {
      const { status, body } = await m.get(path);
      expect(status, `${path}: ${body.slice(-400)}`).toBe(200);
      expect(body, path).not.toContain("hunter2");
      if (path.startsWith("/runs.csv")) continue;
      expect(body, path).not.toMatch(/<img src=x|NaN|undefined|Infinity|\[object/);
      for (const [, href] of body.matchAll(/<a [^>]*href="(\/[^"]*)"/g)) {
        const url = new URL(href.replaceAll("&amp;", "&"), m.monitor.url);
        const telling = ["id", "name", "sort", "status"].map((name) => url.searchParams.get(name));
        const shape = String([
          url.pathname,
          url.searchParams.has("sort") || [...url.searchParams.keys()].sort(),
          telling,
        ]);
        if (shapes.size < shapes.add(shape).size) seen.add(url.pathname + url.search);
      }
    }
    expect(new Set([...seen].map((path) => path.split("?")[0])).size).toBe(14);
    expect((await m.get("/run?in=sales&id=bad/%3Cid%3E")).body).toContain("&quot;&gt;&lt;img src=x");
    expect((await m.get("/runs.csv")).body).toContain(`"'=""><img`);
  });

  test.each(["search", "pipeline", "trigger", "annotation"])("takes %s as text", async (name) => {
    const count = async (value) =>
      /of (\d+)</.exec((await m.get(`/runs?${new URLSearchParams({ [name]: value })}`)).body)?.[1];
    expect([await count(HOSTILE), await count("' or 1=1 --"), await count("%\0")]).toEqual(["1", undefined, undefined]);
  });

  test.each([
    ["/runs?status=Broken", "status is &quot;Broken&quot;, which no run has"],
    ["/runs?from=yesterday", "from is &quot;yesterday&quot;, which is not a date or time"],
    ["/runs?from=1d&to=2d", "from (1d) is not before to (2d)"],
    ["/runs?sort=run_id;drop", "Use one of: pipeline_name"],
    ["/runs?page=0", "Use a whole number from 1 up"],
    ["/runs?sql=select+1", "This page has no filter &quot;sql&quot;"],
    ["/runs.csv?parameter=x", "Use NAME=VALUE"],
    ["/?source=nowhere", "The sources are: sales"],
    ["/?timezone=Mars", "which is not a time zone"],
    ["/events?period=2026-02-30", "which is not a date"],
    ["/archive?year=1999", "Use one of: 2026"],
    ["/run?in=sales&id=none", "has no run &quot;none&quot;"],
  ])("refuses %s and says why", async (path, reason) => {
    expect(await m.get(path)).toEqual({ status: 400, body: expect.stringContaining(reason) });
  });

  test.each([
    "/?from=0001-01-01&to=9999-01-01",
    "/?to=1980-01-01",
    "/timeline?from=3000-01-01",
    "/runs?page=9999999",
    "/events?period=9999",
    "/triggers?status=Running",
    "/run?in=sales&id=bare&status=InProgress",
    "/pipeline?in=sales&name=never_ran",
  ])("answers %s", async (path) => expect((await m.get(path)).status).toBe(200));

  test("answers only its own pages, on loopback, and serves no file", async () => {
    const { host, hostname, origin, port } = new URL(m.monitor.url);
    expect(hostname).toBe("127.0.0.1");
    const status = async (...args: Parameters<typeof m.get>) => (await m.get(...args)).status;
    for (const Host of [`evil.example:${port}`, "127.0.0.1.evil.example"])
      expect(await status("/", { Host })).toBe(403);
    for (const Origin of ["https://evil.example", "null", "http://127.0.0.1:1"]) {
      expect(await status("/runs.csv", { Origin })).toBe(403);
      expect(await status("/archive", { Origin }, "POST")).toBe(403);
    }
    expect(await status("/runs", { "Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script" })).toBe(403);
    expect(await status("/runs", { "Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document" })).toBe(302);
    expect(await status("/", { Host: host, Origin: origin })).toBe(200);
    expect(await status("/", { Host: "localhost:8000" })).toBe(200);
    for (const path of ["/..%2fpackage.json", "/monitor.js/..%2f..%2fcli.js", "/archive/ledger"])
      expect(await status(path)).toBe(404);
  });

  test("says that its port is in use", async () => {
    const { port } = new URL(m.monitor.url);
    expect(await runledger(scratch(), "serve", "--lake", m.w.lake.location, "--port", port)).toMatchObject({
      code: 2,
      stderr: `Could not serve on port ${port}: another program is using it.\nChoose another with --port.\n`,
    });
  });

  test("shows damage", async () => {
    const [{ raw_path }] = await m.w.rows("select raw_path from pipeline_runs");
    appendFileSync(join(m.w.lake.location, "archive", raw_path), " ");
    await m.get("/archive", {}, "POST");
    await expect
      .poll(async () => (await m.get("/verification")).body, { timeout: 20_000 })
      .toMatch(/Damaged.*raw\/pipeline_runs/s);
    expect((await m.get("/")).body).toContain("The archive is damaged");
  });
});

test("a chart's days are those of the zone, also when its clocks change", () => {
  const period = { from: Date.UTC(2026, 9, 24, 12), to: Date.UTC(2026, 9, 26, 12) };
  expect(bucketsOf(period, "day", "Europe/Oslo").map(({ name, from, to }) => [name, (to - from) / HOUR])).toEqual([
    ["2026-10-24", 10],
    ["2026-10-25", 25],
    ["2026-10-26", 13],
  ]);
});
