// What the archive holds of a source: by its ledger, and in fact.
import type { Archive } from "../archive/archive.ts";
import type { FileEntry, StoredCommit } from "../archive/commit.ts";
import { START, walkLedger } from "../archive/ledger-walk.ts";
import { commitPath, parseCommitPath, parseRawPath, parseSignpostPath } from "../archive/paths.ts";
import type { Retirements } from "../archive/retirements.ts";
import { chooseSources, noArchive } from "../archive/sources.ts";
import type { ArchiveContext } from "../config/open-archive.ts";
import type { ParseOptions } from "../datasets/logs/parse/reader.ts";
import { MIXED_SOURCE } from "../datasets/runs/import/mixed-files.ts";
import { MIXED } from "../services/run-kinds.ts";
import { isImported } from "./blank-response.ts";

export interface ArchivedLog {
  file: string;
  name: string;
  server?: string;
  otherNames?: string[];
  reading?: ParseOptions;
  parts: FileEntry[];
}

export interface Inventory {
  source: string;
  head: StoredCommit | undefined;
  retirements: Retirements;
  /** The raw files of responses that count now, in the ledger's order. */
  files: FileEntry[];
  logs: ArchivedLog[];
  /** Raw files that no commit names, as an interrupted writer leaves them. */
  unlisted: string[];
  /** Files that a commit has retired, and that are still there. */
  undeleted: string[];
  /** Files in the ledger's folder that are no commits. */
  invalid: string[];
  /** Of the ledger. With any, files of the archive could be taken for leftovers, so nothing may be removed. */
  damage: string[];
}

export interface Survey {
  /** The raw files of each source that was asked for. */
  sources: Map<string, string[]>;
  /** Files that belong to no source. */
  foreign: string[];
}

/** Call it before `inventoryOf`. In the other order, the newest files of a collector at work would seem to be in no commit. */
export async function surveyArchive(context: ArchiveContext, only: string[] | undefined): Promise<Survey> {
  const all = new Map<string, string[]>();
  const foreign: string[] = [];
  for (const { path } of await context.archive.store.list("")) {
    const raw = parseRawPath(path);
    const source = (raw ?? parseCommitPath(path) ?? parseSignpostPath(path))?.source;
    if (source && !all.has(source)) all.set(source, []);
    if (raw) all.get(raw.source)?.push(path);
    if (!source && !/^format\/\w+\/(README\.md|verify\.sh)$/.test(path)) foreign.push(path);
  }
  if (all.size === 0) throw noArchive(context);
  const chosen = chooseSources([...all.keys()].sort(), only);
  return { sources: new Map(chosen.map((source) => [source, all.get(source) ?? []])), foreign: only ? [] : foreign };
}

/** As `surveyArchive`. Records that were imported can also be in a file that has those of several sources. */
export async function surveyWithMixedFiles(context: ArchiveContext, only: string[] | undefined): Promise<Survey> {
  const survey = await surveyArchive(context, only);
  if (!only || ![...survey.sources.values()].flat().some(isImported)) return survey;
  const first = await context.archive.ledgerFile(MIXED_SOURCE, 1);
  return first?.commit?.origin.type === MIXED ? surveyArchive(context, [...new Set([...only, MIXED_SOURCE])]) : survey;
}

export async function inventoryOf(
  archive: Archive,
  source: string,
  present: string[],
  onCommit?: (stored: StoredCommit) => void,
): Promise<Inventory> {
  const sequences = await archive.sequences(source);
  const retirements = await archive.retirements(source);
  const [files, invalid, damage]: [FileEntry[], string[], string[]] = [[], [], []];
  const logs = new Map<string, ArchivedLog>();
  const live = new Set<string>();
  let head: StoredCommit | undefined;
  for await (const step of walkLedger(archive, source, START, sequences)) {
    if (step.type === "broken") damage.push(`archive/${step.path} ${step.problem}.`);
    if (step.type === "skipped") invalid.push(commitPath(source, step.file.sequence));
    if (step.type !== "commit") continue;
    head = step.stored;
    onCommit?.(head);
    const { files: listed, imports = [] } = retirements.applyTo(head).commit;
    for (const entry of listed.filter(({ path }) => parseRawPath(path) && !live.has(path))) {
      live.add(entry.path);
      if (entry.path.endsWith(".json")) files.push(entry);
    }
    for (const { file, name, server, otherNames, reading, parts } of imports) {
      const all = logs.get(file)?.parts ?? [];
      all.push(...parts.flatMap(({ index }) => listed[index] ?? []));
      logs.set(file, { file, name, server, otherNames, reading: reading as ParseOptions | undefined, parts: all });
    }
  }
  const condemned = new Set(retirements.commits.flatMap(({ commit }) => commit.retirement.unlisted ?? []));
  const others = present.filter((path) => !live.has(path));
  const isRetired = (path: string): boolean => condemned.has(path) || retirements.of(path) !== undefined;
  const unlisted = others.filter((path) => !isRetired(path));
  const beyond = unlisted.find((path) => (parseRawPath(path)?.sequence ?? 0) > (sequences.at(-1) ?? 0) + 1);
  if (beyond) damage.push(`archive/${beyond} is numbered past the end of the ledger.`);
  const undeleted = others.filter(isRetired);
  return { source, head, retirements, files, logs: [...logs.values()], unlisted, undeleted, invalid, damage };
}
