import type { StoredCommit } from "../../archive/commit.ts";
import type { KeyedTable } from "../../sql/table.ts";
import type { NewCommit, PublishJob } from "../publish-job.ts";
import { Batch } from "./batch.ts";
import type { DecodeTask } from "./decode-task.ts";
import { decodedGroups } from "./file-groups.ts";
import { KeyedFiles } from "./keyed-files.ts";

/** What a dataset does with one batch, besides decoding. */
export interface BatchSteps<Notes> {
  /** Gets the notes of each group of files, in the order of the archive. */
  add?(notes: Notes): void;
  /** Called before the batch is written, when `earlier` has the rows of all batches before it. */
  finish?(earlier: KeyedFiles, last: StoredCommit): Promise<void>;
}

interface KeyedRecords<Settings, Notes> {
  commits: AsyncIterable<NewCommit>;
  tables: KeyedTable[];
  task: DecodeTask<Settings, Notes>;
  settings: Settings;
  stepsFor?(batch: Batch): BatchSteps<Notes>;
}

/** Publishes a dataset whose raw files hold records with keys. */
export async function publishKeyed<Config, Settings, Notes>(
  job: PublishJob<Config>,
  { commits, tables, task, settings, stepsFor }: KeyedRecords<Settings, Notes>,
): Promise<void> {
  const files = new KeyedFiles(job.writer);
  const start = (batch: Batch = new Batch()): { batch: Batch; steps?: BatchSteps<Notes>; last?: StoredCommit } => ({
    batch,
    steps: stepsFor?.(batch),
  });
  const write = async ({ batch, steps, last }: typeof current): Promise<void> => {
    if (!last) return;
    await steps?.finish?.(files, last);
    await files.write(batch);
  };
  let current = start();
  // DuckDB writes one batch on its own threads while the next is decoded.
  let writing = Promise.resolve();
  try {
    for await (const { rows, notes, unreadable, completes } of decodedGroups(commits, task, settings)) {
      current.batch.addRows(rows, tables);
      current.steps?.add?.(notes);
      for (const path of unreadable) await job.noteUnreadable(path);
      if (!completes) continue;
      current.last = completes;
      if (!current.batch.isWorthWriting) continue;
      await writing;
      writing = write(current).then(() => job.save(completes));
      writing.catch(() => {});
      current = start();
    }
  } finally {
    await writing;
  }
  await write(current);
}
