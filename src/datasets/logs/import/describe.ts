// What only the tables can tell of imported files.
import type { ImportedFile } from "../../../intake/imported.ts";
import type { ResultRow } from "../../../sql/duckdb.ts";
import { Reader } from "../../../tables/reader.ts";
import type { TablesContext } from "../../../tables/table-set.ts";
import { describeInvalidLines } from "../summary.ts";
import { windows } from "../windows/format.ts";
import { LEVELS } from "../windows/levels.ts";

const WORDS_SHOWN = 8;

const EVENTS = `select file_id, count(level) as levels, count(provider) as providers,
    to_json(list(distinct left(level, 40)) filter (level not in (${LEVELS.map((level) => `'${level}'`)})))::varchar as unknown_levels
  from base_event_sightings group by file_id`;

/** For each export that names no server: whether, in its time, any such export has events that are counted with another's. */
const MATCHED = `with unnamed as (
    select file_id, min(occurred_at) as first_at, max(occurred_at) as last_at, count(*) as events
    from base_event_sightings where server is null group by file_id
  )
  select file_id from unnamed as own where exists (
    from unnamed left join (select file_id, count(*) as kept from base_windows_events group by file_id) using (file_id)
    where coalesce(kept, 0) < events and first_at <= own.last_at and last_at >= own.first_at
  )`;
const MATCHED_NOTE =
  "it names no server. Exports that agree on their events are taken to be of one log, and each of those events counts once. If they are from different servers, import each again with --server and its server's name";

/** The counts are those of each whole file, as the archive now has it. */
export async function describeFiles(
  context: TablesContext,
  source: string,
  files: ImportedFile[],
): Promise<ImportedFile[]> {
  const ids = new Set(files.map(({ file }) => file));
  const read = async (reader: Reader): Promise<Map<unknown, ResultRow>[]> => {
    const rows = (await reader.rows("from base_log_files")).filter(({ file_id }) => ids.has(String(file_id)));
    const hasEvents = rows.some(({ format }) => format === windows.name);
    const events = hasEvents ? [await reader.rows(EVENTS), await reader.rows(MATCHED)] : [];
    return [rows, ...events].map((list) => new Map(list.map(({ file_id, ...row }) => [file_id, row])));
  };
  const [counts, events, matched] = await Reader.use({ ...context, config: {} }, read, { slice: { source } });
  const lastMatched = files.findLast(({ file, outcome }) => outcome === "new" && matched?.has(file));
  return files.map((file) => {
    const row = counts?.get(file.file);
    if (!row) return file;
    const { problem, records, continuations, directives, blanks, rejected } = row;
    const lines = { records, continuations, directives, blanks, rejected } as Record<string, number>;
    const warnings = [file.warning, describeInvalidLines(row), ...eventNotes(events?.get(file.file))];
    if (file === lastMatched) warnings.push(MATCHED_NOTE);
    return {
      ...file,
      lines,
      problem: file.problem ?? (problem ? String(problem) : undefined),
      warning: warnings.filter(Boolean).join(". Also, ") || undefined,
    };
  });
}

function eventNotes(row: ResultRow | undefined): string[] {
  if (!row) return [];
  const unknown: string[] = JSON.parse(String(row.unknown_levels ?? null)) ?? [];
  const words = unknown
    .sort()
    .slice(0, WORDS_SHOWN)
    .map((word) => JSON.stringify(word));
  const notes = [
    !row.levels &&
      "no level column was found, so none of its events counts as an error or a warning. Export them again with the Level column",
    !row.providers &&
      "no provider column was found, so events with the same id are counted together, whichever program wrote them. Export them again with the ProviderName or Source column",
    words.length > 0 &&
      `these levels are not known, so their events count as neither errors nor warnings: ${words.join(", ")}. Export the events as XML, which gives each level as a number`,
  ];
  return notes.filter((note) => note !== false);
}
