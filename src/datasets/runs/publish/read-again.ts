// Reads records from the raw responses in which the tables say that they are.
import type { Archive } from "../../../archive/archive.ts";
import { parseRawPath } from "../../../archive/paths.ts";
import { RunledgerError } from "../../../base/errors.ts";
import type { RawFile } from "../../../tables/keyed/decode-task.ts";
import { type OnRecord, readRecords } from "../decode/decoder.ts";

/** A raw file, and a response's place in it. */
export type Place = [path: string, response: number];

export type RawFiles = Pick<Archive, "commitAt" | "readFile">;

/** @throws DAMAGE unless the file is as its commit says. */
export async function readRawFile(archive: RawFiles, source: string, path: string): Promise<RawFile> {
  const { commit } = await archive.commitAt(source, parseRawPath(path)?.sequence ?? 0);
  const entry = commit.files.find((file) => file.path === path);
  if (entry) return { path, bytes: await archive.readFile(entry), sourceOrigin: commit.origin };
  throw new RunledgerError("DAMAGE", `The tables name ${path}, but the ledger does not.`, {
    hint: 'Run "runledger verify --tables".',
  });
}

/** @throws DAMAGE as `readRawFile` does. */
export async function readAgain(archive: RawFiles, source: string, places: Place[], onRecord: OnRecord): Promise<void> {
  const byFile = new Map<string, Set<number>>();
  for (const [path, response] of places) byFile.set(path, (byFile.get(path) ?? new Set<number>()).add(response));
  for (const [path, responses] of byFile) {
    const file = await readRawFile(archive, source, path);
    await readRecords(file, onRecord, (response) => responses.has(response)).catch((error) => {
      // A file that can be read only in part was reported when it was first published.
      if (!(error instanceof SyntaxError)) throw error;
    });
  }
}
