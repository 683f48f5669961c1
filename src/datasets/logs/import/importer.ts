import { createHash } from "node:crypto";
import type { Archive } from "../../../archive/archive.ts";
import type { StoredCommit } from "../../../archive/commit.ts";
import { type Deadline, OutOfTime } from "../../../base/deadline.ts";
import { codeOf } from "../../../base/errors.ts";
import { sha256 } from "../../../base/hash.ts";
import type { ImportedFile } from "../../../intake/imported.ts";
import { basisOf, readLogFile } from "../archived-files.ts";
import type { ParseOptions } from "../parse/reader.ts";
import { addBytes } from "./add-bytes.ts";
import { chooseReading, type LogOptions } from "./choose-reading.ts";
import { returningLines } from "./erased-copies.ts";
import { ErasedEvents } from "./erased-events.ts";
import { type KnownFile, KnownFiles } from "./known-files.ts";
import { type Archived, findOverlap, type NewFileFacts, type Overlap, samplesOf } from "./overlap.ts";
import { PendingCommit } from "./pending-commit.ts";
import { erasedEventsRefusal, erasedLinesRefusal, overlapRefusal } from "./refusals.ts";
import { RecentLines } from "./scattered-lines.ts";
import { ownFileAmong, serverFacts, whoseFile } from "./server.ts";
import { between, contentOf, headsOf, type LogInput, type Survey, survey } from "./survey.ts";

type Imported = Omit<ImportedFile, "name">;

/** A file to store, and how it is to be read. */
interface Chosen extends NewFileFacts {
  problem?: string;
}

/** Adds log files to one source's archive: only the bytes that it does not have yet, and no record twice. */
export class LogImporter implements Archived {
  readonly known: KnownFiles;
  readonly recent = new RecentLines();
  private readonly pending: PendingCommit;
  private readonly erasedEvents: ErasedEvents;

  /** @param files is what the ledger holds up to `head`. The importer keeps it up to date. */
  constructor(
    private readonly archive: Archive,
    private readonly source: string,
    head: StoredCommit | undefined,
    files: Record<string, KnownFile>,
    private readonly deadline: Deadline,
  ) {
    this.known = new KnownFiles(files);
    this.erasedEvents = new ErasedEvents(this, Object.values(files));
    this.pending = new PendingCommit(archive, source, head, this.known, deadline.clock);
  }

  get head(): StoredCommit | undefined {
    return this.pending.head;
  }

  async add(given: LogInput, options: LogOptions, onBytes?: (bytes: number) => void): Promise<Imported> {
    const surveyed = await survey(given, this.known);
    if (surveyed.size === 0) return { outcome: "empty", newBytes: 0 };
    const input = { ...given, content: surveyed.content };
    // A pruned file stays pruned. One that has grown since is a new file, because its new lines need its first.
    const isPruned = (file: KnownFile): boolean => file.commits.length === 0;
    const same = ownFileAmong(
      surveyed.beginsWith.filter(({ to }) => to === surveyed.size),
      input,
    );
    if (same && isPruned(same))
      return {
        outcome: "unchanged",
        newBytes: 0,
        warning:
          'it was imported before, and "runledger prune" has since removed it from the archive. It is not imported again',
      };
    surveyed.beginsWith = surveyed.beginsWith.filter((file) => !isPruned(file));
    const before = ownFileAmong(surveyed.beginsWith, input);
    const chosen = { input, surveyed, before, ...(await chooseReading(input, surveyed, options, before)) };
    // The only file of a source has nothing to be compared with.
    if (before?.to === surveyed.size || this.known.count === (before ? 1 : 0)) return this.store(chosen, onBytes);

    await this.sampleAllBut(before);
    const { overlap: found, sampler, lines } = await findOverlap(this, chosen);
    const overlap = await this.judge(found, chosen, sampler.wholeLines);
    if (overlap?.type === "continues") return this.continueFile(overlap, chosen, options);
    if (overlap) return { outcome: "refused", newBytes: 0, problem: overlapRefusal(overlap, input) };
    const erased = await returningLines(this, chosen, lines, sampler.hours);
    if (erased) return { outcome: "refused", newBytes: 0, problem: erasedLinesRefusal(erased) };
    const result = await this.store(chosen, onBytes);
    // An erased file is sampled from the archive, since this copy still has the text.
    if (result.file && result.newBytes > 0 && !before?.isErased) this.known.setSamples(result.file, sampler.samples);
    lines.content = input.content?.subarray(0, surveyed.size);
    if (result.file && !before) this.recent.keep(this.known.get(result.file), lines);
    return result;
  }

  /** Commits what has been added. */
  commit(): Promise<void> {
    return this.pending.write();
  }

  async *bytesOf(file: KnownFile): AsyncGenerator<Buffer> {
    const content = this.recent.get(file)?.content;
    if (content) return yield content;
    if (this.pending.holds(file.file)) await this.commit();
    for await (const { bytes } of readLogFile(this.archive, this.source, file)) yield bytes;
  }

