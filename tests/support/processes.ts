import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { jsonOrUndefined } from "../../src/base/json.ts";
import { packagePath } from "../../src/base/package-file.ts";

export const CLI = packagePath("dist/cli.js");

/** Closed when the test file has ended. */
export const toClose: { close(): Promise<void> }[] = [];

export function scratch() {
  return mkdtempSync(join(process.env.RUNLEDGER_TEST_FOLDER ?? tmpdir(), "t-"));
}

/** For a program that installs packages. */
export const WITH_NETWORK = { NODE_OPTIONS: "", NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS };

/** Starts a program that can only reach loopback. It needs no certificates, which take Node long to load. */
export function start(command: string, args: string[], { env, cwd }: { env?: object; cwd?: string } = {}) {
  const NODE_OPTIONS = `--import=${pathToFileURL(packagePath("tests/support/loopback-only.mjs"))}`;
  const child = spawn(command, args, {
    cwd,
    env: { ...process.env, COLUMNS: undefined, NODE_EXTRA_CA_CERTS: undefined, NODE_OPTIONS, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const done = Promise.all([buffer(child.stdout), buffer(child.stderr), once(child, "close")]).then(
    ([stdout, stderr, [code]]) => resultOf(code, stdout, stderr),
  );
  return { child, done };
}

export function resultOf(code: number | null, bytes: Buffer, stderr: Buffer) {
  const result = { code, stdout: String(bytes), stderr: String(stderr) };
  const hidden = { bytes: { value: bytes }, json: { get: () => jsonOrUndefined(bytes) } };
  return Object.defineProperties(result, hidden) as typeof result & { bytes: Buffer; json: any };
}

/** Runs the built command line in a folder, as a process of its own. in-process.ts has a quicker way. */
export function runledger(cwd: string, ...args: string[]) {
  return start(process.execPath, [CLI, ...args], { cwd }).done;
}

/** A new folder with a runledger.json. */
export function project(config: object) {
  const folder = scratch();
  writeFileSync(join(folder, "runledger.json"), JSON.stringify(config));
  return folder;
}
