import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Deadline } from "../../src/base/deadline.ts";
import { RunledgerError } from "../../src/base/errors.ts";
import { DAY, HOUR } from "../../src/base/time.ts";
import { importLanded } from "../../src/intake/landing.ts";
import { runledger } from "../support/in-process.ts";
import { APP, EVENTS, IIS, logWorld, PHP } from "../support/logs.ts";
import { project } from "../support/processes.ts";
import { casesToTry } from "../support/thorough.ts";
import { simpleRun, T0 } from "../support/world.ts";

const LOGS = {
  IIS: Buffer.from(IIS),
  PHP: Buffer.from(PHP.replaceAll("\n", "\r\n")),
  EVENTS: Buffer.from(`\uFEFF${EVENTS}`, "utf16le"),
  APP: Buffer.from(APP),
};

test.for(Object.entries(LOGS))(
  "%s imported in steps, cut at any bytes, gives the rows of one import",
  { tags: "long" },
  async ([, bytes]) => {
    const whole = logWorld();
    await whole.add("log", bytes);
    const expected = await whole.everything();
    await fc.assert(
      fc.asyncProperty(
        fc.uniqueArray(fc.noBias(fc.nat(bytes.length)), { minLength: 2, maxLength: 6 }),
        async (cuts) => {
          const w = logWorld();
          for (const end of [...cuts.sort((a, b) => a - b), bytes.length]) await w.add("log", bytes.subarray(0, end));
          expect(await w.everything()).toEqual(expected);
        },
      ),
      { numRuns: casesToTry(6) },
    );
  },
);

test("a file that is unchanged, renamed, packed or an earlier copy adds nothing; a grown one only its new part", async () => {
  const w = logWorld();
  const more = "00:00:09 200 /more 1\n";
  await w.add("u_ex.log", `${IIS}\0\0\0\0`);
  const again = {
    "u_ex.log": IIS,
    "renamed.1": IIS,
    "u_ex.log.gz": gzipSync(IIS),
    earlier: IIS.slice(0, -60),
    "only its header": IIS.slice(0, 200),
  };
  for (const [name, content] of Object.entries(again))
    expect(await w.add(name, content), name).toMatchObject({ outcome: "unchanged" });
  expect(await w.lake.archive.list("ledger")).toHaveLength(1);
  expect(await w.add("rotated.log.gz", gzipSync(IIS + more))).toMatchObject({
    outcome: "grown",
    newBytes: more.length,
  });
  // After copytruncate the old name has new content, with the same header.
  expect(
    await w.add("u_ex.log", `${IIS}${more}${more}`.replaceAll(/(?<=:)0(?=\d )|(?<=:)5(?=[89] )/g, "3")),
  ).toMatchObject({
    outcome: "new",
  });
  expect(await w.values("select count(*) from web_requests")).toEqual([[6 + 7]]);
  await w.lake.tables.remove("_imports/logs_logs.json");
  expect(await w.add("once more", IIS + more)).toMatchObject({ outcome: "unchanged" });
});

test("the server comes from the path, the same bytes in another server's folder need --server, which also corrects", async () => {
  const w = logWorld();
  for (const name of ["Logs/web1/IIS/W3SVC2/a.log", "Logs/web2/IIS/a.log"]) w.write(name, IIS);
  expect((await w.importPaths([join(w.folder, "Logs")])).files).toMatchObject([
    { outcome: "new" },
    { outcome: "refused", problem: expect.stringMatching(/W3SVC2.a\.log.*--server web1.*--server web2/) },
  ]);
  await w.importPaths([join(w.folder, "Logs/web2")], { server: "web2" });
  w.write("Logs/web2/IIS/old.log", IIS);
  expect((await w.importPaths([join(w.folder, "Logs")])).files.map(({ outcome }) => outcome)).toEqual(
    Array(3).fill("unchanged"),
  );
  const servers = "select server, count(*), max(site) from web_requests group by all order by 1";
  expect(await w.values(servers)).toEqual([
    ["web1", 5, "W3SVC2"],
    ["web2", 5, "W3SVC1"],
  ]);
  await w.importPaths([join(w.folder, "Logs/web2/*/a.l?g")], { server: "dmz" });
  expect((await w.values(servers)).map(([server]) => server)).toEqual(["dmz", "web1"]);
});

