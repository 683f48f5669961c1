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
  /** Junk that a later commit, the repair, chains over. */
  | { type: "skipped"; file: LedgerFile; repair: StoredCommit }
  /** `tail` is the file itself when no sound commit follows, so that a repair could still chain over it. */
  | { type: "broken"; path: string; problem: string; tail?: LedgerFile };

interface Suspect {
  file: LedgerFile;
  /** Why it is not sound. */
  problem: string;
}

/**
 * Reads the given commits of a source in order and checks each link. It goes on past a break, so
 * that every fault is found and every readable commit is still offered.
 * @throws NEWER_FORMAT when a later version of runledger continued the chain.
 */
export async function* walkLedger(
  archive: Archive,
  source: string,
  after: Position,
  sequences: Iterable<number>,
): AsyncGenerator<LedgerStep> {
  // A file that is not sound waits here, since the commit after it may be its repair.
  let suspects: Suspect[] = [];
  let lastSound = after;
  for await (const file of pMapIterable(sequences, (sequence) => archive.ledgerFile(source, sequence), {
    concurrency: 16,
  })) {
    if (!file) continue;
    const before = suspects.at(-1)?.file ?? lastSound;
    if (file.newer && file.newer.previous === before.sha256) throw newerFormat(file);
    if (file.sequence > before.sequence + 1) {
      yield* release(suspects, false);
      yield missing(source, before.sequence + 1, file.sequence - 1);
      suspects = [];
    }
    const problem = problemOf(file, lastSound, suspects);
    if (problem) {
      suspects.push({ file, problem });
      continue;
    }
    const stored = file as StoredCommit;
    const skipped = suspects.splice(suspects.length - (stored.commit.skipped?.length ?? 0));
    yield* release(suspects, false);
    for (const junk of skipped) yield { type: "skipped", file: junk.file, repair: stored };
    yield { type: "commit", stored };
    suspects = [];
    lastSound = stored;
  }
  yield* release(suspects, true);
}

function problemOf(
  { commit, flaw, sequence }: LedgerFile,
  lastSound: Position,
  suspects: Suspect[],
): string | undefined {
  if (!commit) return `is not a commit: ${flaw}`;
  const chain = [lastSound, ...suspects.map(({ file }) => file)];
  // After a hole, which is reported by itself, there is nothing to compare with.
  if (chain.at(-1)?.sequence !== sequence - 1) return undefined;
  const skipped = commit.skipped ?? [];
  const [before, ...junk] = chain.slice(-1 - skipped.length);
  if (skipped.some((skip, index) => skip.sequence !== junk[index]?.sequence || skip.sha256 !== junk[index]?.sha256)) {
    return "is a repair, but the junk that it names has changed";
  }
  if (commit.previous === before?.sha256) return undefined;
  return `does not follow commit ${before?.sequence}: one of the two was changed`;
}

function* release(suspects: Suspect[], atTail: boolean): Generator<LedgerStep> {
  for (const { file, problem } of suspects) {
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
