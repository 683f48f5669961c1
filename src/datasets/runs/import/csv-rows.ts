// Runs as CSV: Log Analytics' "Export to CSV" in the portal, and PowerShell's Export-Csv.
import { parse } from "csv-parse/sync";
import { Zone } from "../../../base/clock-time.ts";
import { asTime, type JsonObject } from "../../../base/json-fields.ts";
import { type RegionalTime, readRegionalTime } from "../../../base/regional-time.ts";
import { iso } from "../../../base/time.ts";
import type { ImportOptions } from "../../../intake/imported.ts";
import { NO_TIME } from "../diagnostics/record.ts";
import { isTableRow, withAzureNames } from "../diagnostics/table-row.ts";

export type TimeOptions = Pick<ImportOptions, "timezone" | "dateOrder">;

/** Windows PowerShell puts the type's name above the header, and Excel can put its separator there. */
const HEADER = /^\s*(?:(?:"?#TYPE |sep=).*\r?\n)?(.*)/;
const NAMES_RUNS =
  /(?:^|[,;\t]) *"?(?:pipelineName|triggerName|RequestUri|(?:activity|trigger|pipeline)?RunId)(?:_[sg])?"?(?:[,;\t]|$)/i;
const IS_OF_AZURE = /\b(?:TimeGenerated|_?ResourceId|DataFactoryName|WorkspaceName|pipelineName|activityRunId)/i;
export const TIME_COLUMN: RegExp =
  /^(?:TimeGenerated|start(?:_t)?|end(?:_t)?|(?:activity)?Run(?:Start|End)(?:On)?|LastUpdated(?:On)?|TriggerRunTimestamp)$/i;
/** The portal ends the name of a column of times with the zone that it shows, as in "Start [UTC]". */
const ZONE_SUFFIX = / \[(.+)\]$/;
/** Export-Csv writes a nested object as the name of its type. In a table of logs, such a name is a value. */
const TYPE_NAME = /^(?:System|Microsoft|Azure|Newtonsoft)\.[\w.`+[\],]+$/;

export function looksLikeCsvOfRuns(text: string): boolean {
  const header = HEADER.exec(text)?.[1] ?? "";
  return NAMES_RUNS.test(header) && IS_OF_AZURE.test(header);
}

/** Also true for another table of Log Analytics, or one without the columns of runs. Reading it shows what is wrong. */
export function isReadAsCsv(text: string): boolean {
  return looksLikeCsvOfRuns(text) || /\bTimeGenerated\b/i.test(HEADER.exec(text)?.[1] ?? "");
}

/** A cell with a time as regional settings write it. */
interface LocalTime {
  row: JsonObject;
  column: string;
  time: RegionalTime;
  zone: string | undefined;
  /** "start" or "end", for a column of either. */
  role: string | undefined;
}

/**
 * The rows by the names of their columns, with every time in ISO 8601, and those of the options that were needed for that.
 * @throws SyntaxError that says why the text cannot be read for certain.
 */
export function readCsvRows(text: string, options: TimeOptions): { rows: JsonObject[]; used: TimeOptions } {
  const [titles = [], ...lines] = cellsOf(text);
  const columns = withAzureNames(titles.map((title) => title.replace(ZONE_SUFFIX, ""))).map((name, at) => {
    const isTime = TIME_COLUMN.test(name);
    const role = isTime ? /start|end/.exec(name.toLowerCase())?.[0] : undefined;
    return { at, name, isTime, role, zone: ZONE_SUFFIX.exec(titles[at] ?? "")?.[1] };
  });
  columns.sort((a, b) => Number(a.role === "end") - Number(b.role === "end"));
  const isOfLogs = isTableRow(Object.fromEntries(columns.map(({ name }) => [name, ""])));
  const localTimes: LocalTime[] = [];
  // Where exports were joined, the header comes again.
  const isHeader = (cells: string[]): boolean => cells.every((cell, at) => cell === titles[at]);
  const rows = lines
    .filter((cells) => !isHeader(cells))
    .map((cells) => {
      const row: JsonObject = {};
      for (const { at, name, isTime, zone, role } of columns) {
        const cell = cells[at] ?? "";
        if (cell === "" || (isTime ? NO_TIME.test(cell) : !isOfLogs && TYPE_NAME.test(cell))) continue;
        row[name] = /^IsLatest$/i.test(name) ? cell.toLowerCase() === "true" : cell;
        if (!isTime || (asTime(cell) && /Z$|[+-]\d\d:?\d\d$/.test(cell))) continue;
        const time = readRegionalTime(cell);
        if (!time) throw new SyntaxError(`its ${name} has a value that is not a date with a time of day`);
        localTimes.push({ row, column: name, time, zone, role });
      }
      return row;
    });
  return { rows, used: convertTimes(localTimes, options) };
}

function cellsOf(text: string): string[][] {
  const [upToHeader = "", header = ""] = HEADER.exec(text) ?? [];
  const delimiter = /[,;\t]/.exec(header)?.[0] ?? ",";
  try {
    return parse(text.slice(upToHeader.length - header.length), {
      delimiter,
      record_delimiter: ["\r\n", "\n", "\r"],
      trim: true,
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
    });
  } catch (error) {
    throw new SyntaxError(`it is not valid CSV near line ${Reflect.get(Object(error), "lines")}. It may be cut short`);
  }
}

/** @param times has each row's start before its end. */
function convertTimes(times: LocalTime[], options: TimeOptions): TimeOptions {
  const order = dateOrderOf(times, options.dateOrder);
  const used: TimeOptions = { dateOrder: order };
  let start: { row: JsonObject; at: number } | undefined;
  for (const { row, column, time, zone, role } of times) {
    const wall = time[order ?? "dmy"] ?? Number.NaN;
    if (time.offset !== undefined || zone?.toUpperCase() === "UTC") row[column] = iso(wall - (time.offset ?? 0));
    else {
      if (zone && !options.timezone)
        throw new SyntaxError(
          `its times are in the zone "${zone.slice(0, 60)}". Name that with --timezone, such as Europe/Oslo`,
        );
      // Azure's PowerShell modules give their times in UTC.
      used.timezone = options.timezone ?? "UTC";
      const named = Zone.named(used.timezone);
      if (!named) throw new SyntaxError(`the time zone ${used.timezone} is not known`);
      // In the hour that autumn repeats, a run's end is the instant that is not before its start.
      const [earlier, later] = named.instants(wall);
      if (role === "start") start = { row, at: earlier };
      row[column] = iso(role === "end" && start?.row === row && earlier < start.at ? later : earlier);
    }
  }
  return used;
}

/** One date that can be read in only one way settles the order for the file. Undefined when the order changes nothing. */
function dateOrderOf(times: LocalTime[], given: TimeOptions["dateOrder"]): TimeOptions["dateOrder"] {
  const canBeYearFirst = times.length > 0 && times.every(({ time }) => time.ymd !== undefined);
  if (canBeYearFirst && given === "ymd") return given;
  if (times.every(({ time }) => time.dmy === time.mdy)) return undefined;
  if (canBeYearFirst && !given)
    throw new SyntaxError("its dates could have the year first or last. Say which with --date-order dmy, mdy or ymd");
  const possible = (["dmy", "mdy"] as const).filter((order) => times.every(({ time }) => !Number.isNaN(time[order])));
  if (possible.length === 1) return possible[0];
  if (possible.length === 0) throw new SyntaxError("some of its dates have the day first, and others the month");
  if (given && given !== "ymd") return given;
  throw new SyntaxError("its dates could have the day or the month first. Say which with --date-order dmy or mdy");
}