  private async sampleAllBut(own: KnownFile | undefined): Promise<void> {
    for (const id of this.known.unsampled) {
      if (id === own?.file) continue;
      if (this.deadline.passed) throw new OutOfTime();
      try {
        this.known.setSamples(id, await samplesOf(this, this.known.get(id)));
      } catch (error) {
        // A damaged file has no rows that could be doubled, and must not stop the import of others.
        if (codeOf(error) !== "DAMAGE") throw error;
        this.known.unsampled.delete(id);
      }
    }
  }

  /** What stands in a new file's way, if anything does. @param wholeLines counts those of its lines that have a time. */
  private async judge(
    overlap: Overlap | undefined,
    { input, surveyed, before }: NewFileFacts,
    wholeLines: number,
  ): Promise<Overlap | undefined> {
    if (overlap || before) return overlap;
    // A header alone is the same on many servers.
    const twin = surveyed.beginsWith.findLast(
      (file) => whoseFile(file, input) === "unsure" && (file.samples?.lines || (file.reading as ParseOptions)?.markup),
    );
    if (twin) return { type: "other server", file: twin };
    const longer = wholeLines === 0 ? await this.longerCopy(input, surveyed) : undefined;
    return longer && { type: "continues", file: longer, at: surveyed.size };
  }

  /** The archived file that this one is the first few bytes of. It is for a file that has no whole record to go by. */
  private async longerCopy(input: LogInput, { head, size }: Survey): Promise<KnownFile | undefined> {
    const own = await hashOfStart(contentOf(input), size);
    for (const file of this.known.beginningLike(headsOf(head))) {
      if (file.to <= size || whoseFile(file, input) !== "own") continue;
      if ((await hashOfStart(this.bytesOf(file), size)) === own) return file;
    }
    return undefined;
  }

  /** Imports the file as what it would be had it not been changed: the archived bytes, and then its new ones. */
  private async continueFile(
    { file, at }: Overlap & { type: "continues" },
    { input: changed, surveyed: { size } }: Chosen,
    options: LogOptions,
  ): Promise<Imported> {
    const open = async (): Promise<AsyncIterable<Buffer>> => joined(this.bytesOf(file), contentOf(changed), at, size);
    const input = { ...changed, content: undefined, readEnd: undefined, open };
    const surveyed = await survey(input, this.known);
    const result = await this.store({
      input,
      surveyed,
      // After an erasure, the archived bytes no longer have the ledger's hash.
      before: { ...file, sha256: await hashOfStart(this.bytesOf(file), file.to) },
      ...(await chooseReading(input, surveyed, options, file)),
    });
    const note =
      result.newBytes > 0
        ? `it begins with records that were imported from ${file.name}. Only the records after those were added, and the counts shown are for both files together`
        : `the archive already has all its records, so nothing was added. The counts shown are those of ${file.name}, which has them`;
    return file.name === input.name || result.problem ? result : { ...result, warning: note };
  }

  private async store(chosen: Chosen, onBytes?: (bytes: number) => void): Promise<Imported> {
    const { input, surveyed, before, reading, problem } = chosen;
    // Nobody is there to mend a landed file, so one that cannot be read yet is archived too.
    if (problem && !input.isLanded) return { file: before?.file, outcome: "refused", newBytes: 0, problem };
    const newBytes = Math.max(0, surveyed.size - (before?.to ?? 0));
    const facts = {
      file: before?.file ?? sha256(`${this.source} ${this.known.count} ${headsOf(surveyed.head)}`).slice(0, 16),
      name: before?.name ?? input.name,
      ...serverFacts(input, before),
      reading,
      problem,
    };
    if (!before || newBytes > 0) {
      const erased = await this.erasedEvents.returningIn(chosen);
      if (erased) return { file: before?.file, outcome: "refused", newBytes: 0, problem: erasedEventsRefusal(erased) };
      await addBytes(this.pending, { input, surveyed, before, facts, onBytes }, this.deadline);
      return { file: facts.file, outcome: before ? "grown" : "new", newBytes, problem };
    }
    const isCorrected = basisOf(facts) !== basisOf(before);
    const { commits: _, samples: __, isErased: ___, ...same } = before;
    if (isCorrected || facts.otherNames !== before.otherNames)
      await this.pending.enter({ ...same, ...facts, from: before.to }, []);
    return { file: facts.file, outcome: isCorrected ? "corrected" : "unchanged", newBytes, problem };
  }
}

async function hashOfStart(chunks: AsyncIterable<Buffer>, size: number): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of between(chunks, 0, size)) hash.update(chunk);
  return hash.digest("hex");
}

async function* joined(
  first: AsyncIterable<Buffer>,
  second: AsyncIterable<Buffer>,
  from: number,
  to: number,
): AsyncGenerator<Buffer> {
  yield* first;
  if (from < to) yield* between(second, from, to);
}
