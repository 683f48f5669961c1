import * as z from "zod";
import { sha256 } from "../base/hash.ts";
import { LISTABLE_PATH, type Place } from "./paths.ts";

/** The newest format that this version knows. Only a commit that retires files is written in it, and all others in 1. */
export const FORMAT_VERSION = 2;

/** No commit has a range that is pruned. That follows from the newest prune. */
export const COVERAGE_STATES = ["covered", "pending", "unconfirmed", "lost", "pruned"] as const;

const hash = z.string().regex(/^[0-9a-f]{64}$/);
const time = z.iso.datetime();
const natural = z.int().nonnegative();

const listable = z.string().regex(LISTABLE_PATH);

const fileEntry = z.object({
  path: listable,
  size: natural,
  sha256: hash,
  records: natural,
  /** One hash over its responses as they were first archived. A replacement has the same. */
  responsesSha256: hash.optional(),
  /** In a replacement: how many of its responses are marked as erased from. */
  marked: natural.optional(),
});

const retiredFile = z.object({ path: listable, sha256: hash, by: fileEntry.optional() });

/** What an erasure or a prune takes out of the archive. */
const retirement = z.object({
  reason: z.string(),
  /** How many bytes were overwritten, or the size of the pruned files. */
  bytes: natural,
  files: z.array(retiredFile),
  /** Files that no commit lists, and that are deleted too. */
  unlisted: z.array(listable).optional(),
  /** In a prune: the first day that is kept, and the ids of the log files that go. */
  before: z.iso.date().optional(),
  logFiles: z.array(z.string()).optional(),
  /** In an erasure: what the tables now call the log files whose name or server held the text, by their ids. */
  logNames: z
    .record(
      z.string(),
      z.object({ name: z.string(), server: z.string().optional(), otherNames: z.array(z.string()).optional() }),
    )
    .optional(),
});

/** Why some time is unconfirmed. */
const finding = z.object({
  reason: z.string(),
  from: time,
  to: time,
  /** The run or trigger run that it concerns. */
  id: z.string().optional(),
});

/** What one reconciliation found for one kind of record. */
const comparison = z.object({
  kind: z.string(),
  from: time,
  to: time,
  /** False when a failure or the time limit kept part of the period from being compared. */
  complete: z.boolean(),
  listed: natural,
  added: natural,
  changed: natural,
  /** How many archived runs the service should still show and does not, and the ids of the first few. */
  gone: natural.optional(),
  goneIds: z.array(z.string()).optional(),
});

/** More bytes of a log file, or new options for reading it. The newest options hold for the whole file. */
const logImport = z.object({
  file: z.string().regex(/^[0-9a-f]{16}$/),
  name: z.string(),
  /** Paths to which the user said that it was moved or copied. */
  otherNames: z.array(z.string()).optional(),
  server: z.string().optional(),
  /** The range of the file's bytes that this adds. */
  from: natural,
  to: natural,
  /** The hash of the file from its start up to `to`. */
  sha256: hash,
  heads: z.array(z.string()),
  /** Text that followed, and that new records will be written over, with the hash of the file up to its end. */
  ending: z.object({ text: z.string(), sha256: hash }).optional(),
  /** How many NUL bytes followed that range. */
  padding: natural,
  /** In order: each one's place in the commit's `files`, and its size when unpacked. */
  parts: z.array(z.object({ index: natural, size: natural })),
  reading: z.unknown().optional(),
  problem: z.string().optional(),
});

/** A file of run history that a user imported, or more bytes of one. */
const savedFile = z.object({
  name: z.string(),
  /** The hash of the file from its start, also when this adds only its end. */
  sha256: hash,
  records: natural,
  /** For a file that can grow: the range of its bytes that this adds, and a short hash by which it is known again. */
  from: natural.optional(),
  to: natural.optional(),
  firstLine: z.string().optional(),
  /** The zone and the order of dates in which its local times were read. */
  times: z.string().optional(),
  /** When this is one source's records of a larger file: that file's hash. */
  excerptOf: hash.optional(),
});

const names = z.array(z.string());

/** What one reading of one kind of definition found. */
const definitionsRead = z.object({
  kind: z.string(),
  from: time,
  to: time,
  /** False when a failure or the time limit ended it early. */
  complete: z.boolean(),
  added: names,
  changed: names,
  deleted: names,
  /** The Fabric pipelines that the service refused, in lower case. */
  skipped: names,
  /** The pipelines or triggers that have been written since the last reading, and are as they were. */
  republished: z.array(z.object({ name: z.string(), at: time })).optional(),
});

/** Its other members are the dataset's own. */
const datasetState = z.looseObject({
  /** What is not collected because the service refuses it, and how to grant the right. It is no failure. */
  missingRight: z.string().optional(),
});

