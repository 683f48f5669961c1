// Each shared figure, asked of the command line, the monitor and Power BI's views. The values were worked out by hand.
import { afterAll, beforeAll, expect, test } from "vitest";
import { type RunningMonitor, startMonitor } from "../../src/monitor/server.ts";
import { awkwardEstate, NOW } from "../support/awkward-estate.ts";
import { runledger } from "../support/in-process.ts";
import { pageUrl } from "../support/monitor.ts";
import type { World } from "../support/world.ts";

let w: World;
let monitor: RunningMonitor;

beforeAll(async () => {
  const estate = await awkwardEstate();
  expect(estate.problems).toEqual([expect.stringContaining("403 AuthorizationFailed")]);
  w = estate.w;
  monitor = await startMonitor(await w.context(), { port: 0 });
});
afterAll(() => monitor.close());

const cli = (...args: string[]) => runledger({ now: NOW }, ...args, "--lake", w.lake.location);
const json = async (...args: string[]) => (await cli(...args, "--json")).json;
const report = async (sql: string) => (await w.rows(sql)).map(Object.values);
const pick = (rows, ...names: string[]) => rows.map((row) => names.map((name) => row[name]));

async function page(path: string, filters = {}) {
  const response = await fetch(pageUrl(monitor.url, `${path}?${new URLSearchParams(filters)}`));
  expect(response.status).toBe(200);
  return response.text();
}
const words = (html: string) =>
  html
    .replace(/<[^>]*>/g, " ")
    .replace(/\s+/g, " ")
    .trim();
const tile = (html: string, label: string) => new RegExp(`<span>${label}</span><strong[^>]*>([^<]*)`).exec(html)?.[1];
const card = (html: string, title: string) =>
  new RegExp(`aria-label="${title}">(.*?)</section>`, "s").exec(html)?.[1] ?? "";
/** The run that each row of a grid leads to. */
const runsIn = (html: string) =>
  [...html.matchAll(/<tr><td[^>]*><a href="\/run\?[^"]*id=([\w-]+)/g)].map(([, id]) => id);

test("30 days hold the same 18 runs, a queued one among them, and 9 successes to 7 failures", async () => {
  const [runs, sources, overview] = await Promise.all([
    json("runs", "--from", "30d", "--source", "sales"),
    json("query", "sources", "--from", "30d", "--source", "sales"),
    page("/", { from: "30d", source: "sales" }),
  ]);
  expect([runs.length, runs[0].run_id]).toEqual([18, "queued"]);
  expect(sources).toMatchObject([{ runs: 18, failed: 7, still_open: 1, success_percent: 56.2 }]);
  expect(["Runs", "Failed", "Success rate", "Running now"].map((label) => tile(overview, label))).toEqual([
    "18",
    "7",
    "56.2%",
    "1",
  ]);
  expect(
    await report("select count(*), avg(success) from report_runs where source = 'sales' and run_id <> 'stage-1'"),
  ).toEqual([[18, 9 / 16]]);
});

test("the median is of the runs that succeeded", async () => {
  expect(tile(await page("/pipeline", { in: "sales", name: "load_table" }), "Median duration")).toBe("00:25:00");
  expect(
    await json("query", "select median_duration_ms from pipeline_days where pipeline_name = 'load_table'"),
  ).toEqual([{ median_duration_ms: 25 * 60_000 }]);
  expect(await report("select median(succeeded_ms) from report_runs where pipeline_key = 'sales/load_table'")).toEqual([
    [25 * 60_000],
  ]);
});

test("failing now goes by the last finish, sees one failed child among three, and has no period", async () => {
  const failing = ["night", "load-orders", "broken-long", "tables", "month-end"];
  expect(pick(await json("query", "failing-now"), "run_id").flat()).toEqual(failing);
  expect(runsIn(card(await page("/", { from: "1h" }), "Failing now"))).toEqual(failing);
});

test("a child is triggered by its parent's name, to read, filter and sort by", async () => {
  const children = ["load-orders", "load-prices", "load-stock"];
  const [runs, starts] = await Promise.all([
    json("runs", "--trigger", "Nightly_*"),
    json("query", "started-by", "load_*"),
  ]);
  expect(pick(runs, "run_id").flat().sort()).toEqual(children);
  expect(starts).toMatchObject([{ trigger_label: "nightly_load", runs: 3 }]);
  expect(runsIn(await page("/runs", { trigger: "nightly_load" })).sort()).toEqual(children);
  expect(
    runsIn(await page("/runs", { sort: "-trigger_label" }))
      .slice(2, 5)
      .sort(),
  ).toEqual(children);
  expect(
    (await report("select run_id from report_runs where triggered_by = 'nightly_load' order by 1")).flat(),
  ).toEqual(children);
});

