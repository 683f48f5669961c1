// A record is decoded with the secrets that its tree has shown so far. Before the batch is written, each row that may hold
// another secret of its tree, in this batch or an earlier one, is decoded again from its raw file with all of them.
// Masking a stored row once more would not do: its signature is cut and reworded, and of two secrets that overlap, a part
// would be left.
import { codeOf } from "../../../base/errors.ts";
import { NO_SECRETS } from "../../../masking/masker.ts";
import type { ResultRow } from "../../../sql/duckdb.ts";
import type { Row } from "../../../sql/table.ts";
import type { Batch } from "../../../tables/keyed/batch.ts";
import { idHash } from "../../../tables/keyed/key-index.ts";
import type { KeyedFiles } from "../../../tables/keyed/keyed-files.ts";
import { StaleTables } from "../../../tables/locked-tables.ts";
import type { PublishJob } from "../../../tables/publish-job.ts";
import { type RecordKind, type RowDecoder, TABLE_OF } from "../decode/decoder.ts";
import { identityOf, KINDS, MASKED_COLUMNS, mayHoldMore } from "./candidates.ts";
import type { RunNotes } from "./decode-runs.ts";
import { type Place, readAgain } from "./read-again.ts";
import { addLinks, ownerOf, placeOf, RunTrees, runLinks, type Tree, type TreeFact } from "./run-trees.ts";

/** A row to decode again. A stored one keeps its day, which an earlier state may have given it. */
interface Affected {
  place: Place;
  day: string | undefined;
}

/** What the runs of one batch say of their trees. */
export class RunBatch {
  /** The days on which imported records started. */
  readonly importedDays: Set<string> = new Set();
  private readonly trees = new RunTrees();
  private readonly facts: TreeFact[][] = [];

  constructor(
    private readonly job: Pick<PublishJob<unknown>, "source" | "commitAt" | "readFile">,
    private readonly batch: Batch,
    private readonly decodeRow: RowDecoder,
  ) {}

  add({ facts, importedDays }: RunNotes): void {
    this.facts.push(facts);
    for (const fact of facts) this.trees.add(fact);
    for (const day of importedDays) this.importedDays.add(day);
  }

  /**
   * Masks each tree's secrets in all its rows. @param earlier has the rows of all batches before this one.
   * @throws StaleTables when a raw file has been damaged since, so that no row keeps a secret which can no longer be found.
   */
  async maskTrees(earlier: KeyedFiles): Promise<void> {
    const { job, batch } = this;
    try {
      const linked = await earlier.sharedIds(runLinks, batch);
      const runs = KINDS.flatMap((kind) =>
        Array.from(
          batch.find(TABLE_OF[kind], (id) => linked.has(id)),
          (row) => ownerOf(kind, row),
        ),
      );
      const linksOf = (ids: string[]): Promise<ResultRow[]> => earlier.find(runLinks, ids, ["*"]);
      const trees = await this.trees.complete({ linksOf, archive: job, source: job.source }, runs);
      addLinks(batch, job.source, this.facts.flat());
      if (trees.length > 0) await this.decodeAgain(await this.affectedRows(trees, earlier));
    } catch (error) {
      throw codeOf(error) === "DAMAGE" ? new StaleTables() : error;
    }
  }

  /** The rows that may hold a secret of one of these trees, by their identity. */
  private async affectedRows(trees: Tree[], earlier: KeyedFiles): Promise<Map<string, Affected>> {
    const affected = new Map<string, Affected>();
    const consider = (kind: RecordKind, row: Row, day?: string): void => {
      const tree = this.trees.treeOf(ownerOf(kind, row));
      if (tree && mayHoldMore(kind, row, tree)) affected.set(identityOf(kind, row), { place: placeOf(row), day });
    };
    // Of two ids with one hash, the one with more secrets comes last.
    const bySize = trees.toSorted((a, b) => a.secrets.size - b.secrets.size);
    const secrets = new Map(bySize.flatMap((tree) => tree.ids.map((id) => [idHash(id), tree.secrets.size])));
    const ids = trees.flatMap((tree) => tree.ids);
    for (const kind of KINDS) {
      const table = TABLE_OF[kind];
      for (const row of this.batch.find(table, (id, masked) => masked < (secrets.get(id) ?? 0))) consider(kind, row);
      const keys = table.key.filter((name) => name in table.columns);
      const hasText = MASKED_COLUMNS[kind].map((name) => `length(${name}) > 2`).join(" or ");
      const columns = new Set([...keys, "run_date", "raw_path", "raw_response", ...MASKED_COLUMNS[kind]]);
      for (const row of await earlier.find(table, ids, [...columns], hasText))
        consider(kind, row as Row, keys.includes("run_date") ? undefined : String(row.run_date));
    }
    return affected;
  }

  private decodeAgain(affected: Map<string, Affected>): Promise<void> {
    const places = [...affected.values()].map(({ place }) => place);
    return readAgain(this.job, this.job.source, places, (kind, record, origin) => {
      const plain = this.decodeRow(kind, record, origin, NO_SECRETS);
      const [found, tree] = [affected.get(identityOf(kind, plain)), this.trees.treeOf(ownerOf(kind, plain))];
      if (!found || !tree) return;
      const row = this.decodeRow(kind, record, origin, tree.masker);
      this.batch.add(TABLE_OF[kind], { ...row, run_date: found.day ?? row.run_date });
    });
  }
}
