import "./loopback-only.mjs";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, vi } from "vitest";
import { toClose } from "./processes.ts";
import { restartRunIds } from "./world.ts";

fc.configureGlobal({ seed: 20270101 });

// Each test file gets a temporary folder of its own, which also takes the cache of Azure tables and the monitor's key.
const folder = mkdtempSync(join(tmpdir(), "file-"));
process.env.RUNLEDGER_TEST_FOLDER = folder;
process.env.XDG_CACHE_HOME = folder;
process.env.XDG_STATE_HOME = folder;

// Files share a process and come in any order, so none may depend on what an earlier one left.
restartRunIds();
afterAll(async () => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  await Promise.all(toClose.splice(0).map((server) => server.close()));
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});
