// Finds the stretches of lines that a new file has in common with an archived one.
import { fitsErased } from "./erased-lines.ts";
import { hashLines, type LineRange } from "./line-hashes.ts";
import { between } from "./survey.ts";

/**
 * Two servers, or a log and the one that it was rotated from, can share a few lines by chance. Lines of this many
 * different seconds in a row were copied, even where both files go on differently.
 */
export const SECONDS_BEYOND_CHANCE = 5;
/** A log that is rotated within a second can repeat a few lines, but hardly this many that it does not otherwise repeat. */
const LINES_BEYOND_ROTATION = 10;

/** The lines of a file, without their text. */
export class LineList {
  readonly hashes: number[] = [];
  readonly times: number[] = [];
  readonly starts: number[] = [];
  readonly ends: number[] = [];
  /** Where the line after each begins, which can be a directive. */
  readonly nexts: number[] = [];
  /** The lines that were hashed as erased ones. */
  readonly erased = new Set<number>();
  /** The last line has no line end, so it may be cut off. */
  endsInLine = false;
  /** The first line that follows a #Fields line. */
  fieldsFrom = Number.POSITIVE_INFINITY;

  private constructor(private readonly open: () => AsyncIterable<Buffer>) {}

  static async read(open: () => AsyncIterable<Buffer>, range: LineRange): Promise<LineList> {
    const list = new LineList(open);
    await hashLines(open(), range, ({ hash, time, start, end, next, fields, isErased }) => {
      if (start < range.from) return;
      if (fields) list.fieldsFrom = Math.min(list.fieldsFrom, list.length);
      if (isErased) list.erased.add(list.length);
      list.hashes.push(hash);
      list.times.push(time);
      list.starts.push(start);
      list.ends.push(end);
      list.nexts.push(next ?? range.to);
      list.endsInLine = next === undefined;
    });
    return list;
  }

  get length(): number {
    return this.hashes.length;
  }

  /** Lines before the first with a time are a header, or the rest of a record that was cut. */
  get firstRecord(): number {
    return this.times.findIndex((time) => time !== 0);
  }

  async textOf(index: number): Promise<string> {
    let text = "";
    for await (const chunk of between(this.open(), this.starts[index] ?? 0, this.ends[index] ?? 0))
      text += chunk.toString("latin1");
    return text;
  }
}

/** Lines that follow each other in the same way in both files. */
export interface Stretch {
  /** Its lines in the new file, `to` not included. */
  from: number;
  to: number;
  startsOld: boolean;
  /** Where it holds the old file's last line: the place in the new file at which the old one ends. */
  oldEndsAt: number | undefined;
  /** Of how many different seconds its lines are, as far as that matters. */
  seconds: number;
  /** Its lines are so few or so repetitive, and so close in time, that a log could have written them again after a rotation. */
  canRecur: boolean;
  /** At each of its ends one of the files ends, as after trimming, joining or growing. */
  isCut: boolean;
  /** Each of its records has been erased from, so the two files may differ under the stars. */
  isErased: boolean;
}

