// The commands that read, on the demo's lake, in a folder whose name is awkward for SQL and for wildcards.
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import stringWidth from "string-width";
import { beforeAll, describe, expect, test } from "vitest";
import { CATALOGUE } from "../../src/cli/catalogue/index.ts";
import { PLANTED_SECRET } from "../../src/simulator/estate.ts";
import { runledger } from "../support/in-process.ts";
import { CLI, scratch, start } from "../support/processes.ts";

let folder: string;
let demo;
const cli = (...args: string[]) => runledger(folder, ...args, "--lake", "demo-lake");
const rows = async (sql: string) => (await cli("query", sql, "--json")).json;

beforeAll(async () => {
  folder = join(scratch(), "it's [a] lake");
  mkdirSync(folder);
  demo = await runledger(folder, "demo");
});

test("the demo collects, verifies, shows the grid, and suggests commands that work", { tags: "long" }, async () => {
  expect(demo).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(
      /caught up[\s\S]*Intact[\s\S]*Pipeline +Start \(UTC\) +Duration +Status[\s\S]*Try next/,
    ),
  });
  const suggestions = [...demo.stdout.matchAll(/^ {2}(?:npx )?runledger (.*)$/gm)].map(([, line]) =>
    line.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', "")),
  );
  expect(suggestions.length).toBeGreaterThan(4);
  for (const args of suggestions.filter(([command]) => command !== "serve"))
    expect(await runledger(folder, ...args)).toMatchObject({ code: 0 });
  expect((await runledger(folder, "demo")).code).toBe(0);
});

test("the planted secret is in the raw files, and in no table or output", async () => {
  const [{ run_id }] = await rows("select run_id from pipeline_runs where pipeline_name = 'nightly_load' limit 1");
  expect((await cli("show", run_id, "--raw")).stdout).toContain(PLANTED_SECRET);
  const outputs = await Promise.all(
    ["pipeline_runs", "activity_runs", "trigger_runs"].map((view) => cli("query", view, "--format", "csv")),
  );
  for (const { stdout, stderr } of [...outputs, demo, await cli("show", run_id), await cli("status", "--json")])
    expect(stdout + stderr).not.toContain(PLANTED_SECRET);
  expect(outputs[1]?.stdout).toContain("Password=***;");
});

test.for<[string[], string]>([
  [["--status", "failed,Canceled"], "status in ('Failed', 'Cancelled')"],
  [["--status", "In progress"], "status = 'InProgress'"],
  [
    ["--pipeline", "*_LOAD", "--pipeline", "rückbuchung prüfen"],
    "pipeline_name in ('nightly_load', 'Rückbuchung prüfen')",
  ],
  [["--annotation", "Tier-1"], "pipeline_name in ('nightly_load', 'close_ledger')"],
  [["--trigger", "marts_6h", "--source", "warehouse"], "pipeline_name = 'Refresh marts'"],
  [["--parameter", "company=Müller & Söhne"], "pipeline_name like 'Rück%'"],
  [
    ["--latest", "--pipeline", "nightly_load"],
    "pipeline_name = 'nightly_load' qualify row_number() over (partition by run_group_id order by started_at desc) = 1",
  ],
])("runs %j", async ([args, condition]) => {
  const ids = (list: any[]) => list.map(({ run_id }) => run_id).sort();
  const expected = ids(await rows(`select run_id from pipeline_runs where ${condition}`));
  expect(expected.length).toBeGreaterThan(0);
  expect(ids((await cli("runs", "--json", ...args)).json)).toEqual(expected);
});

test("--from and --to are days in --timezone, and the last day counts", async () => {
  const day = new Date(Date.now() - 5 * 864e5).toISOString().slice(0, 10);
  const runs = (
    await cli("runs", "--json", "--pipeline", "ingest_orders", "--from", day, "--to", day, "--timezone", "Asia/Tokyo")
  ).json;
  expect([runs.length, runs[0].started_at.slice(0, 13)]).toEqual([24, `${day}T14`]);
});

test("filter values stay text", async () => {
  const odd = "x' or 1=1 --\\%\"$[";
  expect(
    (
      await cli(
        "runs",
        "--json",
        "--pipeline",
        odd,
        "--annotation",
        odd,
        "--trigger",
        odd,
        "--parameter",
        `${odd}=${odd}`,
      )
    ).json,
  ).toEqual([]);
  expect((await cli("runs", "--json", "--pipeline", "%")).json).toEqual([]);
});

