// Importing server logs.
import { codeOf, RunledgerError } from "../../../base/errors.ts";
import type { Importer, ImportJob, Intake } from "../../../intake/intake.ts";
import { FILES_LOOKED_AT, startOf } from "../../../intake/start-of.ts";
import { unreadable } from "../../../intake/with-importer.ts";
import { RESPONSES } from "../../runs/config.ts";
import type { LogsConfig } from "../config.ts";
import { startsWithJsonEvent } from "../windows/json-syntax.ts";
import type { LogOptions } from "./choose-reading.ts";
import { describeFiles } from "./describe.ts";
import { LogImporter } from "./importer.ts";
import { applyCommit, type KnownFile } from "./known-files.ts";
import { logOptions } from "./options.ts";
import { serverOf } from "./server.ts";

/** Raise this when files can be read that could not be before, so that those in landing/ are tried again. */
const READERS_VERSION = 2;

export const serverLogs: Intake<LogsConfig> = {
  /** A format of any other name is taken too, so that the user is told which formats there are. */
  async claim({ logs }, source, given, files) {
    const format = given ?? logs[source]?.format;
    if (format) return format === RESPONSES ? "unlikely" : "named";
    for (const file of files.slice(0, FILES_LOOKED_AT))
      if (startsWithJsonEvent(await startOf(file).catch(() => ""))) return "certain";
    return "possible";
  },

  wrongSource: (source) =>
    new RunledgerError("USAGE", `The source "${source}" is a factory or a workspace.`, {
      hint: "Give the logs a source name of their own.",
    }),

  start(context, source, { server, ...given }, deadline): ImportJob<KnownFile> {
    const options = logOptions(context.config, source, given);
    return {
      settings: { ...options, readers: READERS_VERSION },
      remember: (known, { sequence, commit }) => applyCommit(known, sequence, commit),
      importer: (head, known) =>
        importerOf(new LogImporter(context.archive, source, head, known, deadline), options, server),
      describe: (files) => describeFiles(context, source, files),
    };
  },
};

function importerOf(importer: LogImporter, options: LogOptions, server: string | undefined): Importer {
  return {
    get head() {
      return importer.head;
    },
    commit: () => importer.commit(),
    add(file, onBytes) {
      const { name, open, readEnd, isLanded } = file;
      const input = {
        name,
        open,
        readEnd,
        isLanded,
        server: server ?? serverOf(file),
        serverWasGiven: server !== undefined,
      };
      return importer.add(input, options, onBytes).catch((error) => {
        if (!isLanded || !codeOf(error)?.startsWith("Z_")) throw error;
        return importer.add({ ...input, asIs: unreadable(error) }, options);
      });
    },
  };
}
