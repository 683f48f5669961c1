// Looks for a text in all that the lake holds of one source.
import { pipeline } from "node:stream";
import { constants, createGunzip } from "node:zlib";
import type { Archive } from "../archive/archive.ts";
import type { FileEntry, StoredCommit } from "../archive/commit.ts";
import { commitPath, parseRawPath } from "../archive/paths.ts";
import { NOT_A_RAW_FILE, splitResponses } from "../archive/raw-file.ts";
import { codeOf, messageOf } from "../base/errors.ts";
import { groupBy } from "../base/lists.ts";
import type { ArchiveContext } from "../config/open-archive.ts";
import { kindIn } from "../datasets/definitions/raw-kind.ts";
import type { Store } from "../lake/store.ts";
import { blank, type Occurrence } from "./blank.ts";
import { blankLog } from "./blank-log.ts";
import { blankResponse, blankString, isImported } from "./blank-response.ts";
import { type ArchivedLog, type Inventory, inventoryOf } from "./inventory.ts";
import type { Pattern } from "./pattern.ts";
import { siftedOut } from "./sift.ts";

const WHAT_BY_ID: Record<string, string> = {
  activityrunid: "activity",
  triggerrunid: "trigger run",
  triggerid: "trigger run",
  runid: "run",
  eventdataid: "event",
};

/** A record, a log line or a file that holds the text. */
export interface Found {
  source: string;
  /** run, activity, trigger run, definition, event, log line, response, commit, or some kind of file. */
  what: string;
  id?: string;
  name?: string;
  /** An activity's run. */
  runId?: string;
  /** Paths within the record, or a line's number. */
  where?: string;
  /** Relative to the lake. */
  path: string;
  /** The response's place in that file, from 0. */
  response?: number;
  occurrences: number;
}

export type OnFound = (found: Found, occurrences: Occurrence[]) => void | Promise<void>;

/** What of a source holds the text. */
export interface Holdings extends Pick<Inventory, "source" | "head" | "files" | "logs" | "unlisted" | "damage"> {
  /** Log files whose name or server holds it. */
  namedLogs: ArchivedLog[];
  /** Files of the ledger, which can never change. */
  commits: string[];
  /** Raw files that are missing or changed. */
  unreadable: string[];
}

/** @param clean has raw files that are known not to hold the text. It is added to. */
export async function searchSource(
  { archive, onProgress }: ArchiveContext,
  { source, present, clean = new Set() }: { source: string; present: string[]; clean?: Set<string> },
  pattern: Pattern,
  onFound: OnFound = () => {},
): Promise<Holdings> {
  // A definition can have parts in base64, which the sieve does not see into.
  const unknown = present.filter((path) => path.endsWith(".json") && !kindIn(path) && !clean.has(path));
  const onSifted = (done: number): void => onProgress?.({ source, step: "searching", done, total: unknown.length });
  const commits: string[] = [];
  const searchCommit = ({ sequence, commit }: StoredCommit): void => {
    const { files: _, previous: __, ...said } = commit;
    if (holds(Buffer.from(JSON.stringify(said)), pattern)) commits.push(commitPath(source, sequence));
  };
  const [sifted, inventory] = await Promise.all([
    siftedOut(archive.store, unknown, pattern.sieve, onSifted),
    inventoryOf(archive, source, present, searchCommit),
  ]);
  for (const path of sifted) clean.add(path);
  const { head, damage } = inventory;
  const unreadable: string[] = [];
  const result: Holdings = {
    source,
    head,
    damage,
    unreadable,
    commits,
    files: [],
    logs: [],
    namedLogs: [],
    unlisted: [],
  };
  const tell = (what: string, path: string, more?: Partial<Found>): void | Promise<void> =>
    onFound({ source, what, path: `archive/${path}`, occurrences: 1, ...more }, []);
  const suspects = inventory.files.filter(({ path }) => !clean.has(path));
  const total = suspects.length + inventory.logs.length;
  let done = 0;
  const search = async (path: string, work: () => Promise<boolean>): Promise<boolean> => {
    onProgress?.({ source, step: "searching", done: done++, total });
    const isFound = await work().catch((error) => {
      if (error instanceof SyntaxError) unreadable.push(`archive/${path} ${NOT_A_RAW_FILE}.`);
      else if (codeOf(error) === "DAMAGE") unreadable.push(messageOf(error));
      else throw error;
      return undefined;
    });
    if (isFound === false) clean.add(path);
    return isFound ?? false;
  };

  for (const entry of suspects)
    if (await search(entry.path, () => searchFile(archive, entry, pattern, onFound))) result.files.push(entry);

  for (const log of inventory.logs) {
    const last = log.parts.at(-1)?.path ?? "";
    const key = `${log.file} ${last}`;
    if (await search(key, async () => !clean.has(key) && searchLog(archive, source, log, pattern, onFound)))
      result.logs.push(log);
    if (holds(Buffer.from([log.name, log.server, ...(log.otherNames ?? [])].join("\n")), pattern))
      result.namedLogs.push(log);
  }
  for (const log of result.namedLogs) await tell("log's name", log.parts[0]?.path ?? "", { id: log.file });
  const strayHolds = (path: string): Promise<boolean> =>
    fileHolds(archive.store, path, pattern, (problem) => unreadable.push(`archive/${problem}`));
  for (const path of inventory.unlisted) if (await strayHolds(path)) result.unlisted.push(path);
  for (const path of result.unlisted) await tell("unlisted file", path);
  for (const path of inventory.undeleted) if (await strayHolds(path)) await tell("retired file", path);
  for (const path of inventory.invalid) if (await strayHolds(path)) commits.push(path);
  for (const path of commits) await tell("commit", path);
  return result;
}

