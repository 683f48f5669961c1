import { createHash } from "node:crypto";
import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { DAY, HOUR } from "../../src/base/time.ts";
import { estate, PLANTED_SECRET } from "../../src/simulator/estate.ts";
import { runledger } from "../support/in-process.ts";
import { scratch, start } from "../support/processes.ts";
import { HAS_SHELL_TOOLS } from "../support/tools.ts";
import { simpleRun, T0, world } from "../support/world.ts";

const NASTY = '=HYPERLINK("x")<script>alert(1)</script>';
const TOKYO_DAY = ["--from", "2026-10-21", "--to", "2026-10-21", "--timezone", "Asia/Tokyo"];
const DAY_START = Date.UTC(2026, 9, 20, 15);
let lake: string;

beforeAll(async () => {
  const w = world();
  const edge = (id: string, at: number, lasts = HOUR) => simpleRun(at, at + lasts, { id, pipeline: NASTY });
  const runs = [
    edge("before", DAY_START - 1),
    edge("first", DAY_START),
    edge("last", DAY_START + DAY - 1, 3 * DAY),
    edge("after", DAY_START + DAY),
  ];
  w.adf()
    .add(estate("sampler", { seed: 2, from: T0, to: T0 + 12 * DAY, present: T0 }))
    .add({ runs });
  w.synapse();
  for (let day = 0; day < 13; day++, w.pass(DAY)) await w.collect();
  lake = w.lake.location;
});

const originals = new Map<string, { folder: string; result: Awaited<ReturnType<typeof runledger>> }>();

