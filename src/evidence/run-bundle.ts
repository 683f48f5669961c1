// The evidence bundle of a factory or a workspace.
import type { StoredCommit } from "../archive/commit.ts";
import { fromRanges, type PeriodRange, rangesOver, readCoverage, toRanges } from "../archive/coverage.ts";
import { formatReceipt } from "../archive/receipt.ts";
import { Deadline } from "../base/deadline.ts";
import { END_OF_TIME } from "../base/period.ts";
import type { Span } from "../base/spans.ts";
import { iso } from "../base/time.ts";
import type { Context } from "../config/context.ts";
import { readLogCoverage, stateOf } from "../datasets/activity-log/state.ts";
import { runCondition } from "../datasets/runs/filter.ts";
import type { ResultRow } from "../sql/duckdb.ts";
import type { Reader } from "../tables/reader.ts";
import type { Bag } from "./bag.ts";
import { type BundleOptions, csv, finishBundle } from "./contents.ts";
import { extract } from "./extract.ts";
import { withFreshTables } from "./fresh-tables.ts";
import { checkScript, readme } from "./instructions.ts";
import { definitionsJson, peopleAndChanges, ROWS_IN_REPORT, selectionsOf } from "./people-and-changes.ts";
import { gapsIn } from "./people-report.ts";
import { type ReportFacts, renderReport } from "./report.ts";

export interface ExportedRuns {
  /** Debug runs are in the files, and count nowhere. */
  runs: number;
  failed: number;
  gaps: number;
  activityLogGaps: number;
  files: number;
  bytes: number;
}

export async function fillWithRuns(
  context: Context,
  bag: Bag,
  head: StoredCommit,
  options: BundleOptions,
): Promise<ExportedRuns> {
  const { archive, clock, onProgress } = context;
  const { source } = head;
  const { timezone, raw: hasRaw, pipeline: pipelines } = options;
  const madeAt = clock.now();

  // Evidence is made from the archive alone: tables/ can be behind, and nothing vouches for it.
  const deadline = new Deadline(clock);
  const { rawPaths, firstRun, ...summary } = await withFreshTables(
    context,
    head,
    { period: options.period, deadline },
    (reader) => addRows(reader, bag, options),
  );
  const { period, coverage } = await coverageOfPeriod(context, head, options.period, firstRun);
  const onCommit = (done: number, total: number): void => onProgress?.({ source, step: "copying", done, total });
  await extract(archive, head, bag, { period, alsoRaw: hasRaw ? rawPaths : undefined, onCommit });

  // A log that has only been refused has a state, and no coverage.
  const logCoverage =
    stateOf(head.commit) && rangesOver((await readLogCoverage(archive, head.commit)) ?? fromRanges([]), period);
  const { summaries: retirements } = await archive.retirements(source, head.sequence);
  const receipt = formatReceipt([head]);
  await bag.add("receipt.sha256", receipt);
  await bag.add("coverage.csv", coverageCsv(source, coverage));
  if (logCoverage) await bag.add("activity_log_coverage.csv", coverageCsv(source, logCoverage));
  await bag.add(
    "report.html",
    await renderReport({
      source,
      origin: head.commit.origin.id,
      period,
      timezone,
      pipelines,
      hasRaw,
      madeAt,
      receipt,
      retirements,
      coverage,
      logCoverage,
      ...summary,
    }),
  );
  const size = await finishBundle(bag, madeAt, {
    readme: readme(source, period, hasRaw),
    checkScript: checkScript(period, hasRaw),
    description: `Run history of ${source} from ${iso(period.from)} to ${iso(period.to)}`,
  });
  const total = (column: string): number => summary.outcomes.reduce((sum, row) => sum + Number(row[column]), 0);
  return {
    ...size,
    runs: total("runs"),
    failed: total("failed"),
    gaps: gapsIn(coverage).length,
    activityLogGaps: gapsIn(logCoverage).length,
  };
}

function coverageCsv(source: string, ranges: PeriodRange[]): ReturnType<typeof csv> {
  return csv({
    columns: ["source", "from_at", "to_at", "state"],
    chunks: [ranges.map(({ from, to, state }) => [source, from, to, state])],
  });
}

