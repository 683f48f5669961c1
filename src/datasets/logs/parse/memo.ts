const LONGEST_TEXT = 4000;
/** In characters of its texts. An entry itself counts as a hundred. */
const ROOM = 8_000_000;
/** A text that recurs is soon taken, and most of those with an id of their own are not. */
const OFFERS_FOR_ONE_TAKEN = 5;

/** Remembers what was worked out for texts that recur. It starts again when it is full. */
export class Memo<Value> {
  private readonly scopes = new Map<string, Map<string, Value>>();
  private scope: { name: string; values: Map<string, Value> | undefined } = { name: "", values: undefined };
  private used = 0;
  private offers = 0;

  /** The same text in another scope is another entry. */
  get(text: string, scope: string = ""): Value | undefined {
    if (scope !== this.scope.name) this.scope = { name: scope, values: this.scopes.get(scope) };
    return this.scope.values?.get(text);
  }

  /**
   * Offers a value for a text that `get` has just not found.
   * @param copy gives the value without any piece of a longer string in it: see `copyOf`.
   */
  offer(text: string, copy: () => Value): void {
    if (text.length > LONGEST_TEXT || this.offers++ % OFFERS_FOR_ONE_TAKEN !== 0) return;
    const { scope } = this;
    if (this.used > ROOM) {
      this.scopes.clear();
      [scope.values, this.used] = [undefined, 0];
    }
    if (!scope.values) {
      scope.values = new Map();
      this.scopes.set(copyOf(scope.name), scope.values);
    }
    scope.values.set(copyOf(text), copy());
    this.used += text.length + 100;
  }
}

/** A piece of a string keeps all of that string in memory. A copy does not. */
export function copyOf(text: string): string {
  return Buffer.from(text).toString();
}
