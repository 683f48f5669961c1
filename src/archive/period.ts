import type { Span } from "../base/spans.ts";
import { DAY, dayOf } from "../base/time.ts";
import type { Archive } from "./archive.ts";
import { parseRawPath } from "./paths.ts";

/** Whether a file is needed to check a period: a raw file of one of its UTC days, or a file of no day. */
export function belongsTo(period: Span, path: string): boolean {
  const date = parseRawPath(path)?.date;
  return date === undefined || (date >= dayOf(period.from) && date <= dayOf(period.to - 1));
}

/**
 * A commit made well before a time, or else the first. No earlier commit can list a file of that time
 * or later. Found by bisection, so it takes about 20 reads in a ledger of any length.
 */
export async function commitBefore(archive: Archive, source: string, newest: number, time: number): Promise<number> {
  let [low, high] = [1, newest];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    const commit = (await archive.ledgerFile(source, middle))?.commit;
    // Both clocks must agree that it was earlier: the writer's, and the service's, which ends the coverage.
    const times = commit ? [commit.time, commit.coverage.at(-1)?.to ?? commit.time] : [];
    const isEarlier = times.length > 0 && !commit?.skipped && times.every((text) => Date.parse(text) < time - DAY);
    if (isEarlier) low = middle;
    else high = middle - 1;
  }
  return low;
}
