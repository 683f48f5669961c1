import type { Archive } from "../archive/archive.ts";
import type { StoredCommit } from "../archive/commit.ts";
import { readCoverage, toRanges } from "../archive/coverage.ts";
import { type Position, START, walkLedger } from "../archive/ledger-walk.ts";
import { belongsTo } from "../archive/period.ts";
import type { Deadline } from "../base/deadline.ts";
import { each } from "../base/each.ts";
import { explain, RunledgerError } from "../base/errors.ts";
import type { OnProgress } from "../base/progress.ts";
import type { Span } from "../base/spans.ts";
import { withLock } from "../lake/lock.ts";
import type { Lock, MutableStore } from "../lake/store.ts";
import { coverage } from "../schema/coverage-table.ts";
import { parseTableFilePath, TABLES, tableFilePath } from "../schema/tables.ts";
import type { Engine } from "../sql/duckdb.ts";
import { Batch, type FileChange } from "./batch.ts";
import {
  type Checkpoint,
  checkpointPath,
  emptyCheckpoint,
  readCheckpoint,
  StaleTables,
  writeCheckpoint,
} from "./checkpoint.ts";
import { decodeFile, hasDecoder } from "./decoder.ts";
import { mergeParquet } from "./parquet-writer.ts";

/** DuckDB's share of 1 GB, which leaves room for the decoded rows. It spills to disk beyond that. */
export const PUBLISH_MEMORY = "400MB";
const BATCH_CHARACTERS = 64_000_000;
const MAX_PROBLEMS = 20;

export interface PublishOptions {
  engine: Engine;
  deadline: Deadline;
  /** Starts from nothing instead of from the checkpoint. */
  rebuild?: boolean;
  /** Stops after this commit instead of the newest. */
  upTo?: number;
  /** For temporary tables of one period: starts after this commit, and reads only the raw files of these days. */
  excerpt?: { after: Position | undefined; days: Span };
  onProgress?: OnProgress;
}

export interface PublishResult {
  /** The last commit that the tables now hold. */
  sequence: number;
  /** False when the deadline came first. The next call goes on from there. */
  finished: boolean;
  /** Damage in the archive that had to be passed over. */
  problems: string[];
}

/** Brings one source's tables up to date with its ledger. @throws OutOfTime while waiting for another publisher. */
export function publish(
  archive: Archive,
  tables: MutableStore,
  source: string,
  options: PublishOptions,
): Promise<PublishResult> {
  return withLock(tables, `publish-${source}`, options, async (lock) => {
    const publisher = new Publisher(archive, tables, source, lock, options);
    const saved = options.rebuild ? undefined : await readCheckpoint(tables, source);
    try {
      if (saved) return await publisher.advance(saved);
    } catch (error) {
      if (!(error instanceof StaleTables)) throw error;
    }
    await publisher.clear();
    const { sequence, sha256 } = options.excerpt?.after ?? START;
    return publisher.advance({ ...emptyCheckpoint(), sequence, sha256 });
  });
}

class Publisher {
  constructor(
    private readonly archive: Archive,
    private readonly tables: MutableStore,
    private readonly source: string,
    private readonly lock: Lock,
    private readonly options: PublishOptions,
  ) {}

  /** Removes the checkpoint first, so that a crash part-way leads here again. */
  async clear(): Promise<void> {
    await this.tables.remove(checkpointPath(this.source));
    const files = (await Promise.all(TABLES.map(({ name }) => this.tables.list(name)))).flat();
    const own = files.filter(({ path }) => parseTableFilePath(path)?.source === this.source);
    await each(own, 8, ({ path }) => this.tables.remove(path));
  }

