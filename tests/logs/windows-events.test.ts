// Windows events as XML, as JSON, and as CSV from other exporters and in other languages.
import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createReader } from "../../src/datasets/logs/formats.ts";
import { LineSplitter } from "../../src/datasets/logs/parse/lines.ts";
import { withEventBreaks } from "../../src/datasets/logs/windows/event-breaks.ts";
import { readEventTime } from "../../src/datasets/logs/windows/event-time.ts";
import { runledger } from "../support/in-process.ts";
import { logWorld } from "../support/logs.ts";

const NAMESPACE = " xmlns='http://schemas.microsoft.com/win/2004/08/events/event'";
const xmlEvent = (n: number, { namespace = NAMESPACE, keywords = "0x80000000000000", rest = "" } = {}) =>
  `<Event${namespace}><System><Provider Name='Disk'/><EventID Qualifiers='49152'>7</EventID><Level>2</Level><Keywords>${keywords}</Keywords><TimeCreated SystemTime='2026-03-14T10:00:0${n}.1234567Z'/><EventRecordID>${n}</EventRecordID><Channel>System</Channel><Computer>WEB1.corp.example</Computer><Security/></System><EventData><Data>Größe &lt; ${n}\r\n},{ ok</Data></EventData>${rest}</Event>`;
const jsonEvent = (n: number, time: unknown) => ({
  Id: 7,
  Level: 2,
  RecordId: n,
  ProviderName: "Disk",
  LogName: "System",
  MachineName: "WEB1.corp.example",
  UserId: { BinaryLength: 12, Value: "S-1-5-18" },
  TimeCreated: time,
  LevelDisplayName: "Virhe",
  Properties: [{ Value: "a" }, { Value: 1 }],
  Message: `Größe < ${n}\n},{ ok`,
});
const XML = [1, 2].map((n) => xmlEvent(n));
const WINDOWS_POWERSHELL = [1, 2].map((n) => jsonEvent(n, `/Date(${Date.UTC(2026, 2, 14, 10, 0, n, 123)})/`));
const POWERSHELL_7 = [1, 2].map((n) => jsonEvent(n, `2026-03-14T11:00:0${n}.1234567+01:00`));
const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le");

const EXPORTS: Record<string, string | Buffer> = {
  "viewer.xml": `<?xml version="1.0" encoding="utf-8" standalone="yes"?>\r\n<Events>${XML.join("")}</Events>`,
  "wevtutil.xml": utf16(XML.join("\r\n")),
  "big-endian.xml": utf16(`<root>${XML.join("")}</root>`).swap16(),
  "indented.txt": `<Events>\n${XML.join("\n").replaceAll("><", ">\n  <")}\n</Events>\n`,
  "5.1.json": utf16(JSON.stringify(WINDOWS_POWERSHELL, null, 4).replaceAll("\n", "\r\n")),
  "7-compressed.json": JSON.stringify(POWERSHELL_7),
  "lines.json": POWERSHELL_7.map((event) => JSON.stringify(event)).join("\n"),
};

test("XML and JSON in every layout give the same events, need no zone, and count once together", async () => {
  const w = logWorld();
  const { files } = await w.importPaths(Object.entries(EXPORTS).map(([name, content]) => w.write(name, content)));
  expect(files.map(({ problem, lines }) => [problem, lines?.records, lines?.rejected])).toEqual(
    files.map(() => [undefined, 2, 0]),
  );
  const columns = "occurred_at, level, provider, event_id, computer, log_name, record_id, message";
  const expected = [1, 2].map((n) => [
    ...[`2026-03-14T10:00:0${n}.123000Z`, "Error", "Disk", 7, "WEB1.corp.example", "System", n],
    `Größe < ${n}\n},{ ok`,
  ]);
  expect(await w.values(`select distinct ${columns} from base_event_sightings order by 1`)).toEqual(expected);

  const viewer =
    'Level,Date and Time,Source,Event ID,Task Category\nError,14/03/2026 10:00:01,Disk,7,None,"Größe < 1\r\n},{ ok"\n';
  await w.add("viewer.csv", viewer, { timezone: "UTC", server: "web1" });
  expect(await w.values(`select ${columns} from windows_events order by 1`)).toEqual(expected);
});

