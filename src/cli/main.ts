#!/usr/bin/env node
import { codeOf } from "../base/errors.ts";
import { run } from "./program.ts";
import { tell } from "./terminal.ts";

// Whatever a command writes, itself or through DuckDB, is for its owner alone. A shared lake sets its own permissions.
process.umask(0o077);

// A reader such as `head` may stop early, which is no failure.
process.stdout.on("error", (error) => {
  if (codeOf(error) !== "EPIPE") tell(`Could not write the result: ${error.message}`);
  process.exit(codeOf(error) === "EPIPE" ? 0 : 2);
});

process.exitCode = await run(process.argv.slice(2));
