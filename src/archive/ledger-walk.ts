import { pMapIterable } from "p-map";
import { type Archive, newerFormat } from "./archive.ts";
import type { LedgerFile, StoredCommit } from "./commit.ts";
import { commitPath } from "./paths.ts";

/** The last commit that a reader has dealt with. */
export interface Position {
  sequence: number;
  sha256: string | null;
}

export const START: Position = { sequence: 0, sha256: null };

export type LedgerStep =
  | { type: "commit"; stored: StoredCommit }
  /** An invalid file that a later commit, the repair, has skipped. */
  | { type: "skipped"; file: LedgerFile; repair: StoredCommit }
  /** `tail` is set when no valid commit follows the file. Only then can a repair skip it. */
  | { type: "broken"; path: string; problem: string; tail?: LedgerFile };

interface InvalidFile {
  file: LedgerFile;
  /** Why it is not a valid commit. */
  problem: string;
}

/**
 * Reads the given commits of a source in order and checks each link. It goes on past a break, so that
 * every fault is found and every readable commit is still returned.
 * @throws NEWER_FORMAT when a later version of runledger continued the chain.
 */
export async function* walkLedger(
  archive: Archive,
  source: string,
  after: Position,
  sequences: Iterable<number>,
): AsyncGenerator<LedgerStep> {
  // An invalid file is not reported at once, since the next commit may be a repair that skips it.
  let invalidFiles: InvalidFile[] = [];
  let lastValid = after;
  for await (const file of pMapIterable(sequences, (sequence) => archive.ledgerFile(source, sequence), {
    concurrency: 16,
  })) {
    if (!file) continue;
    const before = invalidFiles.at(-1)?.file ?? lastValid;
    if (file.newer && file.newer.previous === before.sha256) throw newerFormat(file);
    if (file.sequence > before.sequence + 1) {
      yield* brokenSteps(invalidFiles, false);
      yield missing(source, before.sequence + 1, file.sequence - 1);
      invalidFiles = [];
    }
    const problem = problemOf(file, lastValid, invalidFiles);
    if (problem) {
      invalidFiles.push({ file, problem });
      continue;
    }
    const stored = file as StoredCommit;
    const skipped = invalidFiles.splice(invalidFiles.length - (stored.commit.skipped?.length ?? 0));
    yield* brokenSteps(invalidFiles, false);
    for (const invalid of skipped) yield { type: "skipped", file: invalid.file, repair: stored };
    yield { type: "commit", stored };
    invalidFiles = [];
    lastValid = stored;
  }
  yield* brokenSteps(invalidFiles, true);
}

function problemOf(
  { commit, flaw, sequence }: LedgerFile,
  lastValid: Position,
  invalidFiles: InvalidFile[],
): string | undefined {
  if (!commit) return `is not a commit: ${flaw}`;
  const chain = [lastValid, ...invalidFiles.map(({ file }) => file)];
  // After a missing commit, which is reported separately, there is no hash to compare with.
  if (chain.at(-1)?.sequence !== sequence - 1) return undefined;
  const skipped = commit.skipped ?? [];
  const [before, ...between] = chain.slice(-1 - skipped.length);
  if (
    skipped.some((skip, index) => skip.sequence !== between[index]?.sequence || skip.sha256 !== between[index]?.sha256)
  ) {
    return "is a repair that skips an invalid file in the ledger, and that file has changed since";
  }
  if (commit.previous === before?.sha256) return undefined;
  return `does not have the hash of commit ${before?.sequence}, which comes before it: one of the two was changed`;
}

function* brokenSteps(invalidFiles: InvalidFile[], atTail: boolean): Generator<LedgerStep> {
  for (const { file, problem } of invalidFiles) {
    yield { type: "broken", path: commitPath(file.source, file.sequence), problem, tail: atTail ? file : undefined };
    if (file.commit && !atTail) yield { type: "commit", stored: file as StoredCommit };
  }
}

function missing(source: string, first: number, last: number): LedgerStep {
  const problem = first === last ? "is missing" : `is missing, and so is every commit up to ${last}`;
  return { type: "broken", path: commitPath(source, first), problem };
}

/** The numbers from `first` to `last`, upwards or downwards. */
export function* numbers(first: number, last: number, step: 1 | -1 = 1): Generator<number> {
  for (let value = first; (last - value) * step >= 0; value += step) yield value;
}
