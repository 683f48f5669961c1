// The questions, explain, export and the monitor agree on what one pipeline is, and on which runs a period has.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { HOUR, MINUTE } from "../../src/base/time.ts";
import { explain } from "../../src/commands/explain/index.ts";
import { withQuery } from "../../src/commands/query.ts";
import { startMonitor } from "../../src/monitor/server.ts";
import { Reader } from "../../src/tables/reader.ts";
import { runledger } from "../support/in-process.ts";
import { pageUrl } from "../support/monitor.ts";
import { scratch } from "../support/processes.ts";
import { at, fails, run, step } from "../support/scenario.ts";
import { simpleRun, T0, type World, world } from "../support/world.ts";

let w: World;
const load = (id: string, name: string, start: string, minutes: number, status = "Succeeded", annotations = ["fin"]) =>
  run(id, name, start, minutes, status, { annotations, activities: [step("Wait", "Wait", start, minutes)] });
const broken = (id: string, name: string, start: string, more = {}) =>
  run(id, name, start, 5, "Failed", {
    message: "Operation on target Copy failed: No table",
    activities: [step("Copy", "Copy", start, 5, { id: `${id}-copy`, ...fails("2200", "No table") })],
    ...more,
  });

beforeAll(async () => {
  w = world({ start: at("11-10T12:00") });
  const message = "Operation on target Copy failed: No table";
  w.adf().add({
    runs: [
      load("load-1", "Load", "11-04T06:00", 10),
      load("load-2", "Load", "11-05T06:00", 10),
      load("load-3", "load", "11-06T06:00", 10, "Succeeded", ["Fin", "fin"]),
      load("load-slow", "LOAD", "11-07T06:00", 90, "Cancelled", ["FIN"]),
      run("load-open", "LOAD", "11-10T09:00", 0, "InProgress"),
      run("parent-run", "Parent", "11-08T23:50", 25, "Failed", {
        message: `Operation on target Call failed: ${message}`,
        activities: [
          step("Call", "ExecutePipeline", "11-09T00:10", 5, {
            output: { pipelineRunId: "child-run" },
            ...fails("2200", message),
          }),
        ],
      }),
      broken("child-run", "Child", "11-09T00:10", {
        parent: { id: "parent-run", pipeline: "Parent" },
        parameters: { table: "Orders" },
      }),
      broken("by-hand", "CHILD", "11-07T00:10", { parameters: { other: "Orders" } }),
      run("long-1", "Long", "11-01T20:00", 300, "Succeeded"),
      run("long-over", "Long", "11-01T21:00", 5, "Succeeded"),
      run("long-2", "Long", "11-01T22:00", 300, "Succeeded"),
    ],
  });
  w.adf("other").add({ runs: [broken("elsewhere", "Child", "11-07T00:10")] });
  await w.sync();
});

const ask = async (name: string, options = {}) =>
  withQuery(await w.context(), name, options, (reader, sql) => reader.rows(sql));
const idsOf = async (name: string, options = {}) => (await ask(name, options)).map((row) => row.run_id);

test("a failed child is listed when its parent started before the period, and otherwise only the parent is", async () => {
  for (const name of ["what-failed", "reruns"]) {
    expect(await idsOf(name, { from: "2026-11-09" })).toEqual(["child-run"]);
    expect(await idsOf(name, { from: "2026-11-08" })).toEqual(["parent-run"]);
  }
  expect(await ask("common-errors", { from: "2026-11-09" })).toMatchObject([{ incidents: 1 }]);
});

test("a pipeline or an annotation is one in any letter case, and each factory has its own pipelines", async () => {
  expect(await ask("common-errors")).toMatchObject([{ incidents: 3, pipelines: 2 }]);
  expect(await ask("sources", { sources: ["sales"] })).toMatchObject([{ pipelines: 3 }]);
  expect(await ask("hung")).toMatchObject([{ run_id: "load-open", is_hung: 1, usual_minutes: 10 }]);
  expect(await ask("cost-by-annotation", { value: "fin" })).toMatchObject([{ runs: 4 }]);
  expect(await w.rows("select runs from annotation_costs where lower(annotation) = 'fin'")).toEqual([{ runs: 4 }]);
  const explained = await Reader.use(await w.context(), (reader) => explain(reader, "load-slow", undefined));
  expect(explained).toMatchObject({ usualRuns: 3, reasons: [{ kind: "activity", usualMs: 10 * MINUTE }] });
});

