import { monthOf, timeOfDay, wallDay, Zone } from "./clock-time.ts";
import { readPhpMessage } from "./php-message.ts";
import { type Entry, type LogReader, needsTimezone, type Reading, type Sink } from "./reader.ts";
import { RecordLines } from "./record-lines.ts";

export const PHP_STAMP = /^\[\d\d-[A-Za-z]{3}-\d{4} \d\d:\d\d:\d\d(?: [\w/+:-]{1,40})?\]/;
/** Where the zone, or the bracket that closes a stamp, begins. */
const STAMP_CLOCK_END = "[01-Jan-2027 05:07:39".length;

/** Xdebug stamps every line of its trace. */
const XDEBUG_FRAME = /PHP (?:Stack trace:| *\d+\. )/y;
/** php-fpm wraps each line that a worker prints. */
const FPM_WRAPPER =
  /WARNING: \[pool [^\]]*\] child (\d+)(?:\(\w+\))? said into std(?:err|out): "(NOTICE: PHP message: )?/y;
const REMEMBERED = 20_000;

/** A PHP error log, or php-fpm's own. */
export class PhpReader implements LogReader {
  readonly state: { previous: number };
  private readonly lines: RecordLines;
  private child: string | undefined;
  /** Most of a PHP log repeats a few messages, so each is taken apart once. */
  private readonly known = new Map<string, Entry>();
  private day = { text: "", wall: 0 };

  constructor(
    private readonly reading: Reading,
    private readonly sink: Sink,
    state?: object,
  ) {
    this.state = { previous: 0, ...state };
    this.lines = new RecordLines(sink, (text, line, count) => this.take(text, line, count));
  }

  get pendingFrom(): number | undefined {
    return this.lines.pendingFrom;
  }

  line(text: string, number: number): void {
    if (text.charCodeAt(0) !== 0x5b || !PHP_STAMP.test(text)) return this.lines.continueWith(text, number);
    const start = text.indexOf("]", STAMP_CLOCK_END) + 2;
    const isPending = this.lines.pendingFrom !== undefined;
    XDEBUG_FRAME.lastIndex = FPM_WRAPPER.lastIndex = start;
    if (isPending && XDEBUG_FRAME.test(text)) return this.lines.continueWith(text.slice(start), number);
    const wrapped = text[start] === "W" ? FPM_WRAPPER.exec(text) : null;
    const inner = wrapped ? text.slice(FPM_WRAPPER.lastIndex).replace(/"(, pipe is closed)?$/, "") : "";
    if (
      wrapped &&
      isPending &&
      wrapped[1] === this.child &&
      (!wrapped[2] || /^PHP (Stack trace:| *\d+\. )/.test(inner))
    )
      return this.lines.continueWith(inner, number);
    this.child = wrapped?.[1];
    this.lines.start(wrapped ? text.slice(0, start) + inner : text, number);
  }

  end(): void {
    this.lines.end();
  }

  private take(text: string, line: number, count: number): string | undefined {
    if (!text.startsWith(this.day.text) || !this.day.text) {
      this.day = {
        text: text.slice(0, 12),
        wall: wallDay(Number(text.slice(8, 12)), monthOf(text.slice(4, 7)), Number(text.slice(1, 3))),
      };
    }
    const wall = this.day.wall + timeOfDay(text.slice(13, STAMP_CLOCK_END));
    if (Number.isNaN(wall)) return "its time stamp is no real time";
    const entry = this.entryFor(text.slice(STAMP_CLOCK_END));
    const name = (entry.fields.time_zone as string | undefined) ?? this.reading.timezone;
    if (name === undefined) throw needsTimezone(line, text.slice(0, STAMP_CLOCK_END + 1));
    const zone = Zone.named(name);
    if (!zone) return "its time zone is not known";
    this.state.previous = zone.instant(wall, this.state.previous);
    this.sink.record(line, count, this.state.previous, entry);
    return undefined;
  }

  /** @param rest is the zone, the closing bracket and the message. */
  private entryFor(rest: string): Entry {
    let entry = this.known.get(rest);
    if (entry) return entry;
    if (this.known.size >= REMEMBERED) this.known.clear();
    // A copy, since a slice would keep its whole block of the file in memory.
    const own = ` ${rest}`.slice(1);
    const close = own.indexOf("]");
    const fields = readPhpMessage(own.slice(close + 2));
    fields.time_zone = own.slice(1, close) || undefined;
    entry = { kind: "php", fields };
    if (own.length < 4000) this.known.set(own, entry);
    return entry;
  }
}
