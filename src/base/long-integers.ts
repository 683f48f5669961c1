// Reads JSON without rounding the integers that a JavaScript number cannot hold.

/** A member or an item of sixteen digits or more. With {15,}, some megabytes of digits would overflow the stack. */
const LONG_INTEGER = /([:,[])\s*(-?[1-9]\d{15}\d*)(?=\s*[,}\]])/g;
const BEFORE_INTEGER = Buffer.from(":,[- \t\r\n");

/** So many digits have four in a row at one of every thirteenth byte. Looking only there is far quicker than a pattern. */
export function hasSixteenDigits(bytes: Uint8Array): boolean {
  const isDigit = (at: number): boolean => ((bytes[at] ?? 0) - 0x30) >>> 0 < 10;
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let at = 12, last = bytes.length - 4; at <= last; at += 13) {
    if ((words.getUint32(at) & 0xf0f0f0f0) !== 0x30303030 || !isDigit(at)) continue;
    let from = at;
    let to = at;
    while (isDigit(from - 1)) from--;
    while (to - from < 15 && isDigit(to + 1)) to++;
    // The rest are fractions and ids.
    if (to - from >= 15 && BEFORE_INTEGER.includes(bytes[from - 1] ?? 0)) return true;
    while (isDigit(at + 1)) at++;
  }
  return false;
}

/** JSON.parse, except that an integer which it could round becomes a string of its digits. */
export function parseExactly(text: string, mayHaveOne: boolean = true): unknown {
  try {
    return JSON.parse(mayHaveOne ? withLongIntegersQuoted(text) : text);
  } catch {
    throw new SyntaxError("something that is not JSON");
  }
}

function withLongIntegersQuoted(json: string): string {
  let at = 0;
  let isInString = false;
  return json.replace(LONG_INTEGER, (match: string, before: string, integer: string, offset: number) => {
    for (; at < offset; at++) {
      if (json[at] === '"') isInString = !isInString;
      else if (json[at] === "\\") at++;
    }
    return isInString ? match : `${before}"${integer}"`;
  });
}