test("an evidence report has one row for such a pipeline, with the median of its successes", async () => {
  const folder = scratch();
  const period = ["--from", "2026-11-06", "--to", "2026-11-07"];
  await runledger(
    folder,
    "--lake",
    w.lake.location,
    "export",
    "out",
    "--source",
    "sales",
    "--pipeline",
    "load",
    ...period,
  );
  const report = readFileSync(join(folder, "out/data/report.html"), "utf8").replace(/(<[^>]*>)+/g, " ");
  expect(report).toContain("LOAD 2 1 0 1 0 00:10:00");
});

test("a value can be the start of a run's id or name=value, and an unknown id is an error", async () => {
  expect(await ask("parents", { value: "child-" })).toMatchObject([{ parent_run_id: "parent-run" }]);
  await expect(ask("parents", { value: "child-of-none" })).rejects.toThrow("No run in the archive matches");
  expect(await idsOf("tagged", { value: "table = orders" })).toEqual(["child-run"]);
  expect(await idsOf("tagged", { value: "table*orders" })).toEqual([]);
});

test("a bar that starts before the timeline's period links to its own runs only", async () => {
  const monitor = await startMonitor(await w.context(), { port: 0 });
  onTestFinished(() => monitor.close());
  const page = async (path: string) => (await fetch(pageUrl(monitor.url, path))).text();
  const timeline = await page("/timeline?from=2026-11-02&to=2026-11-02&timezone=Atlantic/Reykjavik");
  expect(timeline).toContain("Succeeded: 2 runs");
  const link = /href="[^"]*(runs\?[^"]*pipeline=Long[^"]*)"/.exec(timeline)?.[1]?.replaceAll("&amp;", "&");
  expect(new Set((await page(`/${link}`)).match(/long-\w+/g))).toEqual(new Set(["long-1", "long-2"]));
});

test("what Azure has hidden is no leak, and neither is a line of stars", async () => {
  const own = world();
  const hidden = "**********";
  const secure = { type: "SecureString", value: hidden };
  const parameters = {
    password: hidden,
    token: secure,
    other: secure,
    target: `Server=db;Password=${hidden};`,
    banner: "******* Start *******",
    leaked: "Server=db;Password=Wintermute7;",
    apiKey: "Straylight9",
  };
  own.adf().add({ runs: [simpleRun(T0 - 2 * HOUR, T0 - HOUR, { parameters })] });
  await own.sync();
  const leaks = await withQuery(await own.context(), "secrets", {}, (reader, sql) => reader.rows(sql));
  expect(leaks.map(({ place }) => place).sort()).toEqual(["parameter apiKey", "parameter leaked"]);
  expect(await own.rows("select value from run_parameters where name = 'password'")).toEqual([{ value: hidden }]);
});

test("all of a period is a gap for a source that has only imports or has never answered, and not for logs", async () => {
  const [own, folder] = [world({ start: at("11-10T12:00") }), scratch()];
  own.adf();
  own.adf("closed").denied.add("queryPipelineRuns");
  const saved = { runId: "one", pipelineName: "Load", runStart: "2026-11-02T10:00:00Z", status: "Succeeded" };
  writeFileSync(join(folder, "saved.json"), JSON.stringify({ value: [saved] }));
  writeFileSync(join(folder, "php.log"), "[02-Nov-2026 10:00:00 UTC] PHP Notice:  Odd in /a.php on line 1\n");
  for (const file of ["saved.json", "php.log"]) {
    const imported = await runledger(
      folder,
      "import",
      file,
      "--source",
      file.split(".")[0],
      "--lake",
      own.lake.location,
    );
    expect(imported.code).toBe(0);
  }
  await own.sync();
  const gaps = await withQuery(await own.context(), "gaps", { from: "2026-11-01", to: "2026-11-03" }, (reader, sql) =>
    reader.rows(sql),
  );
  expect(gaps).toMatchObject([
    { source: "closed", state: "not yet collected", hours: 72 },
    { source: "saved", state: "not yet collected", hours: 72 },
  ]);
});
