// The ways in which one character can be written in a raw file, as bytes (one character for each) or in UTF-16.
import iconv from "iconv-lite";

/** What counts as one character, beyond what JavaScript's own change of case gives. */
const ALIKE = [
  ["i", "I", "İ"],
  ["I", "ı"],
  ["σ", "ς", "Σ"],
  ["ß", "ẞ", "ss"],
  ["'", "’"],
  [" ", "\u00a0"],
  ["\n", "\r\n"],
];
const LETTER_ENTITIES =
  `szlig agrave aacute acirc atilde auml aring aelig ccedil egrave eacute ecirc euml igrave iacute icirc iuml
  eth ntilde ograve oacute ocirc otilde ouml divide oslash ugrave uacute ucirc uuml yacute thorn yuml`.split(/\s+/);
const ENTITIES: Record<string, string> = {
  ...{ "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos", "’": "rsquo", "\u00a0": "nbsp" },
  ...{ š: "scaron", œ: "oelig", "€": "euro", "–": "ndash", "—": "mdash", "‘": "lsquo", "“": "ldquo", "”": "rdquo" },
  ...Object.fromEntries(LETTER_ENTITIES.map((name, at) => [String.fromCharCode(0xdf + at), name])),
};
/** In forms, CSV, SQL, and the strings of programming languages. */
const SPECIAL: Record<string, string[]> = {
  " ": ["+"],
  '"': ['""'],
  "'": ["''", "\\'"],
  "/": ["\\/"],
};

/**
 * The pieces of a text that are spelt one by one. "ss" is one, since it is the capital of "ß". So is a letter with its accents
 * (or a Korean syllable) that is not in Unicode's normal form, since a file can have it just as it was given.
 */
export function charactersOf(text: string): string[] {
  const clusters = text.match(/ss(?!\p{M})|\r\n|.(?:\p{M}|[\u1160-\u11ff]){0,8}/gisu) ?? [];
  return clusters.flatMap((each) => (each === each.normalize() ? (each.match(/ss|\r\n|./gisu) ?? []) : each));
}

/** In no particular case: hexadecimal digits and ASCII letters can be in either. The longest comes first. */
export function spellingsOf(character: string, encodings: string[]): string[] {
  const cases = [character, character.normalize()].flatMap((each) => [each, each.toLowerCase(), each.toUpperCase()]);
  const alike = ALIKE.filter((group) => group.some((each) => cases.includes(each))).flat();
  // UTF-8 that was read as another encoding, and written again: "Ã¸" for "ø".
  const misread = cases
    .map((each) => Buffer.from(each))
    .flatMap((bytes) => [iconv.decode(bytes, "windows-1252"), bytes.toString("latin1")]);
  const variants = new Set([...[...cases, ...alike].flatMap((each) => [each, each.normalize("NFD")]), ...misread]);
  const all = [...variants].flatMap((variant) => {
    const once = spellingsOfExactly(variant, encodings);
    // Encoders leave plain letters alone, and every further spelling of those would slow every search.
    if (/^[a-z\d]+$/i.test(character)) return once.flatMap((each) => [each, inJson(each), each.replaceAll("%", "%25")]);
    return once.flatMap(inUrlOrXml).flatMap(inJsonStrings);
  });
  return [...new Set(all)].sort((a, b) => b.length - a.length);
}

function hex(character: string, digits: number): string {
  return (character.codePointAt(0) ?? 0).toString(16).padStart(digits, "0");
}

function inJson(spelling: string): string {
  return spelling.replace(/[\\"]/g, "\\$&");
}

/** JSON can be a string in JSON, and so on. .NET also escapes the signs of HTML. */
function inJsonStrings(spelling: string): string[] {
  const byDotNet = inJson(spelling).replace(/[&+'<>]/g, (sign) => `\\u${hex(sign, 4)}`);
  const once = inJson(spelling);
  return [spelling, once, inJson(once), inJson(inJson(once)), byDotNet, inJson(byDotNet)];
}

function inUrlOrXml(spelling: string): string[] {
  return [spelling, spelling.replace(/[\\%&#;+"']/g, (sign) => `%${hex(sign, 2)}`), spelling.replaceAll("&", "&amp;")];
}

function spellingsOfExactly(text: string, encodings: string[]): string[] {
  const encoded = encodings.flatMap((encoding) => {
    const bytes = iconv.encode(text, encoding, { addBOM: false });
    return iconv.decode(bytes, encoding) === text ? bytes.toString("latin1") : [];
  });
  // An encoder escapes a letter's accent, and leaves the letter.
  const escaped = (characters: string[], spell: (character: string) => string): string[] => [
    characters.map(spell).join(""),
    characters.map((each) => (text.length > 1 && each < "\x80" ? each : spell(each))).join(""),
  ];
  const byCode = ["\\u", "%u"].flatMap((sign) => escaped(text.split(""), (unit) => sign + hex(unit, 4)));
  // Apache and nginx write \xc3\xb8.
  const byByte = encoded.flatMap((bytes) =>
    ["%", "\\x"].flatMap((sign) => escaped(bytes.split(""), (byte) => sign + hex(byte, 2))),
  );
  const inXml = [
    (one: string) => `#${one.codePointAt(0)}`,
    (one: string) => `#${String(one.codePointAt(0)).padStart(3, "0")}`,
    ...[1, 2, 4].map((digits) => (one: string) => `#x${hex(one, digits)}`),
    (one: string) => ENTITIES[one] ?? `#${one.codePointAt(0)}`,
  ].flatMap((name) => escaped([...text], (one) => `&${name(one)};`));
  const special = SPECIAL[text] ?? [];
  return [
    ...new Set([text, ...encoded, JSON.stringify(text).slice(1, -1), ...byCode, ...byByte, ...inXml, ...special]),
  ];
}
