import { RunledgerError } from "../base/errors.ts";
import type { Archive } from "./archive.ts";
import type { StoredCommit } from "./commit.ts";
import { START, walkLedger } from "./ledger-walk.ts";
import { commitPath } from "./paths.ts";

export interface RepairPlan {
  lastSound: StoredCommit | undefined;
  junk: { sequence: number; sha256: string; path: string; problem: string }[];
}

/** The junk at the end of a source's ledger. @throws DAMAGE when commits are missing or changed, which no repair may hide. */
export async function planRepair(archive: Archive, source: string): Promise<RepairPlan> {
  const plan: RepairPlan = { lastSound: undefined, junk: [] };
  const sequences = await archive.sequences(source);
  for await (const step of walkLedger(archive, source, START, sequences)) {
    if (step.type === "commit") plan.lastSound = step.stored;
    if (step.type !== "broken") continue;
    if (!step.tail) {
      throw new RunledgerError("DAMAGE", `archive/${step.path} ${step.problem}.`, {
        hint: "A repair only chains over junk at the end of a ledger. Restore this from a backup or from soft delete.",
      });
    }
    const { sequence, sha256 } = step.tail;
    plan.junk.push({ sequence, sha256, path: commitPath(source, sequence), problem: step.problem });
  }
  return plan;
}

/** Writes a commit that follows the last sound one and names the junk between them, for ever. */
export async function repair(archive: Archive, source: string, { lastSound, junk }: RepairPlan): Promise<StoredCommit> {
  if (!lastSound) {
    throw new RunledgerError("DAMAGE", `The ledger of "${source}" has no sound commit to go on from.`, {
      hint: "Give the source another name.",
    });
  }
  const { origin, coverage, coverageBefore, resume } = lastSound.commit;
  const skipped = junk.map(({ sequence, sha256 }) => ({ sequence, sha256 }));
  return archive.commit(lastSound, {
    source,
    origin,
    action: "repair",
    skipped,
    files: [],
    coverage,
    coverageBefore,
    resume,
  });
}
