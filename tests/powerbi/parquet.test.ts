import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DAY, HOUR } from "../../src/base/time.ts";
import { writePowerBi } from "../../src/commands/power-bi.ts";
import { estate } from "../../src/simulator/estate.ts";
import { runledger } from "../support/in-process.ts";
import { project, scratch } from "../support/processes.ts";
import { expectFilesToBeViews } from "../support/report-files.ts";
import { simpleRun, T0, world } from "../support/world.ts";

test("the files hold the views' rows, follow a rerun in a later month, and old months are left alone", {
  tags: "long",
}, async () => {
  const w = world();
  const factory = w.adf().add(estate("sales", { seed: 1, from: T0 - 2 * DAY, to: T0, present: T0 }));
  factory.add({
    runs: [simpleRun(T0 - HOUR, undefined, { id: "broken", changes: [{ at: T0 - HOUR, status: "Failed" }] })],
    triggerRuns: [],
  });
  await w.sync();
  expect(await w.lake.tables.list("report")).toEqual([]);
  const { connection } = await writePowerBi(await w.context(), join(scratch(), "report"), {});
  expect(connection).toEqual({ kind: "folder", tables: join(w.lake.location, "tables") });
  await expectFilesToBeViews(w);

  const activities = () => w.lake.tables.list("report/report_activities");
  await w.clock.sleep(DAY);
  await w.sync();
  const before = await activities();
  factory.add({ runs: [simpleRun(T0 + 40 * DAY, T0 + 40 * DAY + 1000, { groupId: "broken" })], triggerRuns: [] });
  await w.clock.sleep(40 * DAY);
  await w.sync();
  await expectFilesToBeViews(w);
  expect(await w.rows("select is_fixed from report_failures where run_key = 'sales/broken'")).toEqual([
    { is_fixed: 1 },
  ]);
  expect(await activities()).toEqual([...before, expect.anything()]);
});

test("with powerBi.parquet, each publish writes them, and a lost file comes back", async () => {
  const w = world({ settings: { powerBi: { parquet: true } } });
  w.adf().add({ runs: [simpleRun(T0 - 2 * HOUR, T0 - HOUR)], triggerRuns: [] });
  await w.sync();
  const [file] = await w.lake.tables.list("report/report_runs");
  await w.lake.tables.remove(file?.path ?? "");
  await w.publish();
  expect(await w.lake.tables.list("report/report_runs")).toMatchObject([{ path: file?.path }]);
});

test("the command fills in the server, overwrites nothing, and says what is missing", async () => {
  const cwd = project({ sql: { server: "acme-ondemand.sql.azuresynapse.net" } });
  expect(await runledger(cwd, "powerbi", "my report")).toMatchObject({ code: 0 });
  const expressions = join(cwd, "my report/Runledger.SemanticModel/definition/expressions.tmdl");
  expect(readFileSync(expressions, "utf8")).toContain('Server = "acme-ondemand.sql.azuresynapse.net" meta');
  writeFileSync(expressions, "edited");
  expect(await runledger(cwd, "powerbi", "my report")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("is not empty"),
  });
  expect(readFileSync(expressions, "utf8")).toBe("edited");
  expect(await runledger(cwd, "powerbi", "other", "--parquet")).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("There is no archive"),
  });
  expect(existsSync(join(cwd, "other"))).toBe(false);
  expect(await runledger(scratch(), "powerbi", "r", "--incremental")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--server"),
  });
});
