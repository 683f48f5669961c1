import { RunledgerError } from "../base/errors.ts";
import type { Range } from "../base/json-text.ts";
import { catches, type Sieve, sieveOf } from "./sieve.ts";
import { charactersOf, spellingsOf } from "./spellings.ts";

const MOST_CHARACTERS = 1000;
/** A regular expression has room for the spellings of about this many characters, whichever they are. */
const PIECE = 32;
const DATE_OR_TIME = /^\d\d?:\d\d(:|$)|^\d{4}-\d\d(-|$)|^(\d\d?[-/])?(\d\d?|[a-z]{3})[-/]\d{4}/i;
/** Where this is, there is base64 that has to be decoded before it can be searched. */
export const BASE64_PART = '"InlineBase64"';

/** A text to look for, in any letter case and however its characters are escaped or encoded. */
export class Pattern {
  /** The most bytes that one occurrence can have. */
  readonly reach: number;
  /** A plain word is far more likely to be part of a file's structure than anything with a digit or a sign is. */
  readonly isWord: boolean;
  /** Whether it looks like part of a date or a time. */
  readonly isTime: boolean;
  /** Enough for a raw file without parts of definitions, which is UTF-8 but for what it has in `bodyBase64`. */
  readonly sieve: Sieve;
  private readonly pieces: [first: RegExp, ...rest: RegExp[]];
  /** An expression for each character. */
  private readonly characters: string[];
  private readonly others = new Map<string, Pattern>();

  /** @param encoding is one more that the text can be in. */
  constructor(
    private readonly text: string,
    encoding?: string,
  ) {
    if (text.trim() === "" || text.length > MOST_CHARACTERS || /[\0\ufffd]/.test(text) || !text.isWellFormed())
      throw new RunledgerError("USAGE", "The text must have 1 to 1,000 valid characters, and not only spaces.", {
        hint: "Of a longer secret, give one line at a time.",
      });
    // Each can be written as several, so the ways to match a row of them multiply.
    if (/\\{7}/.test(text))
      throw new RunledgerError("USAGE", "The text has more than six backslashes in a row.", {
        hint: "Give it without its escapes, which are found anyway.",
      });
    const encodings = ["utf-8", "windows-1252", ...(encoding ? [encoding] : [])];
    const characters = charactersOf(text);
    const known = new Map([...new Set(characters)].map((each) => [each, spellingsOf(each, encodings)]));
    const spellings = characters.map((each) => known.get(each) ?? []);
    this.reach = 4 * spellings.reduce((sum, [longest = ""]) => sum + longest.length, 0);
    this.isWord = /^[a-z_() -]+$/i.test(text);
    this.isTime = DATE_OR_TIME.test(text);
    const choices = new Map([...known].map(([character, all]) => [character, anyOf(all)]));
    const all = characters.map((each) => choices.get(each) ?? "");
    this.characters = all;
    // Each piece looks a little ahead, since where a spelling ends can depend on what follows.
    const pieceAt = (at: number): RegExp => {
      const [own, ahead] = [all.slice(at, at + PIECE), all.slice(at + PIECE, at + PIECE + 4)];
      return new RegExp(`${own.join("")}(?=${ahead.join("")})`, at === 0 ? "g" : "y");
    };
    this.pieces = [pieceAt(0)];
    for (let at = PIECE; at < all.length; at += PIECE) this.pieces.push(pieceAt(at));
    this.sieve = sieveOf(spellings);
  }

  /** For a file that is known to be in an encoding. */
  in(encoding: string | undefined): Pattern {
    if (!encoding || /^(utf|ucs|windows-1252)/i.test(encoding)) return this;
    if (!this.others.has(encoding)) this.others.set(encoding, new Pattern(this.text, encoding));
    return this.others.get(encoding) as Pattern;
  }

  /** For a file whose encoding is not known. It can have that of any file that was searched before. */
  inEachEncoding(): Pattern[] {
    return [this, ...this.others.values()];
  }

  /** @param text is that of a `TextView`. */
  hitsIn(text: string): Range[] {
    const [first, ...rest] = this.pieces;
    const hits: Range[] = [];
    for (let hit = first.exec(text); hit; hit = first.exec(text)) {
      let end = first.lastIndex;
      const isWhole = rest.every((piece) => {
        piece.lastIndex = end;
        const isThere = piece.test(text);
        end = piece.lastIndex;
        return isThere;
      });
      if (isWhole) hits.push({ start: hit.index, end });
      first.lastIndex = isWhole ? end : hit.index + 1;
    }
    return hits;
  }

  /** Where a string ends with a beginning of the text, as one does that was cut short within it. */
  beginningAtEndOf(cut: string): number | undefined {
    const characters = this.characters.slice(0, cut.length).map((each) => new RegExp(each, "y"));
    for (let start = 0; start < cut.length; start++) {
      let end = start;
      for (const character of characters) {
        character.lastIndex = end;
        if (!character.test(cut)) break;
        end = character.lastIndex;
        // The cut can leave the first sign of an escape.
        if (/^[\\&#]*$/.test(cut.slice(end))) return start;
      }
    }
    return undefined;
  }

  /** Quick, and never wrong when it says no. */
  mayBeIn(bytes: Buffer): boolean {
    return bytes.includes(0) || catches(this.sieve, bytes) || bytes.includes(BASE64_PART);
  }
}

/** Spellings that begin alike share that part of the expression, which keeps it small and quick. It prefers the longest. */
function anyOf(spellings: string[]): string {
  const rests = new Map<string, string[]>();
  for (const spelling of spellings.filter(Boolean)) {
    const first = spelling.charAt(0).replace(/[A-Z]/, (letter) => letter.toLowerCase());
    if (!rests.get(first)?.push(spelling.slice(1))) rests.set(first, [spelling.slice(1)]);
  }
  const choices = [...rests].map(([first, rest]) => asExpression(first) + anyOf(rest));
  if (choices.length > 0 && spellings.includes("")) choices.push("");
  return choices.length > 1 ? `(?:${choices.join("|")})` : choices.join("");
}

/** The flag "i" would also take some bytes of UTF-8 for each other, so ASCII letters are given in both cases. */
function asExpression(spelling: string): string {
  return spelling.replace(/\D/gs, (unit) =>
    /[a-z]/i.test(unit)
      ? `[${unit.toLowerCase()}${unit.toUpperCase()}]`
      : `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
