import pMap from "p-map";
import { type Deadline, OutOfTime } from "../base/deadline.ts";
import type { OnProgress } from "../base/progress.ts";
import type { Span } from "../base/spans.ts";
import { dayOf } from "../base/time.ts";
import type { ListedFile, Store } from "../lake/store.ts";
import type { Archive } from "./archive.ts";
import type { FileEntry, StoredCommit } from "./commit.ts";
import { type PeriodRange, rangesOver, readCoverage, toRanges } from "./coverage.ts";
import { type LedgerStep, START, walkLedger } from "./ledger-walk.ts";
import { commitPath, parseCommitPath, parseRawPath } from "./paths.ts";
import { belongsTo, commitBefore } from "./period.ts";
import { isRetiring, type RetirementSummary, Retirements, summarizeRetirement } from "./retirements.ts";
import { checkFiles } from "./verify-files.ts";
import { RetirementCheck } from "./verify-retirements.ts";

const DAYS_AT_ONCE = 8;
export const RESTORE = "Restore it from a backup or from soft delete, then verify again.";

/** Something wrong, or worth knowing, about one path in archive/. */
export interface Remark {
  path: string;
  problem: string;
  advice: string;
}

export interface SourceReport {
  source: string;
  newestCommit: number;
  commits: number;
  files: number;
  bytes: number;
  /** Time that the archive does not fully hold. With a period, also the parts of it that lie outside the archive. */
  gaps: PeriodRange[];
  /** Its erasures and prunes. With a period, those that were made since it began. */
  retirements: RetirementSummary[];
  faults: Remark[];
  notes: Remark[];
}

export interface SourceCheck {
  source: string;
  /** The folders under raw/ that hold the source's files. */
  rawFolders: string[];
  period: Span | undefined;
  /** `verifySource` adds to this each listed file that all sources share, such as the format's description. */
  sharedFiles: Set<string>;
  deadline?: Deadline;
  onProgress?: OnProgress;
}

/** Checks one source's chain and files, and reports every fault. */
export async function verifySource(
  archive: Archive,
  { source, rawFolders, period, sharedFiles, deadline, onProgress }: SourceCheck,
): Promise<SourceReport> {
  // Raw files are listed before the ledger. In the other order, a collector at work would look like damage:
  // its newest files would belong to commits that the listing lacks.
  const raw = (await Promise.all(rawFolders.map((folder) => rawFilesOf(archive.store, folder, period)))).flat();
  const first = period ? await commitBefore(archive, source, await archive.newestSequence(source), period.from) : 1;
  const ledger = period ? [] : await archive.store.list(`ledger/${source}`);
  const sequences = period
    ? await archive.sequences(source, first)
    : ledger.flatMap(({ path }) => parseCommitPath(path)?.sequence ?? []);
  const newestCommit = sequences.sort((a, b) => a - b).at(-1) ?? 0;
  const report: SourceReport = {
    source,
    newestCommit,
    commits: 0,
    files: 0,
    bytes: 0,
    gaps: [],
    retirements: [],
    faults: [],
    notes: [],
  };
  const isWanted = (path: string): boolean => !period || belongsTo(period, path);
  const unlisted = new Map(raw.filter(({ path }) => isWanted(path)).map((entry) => [entry.path, entry]));
  const total = [...unlisted.values()].reduce((sum, { size }) => sum + size, 0);

  const before = await archive.ledgerFile(source, first - 1);
  const { commits: retiring } = await archive.retirements(source, first - 1);
  const retirements = new Retirements(retiring.filter(({ sequence }) => sequence <= newestCommit));
  const retired = new RetirementCheck(retirements);
  const shouldBeMet = (path: string): boolean => isWanted(path) && (parseRawPath(path)?.sequence ?? first) >= first;
  let last: StoredCommit | undefined;
  async function* listedFiles(): AsyncGenerator<FileEntry> {
    const steps = walkLedger(archive, source, before ?? START, sequences);
    for await (const step of steps) {
      if (deadline?.passed) throw new OutOfTime();
      if (step.type !== "commit") {
        remarkOn(step, report, retirements);
        continue;
      }
      last = step.stored;
      report.commits++;
      for (const entry of last.commit.files) {
        const current = isWanted(entry.path) && retired.follow(entry, last.sequence);
        if (current) yield current;
      }
      if (!isRetiring(last)) continue;
      retired.checkCommit(last, commitPath(source, last.sequence), shouldBeMet);
      report.retirements.push(summarizeRetirement(last));
    }
  }
  for await (const [entry, damage] of checkFiles(archive.store, listedFiles(), total)) {
    const { path, size } = entry;
    const problem = damage ?? (await retired.problemWithReplacement(archive.store, entry));
    if (!unlisted.delete(path) && !parseRawPath(path)) sharedFiles.add(path);
    if (problem) report.faults.push({ path, problem, advice: RESTORE });
    report.files++;
    report.bytes += size;
    onProgress?.({ source, step: "verifying", done: report.bytes, total: Math.max(total, report.bytes) });
  }

  report.faults.push(...retired.faults);
  report.notes.push(...retired.notes);
  for (const entry of unlisted.values()) remarkOnUnlisted(entry, report, retirements);
  report.notes.push(...ledger.filter(({ path }) => !parseCommitPath(path)).map(({ path }) => foreign(path)));
  const coverage = last && (await readCoverage(archive, last.commit).catch(() => undefined));
  // A source of logs has no coverage, so it has no gaps either.
  if (coverage && last?.commit.origin.type !== "logs")
    report.gaps = (period ? rangesOver(coverage, period) : toRanges(coverage)).filter(
      ({ state }) => state !== "covered",
    );
  return report;
}

