// Plans a prune and writes its commits. Publishing and deleting come after that.
import type { Archive } from "../archive/archive.ts";
import type { FileEntry } from "../archive/commit.ts";
import { parseRawPath } from "../archive/paths.ts";
import { codeOf, RunledgerError } from "../base/errors.ts";
import { DAY, dayOf } from "../base/time.ts";
import type { Context } from "../config/context.ts";
import { kindIn } from "../datasets/definitions/raw-kind.ts";
import { hasRuns, readRecords } from "../datasets/runs/decode/decoder.ts";
import { TaskLog } from "../datasets/runs/poll/task-log.ts";
import { summarize } from "../services/run-api.ts";
import { isImported } from "./blank-response.ts";
import { type Inventory, inventoryOf } from "./inventory.ts";
import { commitRetirement, inTurn } from "./retire.ts";

/** A service shows a run for 45 days, so none that was polled has gone on for longer. */
const LONGEST_RUN_IN_MS = 46 * DAY;
/** A commit of this many is about a megabyte. A day is never split between two. */
const FILES_PER_COMMIT = 5000;

/** What a prune takes out of one source. */
export interface PrunePlan {
  source: string;
  files: number;
  bytes: number;
  /** The days of the oldest and the newest of them. */
  firstDay?: string;
  lastDay?: string;
  /** Older files that stay: of runs that went on after the day, of logs that grew after it, and definitions. */
  kept: { runs: number; logs: number; definitions: number };
  problems: string[];
}

/** Files that go together: one raw file, or all parts of a log. */
interface Unit {
  day: string;
  files: FileEntry[];
  logFile?: string;
}

/** @param age is such as 7y, 18mo, 26w or 400d. */
export function firstDayToKeep(age: string | undefined, now: number): string {
  const [, digits, unit] = /^([1-9]\d{0,3})(y|mo|w|d)$/.exec(age ?? "") ?? [];
  if (!unit)
    throw new RunledgerError(
      "USAGE",
      `--older-than ${age === undefined ? "is missing" : `is "${age}", which is no age`}.`,
      {
        hint: "Use years, months, weeks or days, such as 7y, 18mo, 26w or 400d.",
      },
    );
  if (unit === "w" || unit === "d") return dayOf(Math.max(0, now - Number(digits) * (unit === "w" ? 7 : 1) * DAY));
  const today = new Date(now);
  const month = today.getUTCMonth() - Number(digits) * (unit === "y" ? 12 : 1) + 12 * (today.getUTCFullYear() - 1970);
  // A day that the month lacks must not spill into the next, which would prune what is not yet that old.
  return dayOf(Math.max(0, Math.min(Date.UTC(1970, month, today.getUTCDate()), Date.UTC(1970, month + 1, 0))));
}

/** @param reason is given to carry it out. Without one, nothing is written. */
export async function pruneSource(
  context: Context,
  { source, present }: { source: string; present: string[] },
  before: string,
  reason?: string,
): Promise<PrunePlan & { recordedIn: number[] }> {
  const recordedIn: number[] = [];
  const attempt = async (): Promise<PrunePlan> => {
    const inventory = await inventoryOf(context.archive, source, present);
    const { units, plan } = await planOf(context.archive, inventory, before);
    let unlisted = inventory.unlisted.filter((path) => dateOf({ path }) < before);
    let { head } = inventory;
    if (!reason || !head || inventory.damage.length > 0) return plan;
    for (; units.length + unlisted.length > 0; unlisted = []) {
      const batch = units.splice(0, endOfBatch(units));
      const files = batch.flatMap((unit) => unit.files);
      const logFiles = batch.flatMap(({ logFile }) => logFile ?? []);
      const retirement = {
        reason,
        before: units[0]?.day ?? before,
        bytes: files.reduce((sum, { size }) => sum + size, 0),
        files: files.map(({ path, sha256 }) => ({ path, sha256 })),
        logFiles: logFiles.length > 0 ? logFiles : undefined,
        unlisted: unlisted.length > 0 ? unlisted : undefined,
      };
      head = await commitRetirement(context, head, { action: "prune", retirement });
      recordedIn.push(head.sequence);
    }
    return plan;
  };
  return { ...(await (reason ? inTurn(context, source, attempt) : attempt())), recordedIn };
}

