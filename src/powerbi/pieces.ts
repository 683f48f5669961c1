// Each report_ view is written in pieces, and each piece is the view's own SQL on a few of the tables' files. So no
// piece needs more disk or memory as the history grows, and a publish makes only those whose files have changed.

import { posix } from "node:path";
import { dayOf } from "../base/time.ts";
import { originKey } from "../datasets/event-counts.ts";
import { monthAfter } from "../tables/paths.ts";
import type { PlacedFile } from "../tables/published-tables.ts";
import type { PieceInput, TableFiles } from "./table-files.ts";

export interface Piece {
  /** Its file's name, without the extension. */
  name: string;
  /** Undefined for a piece of all sources. */
  source?: string;
  /** By table. Any other table that the view reads must be small, and is read with all of the source's files. */
  inputs?: Record<string, PieceInput[]>;
  /** A condition on the view's rows, where the inputs also give rows of other pieces. */
  where?: string;
  /** For a view that reads the clock: the time after which the clock no longer changes this piece. */
  settledAt?: number;
}

export type PiecesOf = (files: TableFiles) => Piece[] | Promise<Piece[]>;

/**
 * How many months after a run its reruns are looked for. The services keep a run, and so can rerun it, for 45 days:
 * https://learn.microsoft.com/azure/data-factory/monitor-data-factory
 */
export const RERUN_MONTHS = 3;

const daysOf = (column: string): { first: string; last: string } => ({
  first: `min(${column})`,
  last: `max(${column})`,
});
const SPAN_DAYS = { first: "min(first_date)", last: "max(last_date)" };

/** The days on which a file's runs can have activities, with a margin. A run that is still open gets three months. */
const ACTIVE_DAYS = {
  first: "min(run_date) - 7",
  last: "max(case when is_final = 1 then cast(greatest(run_date, ended_at, updated_at) as date) + 1 else run_date + 93 end)",
};

export function nameOf({ path }: PlacedFile): string {
  return posix.basename(path, ".parquet");
}

/** One piece for each source and month of a table. */
function byMonth(
  files: TableFiles,
  table: string,
  inputsOf: (source: string, month: string) => Piece["inputs"],
): Piece[] {
  const months = new Map(files.of(table).map((file) => [`${file.source}__${file.month}`, file]));
  return [...months].map(([name, { source, month }]) => ({ name, source, inputs: inputsOf(source, month) }));
}

function rerunsSince(files: TableFiles, source: string, month: string): PieceInput[] {
  return files.inputs(files.of("reruns", source, month, monthAfter(month, RERUN_MONTHS)));
}

/** For a view of small tables. */
export const whole: PiecesOf = () => [{ name: "all" }];

export const bySource: PiecesOf = (files) => files.sources.map((source) => ({ name: source, source }));

/** One piece for each file of a table. @param beside are tables whose files have the same names and days as its own. */
function byFile(table: string, ...beside: string[]): PiecesOf {
  return (files) =>
    files.of(table).map((file) => {
      const [name, { source, month }] = [nameOf(file), file];
      const alike = (other: string): PlacedFile[] =>
        files.of(other, source, month).filter((each) => nameOf(each) === name);
      return {
        name,
        source,
        inputs: Object.fromEntries([table, ...beside].map((each) => [each, files.inputs(alike(each))])),
      };
    });
}

export const activityPieces: PiecesOf = byFile("activity_runs", "table_loads");

export const loadPieces: PiecesOf = byFile("table_loads");

/** One piece for each file of runs. A day's runs are all in one file. @param sums is a table of activities' sums. */
export function runPieces(sums: string): PiecesOf {
  return async (files) => {
    const sumFiles = await files.withFacts(files.of(sums), daysOf("run_date"));
    return (await files.withFacts(files.of("pipeline_runs"), ACTIVE_DAYS)).map((file) => {
      const { source, month, first, last } = file;
      const related = sumFiles.filter((each) => each.source === source && each.first <= last && each.last >= first);
      const inputs = {
        pipeline_runs: files.inputs([file]),
        reruns: rerunsSince(files, source, month),
        [sums]: files.inputs(related, "from this_file where run_id in (select run_id from base_pipeline_runs)"),
      };
      return { name: nameOf(file), source, inputs };
    });
  };
}

