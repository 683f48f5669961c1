// A file can hold the records of several factories. No source may hold another's, since a source's raw files go into
// its evidence bundles. So each source gets a copy of its own records, and the whole file goes to a source of its own.
import type { Origin } from "../../../archive/commit.ts";
import { sha256 } from "../../../base/hash.ts";
import { toJson } from "../../../base/json-fields.ts";
import { groupBy } from "../../../base/lists.ts";
import { count } from "../../../base/words.ts";
import type { ImportedFile, ImportedRuns } from "../../../intake/imported.ts";
import { DIAGNOSTICS, GATEWAY_LOGS, MIXED, RUN_KINDS, SAVED } from "../../../services/run-kinds.ts";
import type { Resource } from "../diagnostics/resource.ts";
import { checkCategory, checkFactory } from "./check-saved.ts";
import type { Destinations } from "./destinations.ts";
import type { LoadedFile } from "./load-file.ts";
import { MIXED_SOURCE } from "./mixed-files.ts";
import type { Upload } from "./saved-importer.ts";
import { type SavedRecord, timeOf } from "./saved-record.ts";

export interface SplitFile {
  /** The whole file comes first, so that no copy is ever archived without it. */
  uploads: [source: string, upload: Upload][];
  runs: ImportedRuns[];
  warning?: string;
  takenFrom?: string;
}

const REQUESTS = "gateway_requests";

type Records = LoadedFile["records" | "requests"][number][];

export function resourcesIn({ records, requests }: LoadedFile): Set<Resource> {
  const resources = new Set<Resource>();
  for (const { log } of [...records, ...requests]) if (log?.resource) resources.add(log.resource);
  return resources;
}

/**
 * @param named is the source for records that have no resource id.
 * @throws SyntaxError that says why the file cannot be taken.
 */
export function splitFile(file: LoadedFile, destinations: Destinations, named: string | undefined): SplitFile {
  const groups = groupBy([...file.records, ...file.requests], ({ log }) => log?.resource?.id);
  if (groups.size === 0 && named) groups.set(undefined, []);
  const isMixed = groups.size > 1 || file.others.some(({ resource }) => resource && !groups.has(resource.id));
  const excerptOf = isMixed ? sha256(file.body) : undefined;
  const split: SplitFile = { uploads: [], runs: [], warning: warningOf(file) };
  for (const [resourceId, all] of groups) {
    const records = all.filter((each) => "kind" in each);
    const requests = all.length - records.length;
    const resource = all[0]?.log?.resource;
    const { name: source, origin } = (resource ? destinations.of(resource) : { name: named, origin: undefined }) ?? {};
    if (!resource) {
      if (!named) throw new SyntaxError("its records have no resource id. Name their source with --source");
      checkFactory(records, destinations.originOf(named));
    }
    split.runs.push({ source, resourceId, ...summaryOf(records, requests) });
    if (!source) continue;
    checkCategory(records, destinations.originOf(source));
    const kind = requests > 0 ? GATEWAY_LOGS : records.some(({ log }) => log) ? DIAGNOSTICS : SAVED;
    const content = excerptOf ? { body: excerpt(all), canGrow: true, excerptOf } : contentOf(file);
    split.uploads.push([source, { name: file.name, kind, records: all.length, origin, ...content }]);
  }
  if (isMixed && split.uploads.length > 0) {
    const origin = { type: MIXED, id: `${MIXED}:${MIXED_SOURCE}` };
    const whole = { name: file.name, kind: MIXED, records: file.records.length, origin, ...contentOf(file) };
    split.uploads.unshift([MIXED_SOURCE, whole]);
  }
  return split;
}

/**
 * Version 0.1.0 archived a log in any source that was named. Until that source is bound to a factory, its tables have
 * the log's records whoever's they are. So it is bound when they go to their own source.
 * @param holder is a source without a factory in its ledger, which has this very file.
 * @throws SyntaxError when it is not known whose source that is.
 */
export function bindHolder(split: SplitFile, file: LoadedFile, holder: string, origin: Origin | undefined): void {
  if (!origin) {
    throw new SyntaxError(
      `its runs are already in the source "${holder}", which has no factory, and would count twice. To move other factories' runs out of it, first give it its own: add it to the configuration, or import that factory's logs with --source ${holder}`,
    );
  }
  split.takenFrom = holder;
  split.uploads.push([holder, { name: file.name, kind: SAVED, records: 0, origin, ...contentOf(file) }]);
}

/** What is known of a file before its sources have compared it with what they hold. */
export function resultOf({
  runs,
  uploads,
  warning,
  takenFrom,
}: SplitFile): Pick<ImportedFile, "outcome" | "records" | "runs" | "keptWholeIn" | "takenFrom" | "warning"> {
  const taken = runs.filter(({ source }) => source);
  const total = (kind: string): number => taken.reduce((sum, { records }) => sum + (records[kind] ?? 0), 0);
  return {
    outcome: uploads.length > 0 ? "unchanged" : runs.length > 0 ? "skipped" : "empty",
    records: Object.fromEntries(
      [...RUN_KINDS, ...(total(REQUESTS) ? [REQUESTS] : [])].map((kind) => [kind, total(kind)]),
    ),
    runs,
    keptWholeIn: uploads[0]?.[1].kind === MIXED ? MIXED_SOURCE : undefined,
    takenFrom,
    warning,
  };
}

function warningOf({ isUnfinished, others }: LoadedFile): string | undefined {
  const what = [...new Set(others.map((other) => other.what))].slice(0, 3).join(", ");
  const warnings = [
    what && `it has ${count(others.length, "record")} of something other than runs, which no table shows: ${what}`,
    isUnfinished && "its last line is unfinished, and is left out. Import it again when it is whole",
  ];
  return warnings.filter(Boolean).join(". Also, ") || undefined;
}

function contentOf({
  body,
  canGrow,
  encoding,
  times,
}: LoadedFile): Pick<Upload, "body" | "canGrow" | "encoding" | "times"> {
  return { body, canGrow, encoding, times };
}

/** One record on each line. The excerpt of a file that has grown starts with its earlier excerpt. */
function excerpt(records: Records): Buffer {
  const lines = records.map(({ row }) => toJson(row));
  if (lines.includes(undefined)) throw new SyntaxError("one of its records is nested too deeply");
  return Buffer.from(`${lines.join("\n")}\n`);
}

function summaryOf(records: SavedRecord[], requests: number): Pick<ImportedRuns, "from" | "to" | "records"> {
  const counts: Record<string, number> = Object.fromEntries(RUN_KINDS.map((kind) => [kind, 0]));
  if (requests > 0) counts[REQUESTS] = requests;
  let [from, to]: (string | undefined)[] = [];
  for (const each of records) {
    if (each.kind !== "logged_fields") counts[each.kind] = (counts[each.kind] ?? 0) + 1;
    const time = timeOf(each);
    if (time && (!from || time < from)) from = time;
    if (time && (!to || time > to)) to = time;
  }
  return { from, to, records: counts };
}
