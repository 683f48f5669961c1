import type { Archive } from "../archive/archive.ts";
import type { FileEntry, StoredCommit } from "../archive/commit.ts";
import { type LedgerStep, type Position, walkLedger } from "../archive/ledger-walk.ts";
import { commitPath } from "../archive/paths.ts";
import { NOT_A_RAW_FILE } from "../archive/raw-file.ts";
import { readAhead, type StepWithFiles } from "../archive/read-ahead.ts";
import type { Retirements } from "../archive/retirements.ts";
import type { Deadline } from "../base/deadline.ts";
import { codeOf, explain } from "../base/errors.ts";
import type { OnProgress } from "../base/progress.ts";
import type { Span } from "../base/spans.ts";
import { damageAt } from "./damage.ts";
import type { TableWriter } from "./table-writer.ts";

export interface JobParts<Config> {
  archive: Archive;
  config: Config;
  writer: TableWriter;
  deadline: Deadline;
  /** The commits after those that the dataset's files hold. */
  sequences: number[];
  /** For temporary tables of one period: only the raw files of these days are needed. */
  days: Span | undefined;
  onProgress: OnProgress | undefined;
  saveDraft(): Promise<void>;
  writerOf(dataset: string): TableWriter | undefined;
}

export interface NewCommit {
  stored: StoredCommit;
  files: StepWithFiles["files"];
}

/** One dataset's part of one publish. It reads the archive through this, so that all damage that it meets is noted. */
export class PublishJob<Config> {
  readonly config: Config;
  readonly writer: TableWriter;
  readonly deadline: Deadline;
  readonly days: Span | undefined;
  /** The last commit that `commits` gave. */
  last: StoredCommit | undefined;
  /** True when the deadline ended `commits` early. */
  ranOutOfTime = false;
  /** Damage at the end of the ledger is not noted: the next publish meets it again, unless it has been repaired. */
  readonly problemsAtEnd: string[] = [];
  private retired: Promise<Retirements> | undefined;

  constructor(private readonly parts: JobParts<Config>) {
    ({ config: this.config, writer: this.writer, deadline: this.deadline, days: this.days } = parts);
  }

  get source(): string {
    return this.writer.source;
  }

  /** For reading the files of a dataset that is listed before this one. Undefined when the source cannot hold it. */
  writerOf(dataset: string): TableWriter | undefined {
    return this.parts.writerOf(dataset);
  }

  /** The new commits in order, each with those of its raw files that are wanted. It gives at least one, however late. */
  async *commits(isWanted: (path: string) => boolean = () => false): AsyncGenerator<NewCommit> {
    const { archive, sequences } = this.parts;
    const { sequence: first, sha256 } = this.writer.dataset;
    const newest = sequences.at(-1) ?? first;
    const steps = walkLedger(archive, this.source, { sequence: first, sha256 }, sequences);
    for await (const { step, files } of readAhead(this, this.asTheyCountNow(steps), isWanted)) {
      if (step.type === "broken") {
        const problem = `archive/${step.path} ${step.problem}. Run "runledger verify".`;
        if (step.tail) this.problemsAtEnd.push(problem);
        else await this.noteDamage(step.path, problem);
      }
      if (step.type !== "commit") continue;
      this.last = step.stored;
      yield { stored: step.stored, files };
      this.progress("publishing", step.stored.sequence - first, newest - first);
      this.ranOutOfTime = step.stored.sequence < newest && this.deadline.passed;
      if (this.ranOutOfTime) return;
    }
  }

  /** @throws DAMAGE unless the file is exactly as its commit describes it. */
  readFile(entry: FileEntry): Promise<Buffer> {
    return this.watching(entry.path, this.parts.archive.readFile(entry));
  }

  /** @throws DAMAGE when the commit is missing or unreadable. */
  async commitAt(source: string, sequence: number): Promise<StoredCommit> {
    const stored = await this.watching(commitPath(source, sequence), this.parts.archive.commitAt(source, sequence));
    return (await this.retirements()).applyTo(stored);
  }

  /** The source's erasures and prunes. Every commit that this job gives out has them applied. */
  retirements(): Promise<Retirements> {
    this.retired ??= this.parts.archive.retirements(this.source, this.writer.dataset.sequence);
    return this.retired;
  }

  /** Reports a file that gave no rows. When it changes, the dataset's tables are made again. */
  async noteDamage(path: string, problem: string): Promise<void> {
    const { damage } = this.writer.dataset;
    if (!damage.some((known) => known.path === path)) damage.push(await damageAt(this.parts.archive, path, problem));
  }

  /** Reports a raw file that has the right hash, and is still not what its kind should be. */
  noteUnreadable(path: string): Promise<void> {
    return this.noteDamage(path, `archive/${path} ${NOT_A_RAW_FILE}.`);
  }

  /** Lets a later publish go on from here. @param position is the last commit whose rows have all been written. */
  async save({ sequence, sha256 }: Position = this.last ?? this.writer.dataset): Promise<void> {
    Object.assign(this.writer.dataset, { sequence, sha256 });
    await this.parts.saveDraft();
  }

  progress(step: string, done: number, total: number): void {
    this.parts.onProgress?.({ source: this.source, step, done, total });
  }

  private async *asTheyCountNow(steps: AsyncIterable<LedgerStep>): AsyncGenerator<LedgerStep> {
    for await (const step of steps)
      yield step.type === "commit" ? { ...step, stored: (await this.retirements()).applyTo(step.stored) } : step;
  }

  private watching<T>(path: string, read: Promise<T>): Promise<T> {
    return read.catch(async (error) => {
      if (codeOf(error) === "DAMAGE") await this.noteDamage(path, explain(error));
      throw error;
    });
  }
}
