// Files that repeat records which the archive already has.
import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Deadline } from "../../src/base/deadline.ts";
import { importLanded, refusalsFile } from "../../src/intake/landing.ts";
import { EVENTS, logWorld } from "../support/logs.ts";
import { casesToTry } from "../support/thorough.ts";

const clock = (second: number) => new Date(second * 1000).toISOString().slice(11, 19);
const record = (n: number) =>
  `[14-Mar-2026 ${clock(n)} UTC] PHP Warning:  Größe ${n} in /a.php on line 1\n${n % 3 ? "" : "Stack trace:\n#0 {main}\n"}`;
const php = (from: number, to: number) => Array.from({ length: to - from }, (_, at) => record(from + at)).join("");
const HEADER =
  "#Software: Microsoft Internet Information Services 10.0\n#Fields: date time cs-method cs-uri-stem c-ip s-port sc-status\n";
const rows = (from: number, to: number) =>
  Array.from({ length: to - from }, (_, at) => `2026-03-14 ${clock(from + at)} GET /${from + at} ::1 80 200\n`).join(
    "",
  );
const every = (step: number, from: number, to: number) =>
  Array.from({ length: Math.ceil((to - from) / step) }, (_, at) => record(from + at * step)).join("");
const crlf = (text: string) => text.replaceAll("\n", "\r\n");
const COUNT =
  "select count(*), count(distinct occurred_at) from (select occurred_at from php_errors union all select occurred_at from web_requests)";

async function importInTurn(files: string[]) {
  const w = logWorld();
  const paths = files.map((content, index) => w.write(`${index}.log`, content));
  const results = (await w.importPaths(paths)).files;
  return { w, paths, last: results.at(-1), counts: (await w.values(COUNT))[0] };
}

test.for<[string, string[], string, number]>([
  ["its head trimmed", [php(0, 9), php(4, 9)], "unchanged", 9],
  ["trimmed in the middle of a line, and grown", [php(0, 9), php(4, 12).slice(7)], "grown", 12],
  ["trimmed, and grown from a line that was half written", [php(0, 9).slice(0, -20), php(4, 12)], "grown", 12],
  ["trimmed below its header", [HEADER + rows(0, 9), HEADER + rows(5, 12)], "grown", 12],
  [
    "trimmed, beside a log that is only a header",
    [HEADER + rows(0, 9), HEADER.replace("10.0", "8.5"), HEADER.replace("10.0", "8.5") + rows(5, 9)],
    "unchanged",
    9,
  ],
  ["trimmed with its header", [HEADER + rows(0, 9), rows(5, 12)], "grown", 12],
  ["two days joined", [php(0, 5), php(5, 9), php(0, 9)], "unchanged", 9],
  ["two days joined the other way, and grown", [php(0, 5), php(5, 9), php(5, 9) + php(0, 5) + php(9, 11)], "grown", 11],
  ["two days joined without a line end", [php(1, 2).trim(), php(2, 3), php(1, 2).trim() + php(2, 3)], "unchanged", 2],
  ["a line taken out", [php(0, 20), php(0, 10) + php(11, 20)], "unchanged", 20],
  ["one day out of many", [php(0, 3000), php(1000, 1100)], "unchanged", 3000],
  ["CRLF turned into LF", [crlf(php(1, 2)), php(1, 2)], "unchanged", 1],
  ["LF turned into CRLF with a byte order mark, and grown", [php(0, 9), `\uFEFF${crlf(php(0, 11))}`], "grown", 11],
])("each record counts once: %s", async ([, files, outcome, records]) => {
  const { last, counts } = await importInTurn(files);
  expect([last?.outcome, last?.problem, counts]).toEqual([outcome, undefined, [records, records]]);
});

test("overlaps are found without the import index, as after an upgrade", async () => {
  const w = logWorld();
  await w.importPaths([w.write("1.log", php(0, 5)), w.write("2.log", php(5, 9))]);
  await w.lake.tables.remove("_imports/logs_logs.json");
  expect(await w.add("both.log", crlf(php(2, 10)), {})).toMatchObject({ outcome: "grown", lines: { records: 5 } });
});