test("a question about a child finds its failure, an incident counts once, and an unknown name is refused", async () => {
  const [child, both, errors, unknown, healthy] = await Promise.all([
    json("query", "what-failed", "load_table"),
    json("query", "what-failed", "*load*"),
    json("query", "common-errors", "load_table"),
    cli("query", "what-failed", "load_tabl_"),
    cli("query", "what-failed", "stage", "--json"),
  ]);
  expect([child, both].map((rows) => pick(rows, "run_id").flat())).toEqual([["load-orders"], ["night"]]);
  expect(errors).toMatchObject([{ incidents: 1, error_signature: "2200: The file is corrupt" }]);
  expect(unknown).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining('No pipeline in the archive matches "load_tabl_"'),
  });
  expect([healthy.code, healthy.json]).toEqual([0, []]);
  expect(await report("select count(distinct incident_key), count(*) from report_failures")).toEqual([[6, 7]]);
});

test("the cause is found through a loop, a condition and a child, and is not the alert that failed after it", async () => {
  const [shown, text, failed] = await Promise.all([
    json("show", "night"),
    cli("show", "night"),
    json("query", "what-failed", "nightly_load"),
  ]);
  const cause = { cause_pipeline_name: "load_table", cause_activity_name: "Copy file" };
  expect(shown.causes).toMatchObject([{ ...cause, cause_run_id: "load-orders", is_inferred: 0 }]);
  expect(text.stdout).toContain("1 cause\nCopy file in load_table, run load-orders: The file is corrupt\n");
  expect(failed).toMatchObject([{ ...cause, other_causes: 0 }]);
  expect(words(card(await page("/run", { in: "sales", id: "night" }), "Error"))).toMatch(
    /^Error Caused by Copy file in load_table Code 2200/,
  );
  expect(await w.rows("from report_causes where run_key = 'sales/night'")).toMatchObject([cause]);
});

test("a loop that fails for three reasons has three causes, and the one that the service reports is first", async () => {
  const reasons = ["Invalid column name Region", "The sink is full", "Login timeout expired"];
  const signatures = reasons.map((reason) => `2200: ${reason}`).sort();
  const [shown, failed, common, cube] = await Promise.all([
    json("show", "tables"),
    json("query", "what-failed", "tables"),
    json("query", "common-errors", "tables"),
    json("query", "event-count", "tables"),
  ]);
  expect(pick(shown.causes, "cause_error_message", "times")).toEqual(
    reasons.map((reason, index) => [reason, [1, 2, 1][index]]),
  );
  expect(failed).toMatchObject([{ cause_error_message: reasons[0], other_causes: 2 }]);
  expect(pick(common, "error_signature", "incidents")).toEqual(signatures.map((signature) => [signature, 1]));
  expect(pick(cube, "signature", "errors").sort()).toEqual(signatures.map((signature) => [signature, 1]));
  const onPage = words(card(await page("/run", { in: "sales", id: "tables" }), "Error"));
  expect(onPage).toMatch(new RegExp(`3 causes.*${reasons.join(".*")}`));
  expect(onPage).not.toContain("Webhook");
  expect(card(await page("/"), "Failing now")).toContain(`1 of 3 causes: ${reasons[0]}`);
  expect(
    (
      await report("select cause_error_message from report_causes where run_key = 'sales/tables' order by cause_number")
    ).flat(),
  ).toEqual(reasons);
});

test("an activity that failed in a run that succeeded is listed", async () => {
  expect(pick(await json("query", "caught-errors"), "run_id", "activity_name")).toEqual([["patient", "Try"]]);
  expect(words(card(await page("/run", { in: "sales", id: "patient" }), "Activities"))).toContain("Throttled");
  expect(
    await report(
      "select r.run_id, a.activity_name from report_activities as a join report_runs as r using (run_key) where a.status = 'Failed' and r.success = 1",
    ),
  ).toEqual([["patient", "Try"]]);
});

