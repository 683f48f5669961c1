// Finds a copy whose lines no longer follow each other as they did: one that was filtered, sorted, or merged by time.
import { countLeading, sum } from "../../../base/lists.ts";
import type { KnownFile } from "./known-files.ts";
import type { HashedLine } from "./line-hashes.ts";
import { SECONDS_BEYOND_CHANCE } from "./shared-lines.ts";

/** Of one file, and of all that are kept. */
const MAX_LINES = 8_000_000;
const BYTES_PER_LINE = 24;

/** Those lines of a file that have a time, as hashes. */
export class TimedLines {
  length = 0;
  hasFields = false;
  /** All of a small file, so that it can be looked at again without the archive. */
  content: Buffer | undefined;
  private hashes = new Float64Array(16);
  private times = new Int32Array(16);
  private readonly linesByHour = new Map<number, number>();
  private sortedHashes: Float64Array | undefined;
  private sortedTimes: Int32Array | undefined;

  /** The memory that it takes, counted in lines. */
  get weight(): number {
    return this.length + Math.ceil((this.content?.length ?? 0) / BYTES_PER_LINE);
  }

  add({ hash, time, hour, fields }: HashedLine): void {
    if (time === 0 || Number.isNaN(hash) || this.length === MAX_LINES) return;
    this.hasFields = fields !== undefined;
    if (this.length === this.hashes.length) {
      const { hashes, times } = this;
      [this.hashes, this.times] = [new Float64Array(2 * this.length), new Int32Array(2 * this.length)];
      this.hashes.set(hashes);
      this.times.set(times);
    }
    this.hashes[this.length] = hash;
    this.times[this.length++] = time;
    this.linesByHour.set(hour, (this.linesByHour.get(hour) ?? 0) + 1);
  }

  /** Which of these lines another file has too. Each line of the other stands for one line here. */
  sharedWith(other: TimedLines): Share {
    const used = new Map<number, number>();
    const times = new Set<number | undefined>();
    let [lines, first, last] = [0, 0, -1];
    for (let index = 0; index < this.length; index++) {
      const hash = this.hashes[index] as number;
      const place = placeIn(other.sorted, hash);
      if (other.sorted[place] !== hash) continue;
      if (other.sorted[place + 1] === hash || used.has(hash)) used.set(hash, (used.get(hash) ?? 0) + 1);
      if (other.sorted[place + (used.get(hash) ?? 1) - 1] !== hash) continue;
      if (lines++ === 0) first = index;
      last = index;
      if (times.size < SECONDS_BEYOND_CHANCE) times.add(this.times[index]);
    }
    return { lines, span: last - first + 1, seconds: times.size };
  }

  /** Its seconds in the order of the file, each with how many lines in a row have it. */
  *seconds(): Generator<[time: number, lines: number]> {
    for (let from = 0, to = 1; from < this.length; to++) {
      if (to < this.length && this.times[to] === this.times[from]) continue;
      yield [this.times[from] as number, to - from];
      from = to;
    }
  }

  linesAt(time: number): number {
    this.sortedTimes ??= this.times.slice(0, this.length).sort();
    return placeIn(this.sortedTimes, time + 1) - placeIn(this.sortedTimes, time);
  }

  /** How many of its lines are from the hours that another file has lines of. */
  linesInHoursOf({ linesByHour }: TimedLines): number {
    return sum([...this.linesByHour].map(([hour, lines]) => (linesByHour.has(hour) ? lines : 0)));
  }

  /** Whether its first or last second is the other's last or first, as when a log is rotated. */
  meets(other: TimedLines): boolean {
    return this.times[0] === other.times[other.length - 1] || other.times[0] === this.times[this.length - 1];
  }

  private get sorted(): Float64Array {
    this.sortedHashes ??= this.hashes.slice(0, this.length).sort();
    return this.sortedHashes;
  }
}

/** How many of the sorted values are below this one. */
function placeIn(sorted: Float64Array | Int32Array, value: number): number {
  return countLeading(sorted, (each) => each < value);
}

interface Share {
  lines: number;
  /** How many lines there are from the first shared one to the last. */
  span: number;
  /** Of how many different seconds they are, as far as that matters. */
  seconds: number;
}

/**
 * How much of a new file's lines and an archived one's is a copy: all of the new file, all of the archived one, or a
 * part. Two logs can share a line by chance now and then, but not most lines over several seconds.
 */
export function copiedPart(fresh: TimedLines, old: TimedLines): "new file" | "old file" | "part" | undefined {
  // Rows that were archived without their header gave no records.
  if (fresh.hasFields && !old.hasFields) return undefined;
  // The shorter one goes first, so that a small file costs little beside a large one.
  const [short, long] = fresh.length < old.length ? [fresh, old] : [old, fresh];
  const { lines, span, seconds } = short.sharedWith(long);
  // A search through many logs takes only a line or two from each, so just the hours that both files have are compared.
  const isExcerpt = lines === Math.min(short.linesInHoursOf(long), long.linesInHoursOf(short));
  if (isExcerpt && (seconds > 1 || (seconds === 1 && !short.meets(long))))
    return lines < short.length ? "part" : short === fresh ? "new file" : "old file";
  const isCopied = seconds >= SECONDS_BEYOND_CHANCE && 2 * lines > Math.min(span, long.sharedWith(short).span);
  return isCopied ? "part" : undefined;
}

/** The lines of the files that were last compared, so that many new files need not each read the same archived ones. */
export class RecentLines {
  private readonly byFile = new Map<KnownFile, TimedLines>();
  private count = 0;

  get(file: KnownFile): TimedLines | undefined {
    return this.byFile.get(file);
  }

  keep(file: KnownFile, lines: TimedLines): void {
    this.forget(file);
    if (this.count + lines.weight > MAX_LINES)
      for (const oldest of this.byFile.keys()) if (2 * this.count > MAX_LINES) this.forget(oldest);
    this.byFile.set(file, lines);
    this.count += lines.weight;
  }

  private forget(file: KnownFile): void {
    this.count -= this.byFile.get(file)?.weight ?? 0;
    this.byFile.delete(file);
  }
}
