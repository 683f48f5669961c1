// For each file of a keyed table, the sorted hashes of the ids in it: eight bytes for each run. It says which files can
// hold an id, so that the others need not be read.
import pMap from "p-map";
import type { TableWriter } from "../table-writer.ts";

/** 53 bits, which a number holds exactly. Every id is hashed, and Node's own hashes take ten times as long for so few bytes. */
export function idHash(id: string): number {
  let [low, high] = [0, 0];
  for (let at = 0; at < id.length; at++) {
    const code = id.charCodeAt(at);
    low = Math.imul(low ^ (low >>> 15) ^ code, 0x85ebca6b);
    high = Math.imul(high ^ (high >>> 13) ^ code, 0xc2b2ae35);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

export function sortedHashes(...lists: ArrayLike<number>[]): Float64Array {
  const all = new Float64Array(lists.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const list of lists) {
    all.set(list, at);
    at += list.length;
  }
  all.sort();
  let count = 0;
  for (const hash of all) if (count === 0 || hash !== all[count - 1]) all[count++] = hash;
  return all.slice(0, count);
}

/** Enough for four million ids. Beyond that, hashes are read again when they are needed. */
const MOST_BYTES_LOADED = 32_000_000;

export class KeyIndex {
  private readonly loaded = new Map<string, Float64Array>();
  private bytes = 0;

  constructor(private readonly writer: TableWriter) {}

  /** Those of the files that may hold one of the ids. */
  async filesWith(paths: string[], ids: Float64Array): Promise<string[]> {
    const found = await this.idsIn(paths, ids);
    return paths.filter((_, at) => found[at]?.length);
  }

  /** For each file, those of the ids that it may hold. */
  idsIn(paths: string[], ids: Float64Array): Promise<number[][]> {
    return pMap(paths, async (path) => common(await this.load(path), ids), { concurrency: 8 });
  }

  /** An id that leaves a file stays in its index, which only costs a look. */
  async add(path: string, ids: Float64Array): Promise<void> {
    const all = sortedHashes(await this.load(path), ids);
    await this.writer.put(indexPath(path), Buffer.from(all.buffer));
    this.remember(path, all);
  }

  private async load(path: string): Promise<Float64Array> {
    const known = this.loaded.get(path);
    if (known) return known;
    const hashes = new Float64Array(new Uint8Array((await this.writer.read(indexPath(path))) ?? []).buffer);
    this.remember(path, hashes);
    return hashes;
  }

  /** Makes room by forgetting the files that were loaded first. */
  private remember(path: string, hashes: Float64Array): void {
    this.bytes += hashes.byteLength - (this.loaded.get(path)?.byteLength ?? 0);
    this.loaded.set(path, hashes);
    for (const [oldest, { byteLength }] of this.loaded) {
      if (this.bytes <= MOST_BYTES_LOADED) break;
      this.loaded.delete(oldest);
      this.bytes -= byteLength;
    }
  }
}

function indexPath(path: string): string {
  return `_index/${path}`;
}

function common(a: Float64Array, b: Float64Array): number[] {
  const found: number[] = [];
  for (let inA = 0, inB = 0; inA < a.length && inB < b.length; ) {
    const difference = (a[inA] as number) - (b[inB] as number);
    if (difference === 0) found.push(a[inA] as number);
    // Hashes are random, so the processor could not predict a branch here.
    inA += Number(difference <= 0);
    inB += Number(difference >= 0);
  }
  return found;
}
