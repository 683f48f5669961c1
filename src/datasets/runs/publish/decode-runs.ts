// Turns a group of raw files into rows. It needs nothing else, so any thread can do it. A record is masked with the
// secrets that its tree has shown so far in these files; the batch sees to the rest.
import { asBuffer, type Task } from "../../../base/threads.ts";
import { Masker, NO_SECRETS } from "../../../masking/masker.ts";
import { Batch, type BatchRows } from "../../../tables/keyed/batch.ts";
import type { CustomField } from "../custom-field.ts";
import { type OnRecord, type RawFile, readRecords, rowDecoder, TABLE_OF } from "../decode/decoder.ts";
import { secretsOf } from "../decode/secrets.ts";
import { mayHoldMore } from "./candidates.ts";
import { ownerOf, RunTrees, type TreeFact, treeFactOf } from "./run-trees.ts";

/** A masker is made anew for each secret that a tree gains, so a tree with more than these waits for the batch's end. */
const FEW_SECRETS = 16;

export interface DecodedRuns {
  /** Each is marked with how many of its tree's secrets it was masked with. */
  rows: BatchRows;
  facts: TreeFact[];
  /** The days on which imported records started. */
  importedDays: string[];
  /** The paths of the files that could be read only in part. */
  unreadable: string[];
}

export const decodeRuns: Task<{ files: RawFile[]; fields: CustomField[] }, DecodedRuns> = {
  name: "decodeRuns",
  memoryOf: ({ rows }) => [rows.memory],
  async run({ files, fields }) {
    const decodeRow = rowDecoder(fields);
    const [batch, trees] = [new Batch(), new RunTrees()];
    const importedDays = new Set<string>();
    const facts: TreeFact[] = [];
    const onRecord: OnRecord = (kind, record, origin) => {
      const secrets = secretsOf(kind, record);
      if (origin.isOutdated && secrets.length === 0) return;
      let row = decodeRow(kind, record, origin, secrets.length > 0 ? new Masker(secrets) : NO_SECRETS);
      const fact = treeFactOf(kind, row, secrets);
      if (fact) {
        facts.push(fact);
        trees.add(fact);
      }
      const tree = trees.treeOf(ownerOf(kind, row));
      const hasMore = tree && tree.secrets.size > secrets.length && tree.secrets.size <= FEW_SECRETS;
      if (hasMore && mayHoldMore(kind, row, tree)) row = decodeRow(kind, record, origin, tree.masker);
      batch.add(TABLE_OF[kind], row, hasMore ? tree.secrets.size : secrets.length);
      if (origin.isImported && (row.started_at ?? row.fired_at)) importedDays.add(row.run_date as string);
    };

    const unreadable: string[] = [];
    for (const file of files) {
      try {
        await readRecords({ ...file, bytes: asBuffer(file.bytes) }, onRecord);
      } catch (error) {
        if (!(error instanceof SyntaxError)) throw error;
        unreadable.push(file.path);
      }
    }
    return {
      rows: batch.takeRows(),
      facts,
      importedDays: [...importedDays],
      unreadable,
    };
  },
};
