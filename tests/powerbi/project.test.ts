// What Microsoft's checkers do not look at: that the report fits the model, and the model the views.
import { expect, test } from "vitest";
import { DAY } from "../../src/base/time.ts";
import { estate } from "../../src/simulator/estate.ts";
import { Reader } from "../../src/tables/reader.ts";
import { landServerLogs } from "../support/logs.ts";
import {
  all,
  CONNECTIONS,
  modelOf,
  type Node,
  parseTmdl,
  projectFor,
  property,
  unquoted,
} from "../support/power-bi.ts";
import { simpleRun, T0, world } from "../support/world.ts";

const files = await projectFor("incremental");
const { nodes, tables } = modelOf(files);
const tableNamed = (name: string) => tables.find((table) => table.name === name);
const names = (list: Node[] | undefined) => list?.map(({ name }) => name) ?? [];

function columnAt(path: string | undefined) {
  const [table, ...rest] = (path ?? "").split(".");
  const column = tableNamed(table ?? "")?.columns.find(({ name }) => name === unquoted(rest.join(".")));
  return {
    view: tableNamed(table ?? "")?.view,
    table,
    column: property(column, "sourceColumn"),
    type: property(column, "dataType"),
  };
}

test("every field of every visual and filter is in the model, as the right kind", () => {
  const fields: string[][] = [];
  for (const [path, text] of Object.entries(files).filter(([name]) => name.includes("/pages/")))
    JSON.parse(text, (kind, value) => {
      if (kind === "Column" || kind === "Measure")
        fields.push([path, kind, value.Expression.SourceRef.Entity, value.Property]);
      return value;
    });
  expect(fields.length).toBeGreaterThan(150);
  for (const [path, kind, table = "", name] of fields)
    expect(names(tableNamed(table)?.[kind === "Column" ? "columns" : "measures"]), path).toContain(name);
});

test("a visual that can drill through shows the column that the page drills by", () => {
  const page = JSON.parse(files["Runledger.Report/definition/pages/activities/page.json"] ?? "");
  const by = JSON.stringify(page.pageBinding.parameters[0].fieldExpr);
  const showing = Object.keys(files).filter(
    (path) => path.endsWith("visual.json") && JSON.stringify(JSON.parse(files[path] ?? "")).includes(by),
  );
  expect(showing.map((path) => path.split("/")[3])).toEqual(["runs", "activities", "failures"]);
});

test("every DAX reference is in the model, with its table in quotes", () => {
  const measures = tables.flatMap((table) => table.measures);
  const functions = new Set(measures.flatMap(({ value }) => value.match(/[\w.]+(?=\()/g) ?? []));
  expect([...functions].sort().join(" ")).toBe(
    "AVERAGE CALCULATE COUNTROWS DISTINCTCOUNT DIVIDE FILTER FILTERS FORMAT IF INT ISBLANK ISEMPTY ISFILTERED KEEPFILTERS MIN MOD PERCENTILEX.INC QUOTIENT SUM TREATAS",
  );
  for (const { name, value } of measures) {
    const rest = value.replace(/"[^"]*"|'(\w+)'(?:\[([^\]]+)\])?|\[([^\]]+)\]/g, (_, table, column, measure) => {
      if (table) expect(tableNamed(table), name).toBeDefined();
      if (column) expect(names(tableNamed(table)?.columns), name).toContain(column);
      if (measure) expect(names(measures), name).toContain(measure);
      return "";
    });
    const variables = rest.match(/(?<=VAR )\w+/g) ?? [];
    const words = (rest.match(/[a-z_][\w.]*/gi) ?? []).filter(
      (word) => !functions.has(word) && !variables.includes(word),
    );
    expect(
      words.filter((word) => !["VAR", "RETURN", "NOT", "IN"].includes(word)),
      name,
    ).toEqual([]);
    expect(
      variables.filter((variable) => !variable.startsWith("_")),
      name,
    ).toEqual([]);
    expect(rest.split("(").length, name).toBe(rest.split(")").length);
  }
});

