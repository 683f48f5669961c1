import fc from "fast-check";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { readPackageFile } from "../../src/base/package-file.ts";
import { createReader } from "../../src/datasets/logs/formats.ts";
import { LineSplitter } from "../../src/datasets/logs/parse/lines.ts";
import { APP, APP_FORMAT, EVENTS, IIS, logWorld, PHP } from "../support/logs.ts";
import { casesToTry } from "../support/thorough.ts";

test("IIS: all 22 fields typed, custom fields kept, #Fields followed, secrets masked", async () => {
  const w = logWorld();
  expect((await w.add("a.log", IIS, {})).lines).toEqual({
    records: 5,
    continuations: 0,
    directives: 6,
    blanks: 1,
    rejected: 1,
  });
  const [first, ...rest] = await w.rows("select * exclude (file_id, raw_path) from web_requests order by log_line");
  expect(first).toEqual({
    ...{
      source: "logs",
      server: "WEB1",
      occurred_at: "2026-09-30T23:59:58.000000Z",
      site: "W3SVC1",
      computer: "WEB1",
      server_ip: "10.0.0.1",
      server_port: 443,
    },
    ...{
      method: "GET",
      uri_stem: "/café/a+b",
      uri_query: "q=a+b&sig=***",
      username: "CORP\\ann",
      client_ip: "192.0.2.1",
      protocol_version: "HTTP/1.1",
    },
    ...{
      user_agent: "Mozilla/5.0 (X11)",
      cookie: "***",
      referrer: "https://example.com/?token=***",
      host: "shop.example",
      status: 401,
      substatus: 2,
    },
    ...{
      win32_status: 2148074254,
      bytes_sent: 5e9,
      bytes_received: 310,
      time_taken_ms: 1687,
      other_fields: '{"X-Forwarded-For":"192.0.2.9"}',
      log_line: 5,
    },
  });
  expect(rest.map(({ occurred_at, status, uri_stem }) => [occurred_at.slice(5, 19), status, uri_stem])).toEqual([
    ["10-01T00:00:01", 500, "/orders/17"],
    ["10-01T00:00:01", 500, "/orders/17"],
    ["10-01T23:59:59", 200, "/late"],
    ["10-02T00:00:03", 404, "/after-midnight"],
  ]);
  expect(await w.values("select log_line, reason, line_text from rejected_lines")).toEqual([
    [8, "it has 5 values, and #Fields names 23", "2026-10-01 00:00:02 W3SVC1 too few"],
  ]);
});

test("a W3C log that is no web log keeps every column in a view of its own", async () => {
  const w = logWorld();
  await w.add(
    "t.log",
    '#Software: Microsoft Exchange Server\n#Log-type: SMTP Receive Protocol Log\n#Fields: date-time,event,source,data\n2026-10-01T10:00:00.123Z,-,SMTP,"a, ""b"""\n',
    {},
  );
  expect(await w.rows("select * exclude (file_id, raw_path) from w3c_smtp_receive")).toEqual([
    {
      source: "logs",
      server: null,
      occurred_at: "2026-10-01T10:00:00.123000Z",
      date_time: "2026-10-01T10:00:00.123Z",
      event: "-",
      source_field: "SMTP",
      data: 'a, "b"',
      log_line: 4,
    },
  ]);
});

