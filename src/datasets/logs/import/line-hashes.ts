// A hash of each line of a log, which stays the same when its line ends change or it becomes part of another file.
import { quickHash } from "../parse/quick-hash.ts";
import type { ErasedLines } from "./erased-lines.ts";
import { isUtf16 } from "./survey.ts";

const [LF, CR, HASH_SIGN, COLON] = [0x0a, 0x0d, 0x23, 0x3a];
const MAX_LINE_BYTES = 1 << 20;
/** The date is the three words before the time of day, within this many bytes. */
const DATE_BYTES = 20;

export interface HashedLine {
  /** NaN for a line that is too long, so that it equals no other. */
  hash: number;
  /**
   * The same for lines of the same second, and one more for the next second of that day. It is 0 for a line without a
   * time, such as one of a stack trace.
   */
  time: number;
  /** The same for lines of about the same hour, where they have a time. */
  hour: number;
  /** Where its date and time stand in `bytes()`. */
  stampFrom: number;
  stampTo: number;
  /** Its bytes in the file, without its line end. */
  start: number;
  end: number;
  /** Where the next line starts. Undefined for a last line without a line end, which may be cut off. */
  next: number | undefined;
  /** The names in the last W3C #Fields line before it. */
  fields: string | undefined;
  /** Whether it was hashed as one of the range's erased lines. */
  isErased: boolean;
  /** What was hashed. It is good only during the visit. */
  bytes(): Buffer;
}

export interface LineRange {
  /** A line is taken to start here, where an archived file ended. The next file can be joined to it without a line end. */
  from: number;
  to: number;
  lineEnd: "\r" | undefined;
  /** A line that matches one of these is hashed as that one. */
  erased?: ErasedLines;
}

/** Visits each line but blank ones and directives, which are the same in many files. The object is used again. */
export async function hashLines(
  chunks: AsyncIterable<Buffer>,
  { from, to, lineEnd, erased }: LineRange,
  visit: (line: HashedLine) => void,
): Promise<void> {
  const separator = lineEnd ? CR : LF;
  const hasher = new LineHasher(from, erased, visit);
  let carried: Buffer = Buffer.alloc(0);
  let [position, lineStart] = [0, 0];
  for await (const whole of chunks) {
    const chunk = whole.subarray(0, to - position);
    if (position === 0) hasher.lowByteAt = isUtf16(chunk) ? Number(chunk[0] === 0xfe) : undefined;
    const isPlain = !chunk.includes(0);
    const view = viewOf(chunk);
    let at = 0;
    for (let end = chunk.indexOf(separator); end >= 0; at = end + 1, end = chunk.indexOf(separator, at)) {
      if (at > 0 && isPlain && (lineStart >= from || position + end < from))
        hasher.take(view, at, end, lineStart, position + end, true);
      else hasher.takeCopy(Buffer.concat([carried, chunk.subarray(at, end)]), lineStart, position + end, true);
      if (at === 0) carried = Buffer.alloc(0);
      lineStart = position + end + 1;
    }
    if (carried.length <= MAX_LINE_BYTES) carried = Buffer.concat([carried, chunk.subarray(at)]);
    position += chunk.length;
    if (position === to) break;
  }
  hasher.takeCopy(carried, lineStart, position, false);
}

class LineHasher {
  /** In UTF-16: whether the even or the odd offsets have the characters' low bytes. */
  lowByteAt: number | undefined;
  private readonly line: HashedLine = {
    hash: 0,
    time: 0,
    hour: 0,
    stampFrom: 0,
    stampTo: 0,
    start: 0,
    end: 0,
    next: 0,
    fields: undefined,
    isErased: false,
    bytes: () => Buffer.from(this.view.buffer, this.view.byteOffset + this.first, this.last - this.first),
  };
  private view = viewOf(Buffer.alloc(0));
  private first = 0;
  private last = 0;
  /** The rows of a W3C log without a date column can be the same on two days, so its #Date is part of their hashes. */
  private day = 0;
  private rowsLackDate = false;

  constructor(
    private readonly from: number,
    private readonly erased: ErasedLines | undefined,
    private readonly visit: (line: HashedLine) => void,
  ) {}

  /** For a line that needs cleaning first. With one byte for each character, UTF-16 can be compared too. */
  takeCopy(bytes: Buffer, start: number, end: number, isEnded: boolean): void {
    const cut = this.from - start;
    if (cut > 0 && this.from < end) {
      this.takeCopy(bytes.subarray(0, cut), start, this.from, false);
      return this.takeCopy(bytes.subarray(cut), this.from, end, isEnded);
    }
    const narrow = this.lowByteAt === undefined ? bytes : narrowed(bytes, (start + this.lowByteAt) % 2);
    const clean = narrow.includes(0) ? Buffer.from(narrow.toString("latin1").replace(/\0+/g, ""), "latin1") : narrow;
    this.take(viewOf(clean), 0, clean.length, start, end, isEnded);
  }