/** What the reader makes of some bytes that come in chunks. */
function read(chunks: Buffer[], options: object) {
  const told: unknown[] = [];
  const how = { format: "windows", encoding: "utf-8", ...options };
  const reader = createReader(how, {
    record: (line, _lines, _time, { fields }: any) => told.push([line, fields.level, fields.message]),
    reject: (line, _text, reason) => told.push([line, reason]),
    pass: () => {},
  });
  const splitter = withEventBreaks(new LineSplitter(how, reader), how);
  for (const chunk of chunks) splitter.push(chunk);
  splitter.end();
  reader.end();
  return told;
}

test.for<[string, object]>([
  ["viewer.xml", { markup: "xml" }],
  ["big-endian.xml", { markup: "xml", encoding: "utf-16be" }],
  ["7-compressed.json", { markup: "json" }],
])("%s gives the same lines wherever its chunks end", ([name, options]) => {
  const bytes = Buffer.from(EXPORTS[name] as string);
  const expected = read([bytes], options);
  expect(expected).toHaveLength(2);
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 70 }), (size) => {
      const chunks = Array.from({ length: bytes.length / size + 1 }, (_, at) =>
        bytes.subarray(at * size, (at + 1) * size),
      );
      expect(read(chunks, options)).toEqual(expected);
    }),
    { numRuns: 20 },
  );
});

test("a damaged event costs no other, and audits and rendered messages are known", () => {
  const rendered = "<RenderingInfo><Message>Logon \x0f failed</Message><Level>Information</Level></RenderingInfo>";
  const events = [
    xmlEvent(1).slice(0, 150),
    xmlEvent(2, { keywords: "0x8010000000000000", rest: rendered }),
    xmlEvent(3).replace("</Channel>", ""),
  ];
  expect(read([Buffer.from(events.join("").replaceAll("\r\n", ""))], { markup: "xml" })).toEqual([
    [1, "the event is cut off"],
    [2, "Audit Failure", "Logon \x0f failed"],
    [3, "the event is not well-formed XML"],
  ]);
  const lines = [
    '{"TimeCreated":"2026-03-14T10:00:00Z","Id":1,"Message":"cut',
    '{"TimeCreated":"2026-03-14T10:00:00Z","Id":4624,"Level":0,"Keywords":-9214364837600034816}',
    '{"TimeGenerated":{"value":"/Date(1773482400000)/"},"EventID":1,"EntryType":1,"ReplacementStrings":["a","b"]}',
  ];
  expect(read([Buffer.from(lines.join("\n"))], { markup: "json" })).toEqual([
    [1, "the event is cut off"],
    [2, "Audit Success", undefined],
    [3, "Error", "a\nb"],
  ]);
});

test("App Service's eventlog.xml adds only its new events as it grows, and comes back exactly", async () => {
  const w = logWorld();
  const event = (n: number) => xmlEvent(n, { namespace: "", keywords: "Keywords" });
  const log = (...numbers: number[]) => `<Events>${numbers.map(event).join("")}</Events>`;
  await w.add("eventlog.xml", log(1, 2), {});
  const grown = await w.add("eventlog.xml", log(1, 2, 3), {});
  expect(grown).toMatchObject({ outcome: "grown", newBytes: Buffer.byteLength(event(3)), lines: { records: 3 } });
  expect(await w.values("select sha256, (select count(*) from windows_events) from log_files")).toEqual([
    [
      createHash("sha256")
        .update(log(1, 2, 3))
        .digest("hex"),
      3,
    ],
  ]);
  expect((await runledger(w.lake.location, "show", grown.file, "--raw", "--lake", ".")).stdout).toBe(log(1, 2, 3));
});

test("one event as JSON is a log, and not a saved run", async () => {
  const { lines } = await logWorld().add("one.json", JSON.stringify(POWERSHELL_7[0], null, 2), {});
  expect(lines).toMatchObject({ records: 1, rejected: 0 });
});

