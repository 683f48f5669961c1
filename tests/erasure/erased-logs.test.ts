// Importing a log again after an erasure has changed its archived lines or its name.
import { join } from "node:path";
import { expect, test } from "vitest";
import { importFiles } from "../../src/commands/import.ts";
import { put } from "../support/diagnostics.ts";
import { decodedContentOf, erasureWorld, IIS_HEADER, KARI, STARS } from "../support/erasure.ts";
import { scratch } from "../support/processes.ts";

const clock = (second: number) => new Date(second * 1000).toISOString().slice(11, 19);
/** Of the first 200 lines, one in each `step` has the text. */
const linesOf = (from: number, to: number, step = 1) =>
  Array.from({ length: to - from }, (_, at) => from + at).map(
    (n) => `2026-10-01 ${clock(n)} GET /${n} - ${n < 200 && n % step === 0 ? KARI : "ann"} 203.0.113.7 200 5\r\n`,
  );
const log = (from: number, to: number, step = 1) => IIS_HEADER + linesOf(from, to, step).join("");
const COUNTS = `select count(*), count(distinct occurred_at), count(*) filter (username = '${KARI}') from web_requests`;

test.for([1, 7])("a trimmed log adds only its new lines, when one line in %i was erased", async (step) => {
  const w = erasureWorld();
  await w.add("web", "iis.log", log(0, 200, step).slice(0, -8));
  await w.erase(KARI);
  expect(await w.add("web", "iis.log", log(100, 250, step))).toMatchObject({ outcome: "grown" });
  expect(await w.add("web", "iis.log", log(150, 260, step))).toMatchObject({ outcome: "grown" });
  expect(await w.add("web", "part.log", log(20, 90, step))).toMatchObject({ outcome: "unchanged" });
  expect(await w.values(COUNTS)).toEqual([[260, 260, 0]]);
  expect(await w.find(KARI)).toEqual([]);
});

test("a copy that is filtered, or shares too few erased lines to be sure of, is refused", async () => {
  const w = erasureWorld();
  await w.add("web", "iis.log", log(0, 200));
  await w.erase(KARI);
  const files = await w.addAll("web", {
    "few.log": log(197, 210),
    "filtered.log":
      IIS_HEADER +
      linesOf(0, 200)
        .filter((_, n) => n % 4 === 2)
        .join(""),
    "other.log": log(0, 200).replaceAll("GET /", "PUT /new").replaceAll("kari", "kurt"),
  });
  const refused = { outcome: "refused", problem: expect.stringMatching(/overlaps .*iis\.log/) };
  expect(files).toMatchObject([refused, refused, { outcome: "new" }]);
  expect(await w.values(COUNTS)).toEqual([[400, 200, 0]]);
});

test("an erased name, server or later path stays out of later commits", async () => {
  const [w, folder] = [erasureWorld(), scratch()];
  const add = async (name: string, to: number) =>
    (await importFiles(await w.context(), "web", [put(folder, name, log(200, to))], { server: KARI })).files[0];
  await add(`${KARI}.log`, 210);
  await add(`${KARI}.old`, 210);
  await w.erase(KARI);
  expect(await add(`${KARI}.log`, 220)).toMatchObject({ outcome: "grown" });
  expect(await add(`${KARI}.old`, 230)).toMatchObject({ outcome: "grown" });
  expect((await w.find(KARI)).map(({ path }) => path)).toEqual(
    [1, 2].map((sequence) => `archive/ledger/web/0/00000000000${sequence}.json`),
  );
  expect(await w.values("select server, count(*) from web_requests group by all")).toEqual([[STARS, 30]]);
  expect(await decodedContentOf(join(w.lake.location, "tables"))).not.toContain("nordmann");
});

test.for(["little", "big"])(
  "a copy of erased lines in %s-endian UTF-16 stays out, whatever their letters",
  async (order) => {
    const [w, name] = [erasureWorld(), "Michał.Żółć.Иванов"];
    const wide = (text: string) => {
      const bytes = Buffer.from(`\ufeff${text.replaceAll(KARI, name)}`, "utf16le");
      return order === "big" ? bytes.swap16() : bytes;
    };
    await w.add("web", "iis.log", wide(log(0, 200)));
    await w.erase(name);
    expect(await w.addAll("web", { "part.log": wide(log(20, 90)), "trimmed.log": wide(log(100, 250)) })).toMatchObject([
      { outcome: "unchanged" },
      { outcome: "refused" },
    ]);
    expect(await w.find(name)).toEqual([]);
  },
);

