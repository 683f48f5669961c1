import { parseReceipt } from "../archive/receipt.ts";
import { countRetirements } from "../archive/retirements.ts";
import { chooseSources, noArchive } from "../archive/sources.ts";
import { type VerifyReport, verify } from "../archive/verify.ts";
import type { Deadline } from "../base/deadline.ts";
import type { Span } from "../base/spans.ts";
import { readTextFile } from "../base/text-file.ts";
import { byteSize, count } from "../base/words.ts";
import type { Context } from "../config/context.ts";
import type { ArchiveContext } from "../config/open-archive.ts";

export interface VerifyLakeOptions {
  only?: string[];
  period?: Span;
  receiptFile?: string;
  /** Also compares the tables with the archive. */
  tables?: boolean;
  deadline?: Deadline;
}

type Verified = VerifyReport & { ok: boolean };

/** Checks the archive, and the tables if they are asked for. */
export async function verifyLake(context: Context, options: VerifyLakeOptions): Promise<Verified> {
  const report = await verifyArchive(context, options);
  if (!options.tables) return report;
  const { compareTables } = await import("../tables/compare.ts");
  const { faults, notes } = await compareTables(context, options.only);
  const ok = report.ok && faults.length === 0;
  return { ...report, ok, faults: [...report.faults, ...faults], notes: [...report.notes, ...notes] };
}

/** Paths in the report are relative to the lake. */
export async function verifyArchive(
  context: ArchiveContext,
  { only, period, receiptFile, deadline }: Omit<VerifyLakeOptions, "tables">,
): Promise<Verified> {
  const { archive, onProgress } = context;
  const receipt =
    receiptFile === undefined ? undefined : parseReceipt(await readTextFile(receiptFile, "the receipt"), receiptFile);
  if (only)
    chooseSources([...new Set([...(await archive.sources()), ...(receipt ?? []).map(({ source }) => source)])], only);
  const report = await verify(archive, { sources: only, period, receipt, deadline, onProgress });
  if (report.sources.length + report.faults.length === 0) throw noArchive(context);
  for (const remark of [...report.faults, ...report.notes]) remark.path = `archive/${remark.path}`;
  return { ok: report.faults.length === 0, ...report };
}

export function verdictOf({ faults, sources }: VerifyReport): {
  word: "Intact" | "Damaged";
  /** Such as ", with 1 erasure". */
  withRetirements: string;
  details: string;
} {
  const withRetirements = countRetirements(sources.flatMap(({ retirements }) => retirements));
  const sum = (field: "commits" | "files" | "bytes"): number => sources.reduce((all, source) => all + source[field], 0);
  const checked = `${count(sum("commits"), "commit")} and ${count(sum("files"), "file")} (${byteSize(sum("bytes"))}) of ${count(sources.length, "source")}`;
  return faults.length > 0
    ? { word: "Damaged", withRetirements: "", details: `${count(faults.length, "fault")} in ${checked}` }
    : { word: "Intact", withRetirements, details: `verified ${checked}` };
}
