// The least that Node needs for a folder's files: it only reads them, or with "hash" also hashes them, on all cores.
import { createHash } from "node:crypto";
import { closeSync, openSync, readdirSync, readSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { isMainThread, Worker, workerData } from "node:worker_threads";

function start(folder, mode) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const files = entries.map(({ parentPath, name }) => join(parentPath, name));
  const work = { files, hashes: mode === "hash", next: new Int32Array(new SharedArrayBuffer(4)) };
  for (let core = 1; core < availableParallelism(); core++)
    new Worker(new URL(import.meta.url), { workerData: work, execArgv: [] });
  return work;
}

const { files, hashes, next } = isMainThread ? start(process.argv[2], process.argv[3]) : workerData;
const buffer = Buffer.allocUnsafe(1 << 18);
for (let at = Atomics.add(next, 0, 1); at < files.length; at = Atomics.add(next, 0, 1)) {
  const [file, hash] = [openSync(files[at], "r"), hashes ? createHash("sha256") : undefined];
  for (let length = readSync(file, buffer); length > 0; length = readSync(file, buffer))
    hash?.update(buffer.subarray(0, length));
  hash?.digest();
  closeSync(file);
}
