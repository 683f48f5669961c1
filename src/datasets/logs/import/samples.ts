// A few line hashes of each archived file. A new file that has one of those lines is compared with that file.
import { quickHash } from "../parse/quick-hash.ts";
import type { ErasedLine } from "./erased-lines.ts";
import type { HashedLine } from "./line-hashes.ts";

/** This many lines are kept from each end, where files that were trimmed or joined meet. */
const AT_EACH_END = 2;
/** Between the ends, at least this many lines are kept at even steps, and at most twice as many. */
const IN_BETWEEN = 32;
/** The times of this many lines at each end lead to a file from a copy in which every line was edited. */
const TIMES_AT_EACH_END = 8;
const MAX_HOURS = 20_000;
const HASH_BYTES = 8;

/** Hashes as text, for the import index. */
export interface Samples {
  lines: string;
  /** The hours that it has lines of. They lead to it from a filtered copy, which can lack every sampled line. */
  hours: string;
  /** Those of the sampled lines that have been erased from. */
  erased?: ErasedLine[];
}

/** Chooses among the lines that have a time, since others recur in many files. */
export class Sampler {
  /** How many of those lines had a line end. */
  wholeLines = 0;
  readonly hours = new Set<number>();
  private count = 0;
  private step = 1;
  private spread: number[] = [];
  private readonly first: number[] = [];
  private readonly last: number[] = [];
  private readonly firstTimes = new Int32Array(TIMES_AT_EACH_END);
  private readonly lastTimes = new Int32Array(TIMES_AT_EACH_END);

  add({ hash, time, hour, next }: HashedLine): void {
    if (time === 0 || Number.isNaN(hash)) return;
    if (this.hours.size < MAX_HOURS) this.hours.add(hour);
    if (next !== undefined) this.wholeLines++;
    if (this.count < AT_EACH_END) this.first.push(hash);
    this.last[this.count % AT_EACH_END] = hash;
    if (this.count < TIMES_AT_EACH_END) this.firstTimes[this.count] = time;
    this.lastTimes[this.count % TIMES_AT_EACH_END] = time;
    if (this.count++ % this.step !== 0 || this.spread.push(hash) < 2 * IN_BETWEEN) return;
    this.spread = this.spread.filter((_, index) => index % 2 === 0);
    this.step *= 2;
  }

  /** A hash of its first times, and one of its last. They are kept and looked up as those of lines are. */
  get ends(): number[] {
    const hashOf = (times: Int32Array): number => quickHash(new DataView(times.toSorted().buffer), 0, times.byteLength);
    return this.count > 0 ? [hashOf(this.firstTimes), hashOf(this.lastTimes)] : [];
  }

  get samples(): Samples {
    const lines = new Set([...this.first, ...this.spread, ...this.last, ...this.ends]);
    return { lines: asText(lines), hours: asText(this.hours) };
  }
}

function asText(hashes: Set<number>): string {
  const bytes = Buffer.alloc(hashes.size * HASH_BYTES);
  for (const [index, hash] of [...hashes].entries()) bytes.writeDoubleLE(hash, index * HASH_BYTES);
  return bytes.toString("base64");
}

export function hashesIn(samples: string): number[] {
  const bytes = Buffer.from(samples, "base64");
  return Array.from({ length: bytes.length / HASH_BYTES }, (_, index) => bytes.readDoubleLE(index * HASH_BYTES));
}
