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
