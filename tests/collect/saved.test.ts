import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { DAY, HOUR, iso, MINUTE } from "../../src/base/time.ts";
import { importFiles } from "../../src/commands/import.ts";
import { verifyLake } from "../../src/commands/verify.ts";
import { decodePipelineRun } from "../../src/datasets/runs/decode/pipeline-run.ts";
import { readSaved } from "../../src/datasets/runs/import/read-saved.ts";
import { Masker } from "../../src/masking/masker.ts";
import { plainWorld } from "../support/few-tables.ts";
import { runledger } from "../support/in-process.ts";
import { scratch } from "../support/processes.ts";
import { allRows } from "../support/record.ts";
import { simpleRun, T0, world } from "../support/world.ts";

const run = (runId, more = {}) => ({
  runId,
  pipelineName: "Rückbuchung",
  parameters: { Run_Id: "kept as it is" },
  invokedBy: { name: "nightly", invokedByType: "ScheduleTrigger", id: "t" },
  runStart: "2021-03-04T05:06:07.123Z",
  runEnd: "2021-03-04T05:07:07.123Z",
  lastUpdated: "2021-03-04T05:07:07.123Z",
  durationInMs: 60000,
  status: "Succeeded",
  annotations: ["a"],
  ...more,
});
const page = (...value) => JSON.stringify({ value });

function put(folder, path, content) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), content);
  return join(folder, path);
}

async function importInto(w, content, source = "sales") {
  const { files, published } = await importFiles(await w.context(), source, [put(scratch(), "a.json", content)]);
  expect(published.flatMap(({ problems }) => problems)).toEqual([]);
  return files[0];
}

describe("a saved file", () => {
  const [a, b] = [run("a"), run("b")];
  const rowsOf = (bytes, encoding?) =>
    readSaved(Buffer.from(bytes), { encoding }).records.map(({ record }) =>
      decodePipelineRun(record, { url: "", date: "" }, new Masker()),
    );
  const renamed = (record, rename, time = (text) => text) =>
    Object.fromEntries(
      Object.entries<any>(record).map(([name, value]) => [
        rename(name),
        name === "invokedBy" ? renamed(value, rename) : /^2021/.test(value) ? time(value) : value,
      ]),
    );
  const pascal = (name) => name[0].toUpperCase() + name.slice(1);
  const powerShell = ({ annotations, ...rest }) => ({
    ...renamed(rest, pascal, (text) => `/Date(${Date.parse(text)})/`),
    AdditionalProperties: { annotations },
  });

  test.for(
    Object.entries({
      "Copy's set of objects": `\uFEFF${page(a)}\r\n${page(b)}\r\n`,
      "Copy's array of objects": `\uFEFF[${page(a)}\r\n,${page(b)}\r\n]`,
      "az, appended twice": [a, b]
        .map(
          (each) =>
            `${JSON.stringify({ continuationToken: null, value: [renamed(each, String, (text) => text.replace("Z", "000+00:00"))] }, null, 2)}\n`,
        )
        .join(""),
      "az --query value": JSON.stringify([a, b], null, 2),
      "Windows PowerShell": iconv.encode(
        JSON.stringify([a, b].map(powerShell), null, 4).replaceAll("/", "\\/"),
        "utf-16le",
        { addBOM: true },
      ),
      "PowerShell in another zone": JSON.stringify(
        [a, b].map((each) => renamed(each, pascal, (text) => text.replace("T05", "T06").replace("Z", "+01:00"))),
      ),
      "Invoke-AzRestMethod": JSON.stringify({ StatusCode: 200, Content: page(a, b) }),
      Python: [a, b]
        .map((each) => JSON.stringify(renamed(each, (name) => name.replace(/[A-Z]/g, "_$&").toLowerCase())))
        .join("\n"),
    }),
  )("from %s gives the service's rows", ([, content]) => {
    expect(rowsOf(content)).toEqual(rowsOf(page(a, b)));
    expect(rowsOf(content)[1]).toMatchObject({
      run_id: "b",
      triggered_by: "nightly",
      annotations: '["a"]',
      parameters: '{"Run_Id":"kept as it is"}',
    });
  });

  test("that could be misread is refused, with the reason", () => {
    const western = iconv.encode(page(a), "windows-1252");
    expect(() => rowsOf(western)).toThrow("--encoding");
    expect(rowsOf(western, "windows-1252")).toEqual(rowsOf(page(a)));
    expect(() => rowsOf(page(run("a", { runStart: "03/04/2021 05:06:07" })))).toThrow(
      "runStart is not an ISO 8601 time",
    );
  });

  test("of any JSON is read or refused, and never crashes", () => {
    const key = fc.constantFrom(
      "value",
      "runId",
      "status",
      "pipelineName",
      "RunStart",
      "Content",
      "itemId",
      "jobType",
      "invokedBy",
      "__proto__",
    );
    fc.assert(
      fc.property(fc.anything({ key, maxDepth: 4 }), (value) => {
        try {
          rowsOf(JSON.stringify(value) ?? "");
        } catch (error) {
          expect(error).toBeInstanceOf(SyntaxError);
        }
      }),
      { numRuns: 500 },
    );
  });
});

