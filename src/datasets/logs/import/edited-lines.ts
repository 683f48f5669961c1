// Finds a copy in which every line was edited: saved with other quotes, blanks or encoding, or with a column changed.
// Such a copy keeps its times. So can another server's log, so the text of some of those seconds is compared too.
import { isIP } from "node:net";
import iconv from "iconv-lite";
import { hashLines, type LineRange } from "./line-hashes.ts";
import type { TimedLines } from "./scattered-lines.ts";
import { SECONDS_BEYOND_CHANCE } from "./shared-lines.ts";
import { between } from "./survey.ts";

/** This many seconds are compared, out of the first that both files have, so that neither is read again to its end. */
const [SECONDS_COMPARED, SECONDS_CHOSEN_FROM] = [16, 500];
/** In each of those seconds, this many lines of the shorter file are looked for among that many of the longer. */
const [LINES_SOUGHT, LINES_SEARCHED] = [4, 2000];
const BYTES_COMPARED = 4096;
const MOST = 0.9;
const VALUES_PER_CHANGE = 6;
const SERVER_FIELD = /^(s-computername|s-sitename|s-ip|server-hostname|server-ip)$/i;

export interface ComparedFile {
  name: string;
  lines: TimedLines;
  range: LineRange;
  encoding: string | undefined;
  open(): AsyncIterable<Buffer>;
  /** The last that was read. A new file is often compared with several in the same seconds. */
  excerpt?: Excerpt;
}

/** A line without its time. Only ASCII letters and digits are kept, which no encoding or quoting changes. */
interface Wording {
  letters: string;
  values: Set<string>;
}

interface Excerpt {
  key: string;
  /** The lines of each of the compared seconds. */
  seconds: Wording[][];
  /** Those of all these lines. */
  words: Set<string>;
  /** For each W3C field that names the server or site, its values in the first of those seconds. */
  servers: Map<string, Set<string>>;
}

/** What shows that one file is an edited copy of the other, or of a part of it. The surest sign comes first. */
export async function signOfEditing(
  fresh: ComparedFile,
  old: ComparedFile,
): Promise<"same text" | "same rhythm" | "similar text" | undefined> {
  const [short, long] = fresh.lines.length < old.lines.length ? [fresh, old] : [old, fresh];
  const shared = sharedSeconds(short.lines, long.lines);
  if (!shared) return undefined;
  const count = Math.min(shared.times.length, SECONDS_COMPARED);
  const times = Array.from(
    { length: count },
    (_, at) => shared.times[Math.floor((at * shared.times.length) / count)] ?? 0,
  );
  const [sought, searched] = [
    await excerptOf(short, times, LINES_SOUGHT),
    await excerptOf(long, times, LINES_SEARCHED),
  ];
  if (nameOtherServers(sought, searched)) return undefined;
  if (namesItself(short, sought, searched) && namesItself(long, searched, sought)) return undefined;

  // In a copy, a line is more like one of its own second than like any of another second. Between two logs it is not.
  const lines = sought.seconds.flatMap((wordings, at) => {
    const [own = [], other = []] = [searched.seconds[at], searched.seconds[(at + 1) % count]];
    return wordings.map((line) => {
      const changed = valuesChanged(line, own);
      const isSame = own.some(({ letters }) => letters === line.letters);
      return { isSame, changed, closer: valuesChanged(line, other) - changed, size: line.values.size };
    });
  });
  const share = (test: (line: (typeof lines)[number]) => boolean): number => lines.filter(test).length / lines.length;
  if (share(({ isSame }) => isSame) >= MOST) return "same text";
  // A few seconds show no rhythm and little variety, so two short files with all the same times are left in doubt.
  const isShort = count < SECONDS_BEYOND_CHANCE && short.lines.length === long.lines.length;
  if (isShort && share(({ changed, size }) => changed <= size / VALUES_PER_CHANGE) >= MOST) return "similar text";
  if (share(({ changed, closer }) => changed <= Math.max(1, closer)) <= 1 / 2) return undefined;
  if (shared.isIrregular && sharedSeconds(long.lines, short.lines)?.isIrregular) return "same rhythm";
  const isCloser = share(({ closer }) => closer > 0) >= 1 / 4 && share(({ closer }) => closer >= 0) >= MOST;
  return isCloser ? "similar text" : undefined;
}

/**
 * The seconds of `one` that `other` has as many lines of, unless that could be chance: where they are few, or where
 * they are not most of its seconds from the first such to the last.
 */