test.for<[string, string | undefined]>([
  ["2026-03-14 오전 12:05:00", "2026-03-14T00:05:00"],
  ["2026/3/14 下午 03:00:00", "2026-03-14T15:00:00"],
  ["2026年3月14日 午後3:00:00", "2026-03-14T15:00:00"],
  ["14/3/2026 3:00:00 μμ", "2026-03-14T15:00:00"],
  ["14/03/2026 03:00:00 p.\u00a0m.", "2026-03-14T15:00:00"],
  ["2026. 03. 14. 15:00:00", "2026-03-14T15:00:00"],
  ["14.3.2026 г. 15:00:00", "2026-03-14T15:00:00"],
  ["14/3/2569 15:00:00", "2026-03-14T15:00:00"],
  ["46095,4166666667", "2026-03-14T10:00:00"],
  ["20260314110000.000000+060", "2026-03-14T10:00:00"],
  ["0001-01-01T00:00:00", undefined],
  ["1/1/0001 12:00:00 AM", undefined],
])("the time %s", ([written, expected]) => {
  const time = readEventTime(written);
  expect(time && new Date(time.dmy - (time.offset ?? 0)).toISOString().slice(0, 19)).toBe(expected);
});

test("other exporters' columns and other languages are read, and what is missing or unknown is said", async () => {
  const w = logWorld();
  const files = {
    "1-log-parser.csv":
      "EventLog,RecordNumber,TimeGenerated,EventID,EventType,SourceName,ComputerName\nSystem,5,2026-03-14 10:00:01,7,1,Disk,A\n",
    "2-words.csv":
      "Time Created;Event Id;Level Display Name;Provider Name;Machine Name\n14.03.2026 10:00:02;7;Ошибка;Disk;A\n",
    "3-log-analytics.csv":
      'TimeGenerated [UTC],Source,Computer,EventLevelName,EventID,Type\n"3/14/2026, 9:00:03.000 AM",Disk,A,Error,7,Event\n',
    "4-unknown.csv": "Lefel,Dyddiad,Ffynhonnell,ID,Categori\nGwall,14/03/2026 10:00:04,Disk,7,Dim,Araf\n",
    "5-bare.csv": "TimeCreated,Id,Message\n2026-03-14 10:00:05,7,Slow\n",
  };
  const paths = Object.entries(files).map(([name, content]) => w.write(name, content));
  const result = await w.importPaths(paths, { timezone: "Europe/Oslo" });
  expect(result.files.map(({ warning }) => warning)).toEqual([
    ...Array(3).fill(undefined),
    expect.stringMatching(/not known.*"Gwall"/),
    expect.stringMatching(/no level column.*no provider column/),
  ]);
  expect(
    await w.values(
      "select strftime(occurred_at, '%H:%M:%S'), level, provider, computer from windows_events order by 1",
    ),
  ).toEqual([
    ["09:00:01", "Error", "Disk", "A"],
    ["09:00:02", "Error", "Disk", "A"],
    ["09:00:03", "Error", "Disk", "A"],
    ["09:00:04", "Gwall", "Disk", null],
    ["09:00:05", null, null, null],
  ]);
});