test("import takes all three kinds once, gives the bytes back, and goes on past bad files", {
  tags: "long",
}, async () => {
  const cwd = scratch();
  const cli = (...args) => runledger(cwd, ...args);
  const bytes = iconv.encode(page(run("run-1", { parameters: { password: "hunter2" } })), "utf-16le", { addBOM: true });
  put(cwd, "saved/2021/runs.json", bytes);
  put(cwd, "saved/again.json.gz", gzipSync(bytes));
  put(
    cwd,
    "saved/activities.txt",
    page({
      activityRunId: "a1",
      pipelineRunId: "run-1",
      activityRunStart: "2021-03-04T05:06:08Z",
      status: "Succeeded",
    }),
  );
  put(
    cwd,
    "saved/triggers.json",
    page({ triggerRunId: "t", triggerRunTimestamp: "2021-03-04T05:06:07Z", status: "Succeeded" }),
  );
  put(cwd, "saved/error.json", '{"error":{"code":"AuthorizationFailed"}}');
  const first = await cli("import", "saved", "--source", "old");
  expect(first).toMatchObject({
    code: 2,
    stderr: `${join("saved", "error.json")}: it is JSON, but not pipeline, activity or trigger runs.\n`,
  });
  expect(first.stdout).toMatch(/again.json.gz +unchanged/);
  rmSync(join(cwd, "lake/tables/_imports"), { recursive: true });
  expect((await cli("import", "saved", "--source", "old", "--json")).json.newBytes).toBe(0);
  const counts =
    "select (select list(parameters) from pipeline_runs) a, (select count(*) from activity_runs) b, (select count(*) from trigger_runs) c, (select count(*) from coverage) d";
  expect((await cli("query", counts, "--json")).json).toEqual([{ a: ['{"password":"***"}'], b: 1, c: 1, d: 0 }]);
  expect((await cli("show", "run-1", "--raw", "--no-activities")).bytes).toEqual(bytes);
  expect(await cli("verify", "--tables")).toMatchObject({ code: 0 });
  expect((await cli("export", "bundle", "--from", "2021-03-01", "--to", "2021-03-31", "--json")).json).toMatchObject({
    runs: 1,
    gaps: 1,
  });
  expect((await cli("export", "whole", "--json")).json).toMatchObject({ runs: 1 });
  expect(readFileSync(join(cwd, "whole/data/report.html"), "utf8")).toContain(
    "Runs that started from 2021-03-04 05:06:07",
  );
  expect(await cli("import", put(cwd, "x.log", "x"), "--source", "old", "--format", "php")).toMatchObject({ code: 2 });
});

describe.each([
  ["in progress", "InProgress", Date.UTC(2026, 9, 13, 12), 0],
  ["queued before a month's last midnight", "Queued", Date.UTC(2026, 9, 1, 0, 20), HOUR],
  ["in progress just before that midnight", "InProgress", Date.UTC(2026, 9, 1), 500],
])("a run that a template saw %s", (_, status, start, earlier) => {
  const stale = (tag = "") =>
    page(run("r", { status, runStart: iso(start - earlier), lastUpdated: iso(start - earlier), runEnd: null, tag }));

  test.for(["before", "after", "between"])(
    "is one final row when that arrives %s the polls",
    { tags: "long" },
    async (order) => {
      const w = plainWorld();
      w.adf().add({ runs: [simpleRun(start, start + MINUTE, { id: "r" })] });
      if (order === "before") {
        await importInto(w, stale());
        expect(await w.rows("select status, is_open from run_facts")).toEqual([{ status, is_open: 0 }]);
        expect(await w.rows("from open_runs")).toEqual([]);
      }
      await w.sync();
      const coverage = await w.coverage();
      await importInto(w, stale("again"));
      expect(await w.coverage()).toEqual(coverage);
      if (order === "between")
        await importInto(w, page(run("r", { runStart: iso(start), lastUpdated: iso(start + MINUTE - 1) })));
      expect(await w.sync()).toEqual([]);
      expect(
        await w.rows(
          "select status, pipeline_name, (select count(*) from activity_runs) as activities from pipeline_runs",
        ),
      ).toEqual([{ status: "Succeeded", pipeline_name: "pipe", activities: 1 }]);
      const rows = await allRows(w.rows);
      await w.publish({ rebuild: true });
      expect(await allRows(w.rows)).toEqual(rows);
      expect((await verifyLake(await w.context(), {})).faults).toEqual([]);
    },
  );
});

