// Bytes as text that can be changed and turned back into bytes, without harm to any that are not valid in their encoding.

export interface TextView {
  /** One character for each byte, for each two in UTF-16, or for each four in UTF-32. */
  text: string;
  /** Where the character at an index begins in the bytes. */
  offsetOf(index: number): number;
  /** The bytes, with another text in place of this one. */
  bytesWith(text: string): Buffer;
}

export type ViewMaker = (bytes: Buffer) => TextView;

export const byteView: ViewMaker = (bytes) => ({
  text: bytes.toString("latin1"),
  offsetOf: (index) => index,
  bytesWith: (text) => Buffer.from(text, "latin1"),
});

function utf16View(isBigEndian: boolean, first: number): ViewMaker {
  const ordered = (units: Buffer): Buffer => (isBigEndian ? Buffer.from(units).swap16() : units);
  return (bytes) => {
    const end = bytes.length - ((bytes.length - first) % 2);
    return {
      text: ordered(bytes.subarray(first, end)).toString("utf16le"),
      offsetOf: (index) => first + 2 * index,
      bytesWith: (text) =>
        Buffer.concat([bytes.subarray(0, first), ordered(Buffer.from(text, "utf16le")), bytes.subarray(end)]),
    };
  };
}

/** A change to its text must keep the length. */
function utf32View(isBigEndian: boolean): ViewMaker {
  return (bytes) => {
    const numbers = (of: Buffer): DataView => new DataView(of.buffer, of.byteOffset, of.length);
    const [original, offsets]: [DataView, number[]] = [numbers(bytes), []];
    let text = "";
    for (let at = 0; at + 4 <= bytes.length; at += 4) {
      const code = original.getUint32(at, !isBigEndian);
      text += String.fromCodePoint(code <= 0x10ffff ? code : 0xfffd);
      while (offsets.length < text.length) offsets.push(at);
    }
    const bytesWith = (other: string): Buffer => {
      const copy = Buffer.from(bytes);
      for (const [index, at] of offsets.entries())
        if (other[index] !== text[index]) numbers(copy).setUint32(at, other.charCodeAt(index), !isBigEndian);
      return copy;
    };
    return { text, offsetOf: (index) => offsets[index] ?? bytes.length & ~3, bytesWith };
  };
}

const [LITTLE, BIG] = [utf16View(false, 0), utf16View(true, 0)];
const SHIFTED = [utf16View(false, 1), utf16View(true, 1)];
const UTF_32 = [utf32View(false), utf32View(true)];

/**
 * Every way in which the bytes can hold text, the likeliest first. UTF-16 can begin at any byte, since PowerShell
 * appends it to files of any encoding.
 */
export function viewsOf(bytes: Buffer): [ViewMaker, ...ViewMaker[]] {
  const [first, second] = bytes;
  const hasZero = bytes.includes(0);
  const rare = [...SHIFTED, ...(hasZero && bytes.includes("\0\0\0") ? UTF_32 : [])];
  if (first === 0xfe && second === 0xff) return [BIG, byteView, LITTLE, ...rare];
  if ((first === 0xff && second === 0xfe) || second === 0) return [LITTLE, byteView, BIG, ...rare];
  if (first === 0) return [BIG, byteView, LITTLE, ...rare];
  return hasZero ? [byteView, LITTLE, BIG, ...rare] : [byteView];
}

/** What a piece of a view's text says, if that is UTF-8 or UTF-16. */
export function readable(text: string): string {
  return /[^\0-\xff]/.test(text) ? text : Buffer.from(text, "latin1").toString();
}
