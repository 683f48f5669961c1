import { expect, test } from "vitest";
import { DAY, MINUTE } from "../../src/base/time.ts";
import { occurrencesOf } from "../../src/datasets/settings/occurrences.ts";
import { errorSignature } from "../../src/tables/error-signature.ts";
import { runledger } from "../support/in-process.ts";
import { world } from "../support/world.ts";

const daily = { source: "sales", pipeline: "p", schedule: "0 2 * * *", deadline: "1h" };

test("settings follow the configuration, outlive a rebuild without one, and reach into each new month", async () => {
  const settings = { labels: { team: "a" }, expectations: [daily] };
  const w = world({ settings });
  w.adf();
  const state = async () =>
    Object.values(
      (
        await w.rows(
          "select (select max(due_date) from base_occurrences), (select value from source_labels where label = 'team')",
        )
      )[0],
    );
  await w.sync();
  expect(await state()).toEqual(["2026-11-30", "a"]);
  w.pass(30 * DAY);
  settings.labels.team = "b";
  await w.sync();
  expect(await state()).toEqual(["2026-12-31", "b"]);
  await runledger(w.lake.location, "rebuild", "--lake", ".");
  expect(await state()).toEqual([expect.any(String), "b"]);
  settings.expectations = [];
  await w.sync();
  expect(await state()).toEqual([null, "b"]);
});

test("prices in another currency take no default, and each change lasts until the next one of the same price", async () => {
  const changes = [
    { from: "2026-09-01", DataMovement: { azure: 3 } },
    { from: "2026-03-01", DataMovement: { azure: null } },
    { from: "2026-05-01", DataFlow: { azure: 2 } },
  ];
  const w = world({ settings: { prices: { currency: "NOK", DataMovement: { azure: 1 }, changes } } });
  w.adf();
  await w.sync();
  expect((await w.rows("select * exclude (source) from prices order by price")).map(Object.values)).toEqual([
    ["DataMovement", "azure", 1, "NOK", null, "2026-02-28"],
    ["DataFlow", "azure", 2, "NOK", "2026-05-01", null],
    ["DataMovement", "azure", 3, "NOK", "2026-09-01", null],
  ]);
});

test("after an outage, occurrences in lost time are not covered, and the others missing", async () => {
  const w = world({ settings: { expectations: [daily] } });
  w.adf();
  await w.sync();
  w.pass(50 * DAY);
  await w.sync();
  // Five were due in the lost days, and a sixth could have ended in them.
  expect(await w.rows("select outcome, count(*) as n from expected_runs group by all order by all")).toEqual([
    { outcome: "missing", n: 89 },
    { outcome: "not covered", n: 6 },
  ]);
});

test.for(["2026-03-29", "2026-10-25"])(
  "on %s, when Oslo's clocks change, occurrences stay in order and none comes twice",
  (day) => {
    for (const schedule of ["*/15 * * * *", "30 2 * * *"]) {
      const period = { from: Date.parse(day) - DAY / 2, to: Date.parse(day) + DAY / 2 };
      const rows = occurrencesOf(
        { name: "n", pipeline: "p", schedule, timezone: "Europe/Oslo", deadlineInMs: MINUTE, skip: [] },
        period,
      );
      expect(schedule.startsWith("30") ? rows.length === 1 : rows.length >= 92).toBe(true);
      expect(rows.slice(1).map(({ opens_at }) => opens_at)).toEqual(
        rows.slice(0, -1).map(({ closes_at }) => closes_at),
      );
      for (const { opens_at = "", closes_at = "" } of rows) expect(opens_at < closes_at).toBe(true);
    }
  },
);

test("a signature drops what varies and keeps what names the error", () => {
  const message = (id: string, n: number) =>
    `Operation on target Copy ${n} failed: Py4J: status code: 503 for /in/orders_${n}.csv?sv=${n} at 1/${n}/2027 3:04:05 PM, request ${id}`;
  const signatures = [
    message("6420602e-2301-11ef-bff3-c0180363c88e", 7),
    message("abcdefab-cdef-abcd-efab-cdefabcdefab", 21),
  ].map((text) => errorSignature("2108", text));
  expect(signatures).toEqual(Array(2).fill("2108: Py4J: status code: 503 for /in/orders_#.csv at #, request #"));
});
