// Pipelines whose names differ only in letter case, or hold a *, in the questions and in the monitor.
import { expect, test } from "vitest";
import { HOUR, iso } from "../../src/base/time.ts";
import { withQuery } from "../../src/commands/query.ts";
import { startMonitor } from "../../src/monitor/server.ts";
import { pageUrl } from "../support/monitor.ts";
import { deliver } from "../support/tables.ts";
import { T0, world } from "../support/world.ts";

const failed = (runId: string, pipelineName: string, at: number) => ({
  runId,
  pipelineName,
  status: "Failed",
  message: "Login failed for Server=db;Password=Wintermute7;",
  runStart: iso(at),
  runEnd: iso(at + 1000),
  lastUpdated: iso(at + 1000),
});

test("two spellings are one pipeline, and a * in a name stands for itself in a link", async () => {
  const w = world();
  const runs = [failed("run-a", "Load", T0 - 900 * HOUR), failed("run-b", "load", T0 - HOUR)];
  const call = {
    activityRunId: "call",
    activityName: "Call",
    pipelineName: "Load*",
    pipelineRunId: "run-c",
    status: "Succeeded",
    activityRunStart: iso(T0 - HOUR),
    userProperties: { Target: "https://etl:Straylight9@example.com/" },
  };
  await deliver(w, [
    ["pipeline_runs", [...runs, failed("run-c", "Load*", T0 - HOUR)]],
    ["activity_runs", [call]],
  ]);
  await w.publish();
  expect(await w.rows("select origin, firsts from daily_events order by origin, event_date")).toEqual([
    { origin: "Load", firsts: 1 },
    { origin: "Load", firsts: 0 },
    { origin: "Load*", firsts: 1 },
  ]);
  const context = await w.context();
  const ask = (question: string) => withQuery(context, question, {}, (reader, sql) => reader.rows(sql));
  expect(await ask("new-events")).toMatchObject([{ origin: "Load*" }]);
  const places = (await ask("secrets")).map(
    ({ pipeline_name, place, times }) => `${pipeline_name}, ${place}: ${times}`,
  );
  expect(places.sort()).toEqual(["Load*, user property Target: 1", "Load, error of the run: 2"]);

  const monitor = await startMonitor(context, { port: 0 });
  const page = async (path: string) => (await fetch(pageUrl(monitor.url, path.replaceAll("&amp;", "&")))).text();
  const link = async (path: string, pattern: RegExp) => pattern.exec(await page(path))?.[1] ?? "/none";
  const runsIn = async (path: string) => [...new Set((await page(path)).match(/run-[abc]\b/g))].sort();
  try {
    const event = await link("/events?kind=pipeline&origin=LOAD", /href="(\/events[^"]*signature=[^"]*)"/);
    expect(await runsIn(event)).toEqual(["run-a", "run-b"]);
    expect(await runsIn(await link("/pipeline?in=sales&name=Load*", /href="([^"]*)">All runs/))).toEqual(["run-c"]);
  } finally {
    await monitor.close();
  }
});
