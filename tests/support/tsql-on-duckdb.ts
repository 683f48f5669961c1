// Runs a template from queries/raw on DuckDB. Only OPENROWSET, OPENJSON and a few functions are rewritten:
// its paths, filters, ranking and casts run as they stand.
import { readPackageFile } from "../../src/base/package-file.ts";
import { Engine } from "../../src/sql/duckdb.ts";

function openJson(source: string, columns: string, alias: string) {
  const [, json = source, path = "$"] = /^(.*), '(\$.*)'$/s.exec(source) ?? [];
  const selected = [...columns.matchAll(/(\w+) nvarchar\(\w+\) '([^']+)'( as json)?/g)].map(
    ([, name, field, asJson]) => {
      const isContainer = `json_type(item, '${field}') in ('OBJECT', 'ARRAY')`;
      return `case when ${asJson ? "" : "not "}${isContainer} then json_extract_string(item, '${field}') end as ${name}`;
    },
  );
  const items = `if(json_type(${json}, '${path}') = 'ARRAY', json_extract(${json}, '${path}[*]'), [json_extract(${json}, '${path}')])`;
  return `cross join lateral (select ${selected.join(", ")} from (select unnest(${items}) as item) where item is not null) as ${alias}`;
}

export async function runTemplate(name: string, lake: string, firstDay: string, lastDay: string) {
  let sql = readPackageFile(`queries/raw/${name}.sql`).replace(/--.*/g, "");
  const variables = new Map([
    ["first_day", `date '${firstDay}'`],
    ["last_day", `date '${lastDay}'`],
  ]);
  for (const [, variable = "", days, from] of sql.matchAll(/declare @(\w+) date = dateadd\(day, (-?\d+), @(\w+)\)/g))
    variables.set(variable, `(${variables.get(from ?? "")} + ${days})`);
  const pattern = /bulk 'https:\/\/ACCOUNT\.dfs\.core\.windows\.net\/([^']+)'/.exec(sql)?.[1] ?? "";
  sql = sql
    .replace(/^declare .*$/gm, "")
    .replace(/@(\w+)/g, (_, variable) => variables.get(variable) ?? "")
    .replace(
      /openrowset\(.*?\) with \(document nvarchar\(max\)\)/s,
      `(select replace(filename, '\\', '/') as filename, content as document from read_text('${lake}/${pattern}'))`,
    )
    .replace(
      /f\.filepath\((\d)\)/g,
      (_, index) => `regexp_extract(f.filename, '${pattern.replaceAll("*", "([^/]*)")}$', ${index})`,
    )
    .replaceAll("f.filepath()", "f.filename")
    .replaceAll("f.filename()", "parse_filename(f.filename)")
    .replace(/cross apply openjson\((.*?)\) with \((.*?)\n\s*\) as (\w+)/gs, (_, source, columns, alias) =>
      openJson(source, columns, alias),
    )
    .replaceAll("cross apply", "cross join lateral")
    .replaceAll(" collate Latin1_General_100_BIN2", "")
    .replaceAll("datetime2(7)", "timestamp");
  const engine = new Engine();
  await engine.rows("create macro nchar(code) as chr(code); create macro isjson(text) as json_valid(text)::int");
  return engine.rows(sql.replace(/\bnchar\(/g, '"nchar"(')).finally(() => engine.close());
}