test("PHP: locations, traces, chains, plain text, and the hour that autumn repeats", async () => {
  const w = logWorld();
  expect((await w.add("php.log", PHP, {})).lines).toEqual({
    records: 6,
    continuations: 10,
    directives: 0,
    blanks: 0,
    rejected: 2,
  });
  expect(
    await w.values(
      "select strftime(occurred_at, '%m-%d %H:%M'), level, message, file_path, line_number, exception_class, time_zone from php_errors order by log_line",
    ),
  ).toEqual([
    ["10-25 00:30", "Warning", "Undefined variable $nøkkel", "/srv/my app in prod/a.php", 12, null, "Europe/Oslo"],
    [
      "10-25 00:59",
      "Fatal error",
      "Uncaught PDOException: no such table in /srv/db.php:7",
      "/srv/a.php",
      9,
      "App\\Failed",
      "Europe/Oslo",
    ],
    ["10-25 01:01", "Notice", "Undefined index: 7", "C:\\www\\b.php", 4, null, "Europe/Oslo"],
    ["11-01 10:00", null, "WARNING: plain text", null, null, null, "UTC"],
    ["11-01 10:00", null, "WARNING: plain text", null, null, null, "UTC"],
    ["11-01 10:00", "Notice", "Undefined index: 8", "C:\\www\\b.php", 40, null, "UTC"],
  ]);
  expect(
    (await w.values("select stack_trace from php_errors where stack_trace is not null order by log_line")).flat(),
  ).toEqual([
    expect.stringMatching(/^Stack trace:\n#0 .*'pwd=\*\*\*;'.*Next App\\Failed: could not load.*\{main\}$/s),
    "PHP Stack trace:\nPHP   1. {main}() C:\\www\\b.php:0",
  ]);
  expect(await w.values("select signature, events from event_types where origin like 'C:%'")).toEqual([
    ["Notice: Undefined index: # in C:\\www\\b.php", 2],
  ]);
});

test("Windows events: the unnamed message, line breaks in it, other languages, and the zone", async () => {
  const w = logWorld();
  expect((await w.add("System.csv", EVENTS)).lines).toEqual({
    records: 4,
    continuations: 2,
    directives: 1,
    blanks: 0,
    rejected: 1,
  });
  expect(
    await w.values(
      "select strftime(occurred_at, '%m-%d %H:%M'), level, provider, event_id, category, message from windows_events order by log_line",
    ),
  ).toEqual([
    [
      "10-14 14:05",
      "Error",
      "Service Control Manager",
      7000,
      null,
      'The "Spooler" failed:\n\nZugriff verweigert, größer',
    ],
    ["10-02 06:00", "Information", "EventLog", 6005, null, "Started"],
    ["10-02 06:00", "Information", "EventLog", 6005, null, "Started"],
    ["09-29 23:30", "Warning", "Disk", 51, "(47)", "Paging, again"],
  ]);
});

test("a stray quote costs one line, and not the records after it", async () => {
  const w = logWorld();
  const { lines } = await w.add("System.csv", EVENTS.replace("6005,None,Started", '6005,None,"Started'));
  expect(lines).toEqual({ records: 3, continuations: 2, directives: 1, blanks: 0, rejected: 2 });
});

test("formats of the user's own: named groups, a Hive pattern with a lookbehind, and delimited columns", async () => {
  const hive = {
    name: "access",
    regex: String.raw`(\S+) \[([^\]]*)\] (?<=\] )(\d+)\:(\S+)`,
    columns: ["host", "When", "status", "Seconds taken"],
    types: { status: "integer", "Seconds taken": "number" },
    time: { column: "When", format: "dd/MMM/yyyy:HH:mm:ss Z" },
  };
  const delimited = {
    name: "jobs",
    delimiter: "|",
    columns: ["at", "order", "password"],
    time: { column: "at", format: "epoch" },
  };
  const w = logWorld({ formats: [APP_FORMAT, hive, delimited] });
  expect((await w.add("app.log", APP)).lines).toEqual({
    records: 3,
    continuations: 1,
    directives: 0,
    blanks: 0,
    rejected: 1,
  });
  await w.add("access.log", "h1 [10/Oct/2026:13:55:36 -0700] 200:0.25\n", {});
  expect((await w.add("jobs.txt", 'at|order|password\n1790000000|"a|\nb"|Hush1234\n', {})).lines).toMatchObject({
    records: 1,
    continuations: 1,
    directives: 1,
  });
  expect(await w.values("select occurred_at, level, ms, message from app order by log_line limit 2")).toEqual([
    ["2026-10-01T10:00:00.250000Z", "INFO", 12, "Started on port 8080"],
    ["2026-10-01T10:00:01.000000Z", "ERROR", null, "Failed with token=***\n  at main (app.js:1)"],
  ]);
  expect(await w.values("select occurred_at, host, status, seconds_taken from access")).toEqual([
    ["2026-10-10T20:55:36.000000Z", "h1", 200, 0.25],
  ]);
  expect(await w.values('select "order", password from jobs')).toEqual([["a|\nb", "***"]]);
  expect(
    await w.values("select sum(errors), sum(warnings), sum(informations) from daily_events where kind = 'app'"),
  ).toEqual([[1, 1, 1]]);
});

test("the manual's formats read what they are meant for", async () => {
  const [, json = ""] = /```json\r?\n(\{\s+"formats"[^`]*)```/.exec(readPackageFile("docs/logs.md")) ?? [];
  const w = logWorld(JSON.parse(json));
  const common = '192.0.2.1 - ann [10/Oct/2026:13:55:36 -0700] "GET /a HTTP/1.1" 304 -';
  await w.add("access.log", `${common}\n${common} "-" "curl/8.5"\n`, {});
  expect(await w.values("select occurred_at, request, status, bytes, agent from apache order by log_line")).toEqual([
    ["2026-10-10T20:55:36.000000Z", "GET /a HTTP/1.1", 304, null, null],
    ["2026-10-10T20:55:36.000000Z", "GET /a HTTP/1.1", 304, null, "curl/8.5"],
  ]);
});

test("a regex that would backtrack for ever does not, and a record over 1 MB is rejected", async () => {
  const w = logWorld({
    formats: [{ name: "evil", regex: "(?<t>\\d+) (?<x>(a+)+)b", time: { column: "t", format: "epoch" } }],
  });
  expect((await w.add("evil.log", `1 ${"a".repeat(5000)}\n2 ab\n`, { format: "evil" })).lines).toMatchObject({
    records: 1,
    rejected: 1,
  });
  for (const [name, log] of Object.entries({ IIS, PHP, EVENTS })) {
    const last = log.trimEnd().split("\n").at(-1);
    expect((await w.add(name, `${log}${last}${"x".repeat(9e6)}\n${last}\n`)).lines.records).toBe(
      { IIS: 6, PHP: 7, EVENTS: 5 }[name],
    );
  }
  expect(
    await w.values("select count(*), max(length(line_text)) from rejected_lines where reason like '%1 MB'"),
  ).toEqual([[3, 1000]]);
});

const csvWith = (delimiter: string) => EVENTS.replace(/"[^"]*"|,/g, (match) => (match === "," ? delimiter : match));

test.for<[string, string, string | Buffer]>([
  ["CRLF and a byte order mark", IIS, `\uFEFF${IIS.replaceAll("\n", "\r\n")}`],
  ["no last line break, and padding", IIS, `${IIS.trimEnd()}${"\0".repeat(70_000)}`],
  [
    "tabs, capitals and a title",
    IIS,
    `Web log\n${IIS.replace(/^[\d].*/gm, (row) => row.replaceAll(" ", "\t")).replace(/^#Fields.*time-taken/gm, (line) => line.toUpperCase())}`,
  ],
  ["UTF-16", PHP, Buffer.from(`\uFEFF${PHP}`, "utf16le")],
  ["CR CR LF, after NULs", PHP, "\0".repeat(5e6) + PHP.replaceAll("\n", "\r\r\n")],
  ["lone CRs", PHP, PHP.replaceAll("\n", "\r")],
  ["lone CRs, and ids with a point", EVENTS, EVENTS.replaceAll("\n", "\r").replace(",7000,", ",7000.0,")],
  ["UTF-16 big-endian, with tabs", EVENTS, iconv.encode(`\uFEFF${csvWith("\t")}`, "utf-16be")],
  [
    "semicolons, a title and empty rows",
    EVENTS,
    `System log;;;;\n;;;;\n${csvWith(";").replace("\nInf", "\n;;;;;\n\nInf")}`,
  ],
  [
    "an index column and a lower-case header",
    EVENTS,
    EVENTS.replace(/^Level.*/, (line) => `,${line.toLowerCase()},`).replace(/^(?=Error|Inf|Warn)/gm, "7,"),
  ],
  [
    "a header in another language",
    EVENTS,
    EVENTS.replace(/^Level.*/, "Nivel,Fecha y hora,Origen,Id. del evento,Categoría de la tarea"),
  ],
  ["US dates", EVENTS, EVENTS.replace(/(\d\d)\/(\d\d)\/2026/g, "$2/$1/26").replace("16:05:39", "4:05:39\u202FPM")],
  ["dates with month names", EVENTS, EVENTS.replaceAll("/10/", "-Oct-").replace("/09/", "-Sep-")],
])("a file saved with %s gives the clean file's rows", async ([, clean, saved]) => {
  const rowsOf = async (content: string | Buffer) => {
    const w = logWorld();
    expect((await w.add("file", content)).problem).toBeUndefined();
    const view = { [IIS]: "web_requests", [PHP]: "php_errors", [EVENTS]: "windows_events" }[clean];
    return w.rows(`select * exclude (file_id, raw_path, log_line) from ${view} order by log_line`);
  };
  expect(await rowsOf(saved)).toEqual(await rowsOf(clean));
});