test("overlapping exports count each event once, and a wrong zone is corrected by importing again", async () => {
  const w = logWorld();
  const [header, ...rest] = EVENTS.split(/\n(?=[EIW])/);
  const later = [header, "Error,20/10/2026 10:00:00,Disk,7,None,Bad block", ...rest.slice(0, 2), ""].join("\n");
  await w.add("monday.csv", EVENTS, { timezone: "Pacific/Honolulu" });
  await w.add("tuesday.csv", later);
  const counts = "select count(*), (select sum(events) from daily_events), min(occurred_at) from windows_events";
  expect((await w.values(counts))[0]?.[0]).toBe(4 + 3);
  expect(await w.add("monday.csv", EVENTS)).toMatchObject({ outcome: "corrected", newBytes: 0 });
  expect(await w.values(counts)).toEqual([[5, 5, "2026-09-29T23:30:00.000000Z"]]);
  const rows = await w.everything();
  await w.publish({ rebuild: true });
  expect(await w.everything()).toEqual(rows);
});

test("a crash at any write of a publish doubles no row, and the next finishes", { tags: "long" }, async () => {
  const clean = logWorld();
  await clean.add("log", PHP);
  const expected = await clean.everything();
  for (let survives = 0, crashed = true; crashed; survives += 3) {
    const w = logWorld();
    await w.add("log", PHP.slice(0, 200), { timezone: "UTC" });
    let left = survives;
    const dying = new Proxy(w.lake.tables, {
      get: (store, name) =>
        name === "replace" && left-- <= 0
          ? () => Promise.reject(new RunledgerError("LAKE", "It died."))
          : store[name]?.bind?.(store),
    });
    crashed =
      (await w.importPaths([w.write("log", PHP)], { timezone: "UTC" }, { ...w.lake, tables: dying })).published[0]
        ?.exitCode !== 0;
    expect(await w.values("select log_line from php_errors group by all having count(*) > 1")).toEqual([]);
    await w.publish();
    expect(await w.everything()).toEqual(expected);
  }
});

test("a file of many parts and batches is read across publishes, and comes back exactly", {
  tags: "long",
}, async () => {
  const w = logWorld();
  const line = (index: number) =>
    `[01-Oct-2026 10:00:00 UTC] PHP Notice:  n${index % 9} in /a.php on line 1\n#0 trace\n`;
  const bytes = Buffer.from(`${Array.from({ length: 620_000 }, (_, index) => line(index)).join("")}\0\0`);
  await w.lake.landing.create("logs/logs/big.log", [bytes]);
  await importLanded(await w.context(), { dataset: "logs", source: "logs" }, new Deadline(w.clock));
  expect((await w.publish({ limitInMs: 0 }))[0]?.finished).toBe(false);
  await w.publish();
  expect(
    await w.values(
      "select count(*), count(distinct log_line), max(log_line), count(distinct raw_path) > 4 from php_errors",
    ),
  ).toEqual([[620_000, 620_000, 1_239_999, true]]);
  const [[id]] = (await w.values("select file_id from log_files")) as [[string]];
  expect((await runledger(w.lake.location, "show", id, "--raw", "--lake", ".")).bytes.equals(bytes)).toBe(true);
  const parts = await w.lake.archive.list("raw/logs");
  expect(
    parts.reduce((sum, { path }) => sum + gunzipSync(readFileSync(join(w.lake.location, "archive", path))).length, 2),
  ).toBe(bytes.length);
});

test("the cube spans runs and logs, has no gaps, and older data moves first seen back", async () => {
  const w = logWorld();
  const run = simpleRun(T0 - DAY, T0 - DAY + HOUR, { message: "Boom 1" });
  Object.assign(run.changes[1] ?? {}, { status: "Failed" });
  w.adf().add({ runs: [run] });
  await w.sync();
  await w.add("iis.log", IIS);
  await w.add("php.log", PHP);
  const notice = "select event_date, informations, firsts from daily_events where signature like 'Notice%' order by 1";
  expect(await w.values(notice)).toEqual([
    ["2026-10-25", 1, 1],
    ["2026-11-01", 1, 0],
  ]);
  await w.add("older.log", "[30-Dec-2025 10:00:00 UTC] PHP Notice:  Undefined index: 99 in C:\\www\\b.php on line 1\n");
  expect(await w.values(notice)).toEqual([
    ["2025-12-30", 1, 1],
    ["2026-10-25", 1, 0],
    ["2026-11-01", 1, 0],
  ]);
  expect(
    await w.values(
      "select first_seen_at::date, last_seen_at::date, events from event_types where signature like 'Notice%'",
    ),
  ).toEqual([["2025-12-30", "2026-11-01", 3]]);
  expect(await w.values("select count(*), min(event_date), max(quarter_start) from calendar")).toEqual([
    [307, "2025-12-30", "2026-10-01"],
  ]);
  expect(
    await w.values(
      "select period_start, errors, warnings, informations, firsts from event_rollups where period = 'quarter' and detail = 'all' order by 1",
    ),
  ).toEqual([
    ["2025-10-01", 0, 0, 1, 1],
    ["2026-01-01", 0, 0, 0, 0],
    ["2026-04-01", 0, 0, 0, 0],
    ["2026-07-01", 0, 1, 0, 1],
    ["2026-10-01", 4, 2, 5, 7],
  ]);
  expect(
    await w.values(
      "select source, kind, origin, errors from event_rollups where period = 'year' and detail = 'origin' and errors > 0 order by 2",
    ),
  ).toEqual([
    ["logs", "php", "/srv/a.php", 1],
    ["sales", "pipeline", "pipe", 1],
    ["logs", "web", "W3SVC1", 2],
  ]);
});

