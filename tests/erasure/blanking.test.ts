import { gzipSync } from "node:zlib";
import fc from "fast-check";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import type { FileEntry } from "../../src/archive/commit.ts";
import { withPlacesErased } from "../../src/archive/erased-places.ts";
import { blank } from "../../src/erasure/blank.ts";
import { blankLog } from "../../src/erasure/blank-log.ts";
import { searchOtherFiles } from "../../src/erasure/find.ts";
import { Pattern } from "../../src/erasure/pattern.ts";
import { firstDayToKeep } from "../../src/erasure/prune.ts";
import { catchesIn } from "../../src/erasure/sieve.ts";
import { siftedOut } from "../../src/erasure/sift.ts";
import { spellingsOf } from "../../src/erasure/spellings.ts";
import { folderLake } from "../../src/lake/folder.ts";
import { put } from "../support/diagnostics.ts";
import { scratch } from "../support/processes.ts";

const TEXT = 'Bjørn "Ås" O\'Neil/a&b\\c@example.com';
const blanked = (json: string, text: string) => blank(Buffer.from(json), new Pattern(text));
const escapeAll = (text: string) =>
  text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

describe("the text is found", () => {
  const pattern = new Pattern(TEXT);
  test.for<[string, string | Buffer]>([
    ["as it is", TEXT],
    ["in upper case", TEXT.toUpperCase()],
    ["with its accents apart", TEXT.normalize("NFD")],
    ["in JSON", JSON.stringify(TEXT)],
    ["in JSON in JSON in JSON", JSON.stringify(JSON.stringify(JSON.stringify(TEXT).replace("/", "\\/")))],
    ["with every character escaped", escapeAll(TEXT)],
    ["URL-encoded", encodeURIComponent(TEXT)],
    ["URL-encoded twice", encodeURIComponent(encodeURIComponent(TEXT))],
    ["as a form", String(new URLSearchParams({ q: TEXT })).slice(2)],
    ["in XML", TEXT.replace("&", "&amp;").replaceAll('"', "&quot;").replace("ø", "&#248;").replace("Å", "&#xC5;")],
    ["in CSV", TEXT.replaceAll('"', '""')],
    ["in Windows-1252", iconv.encode(TEXT, "windows-1252")],
    ["in UTF-16", Buffer.from(TEXT, "utf16le")],
    ["in big-endian UTF-16", Buffer.from(TEXT, "utf16le").swap16()],
  ])("%s, at any offset, and only then", async ([, spelt]) => {
    for (let offset = 0; offset < 14; offset++) {
      const bytes = Buffer.concat([Buffer.alloc(offset, "x"), Buffer.from(spelt), Buffer.from("tail")]);
      const result = blank(bytes, pattern, "text");
      expect(result.occurrences).toHaveLength(1);
      expect(result.bytes.length).toBe(bytes.length);
      expect(result.bytes.toString("latin1").replaceAll("\0", "")).toMatch(/^x*[\W]+tail$/);
      async function* inPieces() {
        for (let at = 0; at < bytes.length; at += offset + 1) yield bytes.subarray(at, at + offset + 1);
      }
      expect(bytes.includes(0) || (await catchesIn(pattern.sieve, inPieces()))).toBe(true);
      expect(blank(bytes.subarray(0, -16), pattern, "text").occurrences).toEqual([]);
    }
  });

  test.for([
    ["Bjørn Ødegård", "BjÃ¸rn Ã˜degÃ¥rd"],
    ["Bjørn Ødegård", "Bj\\u00c3\\u00b8rn \\u00c3\\u0098deg\\u00c3\\u00a5rd"],
    ["Bjørn Ås", "Bj\\xC3\\xB8rn \\xC3\\x85s"],
    ["Bjørn Ås", "Bj%u00F8rn%20%u00C5s"],
    ["Bjørn Ås", "Bj%5Cu00f8rn+%5Cu00c5s"],
    ["Bjørn Ås", "Bj&oslash;rn&nbsp;&Aring;s"],
    ["Bjørn Ås", "Bj&amp;#248;rn \\u0026#x00C5;s"],
    ...["O''Brien", "O&#039;Brien", "O\\'Brien", "O’Brien"].map((spelt) => ["O'Brien", spelt]),
    ["ΟΔΥΣΣΕΑΣ", "Οδυσσεας"],
    ["YILMAZ", "Yılmaz"],
    ["ibrahim", "İBRAHİM"],
    ["İbrahim", "ibrahim"],
    ["STRAUSS", "Strauß"],
    ["Strauß", "Strauss"],
    ["Miloš", "Milo&scaron;"],
    // None of these is in Unicode's normal form.
    ...["\ufa19田", "রা\u09df", "Nguyê\u0303n", "Μαρ\u1f77α", "김철수".normalize("NFD")].flatMap((text) => [
      [text, text],
      [text, text.normalize().toUpperCase()],
      [text, encodeURIComponent(text.normalize("NFD"))],
    ]),
    ...["St%0D%0AOslo", "St&#xD;&#xA;Oslo", "St&#xA;Oslo", "St\\r\\nOslo"].map((spelt) => ["St\nOslo", spelt]),
    ["St\r\nOslo", "St\\nOslo"],
  ])("%s as %s, also in a JSON string", ([text, spelt]) => {
    const own = new Pattern(text);
    expect(String(blank(Buffer.from(`(${spelt})`), own, "text").bytes)).toMatch(/^\([* ;]+\)$/);
    expect(JSON.parse(String(blank(Buffer.from(JSON.stringify([`(${spelt})`])), own).bytes))[0]).toMatch(/^\(\*+\)$/);
  });

  test.for(["utf-32le", "utf-32be"])("in %s", (encoding) => {
    const { bytes } = blank(iconv.encode("😀 user=𠮷田 Kari;", encoding), new Pattern("𠮷田 kari"), "text");
    expect(bytes).toEqual(iconv.encode("😀 user=** ****;", encoding));
  });

  test("in a log's own encoding, and when it is long", () => {
    const bytes = iconv.encode("user=Иван Петров;", "windows-1251");
    expect(String(blank(bytes, new Pattern("иван петров").in("windows-1251"), "text").bytes)).toBe("user=**** ******;");
    const key = "aB3/".repeat(250);
    expect(String(blanked(`["${key}"]`, key).bytes)).toBe(`["${"*".repeat(1000)}"]`);
    const prose = "Ёй".repeat(20);
    expect(String(blanked(`["${prose}Ёй!"]`, `${prose}!`).bytes)).toBe(`["Ёй${"*".repeat(81)}"]`);
  });
});

