import { beforeAll, expect, test } from "vitest";
import { DAY, HOUR } from "../../src/base/time.ts";
import { check } from "../../src/commands/check.ts";
import { withQuery } from "../../src/commands/query.ts";
import { verifyLake } from "../../src/commands/verify.ts";
import { partsOfParameters, partsOfService, partsOfSettings, placeOf } from "../../src/datasets/loads/places.ts";
import { startMonitor } from "../../src/monitor/server.ts";
import { copyActivity, dataset, expression, pipeline, reference } from "../../src/simulator/authoring.ts";
import type { Activity } from "../../src/simulator/model.ts";
import { copyOf, runOf, selecting } from "../support/loads.ts";
import { pageUrl } from "../support/monitor.ts";
import { T0, world } from "../support/world.ts";

const w = world();
const values = async (sql: string) => (await w.rows(sql)).map(Object.values);

/** Each customer's rows so many days before T0. One is new, one stops, and one has a bad day. */
const CUSTOMERS: Record<string, (age: number) => number | undefined> = {
  big: (age) => (age === 1 ? 2000 : 90_000),
  small: () => 1000,
  gone: (age) => (age > 4 ? 5000 : undefined),
  new: (age) => (age === 0 ? 0 : undefined),
};

beforeAll(async () => {
  const factory = w.adf();
  const publish = (list, name, properties, age = 40) =>
    factory.definitions.publish(list, name, properties, T0 - age * DAY);
  const service = (name: string, typeProperties: object, age?: number) =>
    publish("linkedservices", name, { type: "AzureSqlDatabase", typeProperties }, age);
  service("customer", { server: "tcp:CRM.example.com,1433", database: "@{linkedService().d}", userName: "etl" });
  service("hidden", {
    connectionString: "Server=a;Database=@{linkedService().x}@{linkedService().y};Password=Xk29fjq1",
  });
  service("staging", { connectionString: { type: "AzureKeyVaultSecret", secretName: "staging-connection" } });
  service("dw", { server: "old.example.com", database: "dw" });
  service("dw", { server: "new.example.com", database: "dw" }, 6.5);
  const table = { schema: "dbo", table: expression("@dataset().t") };
  for (const name of ["staging", "dw"]) publish("datasets", name, dataset("AzureSqlTable", name, table));
  publish("datasets", "files", dataset("Parquet", "lake", { location: { fileSystem: "lake", folderPath: "all" } }));
  const linkedServiceName = reference("LinkedService", "customer", { d: expression("@dataset().db") });
  publish("datasets", "customer", { linkedServiceName, typeProperties: table });
  const hidden = reference("LinkedService", "hidden", { x: expression("@dataset().db"), y: "1" });
  publish("datasets", "hidden", { linkedServiceName: hidden, typeProperties: table });
  const at = (name: string, t: string, db?: string) => reference("Dataset", name, { t, db });
  const files = reference("Dataset", "files");
  publish(
    "pipelines",
    "child",
    pipeline([copyActivity("Copy", at("customer", "Orders", "@pipeline().parameters.db"), files)]),
  );
  const unnamed = copyActivity("Copy", at("hidden", "Sales", "@pipeline().parameters.db"), files);
  publish("pipelines", "hidden", pipeline([unnamed]));
  publish("pipelines", "loop", pipeline([copyActivity("Copy", at("customer", "Items", "@item().db"), files)]));
  const layers = ["staging", "dw"].map((name) => copyActivity(name, files, at(name, "Orders")));
  publish("pipelines", "layers", pipeline(layers));
  publish("pipelines", "late", pipeline([copyActivity("Copy", at("dw", "Late"), files)]), 4.5);

  const runs = Array.from({ length: 22 }, (_, age) => {
    const start = T0 - age * DAY - 8 * HOUR;
    const loaded = Object.entries(CUSTOMERS).flatMap(([db, rowsAt]) => {
      const rows = rowsAt(age);
      return rows === undefined ? [] : { db, copy: copyOf({}, rows) };
    });
    const layers = (age > 3 ? ["staging", "dw"] : ["staging"]).map((name) => copyOf({}, 500, { name }));
    return [
      ...["child", "hidden"].flatMap((pipeline) =>
        loaded.map(({ db, copy }) => runOf(start, [copy], { pipeline, parameters: { db } })),
      ),
      runOf(
        start,
        loaded.map(({ copy }) => copy),
        { pipeline: "loop" },
      ),
      runOf(start, layers, { pipeline: "layers" }),
      runOf(
        start,
        age > 2
          ? [copyOf(selecting("dbo.Late"), age === 3 ? 0 : 500, { userProperties: { Destination: "lake/all" } })]
          : [],
        { pipeline: "late" },
      ),
    ];
  }).flat();

  const copy = (name: string, more: Partial<Activity> = {}) => copyOf(selecting(name), 0, more);
  const first = runOf(T0 - 3 * HOUR, [copy("r.Repeated")], { pipeline: "rerun" });
  const again = T0 - 2 * HOUR;
  const listed = [
    { ...first.activities[0] },
    copy("r.PassedOver", { recoveryStatus: "Skip" }),
    copy("r.Instant", { start: again, end: again }),
    copy("r.Ran", { recoveryStatus: "Run" }),
  ];
  factory.add({ runs: [...runs, first, runOf(again, listed, { pipeline: "rerun", groupId: first.id })] });
  w.pass(-10 * DAY);
  for (const days of [0, 10]) {
    w.pass(days * DAY);
    expect(await w.sync()).toEqual([]);
  }
});

