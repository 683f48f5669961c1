import type { StoredCommit } from "../../../archive/commit.ts";
import { readCoverage, toRanges } from "../../../archive/coverage.ts";
import { belongsTo } from "../../../archive/period.ts";
import { type Span, union } from "../../../base/spans.ts";
import { DAY, dayOf, iso } from "../../../base/time.ts";
import type { Batch } from "../../../tables/keyed/batch.ts";
import { type BatchSteps, publishKeyed } from "../../../tables/keyed/publish-keyed.ts";
import { tableFilePath } from "../../../tables/paths.ts";
import type { PublishJob } from "../../../tables/publish-job.ts";
import { type SettingsConfig, settingsOf } from "../../settings/of-source.ts";
import { publishSettings, type SourceFacts } from "../../settings/publish.ts";
import type { SourceSettings } from "../../settings/settings.ts";
import { coverage } from "../coverage-table.ts";
import type { CustomField } from "../custom-field.ts";
import { hasRuns, isOfAnyDay, rowDecoder, TABLE_OF } from "../decode/decoder.ts";
import { withLateBinding } from "../diagnostics/late-binding.ts";
import { type ImportedSummary, importedTime } from "../imported-time.ts";
import { decodeRuns, type RunNotes } from "./decode-runs.ts";
import { RunBatch } from "./run-batch.ts";

export interface RunsConfig extends SettingsConfig {
  customFields?: CustomField[];
}

export interface RunsOptions {
  fields: CustomField[];
}

export interface RunsSummary extends ImportedSummary {
  source?: SourceFacts;
  /** A command that runs without the configuration goes on with these. */
  settings?: SourceSettings;
}

/** @returns false when the deadline came first. */
export async function publishRuns(job: PublishJob<RunsConfig>): Promise<boolean> {
  const { writer, days } = job;
  const { source, settings, imported } = (writer.dataset.summary ?? {}) as RunsSummary;
  const summary: RunsSummary = { source, settings, imported: writer.dataset.sequence > 0 ? imported : undefined };
  writer.dataset.summary = summary;
  const { fields } = writer.dataset.options as RunsOptions;
  const isWanted = (path: string): boolean => hasRuns(path) && (!days || isOfAnyDay(path) || belongsTo(days, path));
  const lastType = writer.dataset.sequence > 0 ? source?.type : undefined;
  const commits = withLateBinding(job.commits(isWanted), writer.dataset, lastType);
  const stepsFor = (batch: Batch): BatchSteps<RunNotes> => {
    const runs = new RunBatch(job, batch, rowDecoder(fields));
    return {
      add: (notes) => runs.add(notes),
      async finish(earlier, last) {
        await runs.maskTrees(earlier);
        if (runs.importedDays.size > 0)
          summary.imported = await writeImportedTime(job, summary.imported, runs.importedDays);
        summary.source = (await writeCoverage(job, last)) ?? {
          type: last.commit.origin.type,
          since: summary.source?.since ?? last.commit.time,
          isImportedOnly: true,
        };
      },
    };
  };
  await publishKeyed(job, { commits, tables: Object.values(TABLE_OF), task: decodeRuns, settings: fields, stepsFor });
  if (!summary.source) return true;
  summary.settings = settingsOf(job.config, job.source, summary.source.isImportedOnly, summary.settings);
  return publishSettings(writer, summary.settings, summary.source, job.deadline);
}

/** Coverage is small, so each source has one file, filed under the day on which its coverage begins. */
async function writeCoverage(job: PublishJob<RunsConfig>, { commit }: StoredCommit): Promise<SourceFacts | undefined> {
  const ranges = toRanges(await readCoverage(job, commit));
  const since = ranges[0]?.from;
  if (!since) return undefined;
  for (const path of job.writer.pathsOf(coverage)) job.writer.remove(path);
  const rows = ranges.map(({ from, to, state }) => ({ from_at: from, to_at: to, state }));
  await job.writer.writeRows(coverage, tableFilePath(coverage.name, job.source, since.slice(0, 10)), rows);
  return { type: commit.origin.type, since };
}

/** Adds days to the time that has imported history, which is one small file too. */
async function writeImportedTime(
  job: PublishJob<RunsConfig>,
  before: Span[] | undefined,
  days: Set<string>,
): Promise<Span[]> {
  const spans = union(
    before ?? [],
    [...days].map((day) => ({ from: Date.parse(day), to: Date.parse(day) + DAY })),
  );
  for (const path of job.writer.pathsOf(importedTime)) job.writer.remove(path);
  const rows = spans.map(({ from, to }) => ({ from_at: iso(from), to_at: iso(to) }));
  await job.writer.writeRows(
    importedTime,
    tableFilePath(importedTime.name, job.source, dayOf(spans[0]?.from ?? 0)),
    rows,
  );
  return spans;
}
