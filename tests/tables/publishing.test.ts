import { copyFileSync, cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DAY, HOUR } from "../../src/base/time.ts";
import { status } from "../../src/commands/status.ts";
import { verifyLake } from "../../src/commands/verify.ts";
import { activityRuns } from "../../src/datasets/runs/tables.ts";
import { folderLake } from "../../src/lake/folder.ts";
import { Engine } from "../../src/sql/duckdb.ts";
import { Layout } from "../../src/tables/keyed/layout.ts";
import { CUT, MOST_CHARACTERS_IN_CELL } from "../../src/tables/keyed/long-rows.ts";
import { contentHash } from "../../src/tables/manifest.ts";
import { Reader } from "../../src/tables/reader.ts";
import { scratch } from "../support/processes.ts";
import { allRows } from "../support/record.ts";
import { byWildcard, deliver } from "../support/tables.ts";
import { simpleRun, T0, type World, world } from "../support/world.ts";

const tableFiles = async (w: World, table = "pipeline_runs") =>
  (await w.lake.tables.list(table)).map(({ path }) => join(w.lake.location, "tables", path));

/** A run in September and one in October, published, and one more to come in October. */
async function published() {
  const w = world();
  w.adf().add({ runs: [-30, -1, 1].map((day) => simpleRun(T0 + day * DAY, T0 + day * DAY + HOUR)) });
  await w.sync();
  w.pass(2 * DAY);
  return w;
}

let original: Promise<World> | undefined;

/** The same in a copy of one lake, which is quicker than publishing again. */
async function copyOfPublished() {
  original ??= published();
  const { lake, clock, simulator } = await original;
  const w = world({ start: clock.now() });
  w.adf().add({ runs: [...simulator.factories[0].runs.values()] });
  cpSync(lake.location, w.lake.location, { recursive: true });
  return w;
}

test("a publish replaces only the files that have new rows", async () => {
  const w = await published();
  const before = await w.lake.tables.list("pipeline_runs");
  await w.sync();
  const after = await w.lake.tables.list("pipeline_runs");
  expect(after.map(({ path, version }, index) => [path, version === before[index]?.version])).toEqual([
    ["pipeline_runs/month=2026-09/sales__2026-09-14.parquet", true],
    ["pipeline_runs/month=2026-10/sales__2026-10-13.parquet", false],
  ]);
});

test("a busy source gets several files a month, of whole days that a rebuild leaves where they are", () => {
  const paths = (layout: Layout, rowsByDay: Record<string, number>) =>
    Object.entries(rowsByDay)
      .sort()
      .map(([day, rows]) => layout.assign(`2026-10-${day}`, rows));
  const first = new Layout(activityRuns, "s", [], []);
  const files = paths(first, { "01": 150_000, "02": 40_000, 31: 40_000 });
  expect(files.map((path) => path.slice(-10, -8))).toEqual(["01", "01", "31"]);
  const live = files.map((path): [string, any] => [path, { rows: 1, days: first.daysOf(path) }]);
  expect(paths(new Layout(activityRuns, "s", live, []), { "02": 1, 31: 2 })).toEqual(files.slice(1));
});

const editManifest = async (w: World, edit: (text: string) => string) =>
  w.lake.tables.replace(
    "_manifests/sales.json",
    Buffer.from(edit(String(await w.lake.tables.read("_manifests/sales.json")))),
  );
const COUNTS = "select (select count(*) from pipeline_runs) as runs, (select count(*) from run_totals) as totals";

