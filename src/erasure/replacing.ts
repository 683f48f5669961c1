import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { type Archive, describe } from "../archive/archive.ts";
import type { FileEntry, RetiredFile } from "../archive/commit.ts";
import type { ErasedPlace } from "../archive/erased-places.ts";
import { parseRawPath } from "../archive/paths.ts";
import { joinResponses, type NewFile, responsesHashOf, splitResponses } from "../archive/raw-file.ts";
import { DAY } from "../base/time.ts";
import { RUN_KINDS } from "../services/run-kinds.ts";
import { blankLog } from "./blank-log.ts";
import { blankResponse, isImported } from "./blank-response.ts";
import type { ArchivedLog } from "./inventory.ts";
import type { Pattern } from "./pattern.ts";

/** Twice as long as a service shows a run. Older runs cannot come again, so where their values were is not kept. */
const PLACES_MATTER_FOR_MS = 90 * DAY;

/** Writes an erasure's replacements, and gathers what their commit says. */
export class Replacing {
  readonly retired = new Map<string, RetiredFile>();
  readonly places = new Map<string, ErasedPlace>();
  bytes = 0;

  constructor(
    private readonly archive: Archive,
    private readonly pattern: Pattern,
    private readonly now: number,
  ) {}

  async replaceResponses(entry: FileEntry): Promise<void> {
    const expires = isImported(entry.path) || RUN_KINDS.some((kind) => kind === parseRawPath(entry.path)?.kind);
    const responses = splitResponses(await this.archive.readFile(entry)).map((old) => {
      const { replacement, occurrences, places } = blankResponse(old, entry.path, this.pattern);
      for (const { size } of occurrences) this.bytes += size;
      if (!expires || Date.parse(old.response.receivedAt) > this.now - PLACES_MATTER_FOR_MS)
        for (const place of places) this.places.set(JSON.stringify(place), place);
      return replacement();
    });
    const file = { parts: [joinResponses(responses)], responsesSha256: responsesHashOf(responses) };
    await this.write(entry, file, responses.filter(({ response }) => response.replaces).length);
  }

  async replaceParts(log: ArchivedLog): Promise<void> {
    for await (const part of blankLog(log, (entry) => this.archive.readFile(entry), this.pattern)) {
      // Two logs with the same bytes, as of two servers, share a part.
      if (this.retired.has(part.entry.path)) continue;
      for (const { size } of part.occurrences) this.bytes += size;
      if (part.after !== part.before)
        await this.write(part.entry, { parts: [await promisify(gzip)(part.after, { level: 1 })] });
    }
  }

  private async write(
    old: FileEntry,
    file: Pick<NewFile, "parts" | "responsesSha256">,
    marked?: number,
  ): Promise<void> {
    const pathFor = (hash: string): string => old.path.replace(/-[0-9a-f]+\./, `-${hash.slice(0, 16)}.`);
    const { entry, parts } = describe({ ...file, records: old.records }, pathFor);
    await this.archive.store.create(entry.path, parts);
    this.retired.set(old.path, { path: old.path, sha256: old.sha256, by: { ...entry, marked } });
  }
}
