const LONGEST_TEXT = 4000;
/** In characters of its texts. An entry itself counts as a hundred. */
const ROOM = 8_000_000;
/** A text that recurs is soon taken, and most of those with an id of their own are not. */
const OFFERS_FOR_ONE_TAKEN = 7;

/** Remembers what was worked out for texts that recur. It starts again when it is full. */
export class Memo<Value> {
  private readonly values = new Map<string, Value>();
  private used = 0;
  private offers = 0;

  get(text: string): Value | undefined {
    return this.values.get(text);
  }

  /** @param copy gives the value without any piece of a longer string in it: see `copyOf`. */
  offer(text: string, copy: () => Value): void {
    if (text.length > LONGEST_TEXT || this.offers++ % OFFERS_FOR_ONE_TAKEN !== 0) return;
    if (this.used > ROOM) {
      this.values.clear();
      this.used = 0;
    }
    this.used += text.length + 100;
    this.values.set(copyOf(text), copy());
  }
}

/** A piece of a string keeps all of that string in memory. A copy does not. */
export function copyOf(text: string): string {
  return Buffer.from(text).toString();
}
