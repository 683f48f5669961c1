// Whether a file with new bytes repeats records that the archive has: after a move, a trim, a join, a filter or an edit.
import { codeOf } from "../../../base/errors.ts";
import { lineEndOf } from "../parse/lines.ts";
import type { ParseOptions } from "../parse/reader.ts";
import { windows } from "../windows/format.ts";
import { givesRecords } from "./choose-reading.ts";
import { signOfEditing } from "./edited-lines.ts";
import { asErased, type ErasedLine, ErasedLines } from "./erased-lines.ts";
import type { KnownFile, KnownFiles } from "./known-files.ts";
import { type HashedLine, hashLines, type LineRange } from "./line-hashes.ts";
import { hashesIn, Sampler, type Samples } from "./samples.ts";
import { copiedPart, type RecentLines, TimedLines } from "./scattered-lines.ts";
import { areTwoHosts, whoseFile } from "./server.ts";
import { isBeyondChance, LineList, type Stretch, sharedStretches } from "./shared-lines.ts";
import { contentOf, isUtf16, type LogInput, type Survey } from "./survey.ts";

/** A new file is compared with at most this many files for no other reason than that they have its first or last hour. */
const MAX_FILES_OF_SAME_HOUR = 4;

export type Overlap =
  /** Its records are archived up to the byte `at`, where `file` ends. The rest, if there is any, goes on from that. */
  | { type: "continues"; file: KnownFile; at: number }
  /** Some of its records are in `file`, and the others cannot be added to that. */
  | { type: "partial"; file: KnownFile }
  /** It has the times of `file`, and nearly its text. */
  | { type: "edited"; file: KnownFile }
  /** It has records of `file`, but its path names another server. */
  | { type: "other server"; file: KnownFile };

export interface Archived {
  known: KnownFiles;
  recent: RecentLines;
  bytesOf(file: KnownFile): AsyncIterable<Buffer>;
}

export interface NewFileFacts {
  input: LogInput;
  surveyed: Survey;
  /** The archived file that it begins with. */
  before: KnownFile | undefined;
  reading?: ParseOptions;
}

type Shared = Stretch & { file: KnownFile };

export async function findOverlap(
  archived: Archived,
  facts: NewFileFacts,
): Promise<{ overlap: Overlap | undefined; sampler: Sampler; lines: TimedLines }> {
  const { input, surveyed, before } = facts;
  const range = { from: before?.to ?? 0, to: surveyed.size, lineEnd: lineEndOf(surveyed.opening.bytes) };
  const sampler = new Sampler();
  const lines = new TimedLines();
  const clues = new Map<string, Set<number>>();
  const noteClue = ({ hash, time, start }: HashedLine): void => {
    const ids = time !== 0 && start >= range.from ? archived.known.withLine(hash) : undefined;
    if (ids) for (const id of ids) clues.set(id, (clues.get(id) ?? new Set<number>()).add(hash));
  };
  // A file that was only a header so far could still become any log.
  let hadRecords = false;
  await hashLines(contentOf(input), range, (line) => {
    sampler.add(line);
    if (line.time === 0) return;
    if (line.start >= range.from) lines.add(line);
    hadRecords ||= line.start < range.from;
    noteClue(line);
  });
  const erased = archived.known.erasedSamples;
  if (!erased.isEmpty) await hashLines(contentOf(input), { ...range, erased }, noteClue);

  const files = [...clues.keys()]
    .map((id) => archived.known.get(id))
    .filter((file) => canOverlap(file, facts, hadRecords));
  const suspicion = { files, clues, range, hadRecords };
  const matters = (file: KnownFile): boolean => !isLeftToTheTables(file, facts);
  const unbroken = files.some(matters) ? await unbrokenOverlap(archived, facts, suspicion) : undefined;
  if (unbroken) return { overlap: matters(unbroken.file) ? unbroken : undefined, sampler, lines };
  const others = hadRecords ? [] : filesOfSameHours(archived, facts, [...sampler.hours]);
  const suspects = [...new Set([...files, ...others])];
  const scattered = await scatteredOverlap(archived, input, { ...suspicion, files: suspects }, lines);
  if (scattered || hadRecords) return { overlap: scattered, sampler, lines };
  const withSameEnds = sampler.ends
    .flatMap((hash) => archived.known.withLine(hash) ?? [])
    .map((id) => archived.known.get(id))
    .filter((file) => canOverlap(file, facts, hadRecords));
  const edited = await editedOverlap(archived, facts, new Set([...withSameEnds, ...suspects]), range, lines);
  return { overlap: edited, sampler, lines };
}