/** With a period, only its days are listed, so that the weekly check does not grow with the archive. */
async function rawFilesOf(store: Store, folder: string, period: Span | undefined): Promise<ListedFile[]> {
  if (!period) return store.list(folder);
  const [first, last] = [`date=${dayOf(period.from)}`, `date=${dayOf(period.to - 1)}`];
  const days = (await store.children(folder)).filter((name) => name >= first && name <= last);
  return (await pMap(days, (day) => store.list(`${folder}/${day}`), { concurrency: DAYS_AT_ONCE })).flat();
}

function remarkOn(
  step: Exclude<LedgerStep, { type: "commit" }>,
  { source, faults, notes }: SourceReport,
  { commits }: Retirements,
): void {
  if (step.type === "skipped" && commits.some(({ sequence }) => sequence === step.file.sequence)) {
    const problem = "records an erasure or a prune, but a later repair skips it, which hides that record";
    faults.push({ path: commitPath(source, step.file.sequence), problem, advice: "Ask the operator what happened." });
  } else if (step.type === "skipped") {
    const { sequence, commit } = step.repair;
    const problem = `is not a valid commit, and the repair in commit ${sequence} skipped it at ${commit.time}`;
    notes.push({
      path: commitPath(source, step.file.sequence),
      problem,
      advice: "Nothing in it counts. Ask the operator what happened.",
    });
  } else {
    const orRepair = step.tail
      ? ` If it never was a commit and cannot be removed, run "runledger repair --source ${source}".`
      : "";
    faults.push({ path: step.path, problem: step.problem, advice: RESTORE + orRepair });
  }
}

function remarkOnUnlisted(
  { path }: ListedFile,
  { newestCommit, faults, notes }: SourceReport,
  retirements: Retirements,
): void {
  const sequence = parseRawPath(path)?.sequence;
  const retiredBy = retirements.of(path)?.by;
  if (sequence === undefined) notes.push(foreign(path));
  else if (retiredBy)
    notes.push({
      path,
      problem: `is recorded as removed in commit ${retiredBy.sequence}, but has not been deleted`,
      advice: `Run "runledger ${retiredBy.commit.action}" again once the storage allows it.`,
    });
  else if (sequence <= newestCommit + 1)
    notes.push({
      path,
      problem: "is in no commit",
      advice:
        "A sync or an import that is interrupted leaves such files. They are not part of the archive, and do no harm.",
    });
  else {
    const problem = `was written for commit ${sequence}, but the ledger ends at commit ${newestCommit}, so its newest commits were removed`;
    faults.push({
      path,
      problem,
      advice: "Restore the missing commits from a backup or from soft delete before the next sync.",
    });
  }
}

export function foreign(path: string): Remark {
  return {
    path,
    problem: "is in no commit",
    advice: "runledger does not write such a file, and it is not part of the archive.",
  };
}
