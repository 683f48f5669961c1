import iconv from "iconv-lite";
import { Conflict } from "../archive/archive.ts";
import { type Position, START, walkLedger } from "../archive/ledger-walk.ts";
import { applyImports, LOGS, type LogFile } from "../archive/log-files.ts";
import type { Deadline } from "../base/deadline.ts";
import { messageOf, RunledgerError } from "../base/errors.ts";
import { jsonOrUndefined } from "../base/json.ts";
import type { LogOptions } from "../collect/logs/choose-reading.ts";
import { LogImporter } from "../collect/logs/importer.ts";
import { withLockIfPossible } from "../lake/lock.ts";
import { CompiledFormat } from "../logs/custom.ts";
import { shippedQueries } from "../sql/catalog.ts";
import { BUILT_IN_FORMATS, type LogSettings } from "./config-logs.ts";
import type { Context } from "./context.ts";

/** What the ledger says of a source's log files, kept in tables/ so that an import need not read the whole ledger. */
interface Index extends Position {
  files: Record<string, LogFile>;
  /** For each file in landing/ that has been dealt with, its version and the options at the time. */
  landed: Record<string, string>;
}

/** The options for a source's files: the configuration's, with the command line's over them. */
export function logOptions({ config }: Context, source: string, given: LogSettings = {}): LogOptions {
  const settings = {
    ...config.logs[source],
    ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
  };
  const { formats } = config;
  const taken = shippedQueries("views")
    .concat(shippedQueries("questions"))
    .map(({ name }) => name);
  formats.forEach((format, index) => {
    try {
      if (taken.includes(format.name)) throw new Error("that name is taken");
      taken.push(new CompiledFormat(format).format.name);
    } catch (cause) {
      const hint = /parsing regexp/.test(messageOf(cause))
        ? "Patterns are RE2's, which has no lookahead and no back references."
        : undefined;
      throw new RunledgerError("CONFIG", `formats[${index}] is "${format.name}", but ${messageOf(cause)}.`, {
        cause,
        hint,
      });
    }
  });
  const names = [...BUILT_IN_FORMATS, ...formats.map(({ name }) => name)];
  const format =
    formats.find(({ name }) => name === settings.format) ?? BUILT_IN_FORMATS.find((name) => name === settings.format);
  if (settings.format && !format)
    throw new RunledgerError("USAGE", `There is no format "${settings.format}".`, {
      hint: `Use ${names.join(", ")}, or define it under "formats" in runledger.json.`,
    });
  const { encoding } = settings;
  if (encoding && (!iconv.encodingExists(encoding) || /^(utf-?(7|16|32)|ucs-?[24]|base64|hex)$/i.test(encoding))) {
    throw new RunledgerError("USAGE", `There is no encoding "${encoding}" that can be read in parts.`, {
      hint: "Use a name such as utf-8, utf-16le, windows-1252 or shift_jis.",
    });
  }
  return { ...settings, format, formats };
}

/** Runs work that imports into a source, and commits it. After losing a race it runs again, which adds nothing twice. */
export function withImporter<T>(
  context: Context,
  source: string,
  deadline: Deadline,
  work: (importer: LogImporter, landed: Index["landed"]) => Promise<T>,
): Promise<T> {
  const { archive, lake } = context;
  const path = `_imports/${source}.json`;
  const attempt = async (): Promise<T> => {
    const head = await archive.head(source);
    if (head ? head.commit.origin.type !== LOGS : context.config.sources.some(({ name }) => name === source)) {
      throw new RunledgerError("USAGE", `The source "${source}" is a factory or a workspace.`, {
        hint: "Give the logs a source name of their own.",
      });
    }
    const saved = await lake.tables.read(path).catch(() => undefined);
    const { files, landed } = await currentIndex(context, source, saved);
    const importer = new LogImporter(archive, source, head, files, deadline);
    const result = await work(importer, landed);
    await importer.commit();
    const { sequence, sha256 } = importer.head ?? START;
    const bytes = Buffer.from(JSON.stringify({ sequence, sha256, files, landed } satisfies Index));
    // Without the index the next import is slower, and no less right.
    if (importer.head && !saved?.equals(bytes)) await lake.tables.replace(path, bytes).catch(() => {});
    return result;
  };
  const untilWon = (): Promise<T> =>
    attempt().catch((error) => (error instanceof Conflict ? untilWon() : Promise.reject(error)));
  return withLockIfPossible(lake.tables, `collect-${source}`, { deadline }, untilWon);
}

async function currentIndex({ archive }: Context, source: string, saved: Buffer | undefined): Promise<Index> {
  let index = jsonOrUndefined(saved) as Index | undefined;
  if (!index || (await archive.ledgerFile(source, index.sequence))?.sha256 !== index.sha256)
    index = { ...START, files: {}, landed: {} };
  for await (const step of walkLedger(archive, source, index, await archive.sequences(source, index.sequence + 1))) {
    if (step.type === "commit") applyImports(index.files, step.stored.sequence, step.stored.commit.imports);
  }
  return index;
}