test.for<[string, string[], number]>([
  ["new records before old ones", [php(5, 9), php(0, 9)], 4],
  ["a line changed", [php(0, 20), php(0, 20).replace("e 10", "e ten")], 20],
  ["nothing but one second of the old file", [php(0, 9), php(8, 9)], 9],
  ["filtered to lines that are not among its samples", [php(0, 3000), every(500, 7, 3000)], 3000],
  ["filtered to one line", [php(0, 3000), record(1501)], 3000],
  [
    "a search through two logs, with a line of each",
    [php(0, 3000), php(3600, 6600), record(1501) + record(5101)],
    6000,
  ],
  ["a whole log, after such a search", [record(1501) + record(5101), php(0, 3000)], 2],
  ["the whole log, after a filtered copy", [every(10, 3, 100), php(0, 100)], 10],
  ["filtered after it grew", [php(0, 3000), every(100, 7, 4000)], 3000],
  ["merged with another by time", [every(2, 0, 100), every(2, 1, 100), php(0, 100)], 100],
  ["two merged after a third", [every(2, 10, 50), every(2, 11, 50), php(0, 10), php(0, 50)], 50],
])("a file is refused, and the other named: %s", async ([, files, records]) => {
  const { last, counts } = await importInTurn(files);
  expect([last?.outcome, last?.problem, counts]).toEqual([
    "refused",
    expect.stringMatching(/overlaps .*0\.log/),
    [records, records],
  ]);
});

/** Requests at uneven times. Each value is given by a function of the request's number. */
const traffic = ({
  server = "10.0.0.1",
  client = (n: number) => `192.0.2.${n}`,
  page = (n: number) => `/ä${n}`,
} = {}) =>
  HEADER.replace("s-port", "s-ip") +
  Array.from({ length: 40 }, (_, n) => `2026-03-14 ${clock(n * n)} GET ${page(n)} ${client(n)} ${server} 200\n`).join(
    "",
  );
const probes = (taken: number) =>
  HEADER + rows(0, 40).replace(/\/(\d+) ::1 80/g, (_, n) => `/health ::1 ${(n * taken) % 97}`);
const blanks = (text: string) => text.replaceAll("\n", " \n");

test("a copy in which every line was edited is refused, and a log with the same times is not", async () => {
  const w = logWorld();
  const files: [name: string, content: string | Buffer, problem?: RegExp][] = [
    ["iis.log", traffic()],
    ["php.log", php(7200, 7500)],
    ["encoding.log", Buffer.from(traffic(), "latin1"), /edited copy of .*iis\.log/],
    ["quotes.log", traffic().replace(/^\d.*/gm, (row) => row.replace(/\S+/g, '"$&"')), /edited copy/],
    ["anonymous.log", traffic({ server: "0.0.0.0", client: () => "0.0.0.0" }), /edited copy/],
    ["fewer columns.log", traffic().replace(/ (c-ip|192\S+)/g, ""), /edited copy/],
    ["blanks.log", blanks(php(7200, 7500)), /edited copy of .*php\.log/],
    ["trimmed and grown.log", blanks(php(7400, 7700)), /edited copy/],
    ["filtered.log", blanks(every(50, 7207, 7500)), /edited copy/],
    ["other path.log", php(7200, 7500).replaceAll("/a.php", "/srv/a.php"), /edited copy/],
    ["other address.log", traffic({ server: "10.0.0.2" })],
    ["other requests.log", traffic({ client: (n) => `203.0.113.${n}`, page: (n) => `/shop/${n}` })],
    ["other errors.log", php(7200, 7500).replace(/Größe \d+/g, "Division by zero")],
    ["probes a.log", probes(7).replaceAll("03-14", "03-15")],
    ["probes b.log", probes(11).replaceAll("03-14", "03-15")],
    ["Logs/web1/php/e.log", php(20_000, 20_020)],
    ["Logs/web2/php/e.log", php(20_000, 20_020).replaceAll("/a.php", "/b.php")],
    ["Logs/old/php/e.log", blanks(php(20_000, 20_020)), /web1.php.e\.log.*--server web1/],
    ["shop/error.log", php(21_000, 21_020).replaceAll("/a.php", "/www/shop/a.php")],
    ["shop2/error.log", php(21_000, 21_020).replaceAll("/a.php", "/www/shop2/a.php")],
    ["W3SVC1/u_ex.log", HEADER + rows(22_000, 22_020)],
    ["W3SVC2/u_ex.log", HEADER + rows(22_000, 22_020)],
    ["W3SVC3/u_ex.log", HEADER + rows(22_005, 22_030)],
    ["copy/W3SVC3/u_ex.log", blanks(HEADER + rows(22_005, 22_030)), /edited copy of .*W3SVC3/],
    ["unreadable.log", HEADER + rows(30_000, 30_020).replaceAll("\n", " x\n")],
    ["mended.log", HEADER + rows(30_000, 30_020)],
  ];
  const results = (await w.importPaths(files.map(([name, content]) => w.write(name, content)))).files;
  for (const [index, [name, , problem]] of files.entries())
    expect
      .soft(results[index], name)
      .toMatchObject(problem ? { outcome: "refused", problem: expect.stringMatching(problem) } : { outcome: "new" });
  expect(await w.add("later.log", blanks(traffic()), {})).toMatchObject({ outcome: "refused" });
});

