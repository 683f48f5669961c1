// One archive, damaged in one way at a time. runledger verify and verify.sh must give the same verdict.
import { createHash } from "node:crypto";
import {
  appendFileSync,
  copyFileSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { commitPath } from "../../src/archive/paths.ts";
import { DAY, dayOf, HOUR } from "../../src/base/time.ts";
import { folderLake } from "../../src/lake/folder.ts";
import { runledger } from "../support/in-process.ts";
import { scratch, start } from "../support/processes.ts";
import { HAS_SHELL_TOOLS } from "../support/tools.ts";
import { simpleRun, T0, world } from "../support/world.ts";

const NEWEST = 8;
/** One commit for each poll. */
const RUNS_ONLY = { definitions: false } as object;
let original: string;
let receipt: string;

beforeAll(async () => {
  const w = world({ settings: RUNS_ONLY });
  for (const factory of [w.adf(), w.synapse()])
    factory.add({ runs: [0, 1, 2, 3, 4, 5].map((day) => simpleRun(T0 + day * DAY - 2 * HOUR, T0 + day * DAY - HOUR)) });
  // The last two commits are heartbeats without files.
  for (let day = 0; day < NEWEST; day++, w.pass(DAY)) await w.collect();
  original = w.lake.location;
  receipt = (await runledger(original, "receipt", "--lake", ".")).stdout;
});

function copy() {
  const lake = scratch();
  cpSync(original, lake, { recursive: true });
  writeFileSync(join(lake, "receipt"), receipt);
  const at = (path: string) => join(lake, "archive", path);
  const commit = (sequence: number) => at(commitPath("sales", sequence));
  const raw = (sequence: number) => at(JSON.parse(readFileSync(commit(sequence), "utf8")).files[0].path);
  const edit = (file: string, from: string | RegExp, to: string) =>
    writeFileSync(file, readFileSync(file, "utf8").replace(from, to));
  const put = (path: string, text = "{}") => {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), text);
  };
  const script = join(
    original,
    "archive/format",
    readdirSync(join(original, "archive/format"))[0] as string,
    "verify.sh",
  );
  /** The exit code, on which both checkers must agree, and what runledger said. */
  const check = async (withReceipt: boolean) => {
    const [ours, shell] = await Promise.all([
      runledger(lake, "verify", "--lake", ".", ...(withReceipt ? ["--receipt", "receipt"] : [])),
      HAS_SHELL_TOOLS && start("bash", [script, "archive", ...(withReceipt ? ["receipt"] : [])], { cwd: lake }).done,
    ]);
    if (shell)
      expect(shell.code, `verify.sh said: ${shell.stdout}${shell.stderr}\nrunledger said: ${ours.stdout}`).toBe(
        ours.code,
      );
    return { ...ours, shellSaid: shell ? shell.stdout : "" };
  };
  return { lake, at, commit, raw, edit, put, check };
}

type Copy = ReturnType<typeof copy>;
const entryOf = (c: Copy) => JSON.stringify(JSON.parse(readFileSync(c.commit(3), "utf8")).files[0]);
const hashOf = (file: string) => createHash("sha256").update(readFileSync(file)).digest("hex");

test("an untouched archive is intact, and verify says what it cannot see without a receipt", async () => {
  const { check } = copy();
  expect(await check(false)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Intact: verified 16 commits.*\nWithout a receipt/),
  });
  expect(await check(true)).toMatchObject({ code: 0, stdout: expect.not.stringContaining("Without a receipt") });
});

