// Loaded into each measured process. It reports the process's peak resident memory as it exits.
import { writeSync } from "node:fs";
import { isMainThread } from "node:worker_threads";

if (isMainThread) process.on("exit", () => writeSync(2, `\npeak-kb ${process.resourceUsage().maxRSS}\n`));
