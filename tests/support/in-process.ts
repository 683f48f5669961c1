// The command line within the test's own process, which saves loading and warming up the program for each command.
// For signals, races, the machine's zone and what only the bundle shows, processes.ts starts the built one.
import pLimit from "p-limit";
import { vi } from "vitest";
import { run } from "../../src/cli/program.ts";
import { resultOf } from "./processes.ts";

interface Surroundings {
  cwd?: string;
  env?: Record<string, string | undefined>;
  /** Stops the clock at this time. */
  now?: number;
}

/** The working folder and the output are the whole process's, so commands take turns. */
const inTurn = pLimit(1);

/** @param where is the working folder, or that and more. */
export function runledger(where: string | Surroundings, ...args: string[]) {
  const { cwd = ".", env, now }: Surroundings = typeof where === "string" ? { cwd: where } : where;
  return inTurn(async () => {
    const [stdout, stderr, home] = [captured(process.stdout), captured(process.stderr), process.cwd()];
    const variables = setVariables({ COLUMNS: undefined, ...env });
    const clock = now === undefined ? undefined : vi.spyOn(Date, "now").mockReturnValue(now);
    const signals = (["SIGINT", "SIGTERM"] as const).map((name) => ({ name, known: process.listeners(name) }));
    try {
      process.chdir(cwd);
      return resultOf(await run(args), stdout.bytes(), stderr.bytes());
    } finally {
      process.chdir(home);
      stdout.restore();
      stderr.restore();
      setVariables(variables);
      clock?.mockRestore();
      for (const { name, known } of signals)
        for (const listener of process.listeners(name)) if (!known.includes(listener)) process.off(name, listener);
    }
  });
}

function captured(stream: NodeJS.WriteStream) {
  const chunks: Buffer[] = [];
  const { write } = stream;
  stream.write = (chunk) => chunks.push(Buffer.from(chunk)) > 0;
  return { bytes: () => Buffer.concat(chunks), restore: () => Object.assign(stream, { write }) };
}

/** @returns what they were before. */
function setVariables(variables: Record<string, string | undefined>) {
  const before = Object.fromEntries(Object.keys(variables).map((name) => [name, process.env[name]]));
  for (const [name, value] of Object.entries(variables)) {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
  return before;
}