/** @param clues are hashes of lines that both files may have. */
export async function sharedStretches(fresh: LineList, old: LineList, clues: Set<number>): Promise<Stretch[]> {
  const stretches: Stretch[] = [];
  const taken: [from: number, to: number][] = [];
  const [freshStart, oldStart] = [fresh.firstRecord, old.firstRecord];
  const isSame = (archived: string, text: string): boolean =>
    old.erased.size > 0 ? fitsErased(archived, text) : archived === text;
  for (let [from, to, shift] of equalRuns(fresh, old, clues)) {
    // An archived line stands for one new line. Any more of the same are further events.
    if (taken.some(([first, last]) => from + shift < last && to + shift > first)) continue;
    // Rows that were archived without their header gave no records.
    if (from >= fresh.fieldsFrom && from + shift < old.fieldsFrom) continue;
    taken.push([from + shift, to + shift]);
    const seconds = countSeconds(fresh, from, to);
    const canRecur =
      seconds <= 1 &&
      Math.min(countUnrepeated(fresh, from, to), countUnrepeated(old, from + shift, to + shift)) <
        LINES_BEYOND_ROTATION;
    const isErased = fresh.times.slice(from, to).every((time, at) => time === 0 || fresh.erased.has(from + at));
    const texts = async (index: number): Promise<[string, string]> => [
      await fresh.textOf(index),
      await old.textOf(index + shift),
    ];

    // Files are also cut in the middle of a line: at the new one's start, or at either's end.
    if (from === 1 && shift >= 0 && (await texts(0).then(([part, whole]) => isSame(whole.slice(-part.length), part))))
      from--;
    let oldEndsAt: number | undefined;
    if (to + shift === old.length) oldEndsAt = (old.endsInLine ? fresh.ends : fresh.nexts)[to - 1];
    else if (to < fresh.length) {
      const isOldCut = old.endsInLine && to + shift === old.length - 1;
      const isFreshCut = fresh.endsInLine && to === fresh.length - 1;
      const [own, other] = isOldCut || isFreshCut ? await texts(to) : ["", ""];
      if (isOldCut && isSame(other, own.slice(0, other.length))) oldEndsAt = (fresh.starts[to] ?? 0) + other.length;
      if (oldEndsAt !== undefined || (isFreshCut && isSame(other.slice(0, own.length), own))) to++;
    }
    const startsOld = from + shift <= oldStart;
    const endsOld = to + shift === old.length;
    const isCut = (from <= freshStart || startsOld) && (to === fresh.length || endsOld);
    stretches.push({ from, to, startsOld, oldEndsAt, seconds, canRecur, isCut, isErased });
  }
  return stretches;
}

export function isBeyondChance({ seconds }: Stretch): boolean {
  return seconds >= SECONDS_BEYOND_CHANCE;
}

/** Each run of equal lines around a clue, the longest first. `shift` leads from a new line's index to the old line's. */
function equalRuns(fresh: LineList, old: LineList, clues: Set<number>): [from: number, to: number, shift: number][] {
  const runs: [number, number, number][] = [];
  const inOld = placesOf(old, clues);
  for (const [hash, places] of placesOf(fresh, clues)) {
    // A line can recur. A file that was cut among its repeats still has either the first or the last of them.
    for (const [side, at] of places.entries()) {
      const shift = (inOld.get(hash)?.[side] ?? Number.NaN) - at;
      if (Number.isNaN(shift) || runs.some((run) => run[2] === shift && run[0] <= at && at < run[1])) continue;
      let [from, to] = [at, at];
      while (from > 0 && fresh.hashes[from - 1] === old.hashes[from - 1 + shift]) from--;
      while (to < fresh.length && fresh.hashes[to] === old.hashes[to + shift]) to++;
      runs.push([from, to, shift]);
    }
  }
  return runs.sort((a, b) => b[1] - b[0] - (a[1] - a[0]));
}

function placesOf({ hashes }: LineList, wanted: Set<number>): Map<number, [first: number, last: number]> {
  const places = new Map<number, [number, number]>();
  hashes.forEach((hash, index) => {
    if (wanted.has(hash)) places.set(hash, [places.get(hash)?.[0] ?? index, index]);
  });
  return places;
}

/** Of how many different seconds some lines are, as far as that matters. */
function countSeconds({ times }: LineList, from: number, to: number): number {
  const seen = new Set<number | undefined>();
  for (let index = from; index < to && seen.size < SECONDS_BEYOND_CHANCE; index++)
    if (times[index]) seen.add(times[index]);
  return seen.size;
}

/** How many of some lines with a time have no twin among them or near them. A busy page logs the same for each request. */
function countUnrepeated({ hashes, times }: LineList, from: number, to: number): number {
  const counts = new Map<number, number>();
  for (const hash of hashes.slice(Math.max(0, 2 * from - to), 2 * to - from))
    counts.set(hash, (counts.get(hash) ?? 0) + 1);
  return hashes.slice(from, to).filter((hash, at) => times[from + at] && counts.get(hash) === 1).length;
}