test.for([
  ["w3c", IIS],
  ["php", PHP],
  ["windows", EVENTS],
  [APP_FORMAT, APP],
  [
    {
      name: "d",
      delimiter: ",",
      columns: ["a", "t", "b", "c", "d", "e"],
      time: { column: "t", format: "dd/MM/yyyy HH:mm:ss" },
    },
    EVENTS,
  ],
] as const)("however a log is mangled, reader %# accounts for each line once, in order", ([format, log]) => {
  const piece = fc.oneof(
    fc.constantFrom(
      '"',
      '""',
      ",",
      "\n",
      "\r",
      "\0",
      " ",
      "\t",
      "#",
      "#Fields: ",
      "]",
      "-",
      "99",
      " in ",
      " on line ",
      "__proto__",
    ),
    fc.string({ unit: "binary", maxLength: 4 }),
  );
  const edits = fc.array(fc.tuple(fc.nat(log.length), fc.nat(12), piece), { maxLength: 25 });
  fc.assert(
    fc.property(edits, (changes) => {
      const text = changes.reduce(
        (mangled, [at, removed, added]) => mangled.slice(0, at) + added + mangled.slice(at + removed),
        log as string,
      );
      let [given, accounted] = [0, 0];
      const count = (line: number, lines: number) => {
        expect(line).toBe(accounted + 1);
        accounted += lines;
      };
      const sink = {
        record: (line: number, lines: number, time: number) => count(Number.isFinite(time) ? line : -1, lines),
        reject: (line: number) => count(line, 1),
        pass: () => count(accounted + 1, 1),
      };
      const reader = createReader(
        { format: format as any, encoding: "UTF-8", timezone: "Europe/Oslo", dateOrder: "dmy" },
        sink,
      );
      const splitter = new LineSplitter(
        { encoding: "UTF-8" },
        {
          line: (line, number) => {
            given = number;
            reader.line(line, number);
          },
        },
      );
      splitter.push(Buffer.from(text));
      splitter.end();
      reader.end();
      expect([accounted, given]).toEqual(
        Array(2).fill(text.replaceAll("\0", "").replace(/\n$/, "").split("\n").length),
      );
    }),
    { numRuns: casesToTry(400, 1500) },
  );
});
