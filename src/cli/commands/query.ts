import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { extname } from "node:path";
import { pipeline } from "node:stream/promises";
import { cannotWrite, checkOutsideLake } from "../../app/output-file.ts";
import { queryToParquet, resolveSql, runQuery } from "../../app/query.ts";
import { Reader } from "../../app/reader.ts";
import { RunledgerError } from "../../base/errors.ts";
import { BYTE_ORDER_MARK, toCsv } from "../../sql/csv.ts";
import { toJsonArray, toTable } from "../results.ts";
import { type Command, open } from "../shared.ts";
import { print, terminalWidth } from "../terminal.ts";

export const query: Command<{ format?: string; output?: string }> = async (options, argument = "") => {
  const { output } = options;
  const extension = extname(output ?? "")
    .slice(1)
    .toLowerCase();
  const format =
    options.format ??
    (options.json ? "json" : (["csv", "json", "parquet"].find((name) => name === extension) ?? "table"));
  if (format === "parquet" && !output)
    throw new RunledgerError("USAGE", "Parquet needs a file.", { hint: "Add --output FILE." });
  const context = await open(options);
  if (output) await checkOutsideLake(context, output);
  const sql = await resolveSql(argument);

  await Reader.use(context, async (reader) => {
    if (format === "parquet" && output) return queryToParquet(reader, sql, output);
    const result = await runQuery(reader, sql);
    const width = output ? Number.POSITIVE_INFINITY : terminalWidth(Number.POSITIVE_INFINITY);
    const texts = format === "csv" ? toCsv(result) : format === "json" ? toJsonArray(result) : toTable(result, width);
    if (output) return writeWhole(output, format === "csv" ? BYTE_ORDER_MARK : "", texts);
    for await (const text of texts) await print(text);
  });
  return 0;
};

/** A query that fails part-way leaves the old file as it was. */
async function writeWhole(path: string, start: string, texts: AsyncIterable<string>): Promise<void> {
  const partial = `${path}.${process.pid}.partial`;
  try {
    const file = createWriteStream(partial);
    file.write(start);
    await pipeline(texts, file);
    await rename(partial, path);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    throw error instanceof RunledgerError ? error : cannotWrite(path, error);
  }
}
