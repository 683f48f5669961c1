import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { DAY, HOUR } from "../../src/base/time.ts";
import { check } from "../../src/commands/check.ts";
import { withQuery } from "../../src/commands/query.ts";
import { verifyLake } from "../../src/commands/verify.ts";
import { startMonitor } from "../../src/monitor/server.ts";
import { NEEDS, onRecentRuns, recentSlice } from "../../src/notify/recent.ts";
import { Random } from "../../src/simulator/random.ts";
import { PublishedTables } from "../../src/tables/published-tables.ts";
import { copyOf, runOf, selecting } from "../support/loads.ts";
import { pageUrl } from "../support/monitor.ts";
import { everythingIn } from "../support/tables.ts";
import { T0, world } from "../support/world.ts";

const settings = { retiredTables: [] as object[] };
const w = world({ settings });
const random = new Random(1);
const weekday = (age: number) => new Date(T0 - age * DAY).getUTCDay();
const isWeekend = (age: number) => weekday(age) % 6 === 0;

/** Each table's rows so many days before T0, which is a Wednesday. Undefined is no load. */
const ROWS: Record<string, (age: number) => number | undefined> = {
  "[dbo].[Orders]": (age) => (age === 0 ? 0 : 1000),
  "dbo.OrdersArchive": () => random.around(5000),
  "old.Orders": (age) => (age === 1 ? 90 : age === 2 ? 9000 : 1000),
  "dbo.Quiet": (age) => (age % 9 === 0 ? 7 : 0),
  "dbo.Sometimes": (age) => (age % 5 < 2 ? 0 : 500),
  "dbo.Weekdays": (age) => (isWeekend(age) ? 0 : 800),
  "dbo.WeekdaysBroken": (age) => (isWeekend(age) || age === 1 ? 0 : 800),
  "dbo.DayAfter": (age) => (weekday(age) < 2 ? 0 : 800),
  "dbo.SlowWeekends": (age) => (isWeekend(age) ? 300 : 30_000),
  "dbo.FullAtFirst": (age) => (age === 40 ? 9_000_000 : 2000),
  "dbo.Tiny": (age) => (age === 3 ? 40 : 2),
  "dbo.Stopped": (age) => (age > 2 ? 100 : undefined),
  "dbo.Weekly": (age) => (weekday(age) === 4 ? 100 : undefined),
  "[<b>Once</b>]": (age) => (age === 30 ? 100 : undefined),
};

const ask = async (name: string, value?: string) =>
  withQuery(await w.context(), name, { value }, (reader, sql) => reader.rows(sql));

beforeAll(async () => {
  const runs = Array.from({ length: 41 }, (_, age) => {
    const copies = Object.entries(ROWS).flatMap(([table, rowsAt]) => {
      const rows = rowsAt(age);
      const Destination = `/raw/${table.replace(/[[\]]/g, "")}/${new Date(T0 - age * DAY).toISOString().slice(0, 10)}`;
      return rows === undefined ? [] : copyOf(selecting(table), rows, { userProperties: { Destination } });
    });
    const failed = copyOf(selecting("dbo.Failing"), age < 3 ? 0 : 50, { status: age < 3 ? "Failed" : "Succeeded" });
    return runOf(T0 - age * DAY - 8 * HOUR, [...copies, failed]);
  });
  w.adf().add({ runs });
  w.pass(-20 * DAY);
  await w.sync();
  w.pass(20 * DAY);
  expect(await w.sync()).toEqual([]);
});

test("only what is unusual for its table is reported, over the whole history", async () => {
  const found = await w.rows("select table_name, finding, rows_written, usual_rows from unusual_loads order by all");
  expect(found.map(Object.values)).toEqual([
    ["dbo.Failing", "stopped", 50, null],
    ["dbo.Orders", "empty", 0, 1000],
    ["dbo.Stopped", "stopped", 100, null],
    ["dbo.WeekdaysBroken", "empty", 0, 800],
    ["old.Orders", "high", 9000, 1000],
    ["old.Orders", "low", 90, 1000],
  ]);
  expect(await ask("unusual-loads")).toHaveLength(6);
});

test("a table's loads are found on either side, however it is quoted, newest first", async () => {
  const loads = await ask("loads", "dbo.Orders");
  expect(loads).toHaveLength(41);
  expect(loads[0]).toMatchObject({ from_name: "dbo.Orders", to_name: "raw/dbo.Orders/2026-10-14", rows_written: 0 });
  for (const name of ["[DBO].[orders]", '"dbo"."Orders"', "`dbo`.`Orders`", "raw/dbo.Orders/"])
    expect(await ask("loads", name), name).toEqual(loads);
  expect(await ask("loads", "Orders")).toHaveLength(82);
  expect(await ask("loads", "dbo.Orders*")).toHaveLength(82);
  for (const name of ["dbo", "dbo.Order_", "%", "x' or 1 = 1 --"])
    await expect(ask("loads", name), name).rejects.toThrow("No named table");
});

test("the tables equal a rebuild, and hold no literal of a query", async () => {
  expect((await verifyLake(await w.context(), { tables: true })).faults).toEqual([]);
  expect(await everythingIn(join(w.lake.location, "tables"))).not.toContain("a-literal");
});

test("the monitor shows the same, with names as text", async () => {
  const monitor = await startMonitor(await w.context(), { port: 0 });
  const page = async (path: string) => (await fetch(pageUrl(monitor.url, path))).text();
  try {
    const tables = await page("tables");
    expect(tables.match(/>(No|Few|Many) rows</g)).toHaveLength(4);
    expect(tables).toContain("&lt;b&gt;Once");
    expect(tables).not.toContain("<b>Once");
    expect(await page("tables?search=[dbo].[Quiet]")).not.toContain("dbo.Orders");
    const orders = await page("table?in=sales&name=DBO.orders&from=all");
    expect(orders).toContain("1–41 of 41");
    const run = await page(/href="\/(run\?[^"]*)"/.exec(orders)?.[1]?.replaceAll("&amp;", "&") ?? "");
    expect(run).toMatch(/>dbo\.Orders<\/a>.*No rows/);
  } finally {
    await monitor.close();
  }
});

test("a retired table is no problem, unless it has loaded since the day on which it was retired", async () => {
  const stopped = async () =>
    (await check(await w.context(), {})).problems.flatMap(({ state, subject }) => (state === "stopped" ? subject : []));
  expect(await stopped()).toEqual(["dbo.Failing", "dbo.Stopped"]);
  settings.retiredTables = [
    { source: "sales", table: "DBO.stopped", on: "2026-10-11" },
    { source: "sales", table: "dbo.Failing", on: "2026-10-10" },
    { source: "other", table: "dbo.Failing", on: "2026-10-14" },
  ];
  await w.sync();
  expect(await stopped()).toEqual(["dbo.Failing"]);
  const tables = await PublishedTables.open(await w.context(), recentSlice("sales", T0));
  const announced = await onRecentRuns(tables, T0, [NEEDS["unusual-load"]], (excerpt) =>
    excerpt.rows("select subject from attention where state = 'stopped'"),
  );
  expect(announced).toEqual([{ subject: "dbo.Failing" }]);
});

test("no table counts as stopped because runledger has not looked", async () => {
  w.pass(10 * DAY);
  expect(await w.rows("select table_name from table_freshness where is_stopped = 1")).toHaveLength(2);
});
