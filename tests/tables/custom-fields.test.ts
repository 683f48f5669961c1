import { expect, test } from "vitest";
import { HOUR } from "../../src/base/time.ts";
import { verifyLake } from "../../src/commands/verify.ts";
import { parseConfig } from "../../src/config/load.ts";
import { runledger } from "../support/in-process.ts";
import { simpleRun, T0, world } from "../support/world.ts";

test("fields that are added later fill in for the past, beside the parameters, with secrets masked", async () => {
  const settings: { customFields?: object } = {};
  const w = world({ settings });
  const run = simpleRun(T0 - 2 * HOUR, T0 - HOUR, {
    id: "the-run",
    parameters: { regions: '["emea","apac"]' },
    overrides: { pipelineReturnValue: { rows: 0, "Load date": "2026-10-01" } },
  });
  Object.assign(run.activities[0], {
    input: { auth: { user: "etl" }, login: { type: "SecureString", value: "hunter2-secret" } },
    output: { firstRow: { batch: 7, note: "used hunter2-secret", tags: { a: [1] } } },
  });
  w.adf().add({ runs: [run] });
  await w.sync();
  const fields = async () =>
    (await w.rows("select kind, name, value, activity_name from run_parameters order by kind, name")).map(
      Object.values,
    );
  const parameter = ["parameter", "regions", '["emea","apac"]', null];
  expect(await fields()).toEqual([parameter]);

  settings.customFields = {
    rows: "$.pipelineReturnValue.rows",
    day: '$.pipelineReturnValue["Load date"]',
    region: "$.parameters.regions[1]",
    batch: { activity: "wait", path: "$.output.firstRow.batch" },
    elsewhere: { activity: "Other", path: "$.output.firstRow.batch" },
    absent: "$.output.firstRow.constructor",
    note: "$.output.firstRow.note",
    tags: "$.output.firstRow.tags",
    login: "$.input.login.value",
    user: "$.input.auth.user",
  };
  await w.publish({ rebuild: true });
  const expected = [
    ["custom", "batch", "7", "Wait"],
    ["custom", "day", "2026-10-01", null],
    ["custom", "login", "***", "Wait"],
    ["custom", "note", "used ***", "Wait"],
    ["custom", "region", "apac", null],
    ["custom", "rows", "0", null],
    ["custom", "tags", '{"a":[1]}', "Wait"],
    ["custom", "user", "***", "Wait"],
    parameter,
  ];
  expect(await fields()).toEqual(expected);
  expect(await w.rows("from user_properties")).toEqual([]);
  expect((await verifyLake(await w.context(), { tables: true })).faults).toEqual([]);

  // Someone without the configuration does not lose them.
  const cli = (...args) => runledger(w.lake.location, ...args, "--lake", ".");
  await cli("rebuild");
  expect(await fields()).toEqual(expected);
  expect((await cli("show", "the-run")).stdout).toMatch(/Custom fields +batch \(Wait\) = 7/);
  settings.customFields = {};
  await w.publish();
  expect(await fields()).toEqual([parameter]);
});

test.each(["output.x", "$", "$.a[*]", "$..a"])("the path %s is refused", (path) => {
  expect(() => parseConfig(JSON.stringify({ customFields: { x: path } }), "c")).toThrow(
    `customFields.x.path is "${path}". Use a JSON path`,
  );
});
