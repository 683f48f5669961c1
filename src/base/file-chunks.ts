import { closeSync, openSync, readSync } from "node:fs";
import type { FileHandle } from "node:fs/promises";

const CHUNK_BYTES = 1 << 20;

/** Reads a file to its end, and closes it. The chunks share one buffer, so each is valid until the next is read. */
export async function* fileChunks(handle: FileHandle): AsyncGenerator<Buffer> {
  try {
    const buffer = Buffer.allocUnsafe(Math.min((await handle.stat()).size + 1, CHUNK_BYTES));
    for (;;) {
      const { bytesRead } = await handle.read(buffer, 0, buffer.length);
      if (bytesRead === 0) return;
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await handle.close();
  }
}

/** For `chunksNow`. It fits the processor's cache, which makes reading several times as fast as a stream. */
export function chunkBuffer(): Buffer {
  return Buffer.allocUnsafe(1 << 18);
}

/**
 * As `fileChunks`, for a thread that has nothing else to do: it reads without waiting, into a buffer that serves many files.
 * @param overlap is how many bytes each chunk repeats of the one before.
 */
export function* chunksNow(path: string, buffer: Buffer, overlap: number = 0): Generator<Buffer> {
  const file = openSync(path, "r");
  try {
    for (let end = 0; ; ) {
      const start = Math.max(0, end - overlap);
      const length = readSync(file, buffer, 0, buffer.length, start);
      if (start + length <= end) return;
      yield length < buffer.length ? buffer.subarray(0, length) : buffer;
      end = start + length;
    }
  } finally {
    closeSync(file);
  }
}

/** A file's last chunk, and where it starts. */
export interface FileEnd {
  offset: number;
  bytes: Buffer;
}

/** Reads only the end of a file, and closes it. */
export async function fileEnd(handle: FileHandle): Promise<FileEnd> {
  try {
    const offset = Math.max(0, (await handle.stat()).size - CHUNK_BYTES);
    const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(CHUNK_BYTES), 0, CHUNK_BYTES, offset);
    return { offset, bytes: buffer.subarray(0, bytesRead) };
  } finally {
    await handle.close();
  }
}
