// A keyed table has one row for each key: the state that its order of preference puts first. The row is filed under the
// earliest day that any state had. Neither depends on the order in which the states arrive, or on how they are batched.
import pLimit from "p-limit";
import { each } from "../../base/each.ts";
import type { ResultRow } from "../../sql/duckdb.ts";
import type { KeyedTable } from "../../sql/table.ts";
import type { ParquetFile } from "../parquet-scratch.ts";
import { FEW_ROWS, inStatements, type Statement } from "../small-files.ts";
import { FILES_AT_ONCE, type Select, type TableWriter } from "../table-writer.ts";
import type { Batch, DayRows } from "./batch.ts";
import { idHash, KeyIndex, sortedHashes } from "./key-index.ts";
import { Layout } from "./layout.ts";
import { stagedRows } from "./staged-lines.ts";

/** One source's files of some keyed tables. */
export class KeyedFiles {
  private readonly index: KeyIndex;

  constructor(private readonly writer: TableWriter) {
    this.index = new KeyIndex(writer);
  }

  /** Some columns of the rows whose first key column has one of these ids. */
  async find(table: KeyedTable, ids: string[], columns: string[], condition: string = "true"): Promise<ResultRow[]> {
    const rows: ResultRow[][] = [];
    const paths = this.writer.pathsOf(table);
    if (paths.length === 0) return [];
    for (const path of await this.index.filesWith(paths, sortedHashes(ids.map(idHash)))) {
      await this.writer.withScratch(async (scratch) => {
        const wanted = await scratch.fromJson({ id: "varchar" }, [ids.map((id) => JSON.stringify({ id })).join("\n")]);
        const stored = await this.writer.rowsOf(scratch, table, [path]);
        const select = `select ${columns} from (${stored}) where ${table.key[0]} in (${wanted}) and (${condition})`;
        rows.push(await scratch.engine.rows(select));
      });
    }
    return rows.flat();
  }

  /** Those of a batch's ids that a table's files may have too, as hashes. */
  async sharedIds(table: KeyedTable, batch: Batch): Promise<Set<number>> {
    const paths = this.writer.pathsOf(table);
    return new Set(paths.length > 0 ? (await this.index.idsIn(paths, batch.ids)).flat() : []);
  }

  async write(batch: Batch): Promise<void> {
    const { writer } = this;
    const merges = [...batch.tables].flatMap(([table, byDay]) => {
      const layout = new Layout(table, writer.source, writer.live, Object.entries(writer.files));
      const byFile = new Map<string, DayRows[]>();
      for (const [day, rows] of [...byDay].sort(([a], [b]) => (a < b ? -1 : 1))) {
        const path = layout.assign(day, rows.lines.rows);
        byFile.set(path, [...(byFile.get(path) ?? []), rows]);
      }
      const additions = [...byFile].map(([path, days]) => ({
        path,
        chunks: days.flatMap(({ lines }) => lines.chunks),
        ids: sortedHashes(...days.map(({ ids }) => ids)),
      }));
      return inStatements(additions, ({ path }) => layout.rowsIn(path)).map((statement) => ({
        table,
        layout,
        ...statement,
      }));
    });
    // Two large merges at once would not fit in DuckDB's memory, and the rest would go to the temporary disk.
    const alone = pLimit(1);
    await each(
      merges.toSorted((a, b) => b.rows - a.rows),
      FILES_AT_ONCE,
      (merge) => (merge.rows > FEW_ROWS ? alone(() => this.merge(merge)) : this.merge(merge)),
    );
    batch.release();
    // A key that includes the day cannot be in two files.
    const compared = new Set<string>();
    for (const merge of merges.filter(({ table }) => !table.key.includes("run_date")))
      for (const addition of merge.files) await this.settle(merge, addition, compared);
  }

  private async merge({ table, layout, files }: Merge): Promise<void> {
    const { writer } = this;
    const paths = files.map(({ path }) => path);
    const merged: Select = async (scratch) => {
      const added = await stagedRows(
        scratch,
        table,
        files.flatMap(({ chunks }) => chunks),
      );
      const all = `${added} union all by name ${await writer.rowsOf(scratch, table, paths)}`;
      return preferredRows(table, all, "arrival");
    };
    const targets = paths.map((path) => ({ path, days: layout.daysOf(path) }));
    const part = `case ${paths.map((path, at) => `when ${layout.belongsIn(path)} then ${at}`).join(" ")} end`;
    const only = targets.length === 1 && targets[0];
    await (only
      ? writer.putSelect(table, only.path, merged, only.days)
      : writer.putSelects(table, targets, merged, part));
    await each(files, FILES_AT_ONCE, ({ path, ids }) => this.index.add(path, ids));
  }

  /**
   * Leaves one row for each key that an addition's file now shares with a file outside its merge. Few keys ever do.
   * @param compared has the pairs of files that share none any more. No file gains a key here, so they stay that way.
   */
  private async settle({ table, layout, files }: Merge, { path, ids }: Addition, compared: Set<string>): Promise<void> {
    const { writer } = this;
    const keyHash = `hash(${table.key})`;
    const others = writer.pathsOf(table).filter((other) => !files.some((file) => file.path === other));
    for (const other of await this.index.filesWith(others, ids)) {
      if (compared.has(`${other} ${path}`)) continue;
      compared.add(`${path} ${other}`);
      await writer.withScratch(async (scratch) => {
        const own = await writer.rowsOf(scratch, table, [path]);
        const theirs = await writer.rowsOf(scratch, table, [other]);
        const shared = `select ${keyHash} from (${own}) intersect select ${keyHash} from (${theirs})`;
        if ((await scratch.engine.rows(`from (${shared}) limit 1`)).length === 0) return;
        const winners = preferredRows(
          table,
          `from (${own} union all ${theirs}) where ${keyHash} in (${shared})`,
          "run_date",
        );
        const settled = (file: string, rows: string): Promise<ParquetFile> =>
          scratch.toParquet(
            table,
            `from (${rows}) where ${keyHash} not in (${shared}) union all from (${winners}) where ${layout.belongsIn(file)}`,
          );
        const [ownFile, theirFile] = [await settled(path, own), await settled(other, theirs)];
        await writer.putRows(path, ownFile, layout.daysOf(path));
        await writer.putRows(other, theirFile, layout.daysOf(other));
      });
    }
  }
}

/** A batch's rows for one file. */
interface Addition {
  path: string;
  chunks: Buffer[];
  ids: Float64Array;
}

/** The additions that one statement merges with their files. */
interface Merge extends Statement<Addition> {
  table: KeyedTable;
  layout: Layout;
}

/** Few keys occur twice, so only those are ranked. */
function preferredRows({ recordKey, ...table }: KeyedTable, select: string, tieBreaker: string): string {
  if (recordKey)
    return preferredRows(table, preferredRows({ ...table, key: recordKey }, select, tieBreaker), tieBreaker);
  const { key, preference, datedWhen = [] } = table;
  const keyHash = `hash(${key})`;
  const order = [...preference, tieBreaker].map((value) => `${value} desc nulls last`);
  const day = `coalesce(${[...datedWhen, "true"].map((rows) => `min(run_date) filter (${rows}) over states`)})`;
  return `
    with every_row as materialized (${select}),
    repeated as materialized (select ${keyHash} as key_hash from every_row group by all having count(*) > 1)
    select * from every_row anti join repeated on key_hash = ${keyHash}
    union all
    select * replace (${day} as run_date) from every_row semi join repeated on key_hash = ${keyHash}
    window states as (partition by ${key})
    qualify row_number() over (partition by ${key} order by ${order}) = 1`;
}