test("the sieve catches every mix of spellings, whichever bytes are common and wherever chunks end", async () => {
  const text = "Kjø@7 xq";
  const { sieve } = new Pattern(text);
  const spelt = [...text].map((each) => {
    const inBytes = spellingsOf(each, ["utf-8", "windows-1252"]).filter((one) => !/[^\0-\xff]/.test(one));
    return fc.constantFrom(...inBytes.flatMap((one) => [one, one.replace(/[a-z]/g, (letter) => letter.toUpperCase())]));
  });
  const filler = fc.constantFrom(" ", "k", "\\ - ", "@ j", `${"-".repeat(900)}%`);
  const ways = new Set<boolean>();
  await fc.assert(
    fc.asyncProperty(fc.tuple(...spelt), filler, fc.nat(60), async (characters, fill, shift) => {
      async function* around(middle: string) {
        const bytes = Buffer.from("".padEnd(4000 - shift, fill) + middle + "".padEnd(4000, fill), "latin1");
        yield* [bytes.subarray(0, 4000), bytes.subarray(4000)];
      }
      expect(await catchesIn(sieve, around(""))).toBe(false);
      ways.add(sieve.anchors.some(({ time }) => time < 1 / sieve.run));
      expect(await catchesIn(sieve, around(characters.join("")))).toBe(true);
      expect(await catchesIn(sieve, around('"bodyBase64":"'))).toBe(true);
      for (const [at, anchor] of sieve.anchors.entries()) anchor.time = (at + shift) % 5 ? 1 : 0;
    }),
    { seed: 21, numRuns: 1000 },
  );
  expect(ways.size).toBe(2);
});

test("threads rule out only the files that are there and lack the text", async () => {
  const lake = scratch();
  const paths = Array.from({ length: 120 }, (_, at) => `${at}.json`);
  // The text lies across the end of the first read, at each of its characters.
  for (const [at, path] of paths.entries())
    put(lake, `archive/${path}`, " ".repeat((1 << 18) - (at >> 2)) + (at % 4 ? "ann@example.com" : "kari@example.com"));
  const { sieve } = new Pattern("kari@example.com");
  const clean = await siftedOut(folderLake(lake).archive, [...paths, "missing.json"], sieve, () => {});
  expect(clean).toEqual(paths.filter((_, at) => at % 4));
});