interface Suspicion {
  files: KnownFile[];
  /** For each file's id, those of its samples that the new file has. */
  clues: Map<string, Set<number>>;
  range: LineRange;
  hadRecords: boolean;
}

async function unbrokenOverlap(
  archived: Archived,
  { input, surveyed }: NewFileFacts,
  { files, clues, range, hadRecords }: Suspicion,
): Promise<Overlap | undefined> {
  const fresh = await LineList.read(() => contentOf(input), range);
  const shared: Shared[] = [];
  for (const file of files) {
    const erased = await erasedLinesOf(archived, file);
    const old = await LineList.read(() => archived.bytesOf(file), { ...rangeOf(file), erased });
    const compared = erased ? await LineList.read(() => contentOf(input), { ...range, erased }) : fresh;
    for (const stretch of await sharedStretches(compared, old, clues.get(file.file) as Set<number>))
      if (isCopied(stretch, compared, hadRecords)) shared.push({ ...stretch, file });
  }
  const own = shared.filter(({ file }) => whoseFile(file, input) === "own");
  // A few lines with stars can be a copy, or somebody else's records of the same seconds.
  const [first] = own;
  if (first && own.every((each) => each.isErased && !isBeyondChance(each)))
    return { type: "partial", file: first.file };
  if (first) return overlapOf(own, fresh, range, isUtf16(surveyed.head));
  const other = shared.find(({ isCut }) => isCut);
  return other && { type: "other server", file: other.file };
}

/** The newest files of the same server, site and format that have lines of the new file's first or last hour. */
function filesOfSameHours({ known }: Archived, { input, before, reading }: NewFileFacts, hours: number[]): KnownFile[] {
  const isAlike = (file: KnownFile): boolean =>
    file !== before && formatOf(file.reading as ParseOptions) === formatOf(reading) && whoseFile(file, input) === "own";
  return [...new Set([...hours.slice(0, 1), ...hours.slice(-1)])].flatMap((hour) =>
    known.withHour(hour).filter(isAlike).slice(0, MAX_FILES_OF_SAME_HOUR),
  );
}

function formatOf(reading: ParseOptions | undefined): string | undefined {
  return typeof reading?.format === "object" ? reading.format.name : reading?.format;
}

async function scatteredOverlap(
  archived: Archived,
  input: LogInput,
  { files, range, hadRecords }: Suspicion,
  fresh: TimedLines,
): Promise<Overlap | undefined> {
  for (const file of files.filter(isComparedByLines)) {
    const erased = await erasedLinesOf(archived, file).catch(unlessDamage);
    const compared = erased ? await timedLinesIn(contentOf(input), { ...range, erased }) : fresh;
    const copied = copiedPart(compared, await timedLinesOf(archived, file));
    // Two servers' logs can grow by the same lines.
    if (!copied || (hadRecords && copied !== "old file")) continue;
    if (whoseFile(file, input) === "own") return { type: "partial", file };
    if (copied !== "part") return { type: "other server", file };
  }
  return undefined;
}

async function editedOverlap(
  archived: Archived,
  { input, reading }: NewFileFacts,
  files: Set<KnownFile>,
  range: LineRange,
  lines: TimedLines,
): Promise<Overlap | undefined> {
  const fresh = { name: input.name, lines, range, encoding: reading?.encoding, open: () => contentOf(input) };
  for (const file of files) {
    if (!isComparedByLines(file) || areTwoHosts(file, input)) continue;
    const open = (): AsyncIterable<Buffer> => archived.bytesOf(file);
    const encoding = (file.reading as ParseOptions | undefined)?.encoding;
    const old = { name: file.name, lines: await timedLinesOf(archived, file), range: rangeOf(file), encoding, open };
    const sign = await signOfEditing(fresh, old);
    const isOwn = whoseFile(file, input) === "own";
    // Two servers that run the same jobs write much the same.
    if (!sign || (sign === "similar text" && !isOwn)) continue;
    // A file can have been edited because it could not be read.
    if (await givesRecords(file, open())) return { type: isOwn ? "edited" : "other server", file };
  }
  return undefined;
}

/** Event exports are expected to overlap, and windows_events counts each event once. It cannot within one file. */
function isLeftToTheTables(file: KnownFile, { input, before }: NewFileFacts): boolean {
  const isMarkedUp = (file.reading as ParseOptions | undefined)?.markup !== undefined;
  return !isComparedByLines(file) && whoseFile(file, input) === "own" && (!before || isMarkedUp);
}

/** Event exports are compared in the tables. */
export function isComparedByLines({ reading }: KnownFile): boolean {
  return formatOf(reading as ParseOptions) !== windows.name;
}

