// Hashes files on this machine's disk. It imports little, so that a thread is soon at work.
import { createHash } from "node:crypto";
import { chunkBuffer, chunksNow } from "../base/file-chunks.ts";
import { pauseIfDue } from "../base/pause.ts";
import type { Task } from "../base/threads.ts";

export interface Digest {
  size: number;
  sha256: string;
}

export async function digestOf(chunks: Iterable<Uint8Array> | AsyncIterable<Uint8Array>): Promise<Digest> {
  const hash = createHash("sha256");
  let size = 0;
  for await (const chunk of chunks) {
    hash.update(chunk);
    size += chunk.length;
  }
  return { size, sha256: hash.digest("hex") };
}

/** Undefined for a file that cannot be read. The store says what is wrong with it, when it is asked for that file. */
export const hashFiles: Task<string[], (Digest | undefined)[]> = {
  name: "hashFiles",
  async run(files) {
    const digests: (Digest | undefined)[] = [];
    const buffer = chunkBuffer();
    for (const file of files) {
      digests.push(await digestOf(chunksNow(file, buffer)).catch(() => undefined));
      await pauseIfDue();
    }
    return digests;
  },
};
