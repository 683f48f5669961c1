import { realpath } from "node:fs/promises";
import { basename, dirname, join, resolve, sep } from "node:path";
import { messageOf, RunledgerError } from "../base/errors.ts";
import type { Context } from "./context.ts";

export function cannotWrite(output: string, cause: unknown): RunledgerError {
  return new RunledgerError("USAGE", `Could not write ${output}: ${messageOf(cause).replace(/, \w+ '.*/, "")}.`, {
    cause,
  });
}

/** @throws USAGE when a command's output would land among the lake's own files. */
export async function checkOutsideLake({ lake }: Context, output: string): Promise<void> {
  if (!lake.tables.localFolder) return;
  const target = (await real(resolve(output))) + sep;
  for (const part of ["archive", "tables"]) {
    const inside = target.startsWith((await real(join(lake.location, part))) + sep);
    if (inside)
      throw new RunledgerError("USAGE", `${output} is inside the lake.`, { hint: "Write it somewhere else." });
  }
}

/** The path with links followed, as far as it exists. */
function real(path: string): Promise<string> {
  return realpath(path).catch(async () =>
    dirname(path) === path ? path : join(await real(dirname(path)), basename(path)),
  );
}
