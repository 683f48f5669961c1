import { availableParallelism } from "node:os";
import type { Position } from "../archive/ledger-walk.ts";
import type { Span } from "../base/spans.ts";
import type { Table } from "../sql/table.ts";
import { problemsOf, remainingDamage } from "./damage.ts";
import { derive } from "./derive.ts";
import { Draft, type DraftOptions } from "./draft.ts";
import { StaleTables } from "./locked-tables.ts";
import type { DatasetFiles, Manifest } from "./manifest.ts";
import { isStray, parseTableFilePath } from "./paths.ts";
import { PublishJob } from "./publish-job.ts";
import { notesOf, oldWorkingFiles } from "./read-manifest.ts";
import { pollFailureFile, publishProblems } from "./source-problems.ts";
import type { Owner } from "./swap.ts";
import { columnsFingerprint, fingerprintOf, type TableSet, type TablesContext, tablesOf } from "./table-set.ts";
import type { TableWriter } from "./table-writer.ts";

/**
 * DuckDB's share of 1 GB leaves room for the decoded rows, and it spills to disk beyond that. It also leaves a core
 * for decoding: a DuckDB thread that has no task spins, and would take it.
 */
export const PUBLISH_ENGINE = { memoryLimit: "350MB", threads: Math.min(4, Math.max(1, availableParallelism() - 1)) };

export type PublishContext<Config> = TablesContext<Config> & { config: Config };

export interface PublishOptions extends DraftOptions {
  /** Starts from nothing. The live tables stay until the new ones are whole. */
  rebuild?: boolean;
  /** Stops before the live tables change. The next publish goes on from the draft. */
  asDraft?: boolean;
  /** Makes the tables that this manifest describes: up to its commit, and with its options. */
  like?: Manifest;
  /** For temporary tables of one period: only the commits after `after` up to `upTo`, and the raw files of some days. */
  excerpt?: { after?: Position; upTo: number; days?: Span };
}

export interface PublishResult {
  /** The last commit that the live tables hold. */
  sequence: number;
  /** False when the deadline came first. The live tables are then as before, and the next call goes on. */
  finished: boolean;
  /** Damage in the archive that had to be left out. */
  problems: string[];
  /** With `asDraft`, once it is finished: the manifest of the tables to be. */
  draft?: Manifest;
}

/** Brings one source's tables up to date with its ledger. @throws OutOfTime while waiting for another publisher. */
export function publish<Config>(
  context: PublishContext<Config>,
  source: string,
  options: PublishOptions,
): Promise<PublishResult> {
  return Draft.use(context.lake.tables, ownerOf(context, source), options, async (draft) => {
    const upTo = options.like?.sequence ?? options.excerpt?.upTo ?? (await context.archive.newestSequence(source));
    const datasets = await datasetsOf(context, source, upTo);
    for (const name of Object.keys(draft.datasets))
      if (!datasets.some((dataset) => dataset.name === name)) delete draft.datasets[name];
    const { newest: retirement } = await context.archive.retirements(source, Number.POSITIVE_INFINITY);
    // All are reset before any is published, since a later publish will not know that it is finishing a rebuild.
    for (const dataset of datasets) await resetIfStale(context, draft, dataset, { source, retirement }, options);

    const failures = (await pollFailureFile(context.lake.tables, source).read()) ?? [];
    const problems: string[] = [];
    let finished = true;
    for (const dataset of datasets) {
      const advance = async (files: DatasetFiles): Promise<boolean> => {
        const later = await context.archive.sequences(source, files.sequence + 1);
        const job = new PublishJob({
          ...context,
          onProgress: context.onProgress,
          writer: draft.writer(files),
          deadline: options.deadline,
          sequences: later.filter((sequence) => sequence <= upTo),
          days: options.excerpt?.days,
          saveDraft: () => draft.save(),
          writerOf: (name) => draft.datasets[name] && draft.writer(draft.datasets[name]),
        });
        const isDone = (await dataset.publish(job)) && !job.ranOutOfTime;
        if (job.last) Object.assign(files, { sequence: job.last.sequence, sha256: job.last.sha256 });
        problems.push(...problemsOf(files.damage), ...job.problemsAtEnd);
        const writerOf = ({ name }: Table): TableWriter => {
          const owner = datasets.find(({ tables }) => tables.some((table) => table.name === name));
          return (owner && job.writerOf(owner.name)) ?? job.writer;
        };
        return (
          isDone &&
          (await publishProblems(job, dataset.name, dataset === datasets[0] ? failures : [])) &&
          derive(job.writer, dataset.derivations, options.deadline, writerOf)
        );
      };
      const files = draft.datasets[dataset.name] as DatasetFiles;
      finished &&= await advance(files).catch((error) => {
        if (!(error instanceof StaleTables)) throw error;
        return advance(restart(draft, dataset, { options: files.options, retirement }, options));
      });
    }
    const sequence = Math.min(upTo, ...Object.values(draft.datasets).map((files) => files.sequence));
    const facts = { sequence, columns: columnsFingerprint(context.datasets) };
    await (finished && !options.asDraft ? draft.commit(facts) : draft.save());
    if (finished && options.asDraft)
      return {
        sequence: draft.live.sequence,
        finished,
        problems,
        draft: { ...draft.live, ...facts, datasets: draft.datasets },
      };
    return { sequence: finished ? sequence : draft.live.sequence, finished, problems: [...new Set(problems)] };
  });
}

