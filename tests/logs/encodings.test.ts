import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { decodeText } from "../../src/base/text-file.ts";
import { runledger } from "../support/in-process.ts";
import { logWorld } from "../support/logs.ts";

const record = (text: string) => `[02-Apr-2026 08:00:00 UTC] ${text}\n`;
const MESSAGES = "select message from php_errors order by log_line";

test("a line that is not valid suffers alone, and import and status name it and --encoding", async () => {
  const w = logWorld();
  const parts = [record("Müller"), iconv.encode(record("café"), "latin1"), record("\uFFFD as written"), record("Åse")];
  w.write("a.log", Buffer.concat(parts.map((part) => Buffer.from(part))));
  const warning = /a\.log: line 2 is not valid UTF-8.*--encoding/s;
  expect(await runledger(w.folder, "import", "a.log", "--source", "logs")).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(warning),
  });
  expect((await runledger(w.folder, "status")).stdout).toMatch(warning);
  expect((await runledger(w.folder, "query", MESSAGES, "--json")).json.map(({ message }) => message)).toEqual([
    "Müller",
    "caf\uFFFD",
    "\uFFFD as written",
    "Åse",
  ]);
});

test("naming the encoding mends an archived file, which keeps it as it grows", async () => {
  const w = logWorld();
  const log = (lines: number) => iconv.encode(record("5 € für").repeat(lines), "windows-1252");
  await w.add("a.log", log(2));
  expect((await w.add("a.log", log(3))).warning).toMatch(/^line 1 and 2 more are not valid/);
  expect(await w.add("a.log", log(3), { encoding: "windows-1252" })).toMatchObject({ outcome: "corrected" });
  expect(await w.add("a.log", log(4))).toMatchObject({ outcome: "grown", warning: undefined });
  expect((await w.values(MESSAGES)).flat()).toEqual(Array(4).fill("5 € für"));
});

test("a byte order mark goes before the encoding that was named", async () => {
  const w = logWorld();
  for (const encoding of ["utf-8", "utf-16le", "utf-16be"])
    await w.add(encoding, iconv.encode(record(`Größe ${encoding}`), encoding, { addBOM: true }), { encoding: "cp850" });
  expect((await w.values(MESSAGES)).flat().sort()).toEqual(["Größe utf-16be", "Größe utf-16le", "Größe utf-8"]);
});

test("a whole file in windows-1252 keeps its euro signs", () => {
  expect(decodeText(Buffer.from([0x80, 0x92]), "windows-1252")).toBe("€’");
});
