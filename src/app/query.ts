import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { RunledgerError } from "../base/errors.ts";
import { readTextFile } from "../base/text-file.ts";
import { literal, type ResultSet } from "../sql/duckdb.ts";
import { viewNames } from "../sql/views.ts";
import { cannotWrite } from "./output-file.ts";
import type { Reader } from "./reader.ts";

/** The SQL that an argument stands for: its own text, a file's, or all of a view. */
export async function resolveSql(argument: string): Promise<string> {
  if (viewNames().includes(argument)) return `select * from ${argument}`;
  return /^[^\n]*\.sql$/i.test(argument) && !/^\s*(select|with|from)\s/i.test(argument)
    ? readTextFile(argument, "the query")
    : argument;
}

export function runQuery(reader: Reader, sql: string): Promise<ResultSet> {
  return withViewNames(async () => {
    await reader.engine.checkReadOnly(sql);
    return reader.stream(sql);
  });
}

/** Writes a query's result as Parquet. DuckDB writes into a private folder, from which the file is copied. */
export async function queryToParquet(reader: Reader, sql: string, output: string): Promise<void> {
  const file = join(await reader.engine.scratch(), "result.parquet");
  await withViewNames(async () => {
    await reader.engine.checkReadOnly(sql);
    await reader.prepare(sql);
    await reader.engine.stream(`copy (from query(${literal(sql)})) to ${literal(file)} (format parquet)`);
  });
  await copyFile(file, output).catch((cause) => Promise.reject(cannotWrite(output, cause)));
}

async function withViewNames<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    if (!(cause instanceof RunledgerError) || cause.code !== "USAGE") throw cause;
    throw new RunledgerError("USAGE", `${cause.message.trimEnd()}\n\nThe views are: ${viewNames().join(", ")}.`, {
      cause,
    });
  }
}
