// Tells quickly that bytes do not hold a text. However the text is spelt, any four of its bytes in a row (a gram) are among
// some thousand known ones, so a text is a run of known grams. There are two ways to look for one at only a few places:
// at each byte with which one of its characters can begin, or at one place in every n, where n is nearly its length.

/** For each character, the ways to write it. */
type Spellings = string[][];

const GRAM = 4;
/** The bit by which the two cases of an ASCII letter differ, in each of four bytes. */
const ANY_CASE = 0x20202020;
const HASH_BITS = 18;
/** More would rule out no more, and would make chunks overlap by more. */
const MOST_CHARACTERS = 100;
/** Times, as multiples of that for looking up one gram: for `indexOf` to pass a byte, and to stop at one. */
const [PASSING, STOPPING] = [1 / 180, 25];
/** An anchor that was slow is tried again after a thousand chunks or more, since files differ. */
const FORGETTING = 0.999;
const BASE64_BODY = '"bodyBase64":"';

/** The bytes with which the spellings of one character begin. */
interface Anchor {
  bytes: number[];
  /** The time for each byte when it was last used. It only decides which way is taken, and never the answer. */
  time: number;
}

/** Plain data, so that it can go to another thread. */
export interface Sieve {
  grams: Set<number>;
  /** By a gram's hash. */
  isKnown: Uint8Array;
  /** How many grams in a row the shortest spelling has. */
  run: number;
  /** How many bytes the longest has. Chunks must overlap by this. */
  reach: number;
  anchors: Anchor[];
}

export function sieveOf(whole: Spellings): Sieve {
  const text = whole.slice(0, MOST_CHARACTERS).map((all) => all.filter((spelling) => !/[^\0-\xff]/.test(spelling)));
  const length = (pick: typeof Math.min): number =>
    text.reduce((sum, spellings) => sum + pick(...spellings.map(({ length }) => length)), 0);
  const [grams, isKnown] = [gramsOf(text), new Uint8Array(1 << HASH_BITS)];
  for (const gram of grams) isKnown[hashOf(gram)] = 1;
  const reach = Math.max(length(Math.max), BASE64_BODY.length);
  const anchors = [...new Set(text.map(firstBytesOf))].map((bytes) => ({
    bytes: [...Buffer.from(bytes, "latin1")],
    time: 0,
  }));
  return { grams, isKnown, run: length(Math.min) - GRAM + 1, reach, anchors };
}

/** False only when the text is not there, and no response's body is in base64. */
export function catches(sieve: Sieve, bytes: Buffer): boolean {
  if (sieve.run < 1 || hasBase64Body(bytes)) return true;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  return hasRunAtAnchor(sieve, bytes, view) ?? hasRunAtSteps(sieve, view);
}

/** As `catches`, in constant memory. */
export async function catchesIn(sieve: Sieve, chunks: AsyncIterable<Uint8Array>): Promise<boolean> {
  let tail = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const window = Buffer.concat([tail, chunk]);
    if (catches(sieve, window)) return true;
    tail = window.subarray(-sieve.reach);
  }
  return false;
}

/** `indexOf` is several times as fast with fewer than eight bytes, of which the first is rare. */
function hasBase64Body(bytes: Buffer): boolean {
  const [part, before] = ['Base64"', BASE64_BODY.indexOf("B")];
  for (let at = bytes.indexOf(part, before); at >= 0; at = bytes.indexOf(part, at + 1))
    if (bytes.toString("latin1", at - before, at - before + BASE64_BODY.length) === BASE64_BODY) return true;
  return false;
}

/** Undefined when even the rarest anchor is so common here that taking steps is quicker. */
function hasRunAtAnchor(sieve: Sieve, bytes: Buffer, view: DataView): boolean | undefined {
  for (const each of sieve.anchors) each.time *= FORGETTING;
  const anchor = sieve.anchors.reduce((best, each) => (each.time < best.time ? each : best));
  if (anchor.time >= 1 / sieve.run) return undefined;
  let time = anchor.bytes.length * bytes.length * PASSING;
  for (const byte of anchor.bytes)
    for (let at = bytes.indexOf(byte); at >= 0; at = bytes.indexOf(byte, at + 1)) {
      for (let start = at; start > at - GRAM; start--) if (hasRunAt(sieve, view, start)) return true;
      time += STOPPING;
      if (time < bytes.length / sieve.run) continue;
      anchor.time = time / (at + 1);
      return undefined;
    }
  anchor.time = time / (bytes.length + 1);
  return false;
}

function hasRunAtSteps(sieve: Sieve, view: DataView): boolean {
  for (let at = nextKnown(sieve, view, 0); at >= 0; at = nextKnown(sieve, view, at + sieve.run))
    if (hasRunAt(sieve, view, at)) return true;
  return false;
}

/** The next step at which a known gram is, beside another. */
function nextKnown({ run, isKnown }: Sieve, view: DataView, from: number): number {
  const last = view.byteLength - GRAM;
  const known = (at: number): number => isKnown[hashOf(view.getInt32(at, true) | ANY_CASE)] as number;
  // A run of grams around a place reaches at least this far to one side of it.
  const half = run >> 1;
  for (let at = from; at <= last; at += run) {
    while (at + 3 * run <= last && (known(at) | known(at + run) | known(at + 2 * run) | known(at + 3 * run)) === 0)
      at += 4 * run;
    if (at > last || !known(at)) continue;
    if ((at >= half && known(at - half)) || (at + half <= last && known(at + half))) return at;
  }
  return -1;
}

function hasRunAt(sieve: Sieve, view: DataView, at: number): boolean {
  let [from, to] = [at, at];
  while (to - from < sieve.run && isKnownAt(sieve, view, to)) to++;
  while (to > at && to - from < sieve.run && isKnownAt(sieve, view, from - 1)) from--;
  return to - from === sieve.run;
}

function isKnownAt({ grams, isKnown }: Sieve, view: DataView, at: number): boolean {
  if (at < 0 || at > view.byteLength - GRAM) return false;
  const gram = view.getInt32(at, true) | ANY_CASE;
  return isKnown[hashOf(gram)] === 1 && grams.has(gram);
}

function hashOf(gram: number): number {
  return Math.imul(gram, 0x9e3779b1) >>> (32 - HASH_BITS);
}

function firstBytesOf(spellings: string[]): string {
  const firsts = spellings.map((spelling) => spelling.charAt(0));
  const inBothCases = firsts.flatMap((first) =>
    /[a-z]/i.test(first) ? [first.toLowerCase(), first.toUpperCase()] : first,
  );
  return [...new Set(inBothCases)].join("");
}

function gramsOf(text: Spellings): Set<number> {
  const grams = new Set<number>();
  /** Moves a window of four bytes over a spelling. A byte that the window does not have yet is 0. */
  const slide = (window: number, spelling: string): number => {
    let gram = window;
    for (let at = 0; at < spelling.length; at++) {
      gram = (gram >>> 8) | ((spelling.charCodeAt(at) | 0x20) << 24);
      if (gram & 0xff) grams.add(gram);
    }
    return gram & ~0xff;
  };
  let tails = new Set([0]);
  for (const spellings of text) {
    const next = new Set(spellings.filter(({ length }) => length >= GRAM - 1).map((each) => slide(0, each)));
    for (const head of new Set(spellings.map((spelling) => spelling.slice(0, GRAM - 1))))
      for (const tail of tails) {
        const after = slide(tail, head);
        if (head.length < GRAM - 1) next.add(after);
      }
    tails = next;
  }
  return grams;
}