  async advance(checkpoint: Checkpoint): Promise<PublishResult> {
    const { archive, source, options } = this;
    const first = checkpoint.sequence;
    const [later, known] = await Promise.all([archive.sequences(source, first + 1), archive.ledgerFile(source, first)]);
    const sequences = later.filter((sequence) => sequence <= (options.upTo ?? sequence));
    const newest = sequences.at(-1) ?? first;
    if ((known?.sha256 ?? null) !== checkpoint.sha256) throw new StaleTables();

    let batch = new Batch({ ...checkpoint.days });
    let last: StoredCommit | undefined;
    let finished = true;
    const atTail: string[] = [];
    for await (const step of walkLedger(archive, source, { ...checkpoint }, sequences)) {
      // Junk at the tail is met again next time, unless it has been repaired by then.
      if (step.type === "broken")
        note(step.tail ? atTail : checkpoint.problems, `archive/${step.path} ${step.problem}. Run "runledger verify".`);
      if (step.type !== "commit") continue;
      last = step.stored;
      await this.decode(last, batch, checkpoint.problems);
      options.onProgress?.({ source, step: "publishing", done: last.sequence - first, total: newest - first });
      finished = last.sequence === newest || !options.deadline.passed;
      if (!finished) break;
      if (batch.size < BATCH_CHARACTERS) continue;
      await this.flush(batch, last, checkpoint);
      batch = new Batch({ ...checkpoint.days });
    }
    if (last && last.sequence > checkpoint.sequence) await this.flush(batch, last, checkpoint);
    return { sequence: checkpoint.sequence, finished, problems: [...checkpoint.problems, ...atTail] };
  }

  private async decode({ commit }: StoredCommit, batch: Batch, problems: string[]): Promise<void> {
    const days = this.options.excerpt?.days;
    for (const entry of commit.files.filter(({ path }) => hasDecoder(path) && (!days || belongsTo(days, path)))) {
      try {
        decodeFile(entry.path, await this.archive.readFile(entry), (table, row) => batch.add(table, row));
      } catch (error) {
        if (error instanceof SyntaxError)
          note(problems, `archive/${entry.path} is not a raw file that runledger can read.`);
        else if (error instanceof RunledgerError && error.code === "DAMAGE") note(problems, explain(error));
        else throw error;
      }
    }
  }

  /**
   * Days are entered in the checkpoint before their files are written, and the position after. A crash
   * in between merges the same rows into the same files again, so no reader ever sees one twice.
   */
  private async flush(batch: Batch, last: StoredCommit, checkpoint: Checkpoint): Promise<void> {
    const before = JSON.stringify(checkpoint.files);
    const changes = batch.assign(this.source, checkpoint.files);
    if (JSON.stringify(checkpoint.files) !== before) await this.save(checkpoint);
    await each(changes, 2, (change) => this.merge(change, checkpoint));
    await this.replaceCoverage(last);
    await this.save(Object.assign(checkpoint, { sequence: last.sequence, sha256: last.sha256, days: batch.days }));
  }

  private async merge({ table, path, lines }: FileChange, { files }: Checkpoint): Promise<void> {
    const { days = 0, rows: oldRows = 0 } = files[path] ?? {};
    const old = await this.tables.read(path);
    if (!old && oldRows > 0) throw new StaleTables();
    const { bytes, rows } = await mergeParquet(this.options.engine, table, old, lines);
    await this.replace(path, bytes);
    files[path] = { days, rows };
  }

  /** Coverage is small, so each source has one file, filed under the day on which its coverage begins. */
  private async replaceCoverage({ commit }: StoredCommit): Promise<void> {
    const ranges = toRanges(await readCoverage(this.archive, commit));
    if (!ranges[0]) return;
    const lines = ranges.map(({ from, to, state }) =>
      JSON.stringify({ source: this.source, from_at: from, to_at: to, state }),
    );
    const { bytes } = await mergeParquet(this.options.engine, coverage, undefined, lines);
    await this.replace(tableFilePath(coverage.name, this.source, ranges[0].from.slice(0, 10)), bytes);
  }

  private replace(path: string, bytes: Buffer): Promise<void> {
    this.checkLock();
    return this.tables.replace(path, bytes);
  }

  private save(checkpoint: Checkpoint): Promise<void> {
    this.checkLock();
    return writeCheckpoint(this.tables, this.source, checkpoint);
  }

  private checkLock(): void {
    if (!this.lock.held)
      throw new RunledgerError("LOCKED", "Publishing stopped, because its lock ran out.", {
        hint: "The next publish carries on.",
      });
  }
}

function note(problems: string[], problem: string): void {
  if (problems.length < MAX_PROBLEMS && !problems.includes(problem)) problems.push(problem);
}
