// Why a log file is refused, and what to do about it.
import { floorTo, iso, MINUTE } from "../../../base/time.ts";
import { count } from "../../../base/words.ts";
import { MONITOR_EXPORT, MONITOR_EXPORT_ADVICE } from "../../runs/import/monitor-export.ts";
import { FORMATS } from "../formats.ts";
import type { CustomFormat } from "../parse/reader.ts";
import type { ReturningLines } from "./erased-copies.ts";
import type { ReturningEvents } from "./erased-events.ts";
import type { Overlap } from "./overlap.ts";
import { likelyServers } from "./server.ts";
import type { LogInput } from "./survey.ts";

const EXPORT_EVENTS = "Export it with Get-WinEvent -Path FILE -Oldest | Export-Csv";
const NO_FIELDS_LINE =
  "it seems to be an IIS or Exchange log whose #Fields line is missing, so its columns are not known. Copy that line from the top of the original log to the top of this file";

/** Files that can be told at sight, but that cannot be read as they are. Each pattern is tried on the first lines. */
const KINDS: [RegExp, string][] = [
  [/^ElfFile/, `it is a binary .evtx event log. ${EXPORT_EVENTS}`],
  // https://learn.microsoft.com/previous-versions/windows/desktop/legacy/bb309024(v=vs.85). Its NULs are gone here.
  [/^0LfLe/, `it is a binary .evt event log, of Windows 2003 or earlier. ${EXPORT_EVENTS}`],
  [MONITOR_EXPORT, MONITOR_EXPORT_ADVICE],
  [/^<Objs /, "it is PowerShell's CLIXML. Save events with Export-Csv or ConvertTo-Json in place of Export-Clixml"],
  [/^Event\[0\]:?\n/, "it is wevtutil's text. Save the events with /f:RenderedXml in place of /f:text"],
  [/^#Software: /m, NO_FIELDS_LINE],
  // A row with an HTTP method, then one without a date, then one of Exchange's.
  [
    /^\d{4}-\d\d-\d\d[ \t]\d\d:\d\d:\d\d[ \t](\S+[ \t]){1,8}[A-Z_]{3,16}[ \t](\S+[ \t])?\/\S*([ \t]\S+){3}/m,
    NO_FIELDS_LINE,
  ],
  [/^\d\d:\d\d:\d\d (\S+ ){1,8}[A-Z_]{3,16} \/\S* (\S+ )*[1-5]\d\d\b/m, NO_FIELDS_LINE],
  [/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z(,[^,\n]*){7}/m, NO_FIELDS_LINE],
];

/** Formats for which a definition of the user's own would do. */
const DEFINABLE: [RegExp, string][] = [
  [/^\S+ \S+ \S+ \[\d\d\/\w{3}\/\d{4}:/, "it is in the NCSA or Apache format, for which docs/logs.md has a definition"],
  [/^[^,]+, [^,]+, \d+\/\d+\/\d+, \d+:\d\d:\d\d, \w+SVC\d/, "it is in IIS's own format, with 15 fields between commas"],
];

export function unknownFormat(lines: string[], own: CustomFormat[]): string {
  const start = lines
    .slice(0, 5)
    .map((line) => line.slice(0, 2000))
    .join("\n")
    .trimStart();
  const seems = (kinds: [RegExp, string][]): string | undefined => kinds.find(([pattern]) => pattern.test(start))?.[1];
  const names = [...FORMATS.map(({ name, reads }) => `${name} (${reads})`), ...own.map(({ name }) => name)];
  return (
    seems(KINDS) ??
    `${seems(DEFINABLE) ?? "its format is not known"}. The formats are ${names.join(", ")}. Name one with --format, or define your own under "formats" in runledger.json`
  );
}

export function erasedEventsRefusal({ file, count: events, lastTime }: ReturningEvents): string {
  return `it has ${count(events, "event")} from which a text was erased in ${file.name}, and importing it would archive that text again. Export only the events after ${iso(floorTo(MINUTE, lastTime) + MINUTE)}, and import those. If the two files are from different servers, import both again, each with --server and its server's name`;
}

export function erasedLinesRefusal({ file, count: lines, firstStamp }: ReturningLines): string {
  return `it has ${count(lines, "line")} from which a text was erased in ${file.name}, the first at ${firstStamp}. Importing it would archive that text again, so import a copy without the lines that hold the text. If the two files are from different servers, import both again, each with --server and its server's name`;
}

export function overlapRefusal({ type, file }: Overlap, input: LogInput): string {
  const [archived, added] = likelyServers(file, input);
  const byHand = input.isLanded ? '. Do that with "runledger import", and then remove the file from landing/' : "";
  const nameTheOther = file.server ? "" : `, and the other file with --server ${archived}`;
  if (type === "other server")
    return `it has the same or nearly the same records as ${file.name}, which is archived. That file seems to be from the server ${archived}, but this one's path says ${added}. If this is a moved or copied file, import it with --server ${archived}. If a second server wrote it, import it with --server ${added}${nameTheOther}${byHand}`;
  const finding =
    type === "edited"
      ? `it seems to be an edited copy of ${file.name}, which is archived: the times are the same, and the text nearly so`
      : `it overlaps ${file.name}, which is archived`;
  return `${finding}. It was not imported, because the records in both would count twice. If it also has new records, import a file with only those. If the two files are from different servers or sites, import both again, each with --server and a name of its own${byHand}`;
}
