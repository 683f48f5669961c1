// A new log can have a few lines that were erased from, in any encoding. They are too few to make it a copy of the
// archived file, and are enough to bring the text back.
import type { ParseOptions } from "../parse/reader.ts";
import { asUtf8 } from "./edited-lines.ts";
import { FEWEST_STARS, starsIn, uncoversWording, wordingOf } from "./erased-wording.ts";
import type { KnownFile } from "./known-files.ts";
import { hashLines } from "./line-hashes.ts";
import { type Archived, isComparedByLines, type NewFileFacts, timedLinesOf, unlessDamage } from "./overlap.ts";
import type { TimedLines } from "./scattered-lines.ts";
import { mayBeSameServer } from "./server.ts";
import { contentOf } from "./survey.ts";

/** The lines of an archived file that a new one has too, and without the stars. */
export interface ReturningLines {
  file: KnownFile;
  count: number;
  /** The time of the first, as the log writes it. */
  firstStamp: string;
}

/** The lines and the hours are those of the new file. */
export async function returningLines(
  archived: Archived,
  { input, surveyed, before, reading }: NewFileFacts,
  lines: TimedLines,
  hours: Iterable<number>,
): Promise<ReturningLines | undefined> {
  // Two logs can grow by the same lines.
  if (before) return undefined;
  for (const file of new Set([...hours].flatMap((hour) => archived.known.withHour(hour)))) {
    if (!file.isErased || !isComparedByLines(file) || !mayBeSameServer(file, input)) continue;
    // A log can be rotated between two like lines of one second.
    const seconds = Array.from(lines.seconds(), ([time]) => time);
    const isRotated = seconds.length > 1 && lines.meets(await timedLinesOf(archived, file));
    const ends = isRotated ? [seconds[0], seconds.at(-1)] : [];
    const erased = new Map<number, Set<string>>();
    await readLines(archived.bytesOf(file), file.to, file.reading as ParseOptions, (time, text) => {
      if (!ends.includes(time) && starsIn(text) >= FEWEST_STARS && lines.linesAt(time) > 0)
        erased.set(time, (erased.get(time) ?? new Set<string>()).add(wordingOf(text)));
    }).catch(unlessDamage);
    if (erased.size === 0) continue;
    let found: ReturningLines | undefined;
    await readLines(contentOf(input), surveyed.size, reading, (time, text, stamp) => {
      const wording = erased.has(time) ? wordingOf(text) : undefined;
      if (wording && [...(erased.get(time) ?? [])].some((each) => uncoversWording(wording, each)))
        found = { file, count: (found?.count ?? 0) + 1, firstStamp: found?.firstStamp ?? stamp };
    });
    if (found) return found;
  }
  return undefined;
}

/** A line without a time, such as one of a stack trace, has that of the line before it. */
async function readLines(
  chunks: AsyncIterable<Buffer>,
  to: number,
  reading: ParseOptions | undefined,
  visit: (time: number, text: string, stamp: string) => void,
): Promise<void> {
  const range = { from: 0, to, lineEnd: reading?.lineEnd };
  const decoded = asUtf8({ open: () => chunks, range, encoding: reading?.encoding }, () => false);
  let [time, stamp] = [0, ""];
  await hashLines(decoded, { ...range, to: Number.POSITIVE_INFINITY }, (line) => {
    const bytes = line.bytes();
    if (line.time !== 0) [time, stamp] = [line.time, bytes.toString("utf8", line.stampFrom, line.stampTo)];
    visit(time, bytes.toString(), stamp);
  });
}