test.for<[string, (w: World) => Promise<unknown>, string | undefined]>([
  ["a lost manifest", (w) => w.lake.tables.remove("_manifests/sales.json"), "is missing or cannot be read"],
  ["a manifest that is cut short", (w) => editManifest(w, (text) => text.slice(0, 99)), "cannot be read"],
  [
    "a manifest of another version",
    (w) => editManifest(w, (text) => text.replace(/"fingerprint":"/, "$&x")),
    undefined,
  ],
  ["a deleted table file", async (w) => rmSync((await tableFiles(w))[0]), "is missing or was changed"],
  [
    "a deleted derived file",
    async (w) => rmSync((await tableFiles(w, "activity_totals"))[0]),
    "is missing or was changed",
  ],
  ["a table file that is not Parquet", async (w) => writeFileSync((await tableFiles(w))[1], "junk"), "was changed"],
  ["lost indexes", async (w) => rmSync(join(w.lake.location, "tables/_staged"), { recursive: true }), undefined],
  [
    "copies of a table file",
    async (w) => {
      const [file] = await tableFiles(w);
      for (const name of [file.replace(".parquet", " (1).parquet"), file.replace("sales__", "Copy of sales__")])
        copyFileSync(file, name);
    },
    undefined,
  ],
])("%s gives the right count or a message, and the next publish mends it", async ([, spoil, message]) => {
  const w = await copyOfPublished();
  await spoil(w);
  if (message) await expect(w.rows(COUNTS)).rejects.toThrow(message);
  else expect(await w.rows(COUNTS)).toEqual([{ runs: 2, totals: 2 }]);
  expect(await w.sync()).toEqual([]);
  expect(await w.rows(COUNTS)).toEqual([{ runs: 3, totals: 3 }]);
  expect(await byWildcard(w.lake, "pipeline_runs", "count(*) as n")).toEqual([{ n: 3 }]);
});

test("a copy of the lake is read and published without making any table again", async () => {
  const w = await published();
  const lake = folderLake(scratch());
  cpSync(w.lake.location, lake.location, { recursive: true });
  const before = await lake.tables.list("pipeline_runs");
  const copy = world({ lake });
  expect(await copy.rows(COUNTS)).toEqual([{ runs: 2, totals: 2 }]);
  expect((await copy.publish({ limitInMs: 0 }))[0]).toMatchObject({ finished: true });
  expect(await lake.tables.list("pipeline_runs")).toEqual(before);
});

test("a rebuild that runs out of time is finished by later publishes", async () => {
  const w = await copyOfPublished();
  await w.sync();
  const rows = await allRows(w.rows);
  expect((await w.publish({ rebuild: true, limitInMs: 0 }))[0]).toMatchObject({ finished: false });
  expect(await allRows(w.rows)).toEqual(rows);
  expect((await w.publish())[0]?.finished).toBe(true);
  expect(await allRows(w.rows)).toEqual(rows);
});

test.for<[string, string, (file: string) => void, string]>([
  ["a raw file", "raw/pipeline_runs", (file) => writeFileSync(file, "{}"), "differs from its hash"],
  ["a raw file", "raw/pipeline_runs", (file) => rmSync(file), "is missing"],
  ["a commit", "ledger/sales", (file) => rmSync(file), "is missing"],
])(
  "damage to %s is reported and holds up nothing else, and its rows return with it",
  async ([, folder, spoil, message]) => {
    const w = await copyOfPublished();
    await w.sync();
    const rows = await allRows(w.rows);
    const file = join(w.lake.location, "archive", (await w.lake.archive.list(folder))[0].path);
    const bytes = readFileSync(file);
    spoil(file);
    const reported = { exitCode: 1, problems: [expect.stringContaining(message)] };
    expect((await w.publish({ rebuild: true }))[0]).toMatchObject(reported);
    expect((await w.publish())[0]).toMatchObject(reported);
    expect((await status(await w.context()))[0].exitCode).toBe(1);
    const notices = [];
    const left = await Reader.use({ ...(await w.context()), onNotice: (text) => notices.push(text) }, (reader) =>
      reader.rows("from pipeline_runs"),
    );
    expect([left.length < 3, notices]).toEqual([true, [expect.stringContaining("lack rows")]]);

    writeFileSync(file, bytes);
    expect((await status(await w.context()))[0].problems).toEqual([]);
    expect((await w.publish())[0].problems).toEqual([]);
    expect(await allRows(w.rows)).toEqual(rows);
  },
);

test("verify --tables finds files that were swapped, doubled or forged, and passes over those of macOS", async () => {
  const w = await published();
  const faults = async () =>
    (await verifyLake(await w.context(), { tables: true })).faults.map(({ path, problem }) => `${path} ${problem}`);
  await w.collect();
  const [[september, october], [activities, later]] = [await tableFiles(w), await tableFiles(w, "activity_runs")];
  writeFileSync(october.replace("sales__", "._sales__"), "resource fork");
  expect(await faults()).toEqual([]);
  copyFileSync(october, october.replace(".parquet", " - Copy.parquet"));
  // Whoever can change a file can change its manifest too.
  const [was, is] = [september, october]
    .map((file) => readFileSync(file))
    .map((bytes) => `"size":${bytes.length},"hash":"${contentHash(bytes)}"`);
  await editManifest(w, (text) => text.replace(was, is));
  copyFileSync(october, september);
  copyFileSync(later, activities);
  expect(await faults()).toEqual([
    "tables/pipeline_runs/month=2026-10/sales__2026-10-13 - Copy.parquet is not one of the table's files",
    "tables/pipeline_runs/month=2026-09/sales__*.parquet has 1 row that the archive does not give, and lacks 1 that it does",
    "tables/activity_runs/month=2026-09/sales__2026-09-14.parquet is missing or was changed",
  ]);
});

test("a record too long for a table is cut with a note, stays JSON, and holds up no other", async () => {
  const w = world();
  const run = (runId, more) => ({
    runId,
    pipelineName: "p",
    status: "Failed",
    runStart: "2026-10-01T00:00:00Z",
    ...more,
  });
  const long = "😀 ".repeat(MOST_CHARACTERS_IN_CELL / 2);
  await deliver(w, [
    ["saved", [run("a", { message: long, parameters: { long, short: "kept" }, annotations: [long] }), run("b", {})]],
  ]);
  expect((await w.publish())[0].problems).toEqual([]);
  const [a, b] = await w.rows("select error_message, parameters, annotations from pipeline_runs order by run_id");
  expect([a.error_message.startsWith("😀 😀"), a.error_message.slice(-CUT.length), b.error_message]).toEqual([
    true,
    CUT,
    null,
  ]);
  expect([JSON.parse(a.parameters), JSON.parse(a.annotations)]).toEqual([{ short: "kept", [CUT]: CUT }, [CUT]]);
});

test("a statement that cannot run within the publisher's memory limit runs without it", async () => {
  const engine = new Engine({ memoryLimit: "10MB" });
  expect(await engine.rows("select len(list(i)) as n from range(3000000) as r(i)")).toEqual([{ n: 3e6 }]);
  expect((await engine.rows("select current_setting('memory_limit') as setting"))[0].setting).toMatch(/GiB/);
  await engine.close();
});
