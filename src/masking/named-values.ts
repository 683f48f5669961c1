// Finds the values that follow a secret's name in text: in connection strings, URLs, JSON, XML, code and prose.

import { findInAnswer } from "./labelled-values.ts";
import {
  answerAt,
  ERROR_CODE,
  enclosesCause,
  isCount,
  isProse,
  looksChosen,
  type Name,
  STARTS_PROSE,
  wordAt,
} from "./prose.ts";
import { kindOfName, LONGEST_NAME, NAME_STEMS, type NameKind } from "./secret-names.ts";
import { bracketedAt, CONTINUATION, type Found, matchAt, nextIndex, QUOTE, quotedAt, type Span } from "./spans.ts";
import { isAnswer, isSecretValue, isWords, JUDGED_LENGTH, looksGenerated, looksRandom } from "./values.ts";

const sticky = (source: string): RegExp => new RegExp(source, "iy");

const STEM = new RegExp(NAME_STEMS, "gi");
const REST_OF_NAME = /[\w.-]*/y;
const GAP = String.raw`(?:[ \t]|\\{1,4}t(?=[\\=: A-Z])){0,64}`;
const SPACE = String.raw`(?:\s|\\{1,4}[nrt]){0,64}`;

/** name=, "name": , [name] => and the like. */
const ASSIGNS = sticky(
  String.raw`${QUOTE}?(?:\]|%5D)?${GAP}(?:=>|:=|=(?!=)|%3D|%253D|\\{1,8}u003d|:(?!//|:)|(?<=%22)%3A)${GAP}(?:\r?\n${GAP}(?=["']|(?<=  )\S{1,200}(?:\r?\n|$)(?<!:\s{0,2})))?`,
);
const TEXT_TYPE = String.raw`(?:\w{1,12}[[<])?&?(?:(?:secret|secure)?str(?:ing)?|n?(?:var)?char2?|sysname|text|bytes)(?: ?\([\w ]{1,12}\))?[\]>?]{0,2}(?: ?\| ?\w{1,12}){0,2}`;
/** What a declaration has between the name and the equals sign: `: str`, ` nvarchar(50)`, ` As String`. */
const TYPE = sticky(
  String.raw`(?:\??${GAP}:|[ \t](?:${GAP}(?:as|constant) )?)${GAP}${TEXT_TYPE}(?=${GAP}(?::?=(?!=)|default ))|: [a-z][\w.[\]<>?]{0,40}(?= = .?${QUOTE})`,
);
/** A parameter that is only declared: def connect(password: str) */
const TYPE_ALONE = sticky(String.raw`(?:\??: ?| )${TEXT_TYPE}(?:[,);]|(?<=\))(?!${GAP}(?::?=|default )))`);
const DEFAULTS_TO = sticky(`${GAP}default `);
/** option("name", "…") */
const NEXT_ARGUMENT = sticky(`${QUOTE}${SPACE},${SPACE}(?=${QUOTE})`);
/** <name>…, <Data Name="name">… and <name>name</name><value>…. */
const END_OF_TAG = sticky(`(?:${QUOTE}|</(?:name|key)| [^<>]{1,300})?(?<!/)>${SPACE}(?:<(?:value|string)>)?`);
const ESCAPED_ELEMENT = /&gt;[^\n]{1,200}?(?=&lt;\/)/y;
/** What a sentence or a command has between a name and its value. */
const LEADS_TO = String.raw`(?: (?:is|was|provided|supplied|given|specified|received|entered|sent|used)){0,2}:?[ \t]{1,64}(?:${CONTINUATION}[ \t]{0,64})?`;
/** PASSWORD 'x', the password is "x", --password x, and PHP's serialize(). */
const BEFORE_QUOTED = sticky(String.raw`${LEADS_TO}(?=N?${QUOTE})|\((?=${QUOTE})|${QUOTE};s:\d{1,9}:`);
/** PHP's var_dump(): ["name"]=> string(1) "x", where a member can also have its class and visibility. */
const DUMPED = sticky(String.raw`${QUOTE}(?::[\w"\\]{1,200}){0,2}\]=>${SPACE}&?string\(\d{1,9}\) (?=${QUOTE})`);
const BEFORE_TOKEN = sticky(`${LEADS_TO}${QUOTE}?`);
const BEFORE_WORD = sticky(String.raw`${LEADS_TO}(?![\s-]|${CONTINUATION})`);
/** After these commands, a name is followed by its value as an option is. */
const SETS_VARIABLE = /(?:\bsetx(?:\.exe)?"?(?: [/-]m)?|configure set) $/i;

/** A quote ends a value only where it closes the text that the value stands in. */
const CLOSING = String.raw`[\r\n]|\\{1,8}[rn](?=[A-Z\\])|\\{0,15}["'](?=[\s,.)}\]]|/?>|\\|$)|</`;
const END_OF_WORD = new RegExp(String.raw`\s|${CLOSING}`, "g");
const END_OF_TOKEN = new RegExp(String.raw`[\s;&]|${CLOSING}`, "g");
const END_OF_SETTING = new RegExp(`;|${CLOSING}`, "g");
const END_OF_LINE = new RegExp(CLOSING, "g");
const IN_URL = /(?:[?&]|&amp;|\\u0026|%(?:25)?(?:26|3F))(?:\w+(?:\[|%5B))?$/i;
const END_IN_URL = /[&\s"<>]|'(?![\w%])|\\{1,15}["u]/g;
/** It has a bound because most such values are passed over, and the search then goes on inside them. */
const KEY = /[^\s"'&;,\\<)}\]]{0,1000}/y;
const END_OF_ELEMENT = /<\//g;
const UP_TO_NEXT_SETTING = /[^;\n"=]{1,200};(?: ?[\w ]{1,40}=|[\s'"\\]|$)/y;

const AUTHORIZATION_SCHEME = /^(?:basic|bearer|digest|ntlm|negotiate|sharedkey|token|apikey|oauth)$/i;

/** It has a kind of its own where its place says less than its name does. */
type Value = Span & { kind?: NameKind };
/** An object of which only some members are secrets. */
type Answer = { brace: number };

export function findNamedValues(text: string, found: Found[]): void {
  let endOfAnswer = 0;
  for (let at = nextIndex(STEM, text, 0); at < text.length; at = nextIndex(STEM, text, at)) {
    const stem = at;
    at += matchAt(REST_OF_NAME, text, at)?.length || 1;
    const name = nameAround(text, stem, at);
    const value = name && valueAfter(text, name);
    if (!value) continue;
    if ("brace" in value) {
      // The search goes on inside it, and finds the members that have a secret's name.
      if (value.brace >= endOfAnswer) endOfAnswer = findInAnswer(text, value.brace, found);
      continue;
    }
    const { start, end, kind = name.kind } = value;
    if (
      end <= start ||
      !isSecretValue(name.kind === "key" ? kind : name.kind, text.slice(start, Math.min(end, start + JUDGED_LENGTH)))
    )
      continue;
    found.push({ kind, start, end });
    at = value.end;
  }
}

function nameAround(text: string, stem: number, end: number): Name | undefined {
  let start = stem;
  while (start > 0 && stem - start < LONGEST_NAME && /[\w.-]/.test(text[start - 1] as string)) start--;
  // The tail of an escape such as %26, \u0026 or \n is no part of the name.
  if (text[start - 1] === "%" || text[start - 1] === "\\")
    start = Math.min(stem, start + (matchAt(/(?:25)?[\dA-F]{2}|u00[\dA-F]{2}|[nrt]/iy, text, start)?.length ?? 0));
  const word = text.slice(start, end);
  const before = text.slice(Math.max(0, start - 40), start);
  // "API key" and "unexpected token" are names of two words.
  const firstWord = /^(?:key|token)$/i.test(word) ? (/[a-z]+ $/i.exec(before)?.[0] ?? "") : "";
  const kind = word.endsWith(".") ? undefined : kindOfName(firstWord + word);
  return kind && { kind, word, before, end };
}

function valueAfter(text: string, name: Name): Value | Answer | undefined {
  const { kind, word, before, end } = name;
  const after = (pattern: RegExp): number => end + (matchAt(pattern, text, end)?.length ?? 0);
  if (after(TYPE_ALONE) > end) return undefined;
  if (after(DUMPED) > end) return quotedAt(text, after(DUMPED));
  const endOfType = after(TYPE);
  const sign =
    matchAt(ASSIGNS, text, endOfType) ?? (endOfType > end ? matchAt(DEFAULTS_TO, text, endOfType) : undefined);
  if (sign !== undefined) return assignedValue(text, { ...name, end: endOfType }, sign);
  // In a list of columns, the next name is no value.
  const isFirstArgument =
    /(?:option|config|set|put|add|define|setProperty|setenv|header|value)\w{0,12}\( ?\\*["']$/i.test(before);
  const argument = after(NEXT_ARGUMENT) > end ? quotedAt(text, after(NEXT_ARGUMENT)) : undefined;
  if (argument && (isFirstArgument || word.startsWith("--") || looksRandom(wordAt(text, argument.start))))
    return argument;
  if (before.endsWith("&lt;") && text.startsWith("&gt;", end) && after(ESCAPED_ELEMENT) > end)
    return { start: end + "&gt;".length, end: after(ESCAPED_ELEMENT) };
  if (/<(?:\w+:|name>|key>)?$|\bname=\\*["']$/i.test(before) && after(END_OF_TAG) > end)
    return elementAt(text, after(END_OF_TAG));
  const isOption = (word.startsWith("-") ? /(?:^|[\s"'])$/ : SETS_VARIABLE).test(before);
  if (!isOption && kind !== "password" && !word.startsWith("fs.")) {
    // A secret is often called by its name, a key sometimes, and a token never.
    const start = after(BEFORE_TOKEN);
    if (kind !== "token" || start === end || !/(?:token|key)$/i.test(word)) return undefined;
    const token = (matchAt(KEY, text, start) ?? "").replace(/\.$/, "");
    const isCalledByName = /key$/i.test(word) && !/api.?key$/i.test(before + word);
    const isValue = isCalledByName ? looksGenerated(token) && !token.includes(":") : looksRandom(token);
    return isValue ? { start, end: start + token.length } : undefined;
  }
  if (after(BEFORE_QUOTED) > end) return quotedAt(text, after(BEFORE_QUOTED));
  if (after(BEFORE_WORD) === end) return undefined;
  const start = after(BEFORE_WORD);
  const next = wordAt(text, start);
  const isValue = isOption ? !STARTS_PROSE.test(next) : looksChosen(next) && !ERROR_CODE.test(next);
  return isValue ? { start, end: nextIndex(END_OF_WORD, text, start) } : undefined;
}

function assignedValue(text: string, name: Name, sign: string): Value | Answer | undefined {
  const { kind, before } = name;
  const start = name.end + sign.length;
  const upTo = (pattern: RegExp): Span => ({ start, end: nextIndex(pattern, text, start) });
  const isColon = /:(?!=)/.test(sign);
  const isInUrl = !isColon && IN_URL.test(before);
  if (kind === "key" || kind === "session") {
    const value = quotedAt(text, start) ?? { start, end: start + (matchAt(KEY, text, start)?.length ?? 0) };
    // Many services take their key as ?key=, and some of those keys are GUIDs.
    const opens = isInUrl && /^key$/i.test(name.word) && looksRandom(wordAt(text.slice(value.start, value.end), 0));
    return opens ? { ...value, kind: "token" } : value;
  }
  // A quote before the colon makes the name a member of an object, and no part of a sentence.
  if (/^\s*:(?!=)/.test(sign)) {
    const brace = answerAt(name, text, start);
    if (brace !== undefined) return { brace };
    if (enclosesCause(name, text, start)) return undefined;
  }
  // In 'Server=a;Password=' the quote closes the text, and the password is empty.
  if (sign === "=" && matchAt(/\\{0,15}["'](?:[,.)}\]]?(?:\s|$)|[,}]\\{0,15}["}])/y, text, start)) return undefined;
  const quoted = quotedAt(text, start);
  if (quoted) return quoted;
  if (text[start] === "{" || (text[start] === "[" && isColon)) return bracketedAt(text, start, !isColon);
  if (kind === "connection" || isAnswer(wordAt(text, start))) return undefined;
  if (isInUrl) return upTo(END_IN_URL);
  if (isCount(name, text, start)) return undefined;
  if (kind === "header") return isHeaderValue(text, start) ? upTo(END_OF_LINE) : undefined;
  if (isColon && isProse(name, text, start)) return undefined;
  // A number in JSON.
  if (/^\\*"/.test(sign) && isColon) return upTo(/[\s,}\]]/g);
  // A word after a colon is masked here, but can be an ordinary one, and must not be masked everywhere.
  if (isColon && isWords(wordAt(text, start))) return { ...upTo(END_OF_WORD), kind: "likely" };
  if (sign.includes("=>")) return upTo(END_OF_LINE);
  if (!isColon && matchAt(UP_TO_NEXT_SETTING, text, start) !== undefined) return upTo(END_OF_SETTING);
  if (kind === "token") return upTo(END_OF_TOKEN);
  return upTo(!isColon && /; ?$/.test(before) ? END_OF_SETTING : END_OF_WORD);
}

function isHeaderValue(text: string, start: number): boolean {
  const first = wordAt(text, start);
  const second = wordAt(text, start + first.length + 1);
  if (AUTHORIZATION_SCHEME.test(first) || first.includes("=")) return true;
  const isCredential = (word: string): boolean => word.length >= 8 && !isWords(word) && !ERROR_CODE.test(word);
  return isCredential(first) || (!STARTS_PROSE.test(first) && isCredential(second));
}

/** The text of an XML element. A name in angle brackets that is never closed is a placeholder: "use <password>". */
function elementAt(text: string, start: number): Span | undefined {
  const isText = matchAt(/<!\[CDATA\[|[^<]{1,10000}<\/|(?<=>)[^<\s]{6,200}$/y, text, start) !== undefined;
  return isText ? { start, end: nextIndex(END_OF_ELEMENT, text, start) } : undefined;
}
