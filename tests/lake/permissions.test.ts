import { chmodSync, chownSync, lstatSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { HOUR } from "../../src/base/time.ts";
import { editConfig } from "../../src/config/edit.ts";
import { openLake } from "../../src/config/open-lake.ts";
import { runledger, scratch } from "../support/processes.ts";
import { NO_CREDENTIAL, simpleRun, T0, world } from "../support/world.ts";

const modeOf = (...path: string[]) => (lstatSync(join(...path)).mode & 0o7777).toString(8);
/** The different modes of a folder and of everything in it. */
const modesIn = (...path: string[]) =>
  [...new Set(["", ...readdirSync(join(...path), { recursive: true })].map((name) => modeOf(...path, name)))].sort();
const [PRIVATE, SHARED] = [
  ["600", "700"],
  ["2750", "640"],
];
const OTHER_GROUP = process.getuid?.() === 0 ? 54321 : process.getgroups?.().find((gid) => gid !== process.getgid());

async function write(root: string, name = "new") {
  const lake = await openLake(root, NO_CREDENTIAL);
  await lake.archive.create(`ledger/${name}/file`, [Buffer.from("raw")]);
  await lake.tables.replace(`${name}/file`, Buffer.from("masked"));
  await lake.tables.move(`${name}/file`, `${name}/moved/file`);
  await (await lake.tables.tryLock(name))?.release();
}

function folderWith(mode: number, files: string[] = [], root = join(scratch(), "lake")) {
  mkdirSync(root);
  for (const file of files) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), "");
  }
  for (const entry of readdirSync(root, { recursive: true, withFileTypes: true }))
    chmodSync(join(entry.parentPath, entry.name), entry.isDirectory() ? 0o755 : 0o644);
  chmodSync(root, mode);
  return root;
}

describe.skipIf(process.platform === "win32")("local files", () => {
  test("a new lake is its owner's alone", async () => {
    const root = join(scratch(), "new", "lake");
    await write(root);
    expect(modesIn(root)).toEqual(PRIVATE);
  });

  test.for(["755", "775", "750", "777"])(
    "opening an old lake closes it, but not its folder of mode %s",
    async (mode) => {
      const files = ["archive/ledger/a", "tables/t/a", "receipts/a.sha256", "landing/a", "notes"];
      const root = folderWith(Number.parseInt(mode, 8), files);
      symlinkSync(join(root, "notes"), join(root, "archive/ledger/link"));
      await openLake(root, NO_CREDENTIAL);
      for (const name of ["tables", "receipts"]) expect(modesIn(root, name)).toEqual(PRIVATE);
      const modes = ["archive", "archive/ledger/a", "", "landing", "notes"].map((name) => modeOf(root, name));
      expect(modes).toEqual(["700", "600", mode, "755", "644"]);
    },
  );

  test("folders that only have a lake's names are left alone", async () => {
    const root = folderWith(0o755, ["archive/photo.jpg", "tables/prices.csv", "receipts/taxi.pdf"]);
    await openLake(root, NO_CREDENTIAL);
    expect(modesIn(root)).toEqual(["644", "755"]);
  });

  test("a group gets the tables, raw files only by a second step, and loses both with the lake's folder", async () => {
    const root = folderWith(0o700);
    const modes = () => [modesIn(root, "tables"), modesIn(root, "archive")];
    await write(root, "before");
    chmodSync(root, 0o2750);
    await write(root, "shared");
    expect(modes()).toEqual([SHARED, PRIVATE]);
    chmodSync(join(root, "archive"), 0o750);
    await write(root, "raw too");
    expect(modes()).toEqual([SHARED, SHARED]);
    chmodSync(root, 0o700);
    await write(root, "after");
    expect(modes()).toEqual([PRIVATE, PRIVATE]);
  });

  test("a group that may write keeps that, and an archive that was open to everyone is closed", async () => {
    const root = folderWith(0o2775, ["archive/ledger/a"]);
    await write(root);
    expect([modesIn(root, "tables"), modeOf(root, ".staging")]).toEqual([["2770", "660"], "2770"]);
    expect(modesIn(root, "archive")).toEqual(PRIVATE);
  });

  test("a setgid bit that came from the folder above shares nothing", async () => {
    const root = folderWith(0o2755, [], join(folderWith(0o2775), "inner"));
    await write(root);
    expect(modeOf(root, "tables")).toMatch(/700$/);
    expect(modeOf(root, "tables/new/moved/file")).toBe("600");
  });

  test.skipIf(OTHER_GROUP === undefined)("chgrp shares a lake, and its tables get that group", async () => {
    const root = folderWith(0o750, ["archive/ledger/a", "tables/t/a"]);
    chownSync(root, -1, OTHER_GROUP);
    await write(root);
    expect([modesIn(root, "tables"), modesIn(root, "archive")]).toEqual([SHARED, PRIVATE]);
    for (const file of ["t/a", "new/moved/file"]) expect(lstatSync(join(root, "tables", file)).gid).toBe(OTHER_GROUP);
  });

  test("what commands write is its owner's alone, also in place of an open file", { tags: "long" }, async () => {
    const w = world();
    w.adf().add({ runs: [simpleRun(T0 - 2 * HOUR, T0 - HOUR)] });
    await w.sync();
    const out = folderWith(0o700, ["old.csv", "old.parquet", "runledger.json.partial"]);
    for (const args of [
      ["query", "from pipeline_runs", "--output", "old.csv"],
      ["query", "from pipeline_runs", "--output", "old.parquet"],
      ["export", "new/bundle", "--from", "2026-01-01"],
      ["powerbi", "report"],
    ])
      expect(await runledger(out, ...args, "--lake", w.lake.location)).toMatchObject({ code: 0 });
    await editConfig(join(out, "runledger.json"), [[["lake"], "lake"]]);
    expect(modesIn(out)).toEqual(PRIVATE);
  });
});
