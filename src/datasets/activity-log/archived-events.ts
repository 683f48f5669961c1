import type { Archive } from "../../archive/archive.ts";
import type { FileEntry, StoredCommit } from "../../archive/commit.ts";
import { latestTimeOf } from "../../archive/period.ts";
import { readResponses } from "../../archive/raw-file.ts";
import type { Retirements } from "../../archive/retirements.ts";
import { codeOf } from "../../base/errors.ts";
import { CLOCK_TOLERANCE_IN_MS } from "../runs/poll/clocks.ts";
import { ACTIVITY_LOG, eventsIn, idOf } from "./events.ts";

/** Tells which events a ledger has, or has pruned. It reads backwards, and only as far as it is asked. */
export class ArchivedEvents {
  private readonly ids = new Set<string>();
  private next: number;
  private reachedAt = Number.POSITIVE_INFINITY;
  private skipped: number[] = [];
  private retirements: Promise<Retirements> | undefined;

  constructor(
    private readonly archive: Archive,
    private readonly head: StoredCommit,
  ) {
    this.next = head.sequence;
  }

  add(id: string): void {
    this.ids.add(id);
  }

  /** @param time is the event's. No commit from before that can have it. Without one, only `add` counts. */
  async has(id: string, time: number = Number.POSITIVE_INFINITY): Promise<boolean> {
    this.retirements ??= this.archive.retirements(this.head.source, this.head.sequence);
    if (time < (await this.retirements).prunedBefore) return true;
    while (!this.ids.has(id) && this.next > 0 && this.reachedAt > time - CLOCK_TOLERANCE_IN_MS) {
      const file = await this.archive.ledgerFile(this.head.source, this.next--);
      if (!file?.commit || this.skipped.includes(file.sequence)) continue;
      this.skipped = file.commit.skipped?.map(({ sequence }) => sequence) ?? [];
      this.reachedAt = latestTimeOf(file.commit);
      for (const entry of file.commit.files) if (entry.path.startsWith(`raw/${ACTIVITY_LOG}/`)) await this.read(entry);
    }
    return this.ids.has(id);
  }

  /** The events of a damaged file are archived again. */
  private async read(entry: FileEntry): Promise<void> {
    try {
      for (const { body } of readResponses(await this.archive.readFile(entry)))
        for (const event of eventsIn(body).events) this.ids.add(idOf(event));
    } catch (error) {
      if (codeOf(error) !== "DAMAGE" && !(error instanceof SyntaxError)) throw error;
    }
  }
}
