// One lake with a person's address in every kind of record. The tests go through one erasure in order.
import { existsSync, linkSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import { sha256 } from "../../src/base/hash.ts";
import { DAY, HOUR, iso, MINUTE } from "../../src/base/time.ts";
import { originalBytes } from "../../src/commands/show-raw.ts";
import { exportBundle } from "../../src/evidence/bundle.ts";
import { activity, pipeline } from "../../src/simulator/authoring.ts";
import { cacheOf } from "../../src/tables/local-copies.ts";
import { lines, logged, put } from "../support/diagnostics.ts";
import {
  checkWithShell,
  decodedContentOf,
  erasureWorld,
  IIS_HEADER,
  iisLine,
  KARI,
  runOf,
  STARS,
} from "../support/erasure.ts";
import { scratch, start } from "../support/processes.ts";
import { HAS_SHELL_TOOLS } from "../support/tools.ts";
import { simpleRun, T0 } from "../support/world.ts";

vi.stubEnv("XDG_CACHE_HOME", scratch());
const w = erasureWorld({ settings: { activityLog: true, powerBi: { parquet: true } } as object });
const [sales, plant] = [w.adf(), w.fabric()];
const mailing = (to: string) => pipeline([activity("Mail", "WebActivity", { body: { to } })]);
const open = runOf("still-going", KARI, T0 - HOUR);
const LOG = IIS_HEADER + iisLine(1, "ann") + iisLine(2, KARI) + iisLine(3, KARI.toUpperCase());
const SAVED = {
  runId: "saved-run",
  pipelineName: "old",
  status: "Failed",
  runStart: iso(T0 - 99 * DAY),
  message: `No ${KARI} with Password=Hush1234;`,
};
const UTF16 = Buffer.from(`\ufeff${JSON.stringify([SAVED])}`, "utf16le");
const CSV = `runId,pipelineName,status,runStart,message\ncsv-run,old,Failed,${iso(T0 - 98 * DAY)},"To ""${KARI}"", twice"\n`;
const imports = async () => [
  await w.add("web", "iis.log", LOG),
  ...(await w.addAll("sales", {
    "saved.json": UTF16,
    "saved.csv": CSV,
    "PT1H.json": lines(logged("logged-run", "Succeeded", { properties: { Parameters: { to: KARI } } })),
  })),
];
const ROWS = `select source, run_id, status, cast(parameters as varchar), error_message from pipeline_runs
  union all select source, activity_run_id, status, activity_name, null from activity_runs
  union all select source, uri_stem, cast(status as varchar), username, client_ip from web_requests
  union all select source, name, cast(version as varchar), kind, null from base_definition_events order by all`;
let rowsBefore: string;

beforeAll(async () => {
  sales.add({
    runs: [
      runOf("hers", KARI, T0 - 3 * HOUR, T0 - 2 * HOUR),
      runOf("other", "ann.other1234@example.com", T0 - 3 * HOUR, T0 - 2 * HOUR),
      open,
    ],
  });
  const failed = simpleRun(T0 - HOUR, T0 - 50 * MINUTE, { id: "job", message: `Unknown user ${KARI}` });
  failed.changes[1].status = "Failed";
  plant.add({ runs: [failed] });
  for (const factory of [sales, plant]) factory.definitions.publish("pipelines", "pipe", mailing(KARI), T0 - DAY);
  w.simulator.activityLog.addOf(sales, "pipelines/pipe/write", { at: T0 - DAY, caller: KARI });
  await w.collect({ interactive: true });
  await imports();
  await w.lake.archive.create("raw/saved/source=sales/date=2026-10-14/000000000001-0123456789abcdef.json", [
    Buffer.from(KARI),
  ]);
  await w.lake.landing.create("logs/web/old.txt", [Buffer.from(KARI, "utf16le")]);
  await w.lake.tables.replace(
    "_outboxes/team.json",
    Buffer.from(JSON.stringify({ messages: [{ detail: `No ${KARI}` }] })),
  );
  await w.publish();
  rowsBefore = JSON.stringify(await w.values(ROWS));
}, 120_000);

test("find lists each record, line and file that holds the text", async () => {
  const found = (await w.find(KARI.toUpperCase())).map(({ source, what, id = "", where = "" }) =>
    [source, what, /^(run|activity)$/.test(what) ? id : "", where].filter(Boolean).join(" "),
  );
  expect([...new Set(found)].sort()).toMatchInlineSnapshot(`
    [
      "plant definition $.definition.parts[0].payload",
      "plant run job $.failureReason.message",
      "sales activity hers-a $.input.query, $.output.value[1].email",
      "sales activity still-going-a $.input.query",
      "sales definition $.properties.activities[0].typeProperties.body.to",
      "sales event $.caller",
      "sales run csv-run $.Message",
      "sales run hers $.parameters.email",
      "sales run logged-run $.properties.Parameters.to",
      "sales run saved-run $.message",
      "sales run still-going $.parameters.email",
      "sales unlisted file",
      "web landed file",
      "web log line line 3",
      "web log line line 4",
    ]
  `);
  expect(await w.find("nobody@example.com")).toEqual([]);
});

test.for([
  ["kari", "fewer than 5"],
  ["still-going", 'the "id" of a record'],
  ["Succeeded", 'the "status" of a record'],
  ["2026-10-14", "of a record"],
  ["parameters", "the name of a member"],
  ['region": "north', "the JSON itself"],
  ["cs-username", "the names of a log's columns"],
  ["10:00:02", "structure of"],
  ["csv-run", "ids, times or column names"],
  ["Warning", "a common word of logs"],
  ["Password=", "would no longer be masked"],
  ["request 14", "The reason holds the text"],
])("%s is refused", async ([text, why]) => {
  await expect(w.erase(text)).rejects.toMatchObject({ code: "USAGE", message: expect.stringContaining(why) });
});

test("without --yes, as after a refusal, nothing has been written", async () => {
  const before = await w.lake.archive.list("");
  const { done, sources } = await w.erase(KARI, { yes: false });
  expect(done).toBe(false);
  expect(sources.find(({ source }) => source === "web")).toMatchObject({ holders: { "log line": 2 }, occurrences: 4 });
  expect(await w.lake.archive.list("")).toEqual(before);
  expect(before.filter(({ path }) => path.startsWith("retirements/"))).toEqual([]);
});

test("the text goes from the archive, the tables and every copy, and all else stays", async () => {
  const { location } = w.lake;
  const table = (await w.lake.tables.list("pipeline_runs")).findLast(({ path }) => path.includes("sales__"));
  linkSync(join(location, "tables", String(table?.path)), join(location, ".staging/of-a-killed-writer"));
  const download = put(cacheOf(location), "a.parquet", KARI);
  expect(await decodedContentOf(join(location, "tables/report"))).toContain(KARI);

  const result = await w.erase(KARI);
  expect(result).toMatchObject({ held: [], failures: [], otherFiles: [{ path: "landing/logs/web/old.txt" }] });
  await w.lake.landing.remove("logs/web/old.txt");
  expect(existsSync(download)).toBe(false);
  const content = await decodedContentOf(location);
  for (const trace of ["nordmann", sha256(KARI).slice(0, 8)]) expect(content.includes(trace), trace).toBe(false);
  expect(content).toContain("other.person1@example.com");
  expect(JSON.stringify(await w.values(ROWS))).toBe(rowsBefore.replace(/kari.nordmann@example.com/gi, STARS));
  const [file] = await w.rows("from log_files");
  let original = "";
  for await (const bytes of originalBytes(await w.context(), file)) original += bytes;
  expect(original).toBe(LOG.replace(/kari.nordmann(@|%40)example.com/gi, (hit) => "*".repeat(hit.length)));
  expect(await w.verify()).toMatchObject({ ok: true, notes: [] });
  const shell = await checkWithShell(join(location, "archive"));
  if (shell) expect(shell).toMatchObject({ code: 0, stdout: expect.stringContaining("Intact, with 3 erasures:") });
  expect((await w.erase(KARI)).sources.flatMap(({ recordedIn }) => recordedIn)).toEqual([]);
}, 120_000);

test("polling, reconciling and importing again do not bring it back", async () => {
  open.changes.push({ at: T0 + HOUR, status: "Succeeded" });
  open.activities[0].end = T0 + HOUR;
  // Each of these shares a page with an erased record.
  sales.add({ runs: [runOf("late", "new.person123@example.com", T0 - 3 * HOUR, T0 - 2 * HOUR)] });
  plant.add({ runs: [simpleRun(T0 + HOUR, T0 + 2 * HOUR, { id: "next-job" })] });
  sales.definitions.publish("pipelines", "second", mailing("ann"), T0 + HOUR);
  w.pass(DAY);
  const collected = await w.collect({ interactive: true, reconcileDays: 3 });
  expect(collected.flatMap(({ comparisons = [] }) => comparisons).filter(({ changed }) => changed > 0)).toEqual([]);
  expect(collected.map(({ tally }) => tally?.definitions)).toEqual([1, 0]);
  expect((await imports()).map(({ outcome }) => outcome)).toEqual(Array(4).fill("unchanged"));
  expect(await w.add("web", "iis.log", LOG + iisLine(4, "bob"))).toMatchObject({ outcome: "grown" });
  await w.publish();

  expect((await decodedContentOf(w.lake.location)).includes("nordmann")).toBe(false);
  expect(
    await w.values(
      "select run_id, status, parameters ->> 'email' from pipeline_runs where run_id in ('still-going', 'late') order by 1",
    ),
  ).toEqual([
    ["late", "Succeeded", "new.person123@example.com"],
    ["still-going", "Succeeded", STARS],
  ]);
  expect(await w.values("select username from web_requests order by occurred_at")).toEqual([
    ["ann"],
    [STARS],
    [STARS],
    ["bob"],
  ]);
}, 120_000);

test.for(["sales", "web"])("a bundle of %s lists the erasure, and checks out", { timeout: 120_000 }, async (source) => {
  const folder = join(scratch(), "bundle");
  await exportBundle(await w.context(), folder, { sources: [source], timezone: "UTC", raw: true });
  expect(readFileSync(join(folder, "data/report.html"), "utf8")).toMatch(/Erased \d+ bytes in .*Request 14/);
  expect((await decodedContentOf(folder)).includes("nordmann")).toBe(false);
  if (!HAS_SHELL_TOOLS) return;
  const checked = await start("bash", ["check.sh"], { cwd: folder }).done;
  expect(checked).toMatchObject({ code: 0, stdout: expect.stringContaining("Intact, with 1 erasure:") });
});

test("a log's name goes from the tables, and the commit that keeps it is named", async () => {
  const other = erasureWorld();
  await other.add("web", `${KARI}.log`, IIS_HEADER + iisLine(1, "ann"));
  writeFileSync(join(other.lake.location, "archive/copy.bak"), KARI);
  const { sources, otherFiles } = await other.erase(KARI);
  expect(sources[0].commits).toEqual(["archive/ledger/web/0/000000000001.json"]);
  expect(otherFiles).toEqual([{ what: "foreign file", path: "archive/copy.bak" }]);
  expect(await other.values("select file_name from log_files")).toEqual([[expect.stringContaining(`${STARS}.log`)]]);
  expect(await decodedContentOf(join(other.lake.location, "tables"))).not.toContain("nordmann");
  expect((await other.erase(KARI)).sources[0].recordedIn).toEqual([]);
});

test("an erasure from one source reaches the file that it shares with another", async () => {
  const other = erasureWorld();
  other.adf();
  const hers = logged("hers", "Succeeded", { properties: { Parameters: { to: KARI } } });
  await other.add(undefined, "mixed.json", lines(hers, logged("his", "Succeeded", { factory: "hr" })));
  const { sources } = await other.erase(KARI, { sources: ["sales"] });
  expect(sources.map(({ source, files }) => `${source} ${files}`)).toEqual(["mixed-files 1", "sales 1"]);
  expect((await decodedContentOf(other.lake.location)).includes("nordmann")).toBe(false);
});