test("another export of erased Windows events is refused, and one of other events is not", async () => {
  const w = erasureWorld();
  const messageOf = (n: number) => `Logon by ${n === 3 ? KARI : "ann"}`;
  const csv = (numbers: number[], computer = "dc1") =>
    `Id,RecordId,TimeCreated,MachineName,ProviderName,LevelDisplayName,Message\r\n${numbers
      .map((n) => `4624,${n},2026-10-01T${clock(n)}Z,${computer},Security,Information,${messageOf(n)}\r\n`)
      .join("")}`;
  const xml = (numbers: number[]) =>
    numbers
      .map(
        (n) =>
          `<Event xmlns='http://schemas.microsoft.com/win/2004/08/events/event'><System><Provider Name='Security'/><EventID>4624</EventID><TimeCreated SystemTime='2026-10-01T${clock(n)}.25Z'/><EventRecordID>${n}</EventRecordID><Computer>DC1.corp</Computer></System><EventData><Data>${messageOf(n)}</Data></EventData></Event>\r\n`,
      )
      .join("");
  await w.add("hosts", "first.csv", csv([1, 2, 3, 4]));
  await w.erase(KARI);
  const refused = {
    outcome: "refused",
    problem: expect.stringMatching(/1 event .*first\.csv.*after 2026-10-01T00:01/),
  };
  expect(await w.add("hosts", "first.csv", csv([1, 2, 3, 4, 5]))).toMatchObject({ outcome: "grown" });
  expect(await w.add("hosts", "second.csv", csv([6, 5, 4, 3]))).toMatchObject(refused);
  expect(await w.add("hosts", "events.xml", xml([2, 3, 4]))).toMatchObject(refused);
  expect(await w.add("hosts", "events.xml", xml([4, 5, 6]))).toMatchObject({ outcome: "new" });
  expect(await w.add("hosts", "events.xml", xml([4, 5, 6, 3, 7]))).toMatchObject(refused);
  expect(await w.find(KARI)).toEqual([]);
  expect(await w.add("hosts", "other.csv", csv([3], "dc2"))).toMatchObject({ outcome: "new" });
});

test("a notification that was cut short within the text keeps no part of it", async () => {
  const w = erasureWorld();
  await w.add("web", "iis.log", log(0, 5));
  const details = ["No KARI Ås …", "No kari+\\…", "Kari Åsen …", "Kari Ås Nordmann is …"];
  await w.lake.tables.replace("_outboxes/team.json", Buffer.from(JSON.stringify({ details })));
  await w.erase("Kari Ås Nordmann");
  expect(JSON.parse(String(await w.lake.tables.read("_outboxes/team.json"))).details).toEqual([
    "No ********…",
    "No ******…",
    "Kari Åsen …",
    "***************** is …",
  ]);
});

const NAME = "Bjørn Sæther";
const phpLine = (n: number, user = n % 50 === 0 ? NAME : "ann") =>
  `[01-Oct-2026 ${clock(n)} UTC] PHP Warning:  Ingen tilgang på side ${n} for ${user} in /srv/a.php on line 3\n`;
const phpLog = (numbers: number[]) => numbers.map((n) => phpLine(n)).join("");
const upTo = (count: number, from = 0) => Array.from({ length: count - from }, (_, n) => from + n);

test("a few erased lines stay out when they come in another encoding, among new ones", async () => {
  const w = erasureWorld();
  await w.add("app", "error.log", phpLog(upTo(201)));
  await w.erase(NAME);
  const refused = { outcome: "refused", problem: expect.stringMatching(/error\.log/) };
  const files = await w.addAll("app", {
    "ansi.log": Buffer.from(phpLog([50, 1000, 1001]), "latin1"),
    "wide.log": Buffer.from(`\ufeff${phpLog([100, 150, 2000])}`, "utf16le"),
    "misread.log": Buffer.from(phpLog([150, 3000])).toString("latin1"),
    "same.log": phpLog([50, 4000, 4001]),
    "others.log": phpLine(50, "Ola Nordmann Hansen") + phpLine(100, "ola") + phpLine(5001),
  });
  expect(files).toMatchObject([refused, refused, refused, refused, { outcome: "new" }]);
  expect(await w.find(NAME)).toEqual([]);
  // A log can be rotated between two like lines of one second.
  const rotated = phpLine(200, "Bjørn Sætren") + phpLog(upTo(220, 201));
  expect(await w.add("app", "next.log", rotated)).toMatchObject({ outcome: "new" });
});

test.for([true, false])(
  "erased events stay out of an export in another zone (record numbers: %s)",
  async (numbered) => {
    const w = erasureWorld();
    const csv = (zone: string, events: [number, string][]) =>
      `Id,${numbered ? "RecordId" : "Opcode"},TimeCreated,MachineName,ProviderName,LevelDisplayName,Message\r\n${events
        .map(([n, user]) => `4624,${n},2026-10-01T${clock(n)}${zone},dc1,Security,Information,Logon by ${user}\r\n`)
        .join("")}`;
    const events = upTo(5).map((n): [number, string] => [n, n === 3 ? NAME : "ann"]);
    await w.add("hosts", "first.csv", csv("Z", events));
    await w.erase(NAME);
    const files = await w.addAll("hosts", {
      "nepal.csv": csv("+05:45", events),
      "later.csv": csv("Z", [[3603, "ola"]]),
    });
    expect(files).toMatchObject([{ outcome: "refused" }, { outcome: "new" }]);
    expect(await w.find(NAME)).toEqual([]);
  },
);
