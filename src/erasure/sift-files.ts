// Sifts files on this machine's disk. It imports little, so that a thread is soon at work.
import { chunkBuffer, chunksNow } from "../base/file-chunks.ts";
import { pauseIfDue } from "../base/pause.ts";
import type { Task } from "../base/threads.ts";
import { catches, type Sieve } from "./sieve.ts";

/** The arrays are shared by all threads. Each takes the next file when it is free, and so waits for no message. */
interface Work {
  sieve: Sieve;
  files: string[];
  next: Int32Array;
  isClean: Uint8Array;
}

export const siftFiles: Task<Work | undefined, void> = { name: "siftFiles", run: (work) => work && siftShare(work) };

export async function siftShare(
  { sieve, files, next, isClean }: Work,
  onProgress?: (done: number) => void,
): Promise<void> {
  const buffer = chunkBuffer();
  for (let at = Atomics.add(next, 0, 1); at < files.length; at = Atomics.add(next, 0, 1)) {
    try {
      if (!fileCatches(sieve, files[at] as string, buffer)) Atomics.store(isClean, at, 1);
    } catch {
      // The store says what is wrong with it, when it is read whole.
    }
    onProgress?.(at);
    await pauseIfDue();
  }
}

function fileCatches(sieve: Sieve, path: string, buffer: Buffer): boolean {
  for (const chunk of chunksNow(path, buffer, sieve.reach)) if (catches(sieve, chunk)) return true;
  return false;
}
