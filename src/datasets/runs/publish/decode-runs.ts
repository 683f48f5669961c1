// The rows of a group of raw files. A record is masked with the secrets that its tree has shown so far in these files,
// and its row is marked with their number. The batch sees to the rest.
import { Masker, NO_SECRETS } from "../../../masking/masker.ts";
import { type DecodeTask, decodeTask } from "../../../tables/keyed/decode-task.ts";
import type { CustomField } from "../custom-field.ts";
import { type OnRecord, readRecords, rowDecoder, TABLE_OF } from "../decode/decoder.ts";
import { secretsOf } from "../decode/secrets.ts";
import { mayHoldMore } from "./candidates.ts";
import { ownerOf, RunTrees, type TreeFact, treeFactOf } from "./run-trees.ts";

/** A masker is made anew for each secret that a tree gains, so a tree with more than these waits for the batch's end. */
const FEW_SECRETS = 16;

export interface RunNotes {
  facts: TreeFact[];
  /** The days on which imported records started. */
  importedDays: Set<string>;
}

export const decodeRuns: DecodeTask<CustomField[], RunNotes> = decodeTask("decodeRuns", (batch, fields) => {
  const [decodeRow, trees] = [rowDecoder(fields), new RunTrees()];
  const [facts, importedDays]: [TreeFact[], Set<string>] = [[], new Set()];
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
  return { decode: (file) => readRecords(file, onRecord), notes: { facts, importedDays } };
});
