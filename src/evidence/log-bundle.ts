// The evidence bundle of a source of logs.
import type { StoredCommit } from "../archive/commit.ts";
import { numbers, START, walkLedger } from "../archive/ledger-walk.ts";
import { formatReceipt } from "../archive/receipt.ts";
import { Deadline } from "../base/deadline.ts";
import { END_OF_TIME } from "../base/period.ts";
import type { Span } from "../base/spans.ts";
import { iso } from "../base/time.ts";
import type { Context } from "../config/context.ts";
import { logRecords, phpErrors, webRequests, windowsEvents } from "../datasets/logs/tables.ts";
import type { Reader } from "../tables/reader.ts";
import type { Bag } from "./bag.ts";
import { type BundleOptions, csv, finishBundle } from "./contents.ts";
import { extract } from "./extract.ts";
import { withFreshTables } from "./fresh-tables.ts";
import { logCheckScript, logReadme } from "./instructions.ts";
import { type LogReportFacts, renderLogReport } from "./log-report.ts";

const TABLES = [webRequests, phpErrors, windowsEvents, logRecords];

export interface ExportedLogs {
  records: number;
  logFiles: number;
  /** Lines and whole files that could not be read. Their times are not known, so they may be of the period. */
  rejectedLines: number;
  unreadableFiles: number;
  files: number;
  bytes: number;
}

export async function fillWithLogs(
  context: Context,
  bag: Bag,
  head: StoredCommit,
  options: BundleOptions,
): Promise<ExportedLogs> {
  const { archive, clock, onProgress } = context;
  const { source } = head;
  const { timezone, raw: hasRaw } = options;
  const madeAt = clock.now();

  // A log is dated by its import and can hold records of any time, so all of the source is read.
  const deadline = new Deadline(clock);
  const found = await withFreshTables(context, head, { deadline }, (reader) => addRows(reader, bag, options));
  const period = periodOf(options.period, found, madeAt);
  const ids = new Set(found.logFiles.map(({ file_id }) => String(file_id)));
  const onCommit = (done: number, total: number): void => onProgress?.({ source, step: "copying", done, total });
  await extract(archive, head, bag, { alsoRaw: hasRaw ? await partsOf(context, head, ids) : undefined, onCommit });

  const receipt = formatReceipt([head]);
  const { summaries: retirements } = await archive.retirements(source, head.sequence);
  await bag.add("receipt.sha256", receipt);
  await bag.add(
    "report.html",
    await renderLogReport({ source, period, timezone, hasRaw, madeAt, receipt, retirements, ...found }),
  );
  const size = await finishBundle(bag, madeAt, {
    readme: logReadme(source, period, hasRaw),
    checkScript: logCheckScript(hasRaw),
    description: `Logs of ${source} from ${iso(period.from)} to ${iso(period.to)}`,
  });
  return {
    records: found.servers.reduce((sum, { records }) => sum + Number(records), 0),
    logFiles: ids.size,
    rejectedLines: found.logFiles.reduce((sum, { rejected }) => sum + Number(rejected), 0),
    unreadableFiles: found.logFiles.filter(({ problem }) => problem).length,
    ...size,
  };
}

type Found = Pick<LogReportFacts, "servers" | "days" | "logFiles">;

async function addRows(reader: Reader, bag: Bag, { period, timezone }: BundleOptions): Promise<Found> {
  const inPeriod = period ? `occurred_at >= epoch_ms(${period.from}) and occurred_at < epoch_ms(${period.to})` : "true";
  for (const { name, columns } of TABLES) {
    const select = `select ${Object.keys(columns)} from base_${name} where ${inPeriod} order by occurred_at, file_id, log_line`;
    await bag.add(`${name}.csv`, csv(await reader.stream(select)));
  }
  const records = `(${TABLES.map(
    ({ name }) => `select '${name}' as kind, server, occurred_at, file_id from base_${name} where ${inPeriod}`,
  ).join(" union all ")})`;
  const files = `select file_id, * exclude (file_id) from log_files
    where file_id in (select file_id from ${records}) or problem is not null
    order by file_name, file_id`;
  await bag.add("log_files.csv", csv(await reader.stream(files)));
  // Every zone's days begin at a whole quarter of an hour.
  const quarters = await reader.rows(
    `select epoch_us(occurred_at) // 900000000 * 900000 as at, count(*) as records from ${records} group by all`,
  );
  const dayOf = new Intl.DateTimeFormat("sv-SE", { timeZone: timezone }).format;
  const days = new Map<string, number>();
  for (const { at, records } of quarters)
    days.set(dayOf(Number(at)), (days.get(dayOf(Number(at))) ?? 0) + Number(records));
  return {
    days,
    logFiles: await reader.rows(files),
    servers: await reader.rows(
      `select server, kind, count(*) as records, min(occurred_at) as first_at, max(occurred_at) as last_at
       from ${records} group by all order by all`,
    ),
  };
}

/** An end that was left open becomes the time of the first or the last record. */
function periodOf(asked: Span | undefined, { servers }: Found, madeAt: number): Span {
  const times = servers.flatMap(({ first_at, last_at }) => [first_at, last_at].map((at) => Date.parse(String(at))));
  const [first = madeAt, last = madeAt] = [times.sort((a, b) => a - b)[0], times.at(-1)];
  const from = asked?.from || Math.min(first, (asked?.to ?? END_OF_TIME) - 1);
  return { from, to: asked && asked.to < END_OF_TIME ? asked.to : Math.max(last, from) + 1 };
}

/** Every archived part of some log files. Only a whole file can be checked against its hash, and read with its header. */
async function partsOf({ archive }: Context, head: StoredCommit, ids: Set<string>): Promise<Set<string>> {
  const paths = new Set<string>();
  const retirements = await archive.retirements(head.source);
  for await (const step of walkLedger(archive, head.source, START, numbers(1, head.sequence))) {
    if (step.type !== "commit") continue;
    const { imports = [], files } = retirements.applyTo(step.stored).commit;
    for (const { parts } of imports.filter(({ file }) => ids.has(file)))
      for (const { index } of parts) paths.add(files[index]?.path ?? "");
  }
  return paths;
}
