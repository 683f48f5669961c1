import { beforeAll, expect, test } from "vitest";
import { DAY, HOUR } from "../../src/base/time.ts";
import { verifyLake } from "../../src/commands/verify.ts";
import { activity, copyActivity, dataset, expression, pipeline, reference } from "../../src/simulator/authoring.ts";
import type { Activity } from "../../src/simulator/model.ts";
import { copyOf, runOf, selecting } from "../support/loads.ts";
import { T0, world } from "../support/world.ts";

const w = world({
  settings: { customFields: { to_name: "$.parameters.Target", from_name_2: "$.output.executionDetails[0].table" } },
});

const table = (name: unknown, schema?: unknown) => reference("Dataset", "Table", { name, schema });
const folder = (path: unknown) => reference("Dataset", "Folder", { path });
const fixed = (name: string) => table(name, "dbo");
const query = (text: string) => ({ sqlReaderQuery: expression(text) });
const loopQuery = query("select * from [@{item().s}].[@{item().t}] where d > '@{variables('since')}'");

interface Case {
  from?: unknown;
  to?: unknown;
  /** More of the definition's source and sink, and its user properties. */
  source?: object;
  sink?: object;
  properties?: object[];
  run?: Partial<Activity>;
  gives: (string | null | RegExp)[];
}