// A staged copy is 10 × 0.10 + 100 × 0.25 = 26, or 51 from October, plus 0.0015 for running it. The Web call adds 0.001
// and reports no meter. The data flow is 8 × 0.34275 + 0.001.
test("costs price each runtime and day, keep every source, and say when they are a lower bound", async () => {
  const [pipelines, labels] = await Promise.all([
    json("query", "cost-by-pipeline", "stage", "--from", "30d"),
    json("query", "cost-by-label", "team", "--to", "2026-10-21"),
  ]);
  expect(pick(pipelines, "runs", "known_cost", "is_lower_bound", "currency")).toEqual([[3, 103.01, 1, "USD"]]);
  expect(pick(labels, "value", "run_month", "known_cost", "is_lower_bound")).toEqual([
    ["finance", "2026-10-01", 51, 1],
    ["(none)", "2026-10-01", 2.74, 0],
    ["finance", "2026-09-01", 78, 0],
  ]);
  expect(tile(await page("/pipeline", { in: "sales", name: "stage" }), "Estimated cost")).toBe("≥ 103.01 USD");
  expect(tile(await page("/run", { in: "sales", id: "stage-3" }), "Estimated cost")).toBe("26.00 USD");
  expect(
    await report(`select label, round(sum(known_cost), 4), sum(incomplete_runs) > 0, min(currency) from report_costs join report_labels using (source)
      where label like 'team%' and run_date <= '2026-10-21' group by label order by label`),
  ).toEqual([
    ["team: (none)", 2.743, false, "USD"],
    ["team: finance", 129.007, true, "USD"],
  ]);
});

test("a source that was always refused is failing, and one that has not answered for three days is stale", async () => {
  const [rows, status] = await Promise.all([json("query", "freshness"), json("status")]);
  const checked = [
    ["depot", "2026-10-23"],
    ["sales", "2026-10-26"],
  ];
  expect(rows.map((row) => [row.source, row.checked_at?.slice(0, 10)])).toEqual([["vault", undefined], ...checked]);
  expect(pick(rows, "health", "is_stale", "problem")).toEqual([
    ["failing", 1, expect.stringContaining("403 AuthorizationFailed")],
    ["stale", 1, null],
    ["ok", 0, null],
  ]);
  expect(status.at(-1)).toMatchObject({ source: "vault", problems: [rows[0].problem] });
  for (const path of ["/", "/archive"])
    expect(words(await page(path))).toMatch(
      /vault is failing .*403 AuthorizationFailed.* runledger doctor .* depot is stale It last answered 3\.5 days ago .* runledger sync .*(Success rate|Verification)/,
    );
  expect(card(await page("/"), "Freshness")).toMatch(/badge bad">vault.*badge warn">depot.*badge good">sales/s);
  const hung = async (source) => words(card(await page("/", { source }), "Hung runs"));
  expect([await hung("depot"), await hung("sales")]).toEqual([
    expect.stringContaining("the tables may lack some"),
    expect.stringContaining("No open run"),
  ]);
  expect(await report("select source, cast(checked_at as date) from report_sources order by 1")).toEqual([
    ...checked,
    ["vault", null],
  ]);
});

test("a run through the repeated hour does not seem to end before it starts", async () => {
  const times = /2026-10-25 02:40:00 \+02:00[\s\S]*2026-10-25 02:20:00 \+01:00/;
  const sql = "select started_at, ended_at from pipeline_runs where run_id = 'night'";
  for (const args of [
    ["query", sql],
    ["show", "night"],
  ])
    expect((await cli(...args, "--timezone", "Europe/Oslo")).stdout).toMatch(times);
  expect(card(await page("/run", { in: "sales", id: "night", timezone: "Europe/Oslo" }), "Details")).toMatch(times);
});

test.for<[string, string[]]>([
  ["failed for CORP\\svc_etl", ["broken-long"]],
  ["corp\\svc_load", ["load-orders", "load-prices", "load-stock"]],
  ["table=stock, account=CORP\\svc_load, batch=B-40417", ["load-stock"]],
  ["table = orders", ["load-orders"]],
  ["08584729CU17", ["night"]],
  ['"batch"', []],
  [".*(", []],
])("search finds what a page shows: %s", async ([search, ids]) => {
  expect(runsIn(await page("/runs", { search })).sort()).toEqual(ids);
});