test("a bad file stops no other: each gets its own message, and the exit code is 2", async () => {
  const w = logWorld();
  const files = {
    "good.log": IIS,
    "empty.log": "",
    "notes.txt": "hello\n",
    "cut.gz": gzipSync(PHP).subarray(0, 60),
    "ambiguous.csv": EVENTS.replace("14/10", "04/10").replace("30/09", "03/09"),
    "no-zone.csv": EVENTS,
    "late-no-zone.log": `${PHP.repeat(500)}[01-Nov-2026 10:00:00] PHP Notice:  old PHP\n`,
  };
  for (const [name, content] of Object.entries(files)) w.write(`in/${name}`, content);
  const { code, stdout, stderr } = await runledger(w.folder, "import", "in", "missing*.log", "--source", "logs");
  expect([code, stdout]).toEqual([
    2,
    expect.stringMatching(
      /Records +Continuations +Directives +Blanks +Rejected\n.*empty.*\n.*good.log +new .* 5 +0 +6 +1 +1\n/,
    ),
  ]);
  for (const words of [
    /missing.*no such file/,
    /notes.txt.*formats are w3c.*"formats"/,
    /cut.gz.*not a whole gzip/,
    /ambiguous.*--date-order/,
    /no-zone.csv.*--timezone/,
    /late-no-zone.*line 9001.*--timezone/,
  ])
    expect(stderr).toMatch(words);
  expect((await runledger(w.folder, "query", "php_errors", "--json")).json).toEqual([]);
  expect(Object.keys(files).filter((name) => !existsSync(join(w.folder, "in", name)))).toEqual([]);
});

test.for<[object, string]>([
  [{ regex: "(?<t>\\d+)(?=x)" }, "no lookahead"],
  [{ regex: "(\\d+) (\\d+)", columns: ["t"] }, "has 2 groups"],
  [{ delimiter: ",", columns: ["a"] }, 'no column "t"'],
  [{ delimiter: ",", columns: ["t"], time: { column: "t", format: "HH:mm" } }, "needs a year"],
  [{ name: "failures", delimiter: ",", columns: ["t"] }, "name is taken"],
])("a mistake in a format is named: %j", async ([format, words]) => {
  const folder = project({ formats: [{ name: "mine", time: { column: "t" }, ...format }] });
  expect(await runledger(folder, "import", "runledger.json", "--source", "logs")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(words),
  });
});

test("sync takes in landing/, archives what it cannot read yet, and status says why", async () => {
  const w = logWorld();
  const cli = (...args: string[]) => runledger(w.folder, ...args);
  const land = (name: string, content: string | Buffer) => w.write(`lake/landing/logs/hosts/${name}`, content);
  const paths = [
    land("web1/IIS/a.log", IIS),
    land("dc1/System.csv", EVENTS),
    land("junk.bin", "\x01\x02"),
    land("half.gz", gzipSync(PHP).subarray(0, 60)),
  ];
  expect(await cli("sync")).toMatchObject({ code: 0, stdout: expect.stringMatching(/hosts +4 /) });
  expect((await cli("status")).stdout).toMatch(
    /4 log files, of which 3 cannot be read yet\n.*System.csv has no rows: .*--timezone.*\n.*half.gz.*not a whole gzip.*\n.*junk.bin.*not known/,
  );

  w.write("runledger.json", JSON.stringify({ logs: { hosts: { timezone: "UTC" } } }));
  await cli("sync");
  const servers =
    "select server, count(*) as n from (select server from web_requests union all select server from windows_events) group by all order by 1";
  expect((await cli("query", servers, "--json")).json).toEqual([
    { server: "dc1", n: 4 },
    { server: "web1", n: 5 },
  ]);
  expect(paths.every(existsSync)).toBe(true);
  rmSync(join(w.folder, "lake/tables"), { recursive: true });
  expect((await cli("sync", "--json")).json.collected[0].landed).toEqual({ files: 0, bytes: 0 });
  expect((await cli("verify", "--tables")).code).toBe(0);
});
