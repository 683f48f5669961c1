// Compares a record with an erased one, whatever the encoding and the quoting of the two.

/** An erased text has at least five characters, of which one can be a space. */
export const FEWEST_STARS = 4;

export function starsIn(text: string): number {
  return text.split("*").length - 1;
}

/** Without the separators, which an erasure leaves, and with one "?" for letters that encodings write differently. */
export function wordingOf(text: string): string {
  return text.replace(/[\t\n\r ",;|]+/g, "").replace(/[^!->@-~]+/g, "?");
}

/** Whether erasing from the first wording can have given the second. */
export function uncoversWording(wording: string, erased: string): boolean {
  const marksIn = (text: string): number => text.split("?").length;
  if (wording.length > erased.length || !wording.startsWith(erased.slice(0, erased.indexOf("*")))) return false;
  // There is a star for each byte, so only letters beyond ASCII can have been fewer than their stars.
  if (wording.length < erased.length && marksIn(wording) <= marksIn(erased)) return false;
  const [first = "", ...pieces] = erased.split(/\*+/);
  const last = pieces.pop() ?? "";
  let at = first.length;
  for (const piece of pieces) {
    at = wording.indexOf(piece, at + 1) + piece.length;
    if (at < piece.length) return false;
  }
  return at < wording.length - last.length && wording.endsWith(last) && starsIn(wording) < starsIn(erased);
}