function holds(bytes: Buffer, pattern: Pattern): boolean {
  return blank(bytes, pattern, "text").occurrences.length > 0;
}

async function searchFile(archive: Archive, entry: FileEntry, pattern: Pattern, onFound: OnFound): Promise<boolean> {
  const { kind = "", source = "" } = parseRawPath(entry.path) ?? {};
  const other = /definition|pipelines$/.test(kind) ? "definition" : /jobs$|_runs$/.test(kind) ? "run" : "record";
  // The readers of imported files take long to load.
  const describe = isImported(entry.path) ? (await import("./describe-imported.ts")).describeImported : undefined;
  let isFound = false;
  for (const [response, stored] of splitResponses(await archive.readFile(entry)).entries()) {
    const { occurrences } = blankResponse(stored, entry.path, pattern, describe);
    for (const group of groupBy(occurrences, ({ record }) => record?.id).values()) {
      const { idName, id, name, runId } = group[0]?.record ?? {};
      const paths = [...new Set(group.flatMap(({ path }) => path ?? []))];
      const where = paths.slice(0, 3).join(", ") + (paths.length > 3 ? ` and ${paths.length - 3} more` : "");
      const what = idName ? (WHAT_BY_ID[idName] ?? other) : "response";
      const place = { where, path: `archive/${entry.path}`, response, occurrences: group.length };
      isFound = true;
      await onFound({ source, what, id, name: name && blankString(name, pattern), runId, ...place }, group);
    }
  }
  return isFound;
}

async function searchLog(
  archive: Archive,
  source: string,
  log: ArchivedLog,
  pattern: Pattern,
  onFound: OnFound,
): Promise<boolean> {
  const facts = { source, what: "log line", id: log.file, name: blankString(log.name, pattern) };
  let isFound = false;
  for await (const { entry, occurrences } of blankLog(log, (part) => archive.readFile(part), pattern)) {
    isFound ||= occurrences.length > 0;
    for (const group of groupBy(occurrences, ({ line }) => line).values()) {
      const place = { where: `line ${group[0]?.line}`, path: `archive/${entry.path}`, occurrences: group.length };
      await onFound({ ...facts, ...place }, group);
    }
  }
  return isFound;
}

/** For a file of which no commit says what it is: a raw file, gzip, or anything else. */
export async function fileHolds(
  store: Store,
  path: string,
  pattern: Pattern,
  onDamage: (problem: string) => void,
): Promise<boolean> {
  const chunks = await store.stream(path);
  if (!chunks) return false;
  let [tail, hasBase64]: [Buffer, boolean] = [Buffer.alloc(0), false];
  try {
    for await (const chunk of unpacked(chunks)) {
      const window = Buffer.concat([tail, chunk]);
      if (pattern.inEachEncoding().some((each) => holds(window, each))) return true;
      hasBase64 ||= window.includes('Base64"');
      // The next window begins at a whole character of UTF-32.
      tail = window.subarray(Math.max(0, window.length - pattern.reach) & ~3);
    }
    const whole = hasBase64 ? await store.read(path) : undefined;
    return (whole ? splitResponses(whole) : []).some(
      (each) => blankResponse(each, path, pattern).occurrences.length > 0,
    );
  } catch (error) {
    if (codeOf(error)?.startsWith("Z_")) onDamage(`${path} is a damaged gzip file.`);
    else if (!(error instanceof SyntaxError)) throw error;
    return false;
  }
}

async function* unpacked(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  const iterator = chunks[Symbol.asyncIterator]();
  const first = await iterator.next();
  async function* copies(): AsyncGenerator<Buffer> {
    try {
      for (let next = first; !next.done; next = await iterator.next()) yield Buffer.from(next.value);
    } finally {
      await iterator.return?.();
    }
  }
  const isGzip = first.value?.[0] === 0x1f && first.value[1] === 0x8b;
  // A file that is cut short gives all that it has, and no error.
  const options = { chunkSize: 1 << 20, finishFlush: constants.Z_SYNC_FLUSH };
  yield* isGzip ? pipeline(copies, createGunzip(options), () => {}) : copies();
}