export async function timedLinesOf(archived: Archived, file: KnownFile): Promise<TimedLines> {
  const read = async (): Promise<TimedLines> =>
    timedLinesIn(archived.bytesOf(file), { ...rangeOf(file), erased: await erasedLinesOf(archived, file) });
  const lines = archived.recent.get(file) ?? (await read().catch(unlessDamage)) ?? new TimedLines();
  archived.recent.keep(file, lines);
  return lines;
}

async function timedLinesIn(chunks: AsyncIterable<Buffer>, range: LineRange): Promise<TimedLines> {
  const lines = new TimedLines();
  await hashLines(chunks, range, (line) => line.start >= range.from && lines.add(line));
  return lines;
}

/** A damaged file has no rows that could be doubled. */
export function unlessDamage(error: unknown): undefined {
  if (codeOf(error) !== "DAMAGE") throw error;
}

/** Undefined when it has none. Both files are hashed with them, since a line that was left whole can match one too. */
async function erasedLinesOf(archived: Archived, file: KnownFile): Promise<ErasedLines | undefined> {
  const lines = new ErasedLines();
  await visitErased(archived, file, (line) => lines.add(line));
  return lines.isEmpty ? undefined : lines;
}

async function visitErased(
  archived: Archived,
  file: KnownFile,
  visit: (line: ErasedLine, hash: number) => void,
): Promise<void> {
  if (!file.isErased) return;
  await hashLines(archived.bytesOf(file), rangeOf(file), (line) => {
    const erased = asErased(line.bytes());
    if (erased) visit(erased, line.hash);
  });
}

/** Samples of a file that was archived without any, or whose samples were lost with the import index. */
export async function samplesOf(archived: Archived, file: KnownFile): Promise<Samples> {
  const sampler = new Sampler();
  await hashLines(archived.bytesOf(file), rangeOf(file), (line) => sampler.add(line));
  const { samples } = sampler;
  const sampled = new Set(hashesIn(samples.lines));
  const erased: ErasedLine[] = [];
  await visitErased(archived, file, (line, hash) => sampled.delete(hash) && erased.push(line));
  return erased.length > 0 ? { ...samples, erased } : samples;
}

function rangeOf({ to, reading }: KnownFile): LineRange {
  return { from: 0, to, lineEnd: (reading as ParseOptions | undefined)?.lineEnd };
}

function canOverlap(file: KnownFile, { input, before, reading }: NewFileFacts, hasGrown: boolean): boolean {
  const whose = whoseFile(file, input);
  // A file of no known format has no rows, so it must not keep out one that can be read.
  if (file.file === before?.file || (reading && !file.reading)) return false;
  return whose === "own" || (whose === "unsure" && !hasGrown);
}

/** Identical lines within one second are separate events, and a log can be rotated between two of them. */
function isCopied(stretch: Stretch, fresh: LineList, hasGrown: boolean): boolean {
  const { from, to, startsOld, oldEndsAt, canRecur, isCut } = stretch;
  // Two servers' logs can grow by the same lines. Only a file's first lines show that it was joined to this one.
  if (hasGrown && !startsOld) return false;
  const isAWholeFile = (startsOld && oldEndsAt !== undefined) || (from <= fresh.firstRecord && to === fresh.length);
  return isBeyondChance(stretch) || (isCut && (!canRecur || isAWholeFile));
}

function overlapOf(shared: Shared[], fresh: LineList, { to: size, lineEnd }: LineRange, isWide: boolean): Overlap {
  const [first, ...others] = shared.sort((a, b) => a.from - b.from || b.to - a.to) as [Shared, ...Shared[]];
  const hasNewBefore = (from: number, to: number): boolean => fresh.times.slice(from, to).some((time) => time !== 0);
  if (hasNewBefore(0, first.from) || (first.canRecur && !first.startsOld)) return { type: "partial", file: first.file };
  let last = first;
  for (const next of others) {
    if (hasNewBefore(last.to, next.from)) return { type: "partial", file: next.file };
    if (next.to > last.to || (next.to === last.to && next.oldEndsAt === undefined)) last = next;
  }

  const { file, oldEndsAt } = last;
  if (last.to === fresh.length && (oldEndsAt ?? size) >= (fresh.ends.at(-1) ?? 0))
    return { type: "continues", file, at: size };
  const reading = file.reading as ParseOptions | undefined;
  const canBeAdded = reading?.lineEnd === lineEnd && !/^utf-?16/i.test(reading?.encoding ?? "") && !isWide;
  return oldEndsAt !== undefined && canBeAdded ? { type: "continues", file, at: oldEndsAt } : { type: "partial", file };
}