function sharedSeconds(one: TimedLines, other: TimedLines): { times: number[]; isIrregular: boolean } | undefined {
  const times: number[] = [];
  /** Scheduled jobs and health probes have only a few different pauses and numbers of lines. */
  const beats = new Set<string>();
  let [all, count, first, last, previous] = [0, 0, 0, 0, 0];
  for (const [time, lines] of one.seconds()) {
    all++;
    if (other.linesAt(time) < lines) continue;
    if (times.length === 0) first = all;
    else if (beats.size < SECONDS_BEYOND_CHANCE) beats.add(`${time - previous} ${lines}`);
    last = all;
    if (times.length < SECONDS_CHOSEN_FROM) times.push(time);
    [previous, count] = [time, count + 1];
  }
  const isWhole = count === all && (all > 1 || (all === 1 && (one.length === other.length || !one.meets(other))));
  const isMost = count >= Math.max(SECONDS_BEYOND_CHANCE, MOST * (last - first + 1));
  return isWhole || isMost ? { times, isIrregular: beats.size >= SECONDS_BEYOND_CHANCE } : undefined;
}

async function excerptOf(file: ComparedFile, times: number[], most: number): Promise<Excerpt> {
  const key = `${most} of ${times}`;
  if (file.excerpt?.key === key) return file.excerpt;
  const byTime = new Map(times.map((time) => [time, [] as Wording[]]));
  const servers: Excerpt["servers"] = new Map();
  const words = new Set<string>();
  let left = [...byTime.keys()].reduce((sum, time) => sum + Math.min(most, file.lines.linesAt(time)), 0);
  const chunks = asUtf8(file, () => left <= 0);
  await hashLines(
    chunks,
    { ...file.range, from: 0, to: Number.POSITIVE_INFINITY },
    ({ time, stampFrom, stampTo, fields, bytes }) => {
      const lines = byTime.get(time);
      if (!lines || lines.length === most) return;
      left--;
      const text = bytes().toString("latin1", 0, BYTES_COMPARED);
      const values = `${text.slice(0, stampFrom)} ${text.slice(stampTo)}`
        .replace(/[^a-z\d \t,;|]+/gi, "")
        .toLowerCase()
        .split(/[ \t,;|]+/)
        .filter(Boolean);
      lines.push({ letters: values.join(""), values: new Set(values) });
      for (const word of wordsIn(text)) words.add(word);
      if (time !== times[0]) return;
      for (const [name, value] of serversIn(text, fields))
        servers.set(name, (servers.get(name) ?? new Set()).add(value));
    },
  );
  file.excerpt = { key, seconds: times.map((time) => byTime.get(time) ?? []), words, servers };
  return file.excerpt;
}

/** In UTF-16 and Shift JIS, a part of another character can look like a letter. */
export async function* asUtf8(
  { open, range, encoding = "utf-8" }: Pick<ComparedFile, "open" | "range" | "encoding">,
  isDone: () => boolean,
): AsyncGenerator<Buffer> {
  const decoder = /^utf-?8$/i.test(encoding) ? undefined : iconv.getDecoder(encoding);
  for await (const chunk of between(open(), 0, range.to)) {
    yield decoder ? Buffer.from(decoder.write(chunk)) : chunk;
    if (isDone()) return;
  }
}

/** An address that was blanked out, as in 10.0.0.0 or x.x.x.x, names no server. */
function serversIn(line: string, fields: string = ""): [name: string, value: string][] {
  const split = (text: string): string[] => text.trim().split(fields.includes(",") ? "," : /[ \t]+/);
  const values = split(line);
  return split(fields).flatMap((name, at) => {
    const value = SERVER_FIELD.test(name) ? (values[at] ?? "").replaceAll('"', "").toLowerCase() : "";
    const isName = /-ip$/i.test(name) ? isIP(value) && !value.endsWith(".0") : /^[\w.~-]*\w$/.test(value);
    return isName ? [[name.toLowerCase(), value]] : [];
  });
}

function nameOtherServers(one: Excerpt, other: Excerpt): boolean {
  return [...one.servers].some(([name, values]) => {
    const others = other.servers.get(name);
    return others && ![...values].some((value) => others.has(value));
  });
}

/** Whether a word of its path is in its lines and not in the other's, as "shop" is in shop/error.log and not in blog/error.log. */
function namesItself({ name }: ComparedFile, own: Excerpt, other: Excerpt): boolean {
  return wordsIn(name).some((word) => own.words.has(word) && !other.words.has(word));
}

function wordsIn(text: string): string[] {
  return text.toLowerCase().match(/(?<![a-z\d])[a-z][a-z\d]+/g) ?? [];
}

/** How many values of a line were replaced in the most similar of the others. Dropping or adding some counts as none. */
function valuesChanged({ values }: Wording, others: Wording[]): number {
  let least = values.size;
  for (const other of others) {
    let kept = 0;
    for (const value of values) if (other.values.has(value)) kept++;
    least = Math.min(least, Math.min(values.size, other.values.size) - kept);
  }
  return least;
}