function endOfBatch(units: Unit[]): number {
  const lastDay = units[FILES_PER_COMMIT - 1]?.day;
  return lastDay ? units.findLastIndex(({ day }) => day === lastDay) + 1 : units.length;
}

function dateOf({ path }: { path: string }): string {
  return parseRawPath(path)?.date ?? "";
}

async function planOf(
  archive: Archive,
  inventory: Inventory,
  before: string,
): Promise<{ units: Unit[]; plan: PrunePlan }> {
  const isOld = (entry: FileEntry): boolean => dateOf(entry) < before;
  const old = inventory.files.filter(isOld);
  // A definition holds until it changes, however old it is, and each version is told by how it differs from the last.
  const records = old.filter(({ path }) => !kindIn(path));
  const needed = await filesOfLaterRuns(archive, inventory, Date.parse(before));
  const units: Unit[] = records.flatMap((entry) => (needed.has(entry) ? [] : { day: dateOf(entry), files: [entry] }));
  // A log's later parts cannot be read without its first. Two logs with the same bytes, as of two servers, share a part.
  const growing = inventory.logs.filter(({ parts }) => !parts.every(isOld));
  const keptParts = new Set(growing.flatMap(({ parts }) => parts.filter(isOld).map(({ path }) => path)));
  const taken = new Set(keptParts);
  for (const { file, parts } of inventory.logs.filter((log) => log.parts.every(isOld))) {
    const own = parts.filter(({ path }) => taken.size < taken.add(path).size);
    units.push({ day: parts.map(dateOf).sort().at(-1) ?? "", files: own, logFile: file });
  }
  units.sort((a, b) => a.day.localeCompare(b.day));
  const files = units.flatMap((unit) => unit.files);
  const days = files.map(dateOf).sort();
  const plan = {
    source: inventory.source,
    files: files.length,
    bytes: files.reduce((sum, { size }) => sum + size, 0),
    firstDay: days[0],
    lastDay: days.at(-1),
    kept: { runs: needed.size, logs: keptParts.size, definitions: old.length - records.length },
    problems: inventory.damage.map((problem) => `${problem} Nothing is pruned from a source whose ledger is damaged.`),
  };
  return { units, plan };
}

/**
 * Files of the days before a time that runs after it need. Activities are filed under the day on which their run
 * started, so without these such a run would count as covered and lack them.
 */
async function filesOfLaterRuns(archive: Archive, { files, head }: Inventory, time: number): Promise<Set<FileEntry>> {
  const needed = new Set<FileEntry>();
  const isPolled = ({ path }: FileEntry): boolean => hasRuns(path) && !isImported(path);
  const near = files.filter(
    (entry) => isPolled(entry) && Math.abs(Date.parse(dateOf(entry)) - time) <= LONGEST_RUN_IN_MS,
  );
  const isOld = (entry: FileEntry): boolean => Date.parse(dateOf(entry)) < time;
  if (!head || !near.some(isOld)) return needed;
  const tasks = [...(await TaskLog.load(archive, head)).tasks()].filter(({ stage }) => stage !== "done");
  const open = new Set(tasks.map(({ key }) => key));
  const later = new Set(open);
  const isActivities = ({ path }: FileEntry): boolean => parseRawPath(path)?.kind === "activity_runs";
  // The runs come first, since they say whose activities are needed.
  for (const entry of [...near.filter((each) => !isActivities(each)), ...near.filter(isActivities).filter(isOld)]) {
    const bytes = await archive
      .readFile(entry)
      .catch((error) => (codeOf(error) === "DAMAGE" ? undefined : Promise.reject(error)));
    if (!bytes) continue;
    await readRecords({ path: entry.path, bytes, sourceOrigin: head.commit.origin }, (kind, record) => {
      if (kind === "logged_fields") return;
      const { key, selectedAt = 0, startedAt = 0 } = summarize(kind, record);
      const isLater =
        kind === "activity_runs" ? later.has(String(record.pipelineRunId)) : selectedAt >= time || open.has(key);
      if (isLater && kind === "pipeline_runs" && startedAt < time) later.add(key);
      if (isLater && isOld(entry)) needed.add(entry);
    });
  }
  return needed;
}
