import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { beforeAll, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/base/time.ts";
import { importFiles } from "../../src/commands/import.ts";
import { withQuery } from "../../src/commands/query.ts";
import { type ExportOptions, exportBundle } from "../../src/evidence/bundle.ts";
import { shippedQueries, tagsOf } from "../../src/sql/catalog.ts";
import { scratch, start } from "../support/processes.ts";
import { HAS_SHELL_TOOLS } from "../support/tools.ts";
import { simpleRun, T0, world } from "../support/world.ts";

const [AUTHOR, OTHER, OPERATOR] = ["author@example.com", "other@example.com", "<b>operator</b>@example.com"];
/** The first definitions are read long before it. */
const START = T0 + 100 * DAY;
const period = { from: START, to: START + 2 * DAY };
const w = world({ settings: { activityLog: true, labels: { env: "prod" } } });

beforeAll(async () => {
  const factory = w.adf();
  w.synapse();
  w.adf("closed").denied.add("queryPipelineRuns");
  const log = w.simulator.activityLog;
  const publish = (
    list: "pipelines" | "datasets",
    name: string,
    body: object | undefined,
    at: number,
    caller?: string,
  ) => {
    factory.definitions.publish(list, name, body, at);
    if (caller) log.addOf(factory, `${list}/${name}/${body ? "write" : "delete"}`, { at, caller });
  };
  const copying = (description: string) => ({
    description,
    activities: [{ name: "Copy", type: "Copy", inputs: [{ referenceName: "Orders", type: "DatasetReference" }] }],
  });
  for (const name of ["load", "shared", "unlogged", "gone"]) publish("pipelines", name, copying("one"), T0 - DAY);
  for (const name of ["orders", "unused"]) publish("datasets", name, { type: "Json" }, T0 - DAY);
  publish("pipelines", "load", copying("two"), T0 + DAY, OTHER);
  publish("pipelines", "load", copying("three"), START + 5 * HOUR, AUTHOR);
  publish("pipelines", "shared", copying("two"), START + 5 * HOUR, AUTHOR);
  publish("pipelines", "shared", copying("three"), START + 6 * HOUR, OTHER);
  // The one request that was logged is not the one that made the new version.
  publish("pipelines", "unlogged", copying("one"), START + HOUR, OTHER);
  publish("pipelines", "unlogged", copying("two"), START + 7 * HOUR);
  publish("pipelines", "gone", undefined, START + 8 * HOUR, AUTHOR);
  factory.add({ runs: [simpleRun(START + 9 * HOUR, START + 10 * HOUR, { id: "by-hand", pipeline: "load" })] });
  log.addManualRuns(factory, OPERATOR);
  factory.add({ runs: [simpleRun(T0 + HOUR, T0 + 2 * HOUR, { id: "run-aborted", pipeline: "aborted" })] });
  log.addOf(factory, "pipelineruns/RUN-ABORTED/cancel/action", { at: T0 + 90 * MINUTE, caller: OPERATOR });
  for (const days of [0, 2, 20, 60, 99.9, 101, 103]) {
    w.clock.time = T0 + days * DAY;
    await w.collect();
  }
  const at = new Date(START + MINUTE).toISOString();
  const debug = { time: at, resourceId: factory.resourceId, category: "SandboxPipelineRuns", runId: "debug" };
  const file = join(scratch(), "PT1H.json");
  writeFileSync(file, JSON.stringify({ ...debug, pipelineName: "load", status: "Failed", start: at, end: at }));
  await importFiles(await w.context(), undefined, [file]);
});

async function exported(options: Partial<ExportOptions>, from = w) {
  const folder = join(scratch(), "bundle");
  const result = await exportBundle(await from.context(), folder, { period, timezone: "UTC", raw: true, ...options });
  const read = (path: string) => readFileSync(join(folder, path), "utf8");
  const cells = (path: string, ...names: string[]) =>
    parse<Record<string, string>>(read(path), { columns: true, bom: true }).map((row) =>
      names.map((name) => row[name]).join(" "),
    );
  return { result, folder, read, cells };
}

test("a label's bundle has each source's definitions, changes and callers, and names the source that is missing", async () => {
  const { result, folder, read, cells } = await exported({ labels: { env: "prod" } });
  expect(result).toMatchObject({
    sources: [{ source: "dw" }, { source: "sales", runs: 1, failed: 0 }],
    unarchived: ["closed"],
  });
  expect(read("data/report.html")).toMatch(/closed.*The archive has nothing of this source/);

  const data = "data/sources/sales/data";
  expect(cells(`${data}/pipeline_runs.csv`, "run_id", "started_by", "pipeline_version")).toEqual([
    "debug  ",
    `by-hand ${OPERATOR} 3`,
  ]);
  expect(cells(`${data}/changes.csv`, "name", "change", "changed_by")).toEqual([
    `load changed ${AUTHOR}`,
    "shared changed ",
    "unlogged changed ",
    `gone deleted ${AUTHOR}`,
  ]);
  const versions = JSON.parse(read(`${data}/definitions.json`)).filter(({ name }) => name === "load");
  expect(versions.map(({ version, properties }) => [version, properties.description])).toEqual([
    [2, "two"],
    [3, "three"],
  ]);
  for (const path of ["definitions", "activity_log"].flatMap((name) => cells(`${data}/${name}.csv`, "raw_path")))
    expect(read(`${data}/archive/${path}`)).toContain('"responses"');
  const report = read(`${data}/report.html`);
  expect(report).toMatch(/Of 1 run, 1 succeeded and 0 failed.*1 debug run.*&lt;b&gt;operator.*author@example.com/s);

  if (!HAS_SHELL_TOOLS) return;
  const check = () => start("bash", [join(folder, "check.sh")]).done;
  expect(await check()).toMatchObject({ code: 0, stdout: expect.stringMatching(/== dw.*== sales.*ALL INTACT/s) });
  appendFileSync(join(folder, data, "changes.csv"), "x");
  expect((await check()).code).toBe(1);
  // With the outer manifests made again, the source's own check still fails.
  const remake =
    "find data -type f -exec sha256sum {} + > manifest-sha256.txt && sha256sum manifest-sha256.txt > tagmanifest-sha256.txt";
  await start("bash", ["-c", remake], { cwd: folder }).done;
  expect(await check()).toMatchObject({ code: 1, stdout: expect.stringContaining("== DAMAGED") });
});

test("a deletion that was seen after the period is listed, and so is the request behind one from before it", async () => {
  const sources = ["sales"];
  const before = await exported({ sources, raw: false, period: { from: START, to: START + 9 * HOUR } });
  expect(before.cells("data/changes.csv", "name", "time_basis")).toContain("gone seen");
  const after = await exported({ sources, raw: false, period: { from: START + 9 * HOUR, to: period.to } });
  expect(after.cells("data/changes.csv", "name", "changed_by")).toEqual([`gone ${AUTHOR}`]);
  expect(after.cells("data/activity_log.csv", "action", "name", "caller")).toContain(`delete gone ${AUTHOR}`);
});

test("a bundle whose Activity Log was refused does not pass for whole", async () => {
  const refused = world({ settings: { activityLog: true, definitions: false, labels: { env: "prod" } } });
  refused.simulator.activityLog.denied.add(refused.adf().resourceId.split("/")[4] ?? "");
  await refused.collect();
  const options = { labels: { env: "prod" }, period: { from: T0 - 2 * DAY, to: T0 - DAY } };
  const { result, read, cells } = await exported(options, refused);
  expect(result).toMatchObject({ sources: [{ gaps: 0, activityLogGaps: 1 }] });
  expect(read("data/report.html")).toMatch(/1 may lack something.*The Activity Log has 1 gap/s);
  expect(cells("data/sources/sales/data/activity_log_coverage.csv", "state")).toEqual(["not yet collected"]);
});

test("each question that takes a value finds a person, a pipeline or a definition by it", async () => {
  const context = await w.context();
  const ask = (question: string, value: string) =>
    withQuery(context, question, { value }, (reader, sql) => reader.rows(sql));
  expect(await ask("manual-runs", "*OPERATOR*")).toMatchObject([{ run_id: "by-hand" }]);
  expect(await ask("manual-runs", "load")).toMatchObject([{ run_id: "by-hand" }]);
  expect(await ask("who-did", "gone")).toMatchObject([{ caller: AUTHOR, action: "delete" }]);
  expect(await ask("who-did", OTHER)).toHaveLength(3);
  expect(await ask("who-did", "aborted")).toMatchObject([{ action: "cancel", name: "RUN-ABORTED" }]);
  expect(await ask("changes", "gone")).toMatchObject([{ change: "deleted" }]);
  for (const question of shippedQueries("questions").filter((each) => tagsOf(each).value))
    await expect(ask(question.name, "misspelt"), question.name).rejects.toThrow(/^No .* matches "misspelt"/);
});

test("--pipeline keeps only that pipeline, what it refers to, and the requests about those", async () => {
  const { cells } = await exported({ sources: ["sales"], pipeline: ["LO*"], raw: false });
  expect(cells("data/definitions.csv", "name", "version")).toEqual(["orders 1", "load 2", "load 3"]);
  expect(new Set(cells("data/activity_log.csv", "action", "name"))).toEqual(new Set(["write load", "run load"]));
});
