import { randomUUID } from "node:crypto";
import { readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf, RunledgerError } from "../base/errors.ts";
import type { Table } from "../schema/table.ts";
import { type Engine, globLiteral, literal } from "../sql/duckdb.ts";
import { PARQUET_TYPES } from "../sql/types.ts";
import { StaleTables } from "./checkpoint.ts";

export interface ParquetFile {
  bytes: Buffer;
  rows: number;
}

/** Makes a table file from the old one and new rows, keeping the newest row for each key. */
export async function mergeParquet(
  engine: Engine,
  table: Table,
  old: Buffer | undefined,
  lines: string[],
): Promise<ParquetFile> {
  const stem = join(await engine.scratch(), randomUUID());
  const [oldPath, newPath, outPath] = [`${stem}.old`, `${stem}.jsonl`, `${stem}.parquet`];
  const types = Object.entries(table.columns).map(
    ([name, [type]]) => `${literal(name)}: ${literal(PARQUET_TYPES[type])}`,
  );
  const longest = lines.reduce((most, line) => Math.max(most, line.length * 3), 1 << 24);
  const inputs = [
    `select * from read_json(${globLiteral(newPath)}, format = 'newline_delimited', hive_partitioning = false,
       maximum_object_size = ${longest}, columns = {${types.join(", ")}})`,
    ...(old ? [`select * from read_parquet(${globLiteral(oldPath)}, hive_partitioning = false)`] : []),
  ];
  try {
    await Promise.all([writeFile(newPath, lines.join("\n")), old && writeFile(oldPath, old)]);
    const [written] = await engine.rows(`
      copy (
        select * from (${inputs.join(" union all ")})
        qualify row_number() over (
          partition by ${table.key.join(", ")}
          order by ${table.recency.map((column) => `${column} desc`).join(", ")}, ${contentOf(table)}
        ) = 1
        order by ${table.order}, ${table.key.join(", ")}
      ) to ${literal(outPath)} (format parquet, compression snappy)`);
    return { bytes: await readFile(outPath), rows: Number(written?.Count) };
  } catch (cause) {
    if (!(cause instanceof RunledgerError)) {
      const hint = "Nothing was harmed. Free some space there, or name another folder in TMPDIR.";
      throw new RunledgerError("ENGINE", `Could not work in ${tmpdir()}: ${messageOf(cause)}.`, { cause, hint });
    }
    const isReadable =
      !old ||
      cause.hint ||
      (await engine.rows(`select max(${contentOf(table)}) from (${inputs[1]})`).catch(() => false));
    throw isReadable ? cause : new StaleTables();
  } finally {
    await Promise.all([oldPath, newPath, outPath].map((path) => rm(path, { force: true })));
  }
}

/** Breaks the tie when one response holds a key twice, so that a rebuild picks the same row. */
function contentOf(table: Table): string {
  return `hash(${Object.keys(table.columns).join(", ")})`;
}