/** Each bundle is made once, and each test gets a copy of its own. */
async function exported(...args: string[]) {
  const folder = originals.get(args.join())?.folder ?? join(scratch(), "bundle");
  const result =
    originals.get(args.join())?.result ??
    (await runledger(lake, "export", folder, "--lake", ".", "--source", "sales", ...args));
  originals.set(args.join(), { folder, result });
  const bundle = join(scratch(), "bundle");
  if (existsSync(folder)) cpSync(folder, bundle, { recursive: true });
  const files = existsSync(bundle)
    ? readdirSync(bundle, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
    : [];
  const paths = files.map((entry) =>
    join(entry.parentPath, entry.name)
      .slice(bundle.length + 1)
      .replaceAll("\\", "/"),
  );
  const check = (...more: string[]) => start("bash", [join(bundle, "check.sh"), ...more], { cwd: lake }).done;
  return {
    ...result,
    bundle,
    paths,
    check,
    read: (path: string) => readFileSync(join(bundle, path), "utf8"),
  };
}

test("a bundle is a complete and valid bag, and needs no tables", async () => {
  const { code, stderr, paths, read } = await exported(...TOKYO_DAY);
  expect([code, stderr]).toEqual([0, expect.stringContaining("can hold secrets and other pipelines' runs")]);
  expect(read("bagit.txt")).toBe("BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n");
  const manifest = (wanted: string[]) =>
    wanted
      .sort()
      .map((path) => `${createHash("sha256").update(read(path)).digest("hex")}  ${path}\n`)
      .join("");
  const payload = paths.filter((path) => path.startsWith("data/"));
  expect(read("manifest-sha256.txt")).toBe(manifest(payload));
  expect(read("tagmanifest-sha256.txt")).toBe(manifest(paths.filter((path) => !/^(data\/|tagmanifest)/.test(path))));
  expect(read("bag-info.txt")).toContain(
    `Payload-Oxum: ${payload.reduce((sum, path) => sum + Buffer.byteLength(read(path)), 0)}.${payload.length}\n`,
  );
  expect(paths.filter((path) => /source=dw|ledger\/dw|date=2026-10-1/.test(path))).toEqual([]);
});

test("runs are chosen by their start in the zone, and each row's raw file is there", async () => {
  const { read, paths } = await exported(...TOKYO_DAY, "--pipeline", "=HYPER*");
  const lines = read("data/pipeline_runs.csv").trimEnd().split("\r\n");
  expect(lines.map((line) => line.split(",")[1])).toEqual(["run_id", "first", "last"]);
  expect(lines[2]).toContain("Succeeded");
  for (const path of (read("data/pipeline_runs.csv") + read("data/activity_runs.csv")).match(/raw\/[^,]+/g) ?? [])
    expect(paths).toContain(`data/archive/${path}`);
  expect(read("data/pipeline_runs.csv")).toMatch(/^\uFEFFsource,.*,"'=HYPERLINK/s);
  expect(read("data/report.html")).toContain("The archive covers the whole period. Of 2 runs, 2 succeeded");
  expect(read("data/report.html")).not.toMatch(/<script|src=|href=/);
});

test("with --no-raw the planted secret is nowhere, and time outside the archive shows as a gap", async () => {
  const { read, paths, check, stderr } = await exported("--no-raw", "--from", "2026-01-01");
  expect(stderr).toBe("");
  expect(paths.filter((path) => read(path).includes(PLANTED_SECRET) || path.includes("/raw/"))).toEqual([]);
  expect(read("data/pipeline_runs.csv")).toContain('""db_password"":""***""');
  expect(read("data/coverage.csv")).toContain("before the archive");
  if (HAS_SHELL_TOOLS) expect((await check()).code).toBe(0);
});

test("verify, a bundle's checker and query gaps say which part of a period lies outside the archive", async () => {
  const period = ["--from", "2026-07-01", "--to", "2026-09-30"];
  const run = (...args: string[]) => runledger(lake, ...args, "--lake", ".", "--source", "sales");
  const verified = await run("verify", ...period);
  expect([verified.code, verified.stdout]).toEqual([
    0,
    expect.stringMatching(
      /^Intact.*not fully covered:\ngap +sales, from 2026-07-01 00:00:00 to 2026-08-30 \S+ before the archive/,
    ),
  ]);
  if (HAS_SHELL_TOOLS)
    expect((await (await exported(...period, "--no-raw")).check()).stdout).toMatch(
      /NOT COVERED: sales, from 2026-07-01T00:00:00.000Z to 2026-08-30T\S+ before the archive\.\nINTACT/,
    );
  await run("rebuild");
  const gaps = (await run("query", "gaps", "--from", "2026-07-01", "--to", "2026-10-31", "--json")).json;
  expect(gaps.map(({ state, from_at, to_at }) => [state, from_at.slice(0, 10), to_at.slice(0, 10)])).toEqual([
    ["before the archive", "2026-07-01", "2026-08-30"],
    ["pending", "2026-10-26", "2026-10-26"],
    ["not yet collected", "2026-10-26", "2026-11-01"],
  ]);
});

describe.runIf(HAS_SHELL_TOOLS)("check.sh", () => {
  test("passes an untouched bundle, also against a receipt from the archive", async () => {
    const { check, bundle } = await exported(...TOKYO_DAY);
    expect(await check()).toMatchObject({ code: 0, stdout: expect.stringMatching(/sales is covered .*\nINTACT/) });
    writeFileSync(`${bundle}.sha256`, (await runledger(lake, "receipt", "--lake", ".")).stdout);
    expect((await check(`${bundle}.sha256`)).code).toBe(0);
  });

  test.for<[string, (file: (pattern: RegExp) => string) => void, boolean]>([
    ["an edited CSV", (file) => appendFileSync(file(/pipeline_runs.csv/), "x"), false],
    ["an added file", (file) => writeFileSync(`${file(/report.html/)}.bak`, ""), false],
    ["a raw file of the period that was left out", (file) => rmSync(file(/pipeline_runs.*date=2026-10-21/)), true],
    ["an edited raw file", (file) => appendFileSync(file(/date=2026-10-21/), " "), true],
    ["a ledger that begins too late", (file) => [1, 2, 3].map(() => rmSync(file(/ledger/))), true],
  ])("fails %s", async ([, tamper, remakesManifests]) => {
    const { check, bundle, paths } = await exported(...TOKYO_DAY);
    tamper((pattern) =>
      join(bundle, paths.sort().find((path) => pattern.test(path) && existsSync(join(bundle, path))) ?? "not found"),
    );
    const remake =
      "find data -type f -exec sha256sum {} + > manifest-sha256.txt && sha256sum manifest-sha256.txt > tagmanifest-sha256.txt";
    if (remakesManifests) await start("bash", ["-c", remake], { cwd: bundle }).done;
    expect((await check()).code).toBe(1);
  });
});

test("damage stops an export and leaves nothing; a full folder and no choice among several sources are refused", async () => {
  const [copy, target] = [scratch(), scratch()];
  cpSync(lake, copy, { recursive: true });
  rmSync(join(copy, "archive/raw/trigger_runs/source=sales/date=2026-10-21"), { recursive: true });
  expect(
    await runledger(copy, "export", join(target, "b"), "--lake", ".", "--source", "sales", ...TOKYO_DAY),
  ).toMatchObject({ code: 1, stderr: expect.stringContaining("is missing") });
  expect(readdirSync(target)).toEqual([]);
  expect((await runledger(lake, "export", copy, "--lake", ".", "--source", "sales")).stderr).toContain("is not empty");
  expect((await runledger(lake, "export", target, "--lake", ".")).stderr).toContain("choose with --source: dw, sales");
});
