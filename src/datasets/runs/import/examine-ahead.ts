// Reads files ahead, and has threads examine them in groups while earlier ones are being archived.
import { pMapIterable } from "p-map";
import { inThread, THREADS } from "../../../base/threads.ts";
import type { InputFile, InputFiles } from "../../../intake/intake.ts";
import type { Destinations } from "./destinations.ts";
import {
  type ExaminedFile,
  type ExamineOptions,
  examineFile,
  examineFiles,
  type FileBytes,
  received,
} from "./examine-files.ts";
import { bytesOf, problemOf } from "./load-file.ts";

const FILES_READ_AHEAD = 8;
/** A larger file waits for its turn, so that only one such is in memory. */
const LARGEST_AHEAD_BYTES = 8_000_000;
const GROUP_BYTES = 4_000_000;
const GROUP_FILES = 500;
/** Enough to keep the threads at work for as long as a batch takes to commit. */
const GROUPS_AHEAD = 12;

/** Gives the files in their order. Each is split by the sources that were known when its group was begun. */
export async function* examineAhead(
  files: ReturnType<InputFiles>,
  destinations: Destinations,
  options: ExamineOptions,
): AsyncGenerator<ExaminedFile> {
  const examine = async (group: Group, index: number): Promise<ExaminedFile[] | Waiting> => {
    if ("later" in group) return group;
    const input = { files: group.files, sources: destinations.sources, options };
    const isSmallImport = index === 0 && !group.isFull;
    const contents = group.files.flatMap(({ bytes }) => bytes ?? []);
    return isSmallImport ? examineFiles.run(input) : inThread(examineFiles, input, contents);
  };
  const limits = { concurrency: THREADS + 1, backpressure: GROUPS_AHEAD };
  for await (const group of pMapIterable(groupsOf(files), examine, limits)) {
    if ("later" in group) yield received(examineFile(await group.later(), destinations, options));
    else yield* group.map(received);
  }
}

interface Waiting {
  later(): Promise<FileBytes>;
}

type Group = { files: FileBytes[]; isFull: boolean } | Waiting;

async function* groupsOf(inputs: ReturnType<InputFiles>): AsyncGenerator<Group> {
  let files: FileBytes[] = [];
  let size = 0;
  for await (const file of pMapIterable(inputs, readAhead, { concurrency: FILES_READ_AHEAD })) {
    if (!("later" in file)) {
      files.push(file);
      size += file.bytes?.length ?? 0;
    }
    const isFull = size >= GROUP_BYTES || files.length >= GROUP_FILES;
    if (!isFull && !("later" in file)) continue;
    if (files.length > 0) yield { files, isFull };
    [files, size] = [[], 0];
    if (!("later" in file)) continue;
    // A reply of Log Analytics is in memory while it waits, so no more are fetched until it has had its turn.
    let onTurn = (): void => {};
    const turn = new Promise<void>((resolve) => {
      onTurn = resolve;
    });
    yield { later: () => file.later().finally(onTurn) };
    await turn;
  }
  if (files.length > 0) yield { files, isFull: false };
}

async function readAhead(file: InputFile): Promise<FileBytes | Waiting> {
  const { name, size } = file;
  const read = (): Promise<FileBytes> =>
    bytesOf(file).then(
      (bytes) => ({ name, bytes }),
      (error) => ({ name, problem: problemOf(error) }),
    );
  if (size > LARGEST_AHEAD_BYTES) return { later: read };
  const small = await read();
  // A gzipped file can turn out large. It is read again when its turn comes.
  return (small.bytes?.length ?? 0) > LARGEST_AHEAD_BYTES ? { later: read } : small;
}