const request = php(100, 112).replace(/00:01:\d\d/g, "00:00:07");
const timeOnly = (day: string) =>
  `#Date: ${day} 00:00:00\n#Fields: time cs-method cs-uri-stem sc-status\n${rows(0, 9).replace(/2026-03-14 | ::1 80/g, "")}`;

test.for<[string, string[], number]>([
  ["the same header", [HEADER + rows(0, 5), HEADER + rows(5, 9)], 9],
  ["rotated between two identical lines", [php(0, 5), php(4, 9)], 10],
  ["rotated between requests that log the same", [php(0, 5) + request, request.repeat(2) + php(9, 10)], 42],
  ["a few lines in common", [php(0, 9), php(20, 22) + php(3, 5) + php(22, 24)], 15],
  ["another log of the same hours", [every(2, 0, 100), every(2, 1, 100)], 100],
  ["a line in common now and then", [every(7, 0, 500), every(11, 0, 500)], 118],
  ["the same rows under another #Date", [timeOnly("2026-03-14"), timeOnly("2026-03-15")], 18],
  ["grown by the same lines as another", [php(0, 3) + php(9, 12), php(4, 6), php(4, 6) + php(9, 12)], 11],
])("what is new is all kept: %s", async ([, files, records]) => {
  const { last, counts } = await importInTurn(files);
  expect([last?.problem, counts?.[0]]).toEqual([undefined, records]);
});

test("a zip or a tar is refused, although a log's lines can be seen in it", async () => {
  const w = logWorld();
  const packed = { "a.zip": "PK\x03\x04e.log", "a.tar": `${"e.log".padEnd(257, "\0")}ustar\x0000`.padEnd(512, "\0") };
  const { files } = await w.importPaths(
    Object.entries(packed).map(([name, start]) => w.write(name, start + php(0, 9))),
  );
  expect(files).toMatchObject(Array(2).fill({ outcome: "refused", problem: expect.stringContaining("Unpack it") }));
});

test("rows that were archived without their header are read once it has been put back", async () => {
  const w = logWorld();
  expect((await w.add("a.log", rows(0, 9), { format: "w3c" })).problem).toMatch(/no record could be read/);
  expect(await w.add("a.log", HEADER + rows(0, 9), {})).toMatchObject({ outcome: "new", lines: { records: 9 } });
});