test("JSON stays JSON, only the text changes, and its places bring the same about", () => {
  const piece = fc.constantFrom("nora@x.no", "NORA@X.NO", "ora@x.no", "\n", "\\", '"', "é", "😀", " ", "n", "{");
  const string = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(""));
  const value = fc.letrec((tie) => ({
    value: fc.oneof(
      { depthSize: "small" },
      string,
      fc.integer(),
      fc.array(tie("value")),
      fc.dictionary(string, tie("value")),
    ),
  })).value;
  const pattern = new Pattern("nora@x.no");
  fc.assert(
    fc.property(value, fc.constantFrom(0, 2), (output, indent) => {
      const json = JSON.stringify({ value: [{ runId: "r", output }] }, null, indent);
      const { bytes, places } = blank(Buffer.from(json), pattern);
      const expected = json.replace(/\\nora@x\.no|\\.|nora@x\.no/gi, (hit) =>
        hit.length > 2 ? "*".repeat(hit.length) : hit,
      );
      expect(String(bytes)).toBe(expected);
      const again = withPlacesErased(Buffer.from(json).toString("latin1"), undefined, new Map([["r", places]]));
      expect(again).toBe(bytes.toString("latin1"));
    }),
    { seed: 21, numRuns: 200 },
  );
});

test("a number becomes null, also in JSON that a string holds", () => {
  const record = (phone: unknown, text: string) => ({
    runId: "r",
    output: { phone, text, inner: JSON.stringify({ phone }) },
  });
  const { output } = JSON.parse(String(blanked(JSON.stringify(record(4791234567, "call 91234567")), "91234567").bytes));
  expect({ ...output, inner: JSON.parse(output.inner) }).toEqual({
    phone: null,
    text: "call ********",
    inner: { phone: null },
  });
});

test("a text is overwritten at any depth", () => {
  const nested = (value: string) => `{"runId":"r","output":${"[".repeat(5000)}"${value}"${"]".repeat(5000)}}`;
  const { bytes, occurrences, places } = blanked(nested("nora@x.no"), "nora@x.no");
  expect([String(bytes), occurrences[0].structure]).toEqual([nested("*********"), undefined]);
  expect(withPlacesErased(nested("nora@x.no"), undefined, new Map([["r", places]]))).toBe(nested("*********"));
});

test("a text is overwritten across any parts of a log, and its lines are told", async () => {
  const log = (user: string) => `first\n${"x".repeat(700)}\n上 ${user} in\n${user}`;
  const pattern = new Pattern("KARI@example.com");
  await fc.assert(
    fc.asyncProperty(
      fc.uniqueArray(fc.nat(60), { maxLength: 12 }),
      fc.constantFrom("utf-8", "utf-16le"),
      async (cuts, encoding) => {
        const whole = iconv.encode(log("kari@example.com"), encoding);
        const ends = [0, ...cuts.map((cut) => whole.length - 1 - cut).sort((a, b) => a - b), whole.length];
        const parts = ends.slice(1).map((end, at) => ({ packed: gzipSync(whole.subarray(ends[at], end)) }));
        const given = { parts: parts as unknown as FileEntry[], reading: { format: "php", encoding } };
        const results = [];
        for await (const part of blankLog(given, async (entry: any) => entry.packed, pattern)) results.push(part);
        expect(iconv.decode(Buffer.concat(results.map(({ after }) => after)), encoding)).toBe(log("*".repeat(16)));
        expect(results.flatMap(({ occurrences }) => occurrences.map(({ line }) => line))).toEqual([3, 4]);
        expect(results.filter(({ before, after }) => before !== after && before.equals(after))).toEqual([]);
      },
    ),
    { seed: 21, numRuns: 40 },
  );
});

test("an age is counted back on the calendar, and minutes are not taken for months", () => {
  const now = Date.UTC(2028, 2, 31, 12);
  expect(["7y", "1mo", "2w", "1d", "9999y"].map((age) => firstDayToKeep(age, now))).toEqual([
    "2021-03-31",
    "2028-02-29",
    "2028-03-17",
    "2028-03-30",
    "1970-01-01",
  ]);
  for (const age of ["18m", "0d", "7", undefined]) expect(() => firstDayToKeep(age, now)).toThrow("--older-than");
});

test("a landed file is searched in the encodings of the logs, and one that cannot be unpacked is named", async () => {
  const folder = scratch();
  const packed = gzipSync("user=Иван;");
  put(folder, "landing/logs/web/own.log", iconv.encode("user=Иван;", "windows-1251"));
  put(folder, "landing/logs/web/cut.gz", packed.subarray(0, -6));
  put(folder, "landing/logs/web/damaged.gz", Buffer.concat([packed.subarray(0, -8), Buffer.alloc(8)]));
  const pattern = new Pattern("иван");
  pattern.in("windows-1251");
  const { found, problems } = await searchOtherFiles({ lake: folderLake(folder) }, [], undefined, pattern);
  expect(found.map(({ path }) => path).sort()).toEqual(["landing/logs/web/cut.gz", "landing/logs/web/own.log"]);
  expect(problems).toEqual(["landing/logs/web/damaged.gz is a damaged gzip file."]);
});