/** An end that was left open becomes the archive's own. An end that was named is kept, so that time outside the archive shows. */
async function coverageOfPeriod(
  { archive }: Context,
  head: StoredCommit,
  asked: Span | undefined,
  firstRun: number,
): Promise<Pick<ReportFacts, "period" | "coverage">> {
  const whole = await readCoverage(archive, head.commit);
  const ranges = toRanges(whole);
  const known = {
    from: Date.parse(ranges[0]?.from ?? head.commit.time),
    to: Date.parse(ranges.at(-1)?.to ?? head.commit.time),
  };
  const from = asked?.from || Math.min(known.from, firstRun, (asked?.to ?? known.to) - 1);
  const period = { from, to: asked && asked.to < END_OF_TIME ? asked.to : Math.max(known.to, from + 1) };
  return { period, coverage: rangesOver(whole, period) };
}

async function addRows(
  reader: Reader,
  bag: Bag,
  options: BundleOptions,
): Promise<
  Pick<ReportFacts, "outcomes" | "failures" | "debugRuns" | "people"> & { rawPaths: Set<string>; firstRun: number }
> {
  const { period, pipeline } = options;
  const { sql, parameters } = runCondition({ period, pipeline });
  const rows = (select: string): Promise<ResultRow[]> => reader.rows(select, parameters);
  const runs = `(select * from pipeline_runs where ${sql})`;
  const started = `len(list_intersect(json_extract_string(triggered_pipelines, '$.*'), (select list(run_id) from ${runs}))) > 0`;
  const fired = period ? `fired_at >= epoch_ms(${period.from}) and fired_at < epoch_ms(${period.to})` : "true";
  const more = selectionsOf(runs, options);
  const selections = {
    pipeline_runs: `select r.*, v.version as pipeline_version, v.certainty as version_certainty
      from ${runs} as r left join run_versions as v using (source, run_id) order by r.started_at, r.run_id`,
    activity_runs: `from activity_runs where run_id in (select run_id from ${runs}) order by started_at, activity_run_id`,
    trigger_runs: `from trigger_runs where trigger_run_id in (select trigger_run_id from ${runs}) or (${fired} and ${pipeline ? started : "true"}) order by fired_at`,
    definitions: `select * exclude (definition) from (${more.definitions})`,
    activity_log: more.activity_log,
  };
  const rawPaths = new Set<string>();
  for (const [name, selection] of Object.entries(selections)) {
    await bag.add(`${name}.csv`, csv(await reader.stream(selection, parameters)));
    for (const row of await rows(`select distinct raw_path from (${selection})`)) rawPaths.add(String(row.raw_path));
  }
  await bag.add("changes.csv", csv(await reader.stream(more.changes, parameters)));
  await bag.add("definitions.json", definitionsJson(reader, { sql: more.definitions, parameters }));

  const outcomes = await rows(
    `select min(pipeline_name) as pipeline_name, count(*) as runs, count(*) filter (status = 'Succeeded') as succeeded, count(*) filter (status = 'Failed') as failed,
       count(*) filter (status = 'Cancelled') as cancelled, runs - succeeded - failed - cancelled as other, median(succeeded_ms) as median_ms
     from ${runs} where is_counted = 1 group by lower(pipeline_name) order by lower(min(pipeline_name))`,
  );
  const failures = await rows(
    `select started_at, pipeline_name, run_id, is_latest, left(error_message, 600) as error_message
     from ${runs} where status = 'Failed' and is_counted = 1 order by started_at limit ${ROWS_IN_REPORT}`,
  );
  const [all] = await rows(
    `select count(*) filter (is_counted = 0) as debug, min(started_at) as first_at from ${runs}`,
  );
  return {
    rawPaths,
    outcomes,
    failures,
    debugRuns: Number(all?.debug),
    firstRun: all?.first_at ? Date.parse(String(all.first_at)) : Number.POSITIVE_INFINITY,
    people: await peopleAndChanges(rows, runs, more),
  };
}
