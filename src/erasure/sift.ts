// Rules out most raw files quickly, so that only the few that may hold a text are read whole.
import { join } from "node:path";
import { each } from "../base/each.ts";
import { inThread, THREADS } from "../base/threads.ts";
import type { Store } from "../lake/store.ts";
import { catchesIn, type Sieve } from "./sieve.ts";
import { siftFiles, siftShare } from "./sift-files.ts";

const REMOTE_FILES_AT_ONCE = 4;
/** Fewer are usually sifted before a thread has started. */
const FILES_FOR_THREADS = 100;

/** Starts the threads, which takes about as long as it takes a command to load and to list the files. */
export function startSifting(): void {
  for (let thread = 1; thread < THREADS; thread++) inThread(siftFiles, undefined).catch(() => {});
}

/** @returns those of the files that do not hold the text. */
export async function siftedOut(
  store: Store,
  paths: string[],
  sieve: Sieve,
  onProgress: (done: number) => void,
): Promise<string[]> {
  const isClean = new Uint8Array(new SharedArrayBuffer(paths.length));
  const { localFolder } = store;
  if (localFolder) {
    const files = paths.map((path) => join(localFolder, path));
    const work = { sieve, files, isClean, next: new Int32Array(new SharedArrayBuffer(4)) };
    const others = Array.from({ length: paths.length < FILES_FOR_THREADS ? 0 : THREADS - 1 }, () => work);
    await Promise.all([...others.map((input) => inThread(siftFiles, input)), siftShare(work, onProgress)]);
  } else {
    await each([...paths.entries()], REMOTE_FILES_AT_ONCE, async ([at, path]) => {
      onProgress(at);
      const chunks = await store.stream(path);
      if (chunks && !(await catchesIn(sieve, chunks))) isClean[at] = 1;
    });
  }
  return paths.filter((_, at) => isClean[at]);
}