/** Each gives from_name, to_name, name_basis and, if a name is missing, name_note. */
const CASES: Record<string, Case> = {
  "plain datasets": { from: fixed("A"), to: folder("a/b"), gives: ["dbo.A", "lake/a/b", "definition"] },
  "a dataset's default": { from: table("A"), gives: ["stg.A", "dbo.To", "definition"] },
  "the run's parameters": {
    from: table("@json(pipeline().parameters.item).Table", "@pipeline().parameters.item['schema']"),
    to: folder("@{pipeline().globalParameters.zone}/@{toLower(replace(pipeline().parameters.Name, ' ', '_'))}"),
    gives: ["hr.Staff", "lake/bronze/pay_slips", "definition"],
  },
  "a condition": {
    to: table("@if(equals(pipeline().parameters.name, 'x'), 'X', last(split('a.b', '.')))"),
    gives: ["dbo.From", "stg.b", "definition"],
  },
  "dates and ids": {
    to: folder("@concat('a/', formatDateTime(utcnow(), 'yyyy'), '/', pipeline().RunId)"),
    gives: ["dbo.From", "lake/a/*/*", "definition"],
  },
  "item() told by the query": {
    source: loopQuery,
    to: table("@{item().s}_@{toUpper(ITEM()['t'])}"),
    run: copyOf(selecting("[a.b].[Order Lines]")),
    gives: ["a.b.Order Lines", "stg.a.b_ORDER LINES", "definition"],
  },
  "item() told by the pre-copy script": {
    from: fixed("@item().t"),
    to: table("@item().t"),
    sink: { preCopyScript: "IF OBJECT_ID('stg.@{item().t}') IS NOT NULL TRUNCATE TABLE stg.@{item().t}" },
    run: {
      input: {
        source: {},
        sink: { preCopyScript: "IF OBJECT_ID('stg.Orders') IS NOT NULL TRUNCATE TABLE stg.Orders" },
      },
    },
    gives: ["dbo.Orders", "stg.Orders", "definition"],
  },
  "item() told by any user property": {
    to: table("@item().t"),
    properties: [{ name: "What", value: "table @{item().t}" }],
    run: { userProperties: { What: "table Orders" } },
    gives: ["dbo.From", "stg.Orders", "definition"],
  },
  "item() told by a wildcard": {
    from: folder("in"),
    source: { storeSettings: { wildcardFileName: "@{item()}_*.csv" } },
    to: table("@item()"),
    run: copyOf({ storeSettings: { wildcardFileName: "orders_*.csv" } }),
    gives: ["lake/in/orders_*.csv", "stg.orders", "definition"],
  },
  "item() told by nothing": {
    from: fixed("@item().t"),
    to: table("@item().t"),
    gives: [null, null, "unresolved", "Both sides: it depends on item().t, which the run does not show."],
  },
  "item() that fits in two ways": {
    source: query("select * from @{item().s}_@{item().t}"),
    to: table("@item().t"),
    run: copyOf(selecting("a_b_c")),
    gives: ["a_b_c", null, "query", /^Destination: it depends on item\(\).t,/],
  },
  "a query from a control table": {
    source: query("@item().query"),
    to: table("@item().t"),
    run: copyOf(selecting("dbo.A join dbo.B on 1 = 1")),
    gives: ["dbo.A, dbo.B", null, "query", /item\(\).t/],
  },
  "a run that does not fit its definition": {
    source: query("select * from dbo.A"),
    run: copyOf(selecting("dbo.B")),
    gives: ["dbo.B", null, "query", /does not fit/],
  },
  "a procedure, whose dataset is a dummy": {
    source: { sqlReaderStoredProcedureName: "p" },
    run: copyOf({ sqlReaderStoredProcedureName: "p" }),
    gives: [null, "dbo.To", "definition", /^Source: its query or procedure/],
  },
  "a secured input": {
    source: query("select * from dbo.A where d > '@{activity('Mark').output.firstRow.d}'"),
    run: { input: { SecureInput: "**********" } },
    gives: ["dbo.A", "dbo.To", "definition"],
  },
  "a secret": { to: table("@pipeline().parameters.password"), gives: ["dbo.From", null, "definition", /masked/] },
  "another activity's output": {
    to: table("@activity('Which').output.firstRow.name"),
    gives: ["dbo.From", null, "definition", /activity\('Which'\).output.firstRow.name/],
  },
  "a broken expression": { to: table("@concat('a'"), gives: ["dbo.From", null, "definition", /cannot be read/] },
  "a missing dataset": {
    to: reference("Dataset", "Gone"),
    gives: ["dbo.From", null, "definition", /not in the archive/],
  },
  "a user property that says more than the query": {
    source: loopQuery,
    run: copyOf(selecting("[dbo].[A]"), 1, { userProperties: { source: "[erp].[dbo].[A]", Destination: "//" } }),
    gives: ["erp.dbo.A", "dbo.To", "definition"],
  },
  "user properties that the query and the dataset contradict": {
    source: loopQuery,
    run: copyOf(selecting("[dbo].[A]"), 1, { userProperties: { Source: "dbo.Dummy", Destination: "dbo.Cloned" } }),
    gives: ["dbo.A", "dbo.To", "definition"],
  },
  "a user property that is the same for a whole loop": {
    from: fixed("@item().a"),
    to: fixed("@item().b"),
    properties: [
      { name: "Source", value: "dbo.@{item().a}" },
      { name: "Destination", value: "Warehouse" },
    ],
    run: { userProperties: { Source: "dbo.A", Destination: "Warehouse" } },
    gives: ["dbo.A", null, "property", /item\(\).b/],
  },
  "a user property that holds a query": {
    source: { sqlReaderStoredProcedureName: "p" },
    run: { userProperties: { Source: "/* all */ select * from dbo.A where id = 4711" } },
    gives: ["dbo.A", "dbo.To", "definition"],
  },
  "an OData filter, and an address with a query string": {
    from: reference("Dataset", "Api"),
    source: { type: "ODataSource", query: "$top=5" },
    run: copyOf({ type: "ODataSource", query: "$top=5" }),
    gives: ["orders", "dbo.To", "definition"],
  },
  "a configured path before user properties": {
    to: folder("a"),
    run: { output: { executionDetails: [{ table: "[c].[D]" }] }, userProperties: { Source: "x.Y" } },
    gives: ["c.D", "lake/a", "configured"],
  },
  "settings in the input, as in Fabric": {
    run: { input: { sink: { datasetSettings: { typeProperties: { schema: "gold", table: "T" } } } } },
    gives: ["dbo.From", "gold.T", "input"],
  },
};

