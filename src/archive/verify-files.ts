// Compares files with what the ledger says of them.
import { join } from "node:path";
import { pMapIterable } from "p-map";
import { inThread } from "../base/threads.ts";
import type { Store } from "../lake/store.ts";
import type { FileEntry } from "./commit.ts";
import { type Digest, digestOf, hashFiles } from "./hash-files.ts";

const GROUPS_AT_ONCE = 8;
/** A thread is given this much at a time. */
const GROUP = { bytes: 8_000_000, files: 500 };
/** Less is hashed before a thread has started. */
const BYTES_FOR_THREADS = 100_000_000;

/**
 * Gives each file in order, with what is wrong with it.
 * @param total is about how many bytes they have.
 */
export async function* checkFiles(
  store: Store,
  entries: AsyncIterable<FileEntry>,
  total: number,
): AsyncGenerator<[FileEntry, string | undefined]> {
  const { localFolder } = store;
  const hashLocal = (files: string[]) =>
    total < BYTES_FOR_THREADS ? hashFiles.run(files) : inThread(hashFiles, files);
  const check = async (group: FileEntry[]): Promise<[FileEntry, string | undefined][]> => {
    const digests = localFolder ? await hashLocal(group.map(({ path }) => join(localFolder, path))) : [];
    const checked: [FileEntry, string | undefined][] = [];
    for (const [at, entry] of group.entries())
      checked.push([entry, problemWith(entry, digests[at] ?? (await digestIn(store, entry.path)))]);
    return checked;
  };
  const groups = inGroups(entries, localFolder ? GROUP.files : 1);
  for await (const checked of pMapIterable(groups, check, { concurrency: GROUPS_AT_ONCE })) yield* checked;
}

async function* inGroups(entries: AsyncIterable<FileEntry>, mostFiles: number): AsyncGenerator<FileEntry[]> {
  let [group, bytes]: [FileEntry[], number] = [[], 0];
  for await (const entry of entries) {
    bytes += entry.size;
    if (group.push(entry) < mostFiles && bytes < GROUP.bytes) continue;
    yield group;
    [group, bytes] = [[], 0];
  }
  if (group.length > 0) yield group;
}

async function digestIn(store: Store, path: string): Promise<Digest | undefined> {
  const chunks = await store.stream(path);
  return chunks && digestOf(chunks);
}

function problemWith(listed: FileEntry, found: Digest | undefined): string | undefined {
  if (!found) return "is missing";
  if (found.size !== listed.size) return `has ${found.size} bytes, but was archived with ${listed.size}`;
  if (found.sha256 !== listed.sha256)
    return "was changed after it was archived: its SHA-256 hash is not the one in the ledger";
  return undefined;
}