export const failurePieces: PiecesOf = (files) =>
  byMonth(files, "failure_causes", (source, month) => ({
    failure_causes: files.inputs(files.of("failure_causes", source, month)),
    pipeline_runs: files.inputs(files.of("pipeline_runs", source, month), "from this_file where status = 'Failed'"),
    reruns: rerunsSince(files, source, month),
  }));

export const causePieces: PiecesOf = (files) =>
  byMonth(files, "failure_causes", (source, month) => ({
    failure_causes: files.inputs(files.of("failure_causes", source, month)),
    run_causes: files.inputs(files.of("run_causes", source, month)),
  }));

/** The view asks only whether a source has runs or log files, and one file answers that. */
export const sourcePieces: PiecesOf = (files) =>
  files.sources.map((source) => {
    const oneFile = (table: string): PieceInput[] => files.inputs(files.of(table, source).slice(0, 1));
    return {
      name: source,
      source,
      inputs: { pipeline_spans: oneFile("pipeline_spans"), log_files: oneFile("log_files") },
    };
  });

/** Most files name the same pipelines as some other. Of those, one is read. */
export const pipelinePieces: PiecesOf = async (files) => {
  const namesIn = async (table: string, source: string): Promise<PieceInput[]> => {
    const described = await files.withFacts(files.of(table, source), {
      names: "md5(to_json(list_sort(list(distinct pipeline_name))))",
    });
    const different = new Map(described.map((file) => [file.names, file]));
    const keep = "select source, pipeline_name from this_file except select source, pipeline_name from kept";
    return [...different].flatMap(([basis, file]) => files.inputs([file], keep).map((input) => ({ ...input, basis })));
  };
  const pieces: Piece[] = [];
  for (const source of files.sources) {
    const inputs = {
      pipeline_spans: await namesIn("pipeline_spans", source),
      occurrences: await namesIn("occurrences", source),
    };
    pieces.push({ name: source, source, inputs });
  }
  return pieces;
};

/** The view needs the first and the last day of each table, so it gets only the files that can hold one of them. */
export const calendarPieces: PiecesOf = async (files) => {
  const today = dayOf(files.deadline.clock.now());
  const endsOf = async (table: string, days: { first: string; last: string }): Promise<PieceInput[]> => {
    const all = (await files.withFacts(files.of(table), days)).sort((a, b) => a.first.localeCompare(b.first));
    const newestStart = all.findLast(({ first }) => first < today)?.first ?? "";
    return files.inputs(all.filter(({ last }, index) => index === 0 || last >= newestStart));
  };
  const inputs = {
    pipeline_spans: await endsOf("pipeline_spans", SPAN_DAYS),
    event_counts: await endsOf("event_counts", daysOf("event_date")),
    occurrences: await endsOf("occurrences", daysOf("due_date")),
  };
  return [{ name: "all", inputs }];
};

/**
 * One piece for each source and month of events. A file can hold other months than its own, since a run can fail in the
 * month after it started. To tell which events are new, a piece also gets one earlier row of each that is not.
 */
export const eventPieces: PiecesOf = async (files) => {
  const monthOfRow = "strftime(event_date, '%Y-%m')";
  const all = await files.withFacts(files.of("event_counts"), {
    months: `string_agg(distinct ${monthOfRow}, ' ' order by ${monthOfRow})`,
  });
  return files.sources.flatMap((source) => {
    const own = all.filter((file) => file.source === source);
    return [...new Set(own.flatMap(({ months }) => months.split(" ")))].map((month) => {
      const event = `row(kind, ${originKey("origin")}, signature)`;
      const seenBefore = `select distinct on (kind, origin, signature) source, event_date, kind, origin, signature
        from this_file where ${monthOfRow} < '${month}'
        and ${event} in (select ${event} from kept group by all having min(${monthOfRow}) = '${month}')`;
      const inMonth = own.filter(({ months }) => months.includes(month));
      const earlier = own.filter(({ months }) => months.slice(0, 7) < month);
      const where = `${monthOfRow} = '${month}'`;
      const event_counts = [
        ...files.inputs(inMonth, `select * exclude (example) from this_file where ${where}`),
        ...files.inputs(earlier, seenBefore),
      ];
      return { name: `${source}__${month}`, source, inputs: { event_counts }, where };
    });
  });
};