const FLOW = {
  sources: [{ name: "orders", dataset: table(undefined) }, { name: "rates" }],
  sinks: [{ name: "good", dataset: fixed("Facts") }, { name: "bad" }, { name: "chosen" }],
  scriptLines: [
    "source(allowSchemaDrift: true) ~> orders",
    "source(query: 'select * from dbo.Rates where a = \\'from b ~> c\\'',",
    "     format: 'query') ~> rates",
    "orders sink(preSQLs: ['-- query: none']) ~> good",
    "orders sink(fileSystem: 'lake', folderPath: 'rejects') ~> bad",
    "orders sink(fileSystem: 'lake', folderPath: ($folder)) ~> chosen",
  ],
};

const loadsOf = (name: string, columns = "from_name, to_name, name_basis, name_note") =>
  w
    .rows(`select ${columns} from table_loads where pipeline_name = '${name}' order by started_at, sink_name`)
    .then((rows) => rows.map(Object.values));

beforeAll(async () => {
  const factory = w.adf();
  const publish = (list, name, properties, at = T0 - 40 * DAY) =>
    factory.definitions.publish(list, name, properties, at);
  const [name, schema] = [expression("@dataset().name"), expression("@dataset().schema")];
  const parameters = { name: { type: "String" }, schema: { type: "String", defaultValue: "stg" } };
  publish("datasets", "table", dataset("AzureSqlTable", "db", { schema, table: name }, parameters));
  const location = { fileSystem: "lake", folderPath: expression("@dataset().path") };
  publish("datasets", "Folder", dataset("Parquet", "lake", { location }));
  publish("datasets", "Api", dataset("ODataResource", "api", { path: "orders?since=@{variables('since')}" }));
  publish("globalParameters", "default", { zone: { type: "String", value: "bronze" } });
  const copies = Object.entries(CASES).map(
    ([name, { from = fixed("From"), to = fixed("To"), source, sink, properties }]) =>
      activity(name, "Copy", { source, sink }, { inputs: [from], outputs: [to], userProperties: properties }),
  );
  const inCase = activity("Switch", "Switch", { cases: [{ activities: copies }] });
  publish("pipelines", "cases", pipeline([activity("Loop", "ForEach", { activities: [inCase] })]));
  publish("dataflows", "flow", { type: "MappingDataFlow", typeProperties: FLOW });
  publish(
    "pipelines",
    "flows",
    pipeline([activity("Flow", "ExecuteDataFlow", { dataflow: reference("DataFlow", "flow") })]),
  );
  const moving = (to: string) => pipeline([copyActivity("Copy", fixed("A"), fixed(to))]);
  publish("pipelines", "moving", moving("Old"), T0 - 14 * DAY);
  publish("pipelines", "moving", moving("New"), T0 - 2 * DAY);

  const sources = { orders: { rowsRead: 7 }, rates: { rowsRead: 2 } };
  const metrics = {
    good: { rowsWritten: 5, sources },
    bad: { rowsWritten: 2, sources: { orders: sources.orders } },
    chosen: {},
  };
  const input = { dataflow: { datasetParameters: { orders: { name: "Orders" } } } };
  const flow = { name: "Flow", type: "ExecuteDataFlow", input, output: { runStatus: { metrics } } };
  const given = { item: '{"table":"Staff","schema":"hr"}', name: "Pay Slips", password: "Hunter2Table" };
  const cases = Object.entries(CASES).map(([name, { run }]) => ({ name, ...run }));
  const daily = Array.from({ length: 28 }, (_, age) =>
    runOf(T0 - age * DAY - HOUR, [copyOf(selecting("dbo.A"), 10, { userProperties: { Destination: "Warehouse" } })], {
      pipeline: "moving",
    }),
  );
  factory.add({
    runs: [
      runOf(T0 - 20 * DAY, cases, { pipeline: "cases", parameters: given }),
      runOf(T0 - 20 * DAY, [flow], { pipeline: "flows" }),
      runOf(T0 - 20 * DAY, [{}, { status: "Skipped" }], { pipeline: "other", parameters: { Target: "[dw].[T]" } }),
      ...daily,
    ],
  });
  const inline = (name: string) => ({ datasetSettings: { typeProperties: { table: name } } });
  const lakehouse = (to: string) => pipeline([activity("Copy", "Copy", { source: inline("A"), sink: inline(to) })]);
  const fabricRuns = [6, 4, 2].map((age) => runOf(T0 - age * DAY, [{}], { pipeline: "lakehouse" }));
  const { definitions } = w.fabric().add({ runs: fabricRuns });
  definitions.publish("pipelines", "lakehouse", lakehouse("Old"), 0);
  definitions.publish("pipelines", "lakehouse", lakehouse("New"), T0 - 3.5 * DAY);
  // The runs arrive before their definitions.
  w.pass(-5 * DAY);
  for (const list of ["pipelines", "datasets"] as const) factory.definitions.denied.add(list);
  await w.sync();
  expect((await loadsOf("flows"))[0]).toEqual([null, null, "unresolved", expect.stringMatching(/not in the archive/)]);
  // Fabric's only load so far is in a file without any name.
  expect(await loadsOf("lakehouse", "name_basis, status, usual_rows")).toEqual([["unresolved", "Succeeded", null]]);
  factory.definitions.denied.clear();
  for (const days of [2, 3]) {
    w.pass(days * DAY);
    expect(await w.sync()).toEqual([]);
  }
});

