import { readdirSync } from "node:fs";
import { packagePath, readPackageFile } from "../base/package-file.ts";
import type { Lake } from "../lake/store.ts";
import type { Table } from "../schema/table.ts";
import { TABLES } from "../schema/tables.ts";
import { type Engine, globLiteral } from "./duckdb.ts";
import { localTableFiles, type TableFile } from "./table-files.ts";
import { PARQUET_TYPES } from "./types.ts";

/** Each file in queries/views is one SELECT, over other views and over base_<table>. */
export function viewNames(): string[] {
  return readdirSync(packagePath("queries/views"))
    .map((file) => file.replace(/\.sql$/, ""))
    .sort();
}

/** Creates the views that a query names, with all that they stand on. A query that names none gets them all. */
export async function createViews(engine: Engine, lake: Pick<Lake, "tables" | "location">, sql: string): Promise<void> {
  const known = [...viewNames(), ...TABLES.map(({ name }) => `base_${name}`)];
  const namedIn = (text: string): string[] => known.filter((name) => new RegExp(`\\b${name}\\b`, "i").test(text));
  const statements = new Map<string, string>();
  const add = async (name: string): Promise<void> => {
    if (statements.has(name)) return;
    const table = TABLES.find((candidate) => `base_${candidate.name}` === name);
    const body = table
      ? baseSelect(table, await localTableFiles(lake, table.name))
      : readPackageFile(`queries/views/${name}.sql`);
    if (!table) for (const other of namedIn(body.replace(/--.*/g, ""))) if (other !== name) await add(other);
    statements.set(name, `create or replace view ${name} as\n${body}\n;`);
  };
  const named = namedIn(sql);
  for (const name of named.length > 0 ? named : known) await add(name);
  await engine.rows([...statements.values()].join("\n"));
}

function baseSelect(table: Table, files: TableFile[]): string {
  const columns = Object.entries(table.columns).map(([name, [type]]) => {
    const value = files.length > 0 ? name : `cast(null as ${PARQUET_TYPES[type]})`;
    return `${type === "time" ? `make_timestamp(epoch_us(${value}))` : value} as ${name}`;
  });
  const from =
    files.length > 0
      ? `from read_parquet([${files.map((file) => globLiteral(file.localPath)).join(", ")}], hive_partitioning = false)`
      : "where false";
  return `select ${columns.join(", ")} ${from}`;
}