test.for<[string, string | Buffer, object, RegExp | undefined]>([
  ["Monitor's list", "Pipeline name,Run start,Status,Run ID\na,1/2/2026,Failed,1\n", {}, /Export to CSV.*JSON/],
  ["the same, as runs", "Pipeline name,Run start,Status,Run ID\n", { format: "responses" }, /Export to CSV.*JSON/],
  ["IIS without a header", "2026-03-14 10:00:01 ::1 GET /a - 80 - ::1 - 200 0 0 1\n", {}, /#Fields line is missing/],
  ["Exchange without one", "2026-03-14T10:00:01.123Z,,,,EX1,,,SMTP,SEND,1\n", {}, /#Fields line is missing/],
  ["an .evt file", Buffer.from("300000004c664c650100000001000000", "hex"), {}, /\.evt event log/],
  ["other JSON", '{"time":"2026-03-14T10:00:00Z","id":1,"message":"a"}\n', {}, /format is not known/],
  ["prose", "A report\nAll is well.\n", { format: "windows" }, /no record could be read/],
  ["only bad rows", "TimeCreated,Id,Level\nyesterday,1,2\n", {}, /no record could be read/],
  ["a bare header", "#TYPE x\nTimeCreated,Id,Level\n", {}, undefined],
])("a file without records says why: %s", async ([, content, options, problem]) => {
  const result = await logWorld().add("file", content, options);
  expect(result.problem).toEqual(problem && expect.stringMatching(problem));
});

const VIEWER_HEADER = "Level,Date and Time,Source,Event ID,Task Category\r\n";
const viewerCsv = (times: string[]) =>
  VIEWER_HEADER + times.map((time) => `Error,${time},Disk,7,None,Bad block\r\n`).join("");
const atHours = (...hours: number[]) => viewerCsv(hours.map((hour) => `2026-03-14 ${hour}:00:00`));
const BY_SERVER = "select server, count(*) from windows_events group by all order by 1";

test("two servers' folders keep an event that both have", async () => {
  const w = logWorld();
  const paths = [
    w.write("Logs/web1/System.csv", atHours(15, 14)),
    w.write("Logs/web2/Windows/System.csv", atHours(15, 13)),
  ];
  await w.importPaths(paths, { timezone: "UTC" });
  expect(await w.values(BY_SERVER)).toEqual([
    ["web1", 2],
    ["web2", 2],
  ]);
});

test.for<[string, number[], number]>([
  ["overlaps a server's export counts once", [20, 19, 17, 15], 1],
  ["shares one event with a server by chance keeps it", [18, 17, 16, 14, 12], 5],
])("an export without a server that %s", async ([, hours, withoutServer]) => {
  const w = logWorld();
  await w.add("a.csv", atHours(19, 17, 15, 13, 11), { timezone: "UTC", server: "web1" });
  await w.add("b.csv", atHours(...hours), { timezone: "UTC" });
  expect(await w.values(BY_SERVER)).toEqual([
    ["web1", 5],
    [null, withoutServer],
  ]);
});

test("two exports in one CSV count each event once, and twins within an export twice", async () => {
  const w = logWorld();
  await w.add("both.csv", `${atHours(15, 14, 14)}\uFEFF${atHours(16, 15, 14, 14)}`, { timezone: "UTC" });
  expect(await w.values(BY_SERVER)).toEqual([[null, 4]]);
});

test("a date of three two-digit numbers needs --date-order, since the year can be first", async () => {
  const w = logWorld();
  const csv = viewerCsv(["26-03-14 15:00:00", "26-02-27 15:00:00"]);
  const days = "select strftime(occurred_at, '%Y-%m-%d') from windows_events order by log_line";
  expect((await w.add("a.csv", csv, { timezone: "UTC" })).problem).toContain("--date-order dmy, mdy or ymd");
  await w.add("a.csv", csv, { timezone: "UTC", dateOrder: "ymd" });
  expect(await w.values(days)).toEqual([["2026-03-14"], ["2026-02-27"]]);
  // Once the year is said to be last, the dates themselves show that the day is first.
  await w.add("a.csv", csv, { timezone: "UTC", dateOrder: "mdy" });
  expect(await w.values(days)).toEqual([["2014-03-26"], ["2027-02-26"]]);
});

test("autumn's repeated hour is read from the order of the rows, newest or oldest first, also as a file grows", async () => {
  const w = logWorld();
  const times = ["03:10", "02:40", "02:10", "02:50", "02:20", "01:50"].map((time) => `25.10.2026 ${time}:00`);
  const berlin = { timezone: "Europe/Berlin" };
  await w.add("newest.csv", viewerCsv(times), berlin);
  times.reverse();
  await w.add("oldest.csv", viewerCsv(times.slice(0, 3)), berlin);
  await w.add("oldest.csv", viewerCsv(times), berlin);
  const found = await w.values("select strftime(occurred_at, '%H:%M') from windows_events order by occurred_at");
  expect(found.flat()).toEqual(["23:50", "00:20", "00:50", "01:10", "01:40", "02:10"]);
  expect(await w.values("select records from log_files")).toEqual([[6], [6]]);
});

test("an event id is read with its thousands apart, as a spreadsheet can write it", async () => {
  const w = logWorld();
  const ids = ["7,000", "7.000", "36 887", "7000.0", "7,00", "7.5"];
  const rows = ids.map((id, hour) => `2026-03-14T1${hour}:00:00Z;${id}\n`);
  await w.importPaths([w.write("events.csv", `TimeCreated;Id\n${rows.join("")}`)]);
  const found = await w.values("select event_id from windows_events order by occurred_at");
  expect(found.flat()).toEqual([7000, 7000, 36887, 7000, 7, null]);
});