export function ownerOf({ datasets }: TablesContext, source: string): Owner {
  const tables = tablesOf(datasets);
  const isInTable = (path: string): boolean => tables.some(({ name }) => path.startsWith(`${name}/`));
  return {
    name: source,
    tables,
    owns: (path) =>
      parseTableFilePath(path)?.source === source ||
      (isStray(path) && isInTable(path)) ||
      oldWorkingFiles(source).includes(path),
  };
}

/** The datasets that can be in a source. That is all of them when its ledger is too damaged to tell. */
async function datasetsOf<Config>(
  { archive, datasets }: TablesContext<Config>,
  source: string,
  newest: number,
): Promise<readonly TableSet<Config>[]> {
  const commit = (await archive.ledgerFile(source, 1))?.commit ?? (await archive.ledgerFile(source, newest))?.commit;
  return datasets.filter((dataset) => !commit || dataset.appliesTo(commit.origin));
}

/** A dataset starts again when its code or its settings have changed, or the archive is not as it was read. */
async function resetIfStale<Config>(
  { archive, config }: PublishContext<Config>,
  draft: Draft,
  dataset: TableSet<Config>,
  { source, retirement }: { source: string; retirement: number | undefined },
  options: PublishOptions,
): Promise<void> {
  const files = draft.datasets[dataset.name];
  const settings = options.like
    ? notesOf(options.like, dataset.name).options
    : dataset.options?.(config, (files ?? notesOf(draft.live, dataset.name)).options);
  const isCurrent =
    !options.rebuild &&
    files?.fingerprint === fingerprintOf(dataset) &&
    files.retirement === retirement &&
    JSON.stringify(files.options) === JSON.stringify(settings) &&
    ((await archive.ledgerFile(source, files.sequence))?.sha256 ?? null) === files.sha256 &&
    (await remainingDamage(archive, files.damage)).length === files.damage.length;
  if (!isCurrent) restart(draft, dataset, { options: settings, retirement }, options);
}

function restart(
  draft: Draft,
  dataset: TableSet,
  basis: Pick<DatasetFiles, "options" | "retirement">,
  { excerpt }: PublishOptions,
): DatasetFiles {
  const start = dataset.needsWholeLedger ? undefined : excerpt?.after;
  const after = start && { sequence: start.sequence, sha256: start.sha256 };
  return draft.reset(dataset.name, { fingerprint: fingerprintOf(dataset), ...basis, ...after });
}
