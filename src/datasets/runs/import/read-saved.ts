// Reads run history in a file: responses that someone saved, diagnostic logs, or an export of either.

import { isObject, type JsonObject } from "../../../base/json-fields.ts";
import { hasSixteenDigits } from "../../../base/long-integers.ts";
import { decodeText, encodingOf } from "../../../base/text-file.ts";
import type { ImportOptions } from "../../../intake/imported.ts";
import { isGatewayRecord, workspaceOf } from "../../activity-log/gateway.ts";
import { isQueryReply, rowsOfReply } from "../diagnostics/query-reply.ts";
import { isDiagnostic, type OtherRecord, readDiagnostic } from "../diagnostics/record.ts";
import { type Resource, resourceOf } from "../diagnostics/resource.ts";
import { isReadAsCsv, readCsvRows, TIME_COLUMN, type TimeOptions } from "./csv-rows.ts";
import { readDocuments } from "./json-documents.ts";
import { MONITOR_EXPORT, MONITOR_EXPORT_ADVICE } from "./monitor-export.ts";
import { asSavedRecord, respelled, type SavedRecord } from "./saved-record.ts";

const MAX_WRAPPINGS = 4;
const WITHOUT_ZONE = /^(?!0001|1601).*:\d\d(?:\.\d+)?(?<![+-]\d\d:\d\d)$/;

export type ReadOptions = Pick<ImportOptions, "encoding" | "timezone" | "dateOrder">;

export interface SavedFile {
  /** `row` is the object that the file has for the record. */
  records: (SavedRecord & { row: JsonObject })[];
  /** The records of Synapse's gateway, which say who did what. */
  requests: { row: JsonObject; log: { resource: Resource } }[];
  /** Azure Monitor's other records. */
  others: OtherRecord[];
  /** The bytes that were read. A log's last line is left out while it is unfinished. */
  length: number;
  /** Whether bytes that are appended to the file can be read by themselves. */
  canGrow: boolean;
  /** What its local times were taken to mean. */
  times: TimeOptions;
}

/** @throws SyntaxError that says why the file cannot be read, and quotes none of its values. */
export function readSaved(bytes: Uint8Array, options: ReadOptions = {}): SavedFile {
  const encoding = encodingOf(bytes, options.encoding);
  const text = textOf(bytes, encoding);
  const file: SavedFile = { records: [], requests: [], others: [], length: bytes.length, canGrow: false, times: {} };
  const first = /\S/.exec(text)?.[0];
  if (!first) throw new SyntaxError("it is empty");
  if (!"{[".includes(first) && isReadAsCsv(text)) {
    const { rows, used } = readCsvRows(text, options);
    for (const row of rows) collect(file, row, 0, "its rows lack the ids and times of runs. Export all columns");
    return { ...file, times: used };
  }
  if (MONITOR_EXPORT.test(text.slice(0, 2000))) throw new SyntaxError(MONITOR_EXPORT_ADVICE);

  const isUtf8 = /^utf-?8$/i.test(encoding);
  const unfinished = readDocuments(text, (document) => collect(file, document, 0), !isUtf8 || hasSixteenDigits(bytes));
  if (options.timezone && !/^(?:Etc\/)?UTC$/i.test(options.timezone) && file.records.some(hasTimeWithoutZone)) {
    throw new SyntaxError(
      "it has times without a zone, and in JSON those are read as UTC. If they are UTC, import it without --timezone. If not, save it again with the zone in each time",
    );
  }
  file.canGrow = isUtf8 && file.records.every(({ log }) => log);
  if (unfinished === undefined) return file;
  if (!file.canGrow) throw new SyntaxError("it is not valid JSON. It may be cut short, or still being written");
  return { ...file, length: bytes.length - Buffer.byteLength(unfinished) };
}

function hasTimeWithoutZone({ record, row, log }: SavedFile["records"][number]): boolean {
  return Object.entries(log ? row : record).some(
    ([name, value]) => TIME_COLUMN.test(name) && WITHOUT_ZONE.test(String(value)),
  );
}

function textOf(bytes: Uint8Array, encoding: string): string {
  try {
    return decodeText(bytes, encoding, { fatal: true });
  } catch {
    throw new SyntaxError(
      `it is not whole ${encoding} text. It may be cut short. If it is in another encoding, name that with --encoding, such as windows-1252`,
    );
  }
}

/** Adds the records in a value, which is a record, or a page, a reply or an array of them. */
function collect(
  file: SavedFile,
  value: unknown,
  wrappings: number,
  otherwise: string = "it is JSON, but not pipeline, activity or trigger runs",
): void {
  const collectAll = (items: unknown[]): void => {
    for (const item of items) collect(file, item, wrappings + 1);
  };
  if (Array.isArray(value) && wrappings < MAX_WRAPPINGS) return collectAll(value);
  const row = isObject(value) && wrappings <= MAX_WRAPPINGS ? value : {};
  if (isDiagnostic(row)) {
    if (isGatewayRecord(row)) return void file.requests.push({ row, log: { resource: resourceOf(workspaceOf(row)) } });
    const found = readDiagnostic(row);
    if ("what" in found) file.others.push(found);
    else file.records.push({ kind: found.kind, record: found.record, log: found.log, row });
    return;
  }
  const object = respelled(row);
  const saved = asSavedRecord(object);
  if (saved) file.records.push({ kind: saved.kind, record: saved.record, row });
  else if (Array.isArray(object.value)) collectAll(object.value);
  else if (Array.isArray(object.records)) collectAll(object.records);
  else if (isQueryReply(object)) collectAll(rowsOfReply(object));
  // Invoke-AzRestMethod gives the body as text.
  else if (typeof object.content === "string" && object.content.trim() !== "") {
    if (readDocuments(object.content, (document) => collectAll([document]))) throw new SyntaxError(otherwise);
  } else throw new SyntaxError(otherwise);
}