test("each side is named by the first place that knows it, or says why it is not", async () => {
  const found = await loadsOf("cases", "activity_name, from_name, to_name, name_basis, name_note");
  const expected = Object.entries(CASES).map(([name, { gives }]) => {
    const [from, to, basis, note = null] = gives;
    return [name, from, to, basis, note instanceof RegExp ? expect.stringMatching(note) : note];
  });
  expect(found).toEqual(expected);
});

test("a custom field of the run names its copies, and a skipped one is no load", async () => {
  expect(await loadsOf("other", "to_name, to_basis")).toEqual([["dw.T", "configured"]]);
});

test("a data flow has a load for each sink", async () => {
  expect(await loadsOf("flows", "sink_name, from_name, to_name, rows_read, rows_written")).toEqual([
    ["bad", "stg.Orders", "lake/rejects", 7, 2],
    ["chosen", null, null, null, null],
    ["good", "stg.Orders, dbo.Rates", "dbo.Facts", 9, 5],
  ]);
  expect(await loadsOf("flows", "from_place, to_place")).toEqual([
    ["db", null],
    [null, null],
    [null, "db"],
  ]);
  expect(await w.rows("select table_name from activity_tables where table_name like '% more'")).toEqual([
    { table_name: "dbo.Facts and 2 more" },
  ]);
});

test("a run is named by the definition of its time, and a table that is listed anew has not stopped", async () => {
  const names = (await loadsOf("moving", "table_name")).flat();
  expect(names).toEqual([...Array(14).fill("Warehouse"), ...Array(12).fill("dbo.Old"), "dbo.New", "dbo.New"]);
  expect(await w.rows("select table_name, finding from unusual_loads")).toEqual([
    { table_name: "dbo.Old", finding: "stopped" },
  ]);
});

test("Fabric does not say when a definition changed, so between two readings only what both give is named", async () => {
  expect(await loadsOf("lakehouse", "from_name, to_name, name_note")).toEqual([
    [null, null, expect.stringMatching(/not in the archive/)],
    ["A", null, "Destination: its definition changed at about that time."],
    ["A", "New", null],
  ]);
});

test("the tables equal a rebuild", { tags: "long" }, async () => {
  expect((await verifyLake(await w.context(), { tables: true })).faults).toEqual([]);
});
