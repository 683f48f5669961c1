// What each worker thread runs.
import { parentPort } from "node:worker_threads";
import { serveTasks } from "./base/threads.ts";

if (parentPort)
  serveTasks(parentPort, {
    decodeEvents: async () => (await import("./datasets/activity-log/decode.ts")).decodeEvents,
    decodeRuns: async () => (await import("./datasets/runs/publish/decode-runs.ts")).decodeRuns,
    examineFiles: async () => (await import("./datasets/runs/import/examine-files.ts")).examineFiles,
    hashFiles: async () => (await import("./archive/hash-files.ts")).hashFiles,
    siftFiles: async () => (await import("./erasure/sift-files.ts")).siftFiles,
  });