  /** The line is `view` from `first` up to `last`, and in the file from `start` up to `end`. */
  take(view: DataView, first: number, last: number, start: number, end: number, isEnded: boolean): void {
    const { line } = this;
    line.next = isEnded ? end + 1 : undefined;
    for (; last > first && view.getUint8(last - 1) === CR; last--) end--;
    if (last > first && view.getUint8(first) >= 0xef) first += byteOrderMarkIn(textOf(view, first, last));
    if (last === first) return;
    if (view.getUint8(first) === HASH_SIGN && this.isDirective(textOf(view, first, last))) return;
    this.view = view;
    this.first = first;
    this.last = last;
    const erased = this.erased?.matching(line.bytes());
    if (erased) [view, first, last] = [viewOf(erased), 0, erased.length];
    line.isErased = erased !== undefined;
    const seed = this.rowsLackDate ? this.day : 0;
    line.hash = end - start > MAX_LINE_BYTES ? Number.NaN : quickHash(view, first, last, seed);
    noteTime(line, view, first, last, seed);
    line.start = start;
    line.end = end;
    this.visit(line);
  }

  private isDirective(text: string): boolean {
    const fields = /^#\s*Fields\s*:(.*)/i.exec(text)?.[1];
    if (fields !== undefined) [this.line.fields, this.rowsLackDate] = [fields, !/date/i.test(fields)];
    const day = /^#\s*Date\s*:\s*(\S{1,11})/i.exec(text)?.[1];
    if (day) this.day = quickHash(viewOf(Buffer.from(day)), 0, day.length, 0) | 0;
    return /^#\s*[a-z][a-z -]*:|^#TYPE /i.test(text);
  }
}

/** A letter such as ł must take as much room as the star that an erasure writes over it. */
function narrowed(bytes: Buffer, firstLow: number): Buffer {
  const mark = /^\0?(\xff\xfe|\xfe\xff)/.test(bytes.toString("latin1", 0, 3)) ? 2 : 0;
  const low = Buffer.allocUnsafe(bytes.length);
  let length = 0;
  for (let at = firstLow + mark; at < bytes.length; at += 2) low[length++] = bytes[at] as number;
  return low.subarray(0, length);
}

function viewOf({ buffer, byteOffset, length }: Buffer): DataView {
  return new DataView(buffer, byteOffset, length);
}

function textOf({ buffer, byteOffset }: DataView, first: number, last: number): string {
  return Buffer.from(buffer, byteOffset + first, Math.min(last - first, 4096)).toString("latin1");
}

function byteOrderMarkIn(text: string): number {
  return /^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)/.exec(text)?.[0].length ?? 0;
}

/** Notes the line's first time of day and the date before it, or a time in digits alone. Punctuation does not count. */
function noteTime(line: HashedLine, view: DataView, first: number, last: number, day: number): void {
  const isDigit = (at: number): boolean => at < last && (view.getUint8(at) ^ 0x30) < 10;
  let [at, digits, value] = [first, 0, 0];
  for (; at < last && digits < 10; at++) {
    if (digits > 0 && view.getUint8(at) === COLON && isDigit(at + 1) && isDigit(at + 2)) break;
    digits = isDigit(at) ? digits + 1 : 0;
    value = digits > 0 ? 10 * value + (view.getUint8(at) ^ 0x30) : 0;
  }
  line.time = 0;
  if (at === last && digits < 10) return;
  let from = at - digits;
  if (digits < 10) {
    const limit = Math.max(first, from - DATE_BYTES);
    for (let [words, before, wasInWord] = [0, from - 1, false]; before >= limit && words < 3; before--) {
      const byte = view.getUint8(before);
      const isInWord = (byte ^ 0x30) < 10 || ((byte | 0x20) - 0x61) >>> 0 < 26;
      if (isInWord) [day, from] = [Math.imul(day ^ byte, 0x9e3779b1), before];
      else if (wasInWord) words++;
      wasInWord = isInWord;
    }
    for (; isDigit(at + 1) && isDigit(at + 2) && view.getUint8(at) === COLON; at += 3)
      value = (60 * value + 10 * (view.getUint8(at + 1) ^ 0x30) + (view.getUint8(at + 2) ^ 0x30)) | 0;
  }
  line.time = (day + value) | 0 || 1;
  line.hour = (day + value - (value % 3600)) | 0;
  line.stampFrom = from - first;
  line.stampTo = at - first;
}
