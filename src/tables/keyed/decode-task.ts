// Turning a group of raw files into rows needs nothing else, so any thread can do it.
import type { Origin } from "../../archive/commit.ts";
import { asBuffer, type Task } from "../../base/threads.ts";
import { Batch, type BatchRows } from "./batch.ts";

/** A raw file, and what its source was bound to when it was archived. */
export interface RawFile {
  path: string;
  bytes: Buffer;
  sourceOrigin: Origin;
}

/** Adds the rows of one group of files to a batch. */
export interface GroupDecoder<Notes> {
  /** The same bytes must always give the same rows. @throws SyntaxError when the file cannot be read. */
  decode(file: RawFile): Promise<void> | void;
  /** Whatever else it finds out. It is copied to the main thread after the last file. */
  notes: Notes;
}

export interface DecodedGroup<Notes> {
  rows: BatchRows;
  notes: Notes;
  /** The paths of the files that could be read only in part. */
  unreadable: string[];
}

export type DecodeTask<Settings, Notes> = Task<{ files: RawFile[]; settings: Settings }, DecodedGroup<Notes>>;

/** @param name is its key in src/worker.ts. */
export function decodeTask<Settings, Notes>(
  name: string,
  decoderFor: (batch: Batch, settings: Settings) => GroupDecoder<Notes>,
): DecodeTask<Settings, Notes> {
  return {
    name,
    memoryOf: ({ rows }) => [rows.memory],
    async run({ files, settings }) {
      const batch = new Batch();
      const decoder = decoderFor(batch, settings);
      const unreadable: string[] = [];
      for (const file of files) {
        try {
          await decoder.decode({ ...file, bytes: asBuffer(file.bytes) });
        } catch (error) {
          if (!(error instanceof SyntaxError)) throw error;
          unreadable.push(file.path);
        }
      }
      return { rows: batch.takeRows(), notes: decoder.notes, unreadable };
    },
  };
}
