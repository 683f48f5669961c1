import { parseReceipt } from "../archive/receipt.ts";
import { type VerifyReport, verify } from "../archive/verify.ts";
import type { Span } from "../base/spans.ts";
import { readTextFile } from "../base/text-file.ts";
import { type Context, chooseSources, noArchive } from "./context.ts";

export interface VerifyLakeOptions {
  only?: string[];
  period?: Span;
  receiptFile?: string;
  /** Also compares the tables with the archive. */
  tables?: boolean;
}

/** Checks the archive. Paths in the report are relative to the lake. */
export async function verifyLake(
  context: Context,
  { only, period, receiptFile, tables }: VerifyLakeOptions,
): Promise<VerifyReport & { ok: boolean }> {
  const { archive, onProgress } = context;
  const receipt =
    receiptFile === undefined ? undefined : parseReceipt(await readTextFile(receiptFile, "the receipt"), receiptFile);
  if (only)
    chooseSources([...new Set([...(await archive.sources()), ...(receipt ?? []).map(({ source }) => source)])], only);
  const report = await verify(archive, { sources: only, period, receipt, onProgress });
  if (report.sources.length + report.faults.length === 0) throw noArchive(context);
  for (const remark of [...report.faults, ...report.notes]) remark.path = `archive/${remark.path}`;
  if (tables) {
    const { compareTables } = await import("../tables/compare.ts");
    const comparison = await compareTables(archive, context.lake, { only, onProgress, clock: context.clock });
    report.faults.push(...comparison.faults);
    report.notes.push(...comparison.notes);
  }
  return { ok: report.faults.length === 0, ...report };
}