test.for([80, 100, 140])("grids fit %i columns", { tags: "long" }, async (width) => {
  const [{ run_id }] = await rows(
    "select run_id from pipeline_runs where pipeline_name = 'close_ledger' and status = 'Succeeded' limit 1",
  );
  for (const args of [["runs", "--status", "Failed"], ["status"], ["query", "activity_runs"], ["show", run_id]]) {
    const { stdout } = await runledger(
      { cwd: folder, env: { COLUMNS: String(width) } },
      ...args,
      "--lake",
      "demo-lake",
    );
    const lines = stdout.split("\n").filter((line) => !line.startsWith("Raw file"));
    expect(lines.length).toBeGreaterThan(3);
    expect(lines.filter((line) => stringWidth(line) > width)).toEqual([]);
  }
});

describe("query", () => {
  test("JSON has numbers as numbers, exact to the digit, and times in UTC in any zone", async () => {
    const sql =
      "select 9007199254740993 as big, 1.5 as d, timestamp '2027-01-01 10:00:00.5' as t, date '2027-01-01' as day, [1] as l, {a: null} as s";
    const { stdout } = await start(process.execPath, [CLI, "query", sql, "--json", "--lake", "demo-lake"], {
      cwd: folder,
      env: { TZ: "America/Chicago" },
    }).done;
    expect(stdout).toBe(
      '[\n{"big":9007199254740993,"d":1.5,"t":"2027-01-01T10:00:00.500000Z","day":"2027-01-01","l":[1],"s":{"a":null}}\n]\n',
    );
  });

  test("CSV cells never become formulas, and control characters never reach a terminal", async () => {
    expect(
      (await cli("query", "select '=1+1' as \"@a\", -5 as n, ' -x' as m, 'a;=b' as s", "--format", "csv")).stdout,
    ).toBe("'@a,n,m,s\r\n'=1+1,-5,' -x,\"a;=b\"\r\n");
    expect((await cli("query", "select chr(27) || '[2J' as a")).stdout).toBe("a\n\uFFFD[2J\n");
  });

  test("a file's extension chooses its format, and a failing query leaves the file alone", async () => {
    await cli("query", "select 'é' as a; -- one row", "--output", "out.parquet");
    await cli("query", "from 'out.parquet'", "--output", "out.csv");
    expect((await cli("query", "select error('no')", "--output", "out.csv")).code).toBe(2);
    expect(readFileSync(join(folder, "out.csv"), "utf8")).toBe("\uFEFFa\r\né\r\n");
  });

  test.for([
    "copy (select 1) to 'written.csv'",
    "with x as (copy (select 1) to 'written.csv') from x",
    "select 1; copy (select 1) to 'written.csv'",
    "attach 'written.db'",
    "from query('select 1')",
    "install httpfs",
  ])("cannot change anything: %s", async (sql) => {
    expect(await cli("query", sql)).toMatchObject({ code: 2, stderr: expect.stringContaining("one SELECT statement") });
    expect(readdirSync(folder).filter((name) => name.startsWith("written"))).toEqual([]);
  });
});

test.for<[string[], number, string]>([
  [["query", "select nope from pipeline_runs"], 2, "The views are: activity_"],
  [["query", "missing.sql"], 2, "there is no such file"],
  [["query", "select 1", "--output", "demo-lake/tables/x.csv"], 2, "inside the lake"],
  [["runs", "--status", "Faild"], 2, "Use Succeeded, Failed"],
  [["runs", "--source", "nope"], 2, "The sources are: demo-servers, finance, lakehouse, sales, warehouse"],
  [["runs", "--from", "01/02/2026"], 2, "Use 2027-01-31"],
  [["runs", "--from", "2026-02-30"], 2, "not a date or time"],
  [["runs", "--timezone", "Oslo"], 2, "Europe/Oslo"],
  [["runs", "--limit", "0"], 2, "whole number"],
  [["show", "no-such-run"], 2, 'no run "no-such-run"'],
  [["rnus"], 2, "Did you mean runs?"],
])("%j is refused in words", async ([args, code, words]) => {
  expect(await cli(...args)).toMatchObject({ code, stdout: "", stderr: expect.stringContaining(words) });
});

test.for(["status", "runs", "verify", "receipt", "rebuild"])(
  "%s on a lake that is not there exits 3 and creates nothing",
  async (command) => {
    const empty = scratch();
    expect(await runledger(empty, command)).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("There is no archive in"),
    });
    expect(readdirSync(empty)).toEqual([]);
  },
);

test("every command has examples, and they use only options that it has", () => {
  for (const { options, examples } of Object.values(CATALOGUE).flat()) {
    const known = ["--lake", "--config", ...options.map(({ long }) => long)];
    expect(examples.length).toBeGreaterThan(0);
    for (const flag of examples.join(" ").match(/--[a-z-]+/g) ?? []) expect(known).toContain(flag);
  }
});