test("a poorer copy does not replace what was polled, open runs are still followed, and another factory's are refused", async () => {
  const w = world();
  const sales = w.adf().add({
    runs: [simpleRun(T0 - DAY, T0 - HOUR, { id: "done", annotations: ["kept"] }), simpleRun(T0 - HOUR, T0 + HOUR)],
  });
  await w.sync();
  const [{ updated_at, started_at }] = await w.rows("from pipeline_runs where run_id = 'done'");
  const copy = run("done", { id: sales.resourceId.toUpperCase(), runStart: started_at, lastUpdated: updated_at });
  expect(await importInto(w, page(copy))).toMatchObject({ outcome: "new" });
  expect(await importInto(w, page(run("x", { DataFactoryName: "Finance" })))).toMatchObject({
    problem: expect.stringContaining("factory finance, and this source is sales"),
  });
  w.pass(2 * HOUR);
  await w.sync();
  expect(await w.rows("select annotations, status from pipeline_runs order by started_at")).toEqual([
    { annotations: '["kept"]', status: "Succeeded" },
    { annotations: "[]", status: "Succeeded" },
  ]);
});

test("landed files that cannot be read block nothing, are named in status, and are taken when they are whole", async () => {
  const cwd = scratch();
  const cli = (...args) => runledger(cwd, ...args);
  const land = (name, content) =>
    put(cwd, `lake/landing/runs/sales/pipeline_runs/date=2021-03-04/${name}.json`, content);
  const files = { half: page(run("half")).slice(0, 40), empty: "", html: "<html>", other: '{"value":[{"a":1}]}' };
  for (const [name, content] of Object.entries(files)) land(name, content);
  expect(await cli("sync")).toMatchObject({ code: 0 });
  const { code, stdout } = await cli("status");
  expect(
    [code, ...stdout.matchAll(/(\w+)\.json is not archived: (.*)/g)].map(
      (match: any) => match.slice?.(1).join(": ") ?? match,
    ),
  ).toEqual([
    0,
    "empty: it is empty",
    "half: it is not valid JSON. It may be cut short, or still being written",
    "html: it is not JSON",
    "other: it is JSON, but not pipeline, activity or trigger runs",
  ]);

  const whole = [land("half", page(run("half"))), land("good", page(run("good")))];
  rmSync(land("html", ""));
  expect((await cli("sync", "--json")).json.collected[0].landed.files).toBe(2);
  expect((await cli("status", "--json")).json[0].refused).toHaveLength(2);
  expect((await cli("sync", "--json")).json.collected[0].landed.files).toBe(0);
  expect((await cli("runs", "--json")).json).toHaveLength(2);
  expect(whole.map((path) => JSON.parse(readFileSync(path, "utf8")).value.length)).toEqual([1, 1]);
});

test("a file with a run that has no time at all is refused, and an activity without one goes by its neighbours", async () => {
  const w = world();
  const timeless = { runId: "b", pipelineName: "load", status: "Failed" };
  expect(await importInto(w, page(run("a"), timeless))).toMatchObject({
    outcome: "refused",
    problem: expect.stringContaining("1 record without any time"),
  });
  const activity = { pipelineRunId: "a", activityRunId: "x", status: "Skipped" };
  expect((await importInto(w, page(activity))).outcome).toBe("refused");
  expect(await w.lake.archive.list("")).toEqual([]);
  expect((await importInto(w, page(activity, run("a")))).outcome).toBe("new");
  expect(await w.rows("select run_date from activity_runs")).toEqual([{ run_date: "2021-03-04" }]);
});

test.for(["_refused", "_imports", "_locks", ""])(
  "with tables/%s unwritable, a landed file is archived beside a bad one",
  async (folder) => {
    const cwd = scratch();
    put(cwd, "lake/landing/runs/old/bad.json", "{");
    put(cwd, "lake/landing/runs/old/good.json", page(run("a")));
    // A file in a folder's place stops root too.
    put(cwd, join("lake/tables", folder), "");
    const { code, stderr } = await runledger(cwd, "sync");
    expect(String(readFileSync(join(cwd, "lake/archive/ledger/old/0/000000000001.json")))).toContain("good.json");
    const expected = { _refused: [1, "bad.json: it is not valid JSON"], _imports: [0, ""] }[folder] ?? [3, "Could not"];
    expect([code, stderr]).toEqual([expected[0], expect.stringContaining(expected[1])]);
  },
);
