import { describeRetirement } from "../../archive/retirements.ts";
import type { VerifyReport } from "../../archive/verify.ts";
import { END_OF_TIME, localTimes, parsePeriod } from "../../base/period.ts";
import type { Span } from "../../base/spans.ts";
import { HOUR } from "../../base/time.ts";
import { count } from "../../base/words.ts";
import { verdictOf, verifyArchive, verifyLake } from "../../commands/verify.ts";
import { openArchive } from "../../config/open-archive.ts";
import { withProgress } from "../progress.ts";
import type { Command } from "../shared.ts";
import { plain, printJson, printLines, styled } from "../terminal.ts";

export const verify: Command<{ receipt?: string; tables?: boolean }> = async (options) => {
  const period = await parsePeriod(options, Date.now());
  const asked = { only: options.source, period, receiptFile: options.receipt, tables: options.tables };
  const report = await withProgress(async (onProgress) =>
    options.tables
      ? verifyLake(await (await import("../shared.ts")).open(options, onProgress), asked)
      : verifyArchive(await openArchive(options, onProgress), asked),
  );
  const gaps = gapLines(report, period, localTimes(options.timezone));
  // Whoever names a period asks about that time, so "Intact" alone would mislead.
  const verdictLines =
    period && gaps.length > 0
      ? [`${verdict(report)} ${styled("yellow", "The period is not fully covered:")}`, ...gaps]
      : [...gaps, verdict(report)];
  if (options.json) await printJson(report);
  else await printLines(...findings(report), ...verdictLines, ...receiptLines(report));
  return report.ok ? 0 : 1;
};

function findings({ faults, notes, sources }: VerifyReport): string[] {
  return [
    ...faults.map(
      ({ path, problem, advice }) => `${styled("red", "FAULT")} ${plain(`${path} ${problem}.`)}\n      ${advice}`,
    ),
    ...notes.map(
      ({ path, problem, advice }) => `${styled("yellow", "note")}  ${plain(`${path} ${problem}.`)} ${advice}`,
    ),
    ...sources.flatMap(({ retirements }) => retirements.map((each) => plain(describeRetirement(each)))),
  ];
}

/** The newest minutes are always pending, so they are left out unless the period has an end that asks for them. */
function gapLines({ sources }: VerifyReport, period: Span | undefined, local: (time: string) => string): string[] {
  const hasEnd = period !== undefined && period.to < END_OF_TIME;
  const isSettling = ({ state, from, to }: { state: string; from: string; to: string }): boolean =>
    !hasEnd && state === "pending" && Date.parse(to) - Date.parse(from) <= HOUR;
  const start = (from: string): string => (Date.parse(from) > 0 ? `from ${local(from)} to` : "up to");
  const end = (to: string): string => (Date.parse(to) < END_OF_TIME ? local(to) : "the end of the period");
  return sources.flatMap(({ source, gaps }) =>
    gaps
      .filter((gap, index) => index < gaps.length - 1 || !isSettling(gap))
      .map(({ state, from, to }) => `${styled("yellow", "gap")}   ${source}, ${start(from)} ${end(to)}: ${state}.`),
  );
}

export function verdict(report: VerifyReport): string {
  const { word, withRetirements, details } = verdictOf(report);
  return `${styled(word === "Intact" ? "green" : "red", word)}${withRetirements}: ${details}.`;
}

function receiptLines({ pinned, sources }: VerifyReport): string[] {
  if (!pinned)
    return [
      'Without a receipt, this cannot show that nobody removed the newest commits or rewrote the whole archive. Keep the output of "runledger receipt" outside the lake.',
    ];
  return sources.flatMap(({ source, newestCommit }) => {
    const last = Object.hasOwn(pinned, source) ? pinned[source] : undefined;
    if (last === undefined) return `The receipt does not name ${source}.`;
    return newestCommit > last ? `${source} has ${count(newestCommit - last, "commit")} newer than the receipt.` : [];
  });
}