test("a log that is trimmed and grows by any bytes gives the rows of the whole log", async () => {
  const whole = Buffer.from(php(0, 60));
  const cuts = fc.array(fc.tuple(fc.nat(400), fc.nat(400)), { minLength: 4, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(fc.noBias(cuts), async (steps) => {
      let [from, to] = [0, 2200];
      const views = steps.map(([trimmed, grown]) => {
        [from, to] = [from + trimmed, to + grown];
        return whole.subarray(from, to);
      });
      const w = logWorld();
      const files = [whole.subarray(0, 2200), ...views, whole.subarray(from)];
      await w.importPaths(files.map((bytes, index) => w.write(`${index}.log`, bytes)));
      expect(await w.values("select bytes, records from log_files")).toEqual([[whole.length, 60]]);
    }),
    { numRuns: casesToTry(2, 4) },
  );
});

test("a file that moved to another folder is refused until --server says whose it is, and then never again", async () => {
  const w = logWorld();
  await w.add("Logs/web1/php/e.log", php(0, 5));
  rmSync(join(w.folder, "Logs/web1"), { recursive: true });
  for (const content of [php(0, 5), crlf(php(2, 7))])
    expect((await w.add("Logs/old/php/e.log", content)).problem).toMatch(/web1.php.e\.log.*--server web1/);
  expect((await w.add("Logs/old/php/e.log", php(0, 5), { server: "web1" })).outcome).toBe("unchanged");
  expect((await w.add("Logs/old/php/e.log", php(0, 7), {})).outcome).toBe("grown");
  expect((await w.add("Logs/web2/php/e.log", php(20, 21) + php(0, 6) + php(21, 22))).outcome).toBe("new");
  expect(await w.values("select server, count(*) from php_errors group by all order by 1")).toEqual([
    ["web1", 7],
    ["web2", 8],
  ]);
});

test("in landing/, a trimmed file goes on, a moved one is refused, and a header alone is each server's own", async () => {
  const w = logWorld();
  const land = async (name: string, content: string) => {
    await w.lake.landing.replace(`logs/logs/${name}`, [Buffer.from(content)]);
    await importLanded(await w.context(), { dataset: "logs", source: "logs" }, new Deadline(w.clock));
  };
  for (const server of ["web1", "web2"]) await land(`${server}/a.log`, HEADER);
  await land("web1/a.log", HEADER + rows(0, 9));
  await land("web2/a.log", HEADER + rows(20, 23));
  await land("web1/a.log", HEADER + rows(6, 12));
  await land("old/a.log", HEADER + rows(6, 12));
  await w.publish();
  expect(await w.values("select server, count(*) from web_requests group by all order by 1")).toEqual([
    ["web1", 12],
    ["web2", 3],
  ]);
  expect(JSON.stringify(await refusalsFile(w.lake, "logs").readIfPossible())).toMatch(
    /old\/a\.log.*web1\/a\.log.*--server/,
  );
});

test("two event exports that overlap count once when they are joined", async () => {
  const w = logWorld();
  const [header, ...events] = EVENTS.split(/\n(?=[EIW])/);
  const later = [header, "Error,20/10/2026 10:00:00,Disk,7,None,Bad block", ...events.slice(0, 2), ""].join("\n");
  const paths = [EVENTS, later, EVENTS + later].map((content, index) => w.write(`${index}.csv`, content));
  await w.importPaths(paths, { timezone: "UTC" });
  expect(await w.values("select count(*) from windows_events")).toEqual([[5]]);
});

test.for([
  ["Logs/web1/nginx", "Logs/web2/nginx", "web2"],
  ["Logs/alpha", "Logs/beta", "beta"],
  ["hosts/web1/app", "hosts/web2/app", "web2"],
  ["march/web1", "april/web2", "web2"],
])("the same lines in %s and %s need --server, and are then both kept", async ([first, second, server]) => {
  const w = logWorld();
  await w.add(`${first}/error.log`, php(1, 3));
  expect((await w.add(`${second}/error.log`, php(1, 3))).problem).toContain(`--server ${server}`);
  await w.add(`${second}/error.log`, php(1, 3), { server });
  expect(await w.values(COUNT)).toEqual([[4, 2]]);
});

test("a log that is trimmed to many lines of one second, and then grows, counts once", async () => {
  const burst = (from: number, to: number) => php(from, to).replace(/00:00:\d\d/g, "00:00:01");
  const { last, counts } = await importInTurn([burst(0, 30), burst(15, 30) + php(30, 35)]);
  expect([last?.outcome, counts?.[0]]).toEqual(["grown", 35]);
});