test.for<[string, (c: Copy) => void, string]>([
  ["an edited raw file", (c) => c.edit(c.raw(3), "Succeeded", "Cancelled"), "was changed"],
  ["a deleted raw file", (c) => rmSync(c.raw(3)), "is missing"],
  ["a truncated raw file", (c) => truncateSync(c.raw(3), 100), "has 100 bytes"],
  [
    "an edited format text",
    (c) => appendFileSync(c.at(`format/${readdirSync(c.at("format"))[0]}/README.md`), "x"),
    "README.md has",
  ],
  [
    "an edited commit",
    (c) => c.edit(c.commit(3), /"time":"\d{4}/, '"time":"2020'),
    "does not have the hash of commit 3",
  ],
  ["an emptied commit", (c) => truncateSync(c.commit(3), 0), "is not a commit"],
  ["a deleted commit", (c) => rmSync(c.commit(3)), "000000000003.json is missing"],
  ["a deleted first commit", (c) => rmSync(c.commit(1)), "000000000001.json is missing"],
  [
    "reordered commits",
    (c) => {
      renameSync(c.commit(3), c.at("x"));
      renameSync(c.commit(4), c.commit(3));
      renameSync(c.at("x"), c.commit(4));
    },
    "it says that it is commit 4",
  ],
  [
    "a commit from another source",
    (c) => copyFileSync(c.at(commitPath("dw", NEWEST)), c.commit(NEWEST)),
    "belongs to another source",
  ],
  ["a tail cut past its raw files", (c) => [5, 6, 7, 8].map((n) => rmSync(c.commit(n))), "newest commits were removed"],
  ["a removed ledger", (c) => rmSync(c.at("ledger/sales"), { recursive: true }), "newest commits were removed"],
  [
    "a wrong size",
    (c) => c.edit(c.commit(NEWEST), '"files":[]', `"files":[${entryOf(c).replace('"size":', '"size":1')}]`),
    "was archived with 1",
  ],
  ["a commit without a time", (c) => c.edit(c.commit(NEWEST), '"time":', '"when":'), 'its "time" is missing'],
  ["junk at the next number", (c) => c.put(commitPath("sales", NEWEST + 1), "junk"), "runledger repair --source sales"],
  [
    "junk at a far number",
    (c) => c.put(commitPath("sales", 999_999_999_999), "junk"),
    "so is every commit up to 999999999998",
  ],
])("both checkers catch %s", async ([, damage, words]) => {
  const c = copy();
  damage(c);
  expect(await c.check(false)).toMatchObject({ code: 1, stdout: expect.stringContaining(words) });
});

test.for<[string, (c: Copy) => void]>([
  ["a cut tail", (c) => rmSync(c.commit(NEWEST))],
  ["an edited newest commit", (c) => c.edit(c.commit(NEWEST), /"time":"\d{4}/, '"time":"2020')],
  [
    "a removed source",
    (c) =>
      ["ledger/sales", "raw/pipeline_runs/source=sales", "raw/activity_runs/source=sales"].map((path) =>
        rmSync(c.at(path), { recursive: true }),
      ),
  ],
  [
    "a consistent rewrite",
    (c) => {
      const before = hashOf(c.raw(3));
      c.edit(c.raw(3), "Succeeded", "Cancelled");
      c.edit(c.commit(3), `"${before}"`, `"${hashOf(c.raw(3))}"`);
      for (let n = 4; n <= NEWEST; n++)
        c.edit(c.commit(n), /"previous":"\w+"/, `"previous":"${hashOf(c.commit(n - 1))}"`);
    },
  ],
])("only a receipt exposes %s", async ([, damage]) => {
  const c = copy();
  damage(c);
  expect((await c.check(false)).code).toBe(0);
  expect(await c.check(true)).toMatchObject({ code: 1, stdout: expect.stringContaining("receipt") });
});

test("a crash's leftovers and foreign files are named, and are no damage", async () => {
  const c = copy();
  const strays = [3, NEWEST + 1].map(
    (n) => `raw/pipeline_runs/source=sales/date=2026-10-14/00000000000${n}-0123456789abcdef.json`,
  );
  strays.push(
    "raw/pipeline_runs/source=new/date=2026-10-14/000000000001-0123456789abcdef.json",
    "notes.txt",
    "raw/junk",
    "ledger/sales/0/.DS_Store",
  );
  for (const path of strays) c.put(path);
  c.put("notifications/teams-url/started/note.json");
  mkdirSync(c.at("ledger/sales/1"));
  const { code, stdout, shellSaid } = await c.check(true);
  expect(code).toBe(0);
  expect(stdout + shellSaid).not.toContain("notifications/");
  for (const path of strays) expect(stdout).toContain(`archive/${path} is in no commit`);
});

test("every fault is reported, each with its path and what to do", async () => {
  const c = copy();
  const paths = [c.raw(2), c.raw(5), c.commit(3)];
  for (const path of paths) rmSync(path);
  const { faults } = (await runledger(c.lake, "verify", "--lake", ".", "--json")).json;
  expect(faults.map(({ path }) => join(c.lake, path)).sort()).toEqual(paths.sort());
  for (const { advice } of faults) expect(advice).toContain("Restore");
});

test("a period is checked by itself", async () => {
  const c = copy();
  rmSync(c.raw(2));
  const verifyDay = (day: number) =>
    runledger(c.lake, "verify", "--lake", ".", "--from", dayOf(T0 + day * DAY), "--to", dayOf(T0 + day * DAY));
  expect((await verifyDay(1)).code).toBe(1);
  expect(await verifyDay(5)).toMatchObject({ code: 0, stdout: expect.stringContaining("10 commits and 4 files") });
});

test.for([
  ["CRLF and a byte order mark", (text: string) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`)],
  [
    "UTF-16, as PowerShell 5 redirects",
    (text: string) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}\r\n`, "utf16le"),
  ],
  [
    "capitals, stars and backslashes",
    (text: string) => text.replace(/^\w+ {2}/gm, (hash) => `${hash.trim().toUpperCase()} *`).replaceAll("/", "\\"),
  ],
] as const)("a receipt saved with %s works as the plain one does", async ([, save]) => {
  const c = copy();
  writeFileSync(join(c.lake, "receipt"), save(receipt));
  expect((await c.check(true)).code).toBe(0);
  rmSync(c.commit(NEWEST));
  expect((await c.check(true)).code).toBe(1);
});

test.for(["", "not a receipt\n"])("the receipt %j is refused, and not passed over", async (text) => {
  const c = copy();
  writeFileSync(join(c.lake, "receipt"), text);
  expect(await c.check(true)).toMatchObject({ code: 2, stderr: expect.stringContaining("is not a receipt") });
});

describe("repair", () => {
  const repair = (c: Copy, ...more: string[]) =>
    runledger(c.lake, "repair", "--lake", ".", "--source", "sales", ...more);

  test("skips invalid files only when told to, collecting goes on, and verify mentions it for ever", async () => {
    const c = copy();
    c.put(commitPath("sales", NEWEST + 1), "junk");
    c.put(
      commitPath("sales", NEWEST + 2),
      readFileSync(c.commit(2), "utf8").replace('"sequence":2', `"sequence":${NEWEST + 2}`),
    );
    const w = world({ lake: folderLake(c.lake), start: T0 + 9 * DAY, settings: RUNS_ONLY });
    w.adf().add({ runs: [simpleRun(T0 + 8 * DAY, T0 + 8.5 * DAY, { id: "after" })] });
    expect((await w.collect())[0]?.problems[0]).toContain("runledger verify");
    expect((await repair(c)).code).toBe(1);
    expect((await c.check(false)).code).toBe(1);

    expect((await repair(c, "--yes")).code).toBe(0);
    expect(await w.sync()).toEqual([]);
    expect(
      await w.rows(
        "select count(*) as n, count(*) filter (run_id = 'after') as after from pipeline_runs where source = 'sales'",
      ),
    ).toEqual([{ n: 7, after: 1 }]);
    const { code, stdout } = await c.check(true);
    expect([code, stdout.match(/is not a valid commit, and the repair in commit 11 skipped it/g)?.length]).toEqual([
      0, 2,
    ]);

    c.put(commitPath("sales", NEWEST + 1), "other junk");
    expect((await c.check(false)).code).toBe(1);
  });

  test("will not hide damage inside the ledger", async () => {
    const c = copy();
    rmSync(c.commit(4));
    expect(await repair(c, "--yes")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("only skips invalid files at the end"),
    });
  });

  test("answers at once when junk stands far past the end", async () => {
    const c = copy();
    c.put(commitPath("sales", 999_999_999_999), "junk");
    expect((await repair(c, "--yes")).code).toBe(1);
    expect((await runledger(c.lake, "rebuild", "--lake", ".")).code).toBe(1);
  });
});