test.for(Object.keys(CONNECTIONS))(
  "the %s form has nothing that is known to stop a project from opening",
  async (form) => {
    const own = await projectFor(form as keyof typeof CONNECTIONS);
    const model = modelOf(own);
    for (const [path, text] of Object.entries(own)) {
      expect(text, path).not.toContain("\uFEFF");
      expect(path.length).toBeLessThan(130);
      expect(path).not.toMatch(/model\.bim|Report\/report\.json|\.pbi\//);
      if (path.endsWith("visual.json")) expect(JSON.parse(text).name).toBe(path.split("/").at(-2));
      if (path.endsWith(".tmdl"))
        expect(text, path).not.toMatch(/^\s*(\/\/[^/]|description:)|^\s*\/\/\/.*\n\n|^ |^\t{1,3} /m);
    }
    expect(own["Runledger.SemanticModel/definition/database.tmdl"]).toMatch(/^database\n/);
    expect(all(model.nodes, "relationship").filter(({ description }) => description)).toEqual([]);
    expect(names(all(model.nodes, "ref table"))).toEqual(model.tables.map(({ name }) => name));
    const parameters = names(all(model.nodes, "expression"));
    const shared = [...parameters, "Measures", ...model.tables.map(({ name }) => name)];
    const measures = model.tables.flatMap((table) => names(table.measures));
    for (const list of [shared, measures, ...model.tables.map((table) => names([...table.columns, ...table.measures]))])
      expect(new Set(list.map((name) => name.toLowerCase())).size, list.join()).toBe(list.length);
    for (const { name, node, query, columns, measures } of model.tables) {
      expect(
        [node, ...columns, ...measures].filter(({ description }) => !description),
        name,
      ).toEqual([]);
      // The connector is given plain parameters, or the service cannot refresh.
      const operands = /(?:Sql\.Database|DataLake|Folder\.Files)\(([\w, ]+?)(?:, \[|\))/.exec(query)?.[1]?.split(", ");
      expect(parameters, name).toEqual(expect.arrayContaining(operands ?? ["none"]));
      expect(property(all(node.children, "refreshPolicy")[0], "sourceExpression"), name).toBe(
        query.includes("RangeStart") ? query : undefined,
      );
    }
  },
);

test("the reader of TMDL refuses what Desktop would", () => {
  for (const text of ["table A\n\t// note", "table A\n\t\tdataType: string", "table Two words", "table A\n  isHidden"])
    expect(() => parseTmdl(text), text).toThrow("not TMDL");
});

test("incremental refresh filters the tables whose days never move, and names stay text in M", () => {
  expect(
    tables
      .filter(({ query }) => query.includes("[run_date] >= Date.From(RangeStart) and [run_date] < Date.From(RangeEnd)"))
      .map(({ name }) => name),
  ).toEqual(["Runs", "Activities", "Loads", "Failures", "Causes", "Costs"]);
  expect(
    all(nodes, "expression").map(({ name, value }) => `${name} = ${value.replace(/ meta .*Type="(\w+)".*/, " $1")}`),
  ).toEqual([
    'Server = "acme.datawarehouse.fabric.microsoft.com" Text',
    'DatabaseName = "a""b #(#)(lf)" Text',
    "RangeStart = #datetime(2026, 1, 1, 0, 0, 0) DateTime",
    "RangeEnd = #datetime(2028, 1, 1, 0, 0, 0) DateTime",
  ]);
});

test("on the demo's kind of data, columns are in their views, keys are unique without case, and no row is an orphan", {
  tags: "long",
}, async () => {
  const w = world({
    settings: { expectations: [{ source: "sales", pipeline: "never_ran", schedule: "0 2 * * *", deadline: "1h" }] },
  });
  w.adf().add(estate("sales", { seed: 1, from: T0 - 9 * DAY, to: T0, present: T0 }));
  w.simulator.factories[0]?.add({
    runs: ["Twin", "TWIN "].map((pipeline) => simpleRun(T0 - 2 * DAY, T0 - DAY, { pipeline })),
    triggerRuns: [],
  });
  await landServerLogs(w, T0);
  await w.sync();
  await Reader.use(await w.context(), async (reader) => {
    const count = async (sql: string) => (await reader.rows(`select count(*) as n from (${sql})`))[0]?.n;
    const fits = { string: /VARCHAR/, int64: /INT/, double: /DOUBLE/, dateTime: /DATE|TIMESTAMP$/ };
    for (const { view, columns } of tables) {
      const types = new Map((await reader.rows(`describe ${view}`)).map((row) => [row.column_name, row.column_type]));
      for (const column of columns)
        expect(types.get(property(column, "sourceColumn") ?? ""), `${view} ${column.name}`).toMatch(
          fits[property(column, "dataType") ?? ""],
        );
      expect(await count(`from ${view}`), view).toBeGreaterThan(0);
    }
    for (const relationship of all(nodes, "relationship")) {
      const [from, to] = ["fromColumn", "toColumn"].map((end) => columnAt(property(relationship, end)));
      expect(from?.type, relationship.name).toBe(to?.type ?? "a type");
      const key = `lower(trim(cast(${to?.column} as varchar)))`;
      expect(
        await count(`select ${key} from ${to?.view} group by all having count(*) > 1 or ${key} is null`),
        relationship.name,
      ).toBe(0);
      expect(
        await count(`select ${from?.column} from ${from?.view} except select ${to?.column} from ${to?.view}`),
        relationship.name,
      ).toBe(0);
    }
    expect(await count("from report_pipelines where pipeline_key = 'sales/twin'")).toBe(1);
    const [days] = await reader.rows(
      "select count(*) as days, max(calendar_date) - min(calendar_date) + 1 as span from report_calendar",
    );
    expect(days?.days).toBe(days?.span);
  });
});

test("there is one path from any table to another", () => {
  const edges = all(nodes, "relationship").flatMap((node) => {
    const [many, one] = ["fromColumn", "toColumn"].map((end) => columnAt(property(node, end)).table);
    return property(node, "crossFilteringBehavior")
      ? [
          [one, many],
          [many, one],
        ]
      : [[one, many]];
  });
  const reach = (path: unknown[]): unknown[] =>
    edges.flatMap(([from, to]) => (from === path.at(-1) && !path.includes(to) ? [to, ...reach([...path, to])] : []));
  for (const { name } of tables) expect(new Set(reach([name])).size, name).toBe(reach([name]).length);
  expect(reach(["Labels"])).toContain("Activities");
});