test("tables of one name are judged apart, and keep their history when their place changes or becomes known", async () => {
  expect(await values("select table_label, finding, usual_rows from unusual_loads order by all")).toEqual([
    ["dbo.Late", "empty", 500],
    ["dbo.Late", "stopped", null],
    ["dbo.Orders in crm.example.com/big", "low", 90_000],
    ["dbo.Orders in crm.example.com/gone", "stopped", null],
    ["dbo.Orders in new.example.com/dw", "stopped", null],
    ["dbo.Sales", "low", 90_000],
  ]);
  const loads = await withQuery(await w.context(), "loads", { value: "dbo.Orders" }, (reader, sql) => reader.rows(sql));
  expect(new Set(loads.flatMap((load) => [load.from_place, load.to_place]))).toEqual(
    new Set([
      ...Object.keys(CUSTOMERS).map((db) => `crm.example.com/${db}`),
      ...["old.example.com/dw", "new.example.com/dw", "staging", "lake"],
    ]),
  );
});

test("loads of one name whose places the run does not show are not compared", async () => {
  const sql =
    "select distinct table_name, table_place, usual_rows, finding from table_loads where pipeline_name = 'loop'";
  expect(await values(sql)).toEqual([["dbo.Items", null, null, null]]);
});

test("what a rerun passed over is no load", async () => {
  const sql = `select table_name, run_id = run_group_id from table_loads join pipeline_runs using (run_id)
    where table_name like 'r.%' order by all`;
  expect(await values(sql)).toEqual([
    ["r.Ran", false],
    ["r.Repeated", true],
  ]);
});

test("check lists a stopped table for as long as unusual-loads does", async () => {
  const { problems } = await check(await w.context(), {});
  expect(
    problems
      .filter(({ kind }) => kind === "unusual-load")
      .map(({ subject }) => subject)
      .sort(),
  ).toEqual(["dbo.Late", "dbo.Orders in crm.example.com/gone", "dbo.Orders in new.example.com/dw"]);
});

test("the monitor has a page for each place", async () => {
  const monitor = await startMonitor(await w.context(), { port: 0 });
  const page = async (path: string) => (await fetch(pageUrl(monitor.url, path))).text();
  try {
    const link = /href="\/(table\?[^"]*)">dbo.Orders in crm.example.com\/gone</.exec(await page("tables"))?.[1];
    const gone = await page(link?.replaceAll("&amp;", "&") ?? "");
    expect(gone).toContain("Stopped. Last loaded");
    expect(gone).toContain("1–17 of 17");
    expect(await page("unusual-loads")).toContain("dbo.Orders in crm.example.com/gone");
  } finally {
    await monitor.close();
  }
});

test("a place has only a server and a database", () => {
  const text = (member: unknown) => (typeof member === "string" ? member : undefined);
  const place = (properties: object) => placeOf(partsOfService("own", { ...properties }, text));
  expect(place({ url: "https://me:word@a.example.com/path?sig=1" })).toBe("a.example.com");
  const chosen = (values: object) => placeOf(partsOfParameters({ ...values }));
  expect(chosen({ dbname: "Sales", dbserver: "SQL1\\x", dbuser: "me", port: "1" })).toBe("sql1\\x/sales");
  expect(chosen({ customer: "acme", username: "me" })).toBe("acme");
  expect(chosen({ connection: "Server=a;User ID=me" })).toBeUndefined();
  expect(place({ server: "(DESCRIPTION=(HOST=a))" })).toBeUndefined();
  const settings = { externalReferences: { connection: "c1" }, typeProperties: { database: "Sales" } };
  expect(placeOf(partsOfSettings(settings, text))).toBe("c1/sales");
});

test("the tables equal a rebuild", { tags: "long" }, async () => {
  expect((await verifyLake(await w.context(), { tables: true })).faults).toEqual([]);
});