const commitSchema = z.object({
  format: z.literal([1, FORMAT_VERSION]),
  source: z.string(),
  origin: z.object({ type: z.string(), id: z.string() }),
  /** The ids that the origin had before it was moved. */
  formerly: z.array(z.string()).optional(),
  sequence: natural,
  previous: hash.nullable(),
  /** Invalid files between the previous commit and this one. Only a repair has them. */
  skipped: z.array(z.object({ sequence: natural, sha256: hash })).optional(),
  time,
  /** The same moment by the service's clock, when that differs from the writer's by more than five minutes. */
  serviceTime: time.optional(),
  writer: z.object({ program: z.string(), version: z.string(), id: z.string() }),
  action: z.string(),
  /** The folder with the format's text and checker. The first commit that names a folder lists its files. */
  formatFolder: z.string(),
  files: z.array(fileEntry),
  coverage: z.array(z.object({ from: time, to: time, state: z.enum(COVERAGE_STATES) })),
  /** The commit whose coverage holds the time before this one's begins. */
  coverageBefore: natural.optional(),
  retirement: retirement.optional(),
  imports: z.array(logImport).optional(),
  /** The saved files that the commit's raw files hold. */
  saved: z.array(savedFile).optional(),
  findings: z.array(finding).optional(),
  comparisons: z.array(comparison).optional(),
  /** The messages of any failures during the poll. */
  problems: z.array(z.string()).optional(),
  definitions: z.object({ reads: z.array(definitionsRead), resume: z.unknown() }).optional(),
  /** By name, the state of each other dataset that is polled into this ledger. Later commits repeat it. */
  datasets: z.record(z.string(), datasetState).optional(),
  /** The collector's own state. Checking an archive never needs it. */
  resume: z.unknown().optional(),
});

export type Commit = z.infer<typeof commitSchema>;
export type DatasetState = z.infer<typeof datasetState>;
export type DefinitionsRead = z.infer<typeof definitionsRead>;
export type FileEntry = z.infer<typeof fileEntry>;
export type RetiredFile = z.infer<typeof retiredFile>;
export type Retirement = z.infer<typeof retirement>;
export type Finding = z.infer<typeof finding>;
export type Comparison = z.infer<typeof comparison>;
export type Import = z.infer<typeof logImport>;
export type Origin = Commit["origin"];

/** A file at a commit's path. It may hold anything. */
export interface LedgerFile extends Place {
  sha256: string;
  /** Undefined when the file is not a commit with the source and number of its path. `flaw` then says why. */
  commit: Commit | undefined;
  flaw?: string;
  /** Set when the file says that a later version of the format wrote it. */
  newer?: { format: number; previous: unknown };
}

export interface StoredCommit extends LedgerFile {
  commit: Commit;
}

/** One member a line: short enough to store for years, and easy to read in an editor. */
export function encodeCommit(commit: Commit): Buffer {
  const members = Object.entries(commit).filter(([, value]) => value !== undefined);
  return Buffer.from(`{\n${members.map(([name, value]) => `"${name}":${JSON.stringify(value)}`).join(",\n")}\n}\n`);
}

export function decodeCommit(place: Place, bytes: Buffer): LedgerFile {
  const file = { ...place, sha256: sha256(bytes), commit: undefined };
  let json: { format?: unknown; previous?: unknown } | null;
  try {
    json = JSON.parse(bytes.toString());
  } catch {
    return { ...file, flaw: "it is not JSON" };
  }
  if (typeof json?.format === "number" && json.format > FORMAT_VERSION) {
    return {
      ...file,
      flaw: `it claims format ${json.format}`,
      newer: { format: json.format, previous: json.previous },
    };
  }
  const { data: commit, error } = commitSchema.safeParse(json);
  const flaw = commit
    ? flawOf(commit, place)
    : `its "${error.issues[0]?.path.join(".") || "format"}" is missing or wrong`;
  return flaw ? { ...file, flaw } : { ...file, commit };
}

function flawOf({ format, action, retirement, time, source, sequence }: Commit, place: Place): string | undefined {
  const retires = action === "erase" || action === "prune";
  if (retires !== (retirement !== undefined) || retires !== (format === 2))
    return 'an erasure or a prune must have format 2 and a "retirement", and no other commit may';
  const { before, logFiles } = retirement ?? {};
  if (action === "prune" && (!before || before > time))
    return "it is a prune, and the first day that it keeps is missing or in the future";
  if (action === "erase" && (before || logFiles)) return "it is an erasure, and only a prune may remove days or logs";
  if (source !== place.source) return "it belongs to another source";
  return sequence === place.sequence ? undefined : `it says that it is commit ${sequence}`;
}
