// The library. The command line calls it too, and reads more of its results than the public types promise.
import { setMaxListeners } from "node:events";
import type { VerifyReport } from "../archive/verify.ts";
import { RunledgerError } from "../base/errors.ts";
import { worstExitCode } from "../base/outcome.ts";
import { parsePeriod } from "../base/period.ts";
import { type Context, openContext } from "../config/context.ts";
import { readDiscovered } from "../config/discovery/discovered.ts";
import { isUrl } from "../config/file.ts";
import { selectSources } from "../config/labels.ts";
import { loadConfig } from "../config/load.ts";
import type { ImportOptions } from "../intake/imported.ts";
import { publishedSources } from "../tables/read-manifest.ts";
import type {
  ImportResult,
  ImportScope,
  OpenOptions,
  QueryOptions,
  Runledger,
  Scope,
  SyncOptions,
  VerifyOptions,
} from "./library-types.ts";
import type { SyncResult } from "./sync.ts";

/** Each method loads its code when it is first called, which keeps the command line quick to start. */
export class Library implements Runledger {
  private readonly closing = new AbortController();
  private readonly running = new Set<Promise<unknown>>();

  constructor(readonly context: Context) {}

  static async open({ onProgress, onNotice, ...options }: OpenOptions): Promise<Library> {
    return new Library(await openContext(await loadConfig(options), { onProgress, onNotice }));
  }

  sync({ sources, labels, reconcileDays, abortSignal }: SyncOptions = {}): Promise<SyncResult & { ok: boolean }> {
    return this.run(async () => {
      const stop = AbortSignal.any([this.closing.signal, ...(abortSignal ? [abortSignal] : [])]);
      setMaxListeners(0, stop);
      const { sync } = await import("./sync.ts");
      const result = await sync(this.context, { only: sources, labels, reconcileDays, abortSignal: stop });
      return { ok: worstExitCode([...result.collected, ...result.published, ...result.notified]) === 0, ...result };
    });
  }

  import(paths: string | string[], options: ImportOptions & ImportScope = {}): Promise<ImportResult> {
    return this.run(async () => {
      const { source, ...reading } = options;
      const all = [paths].flat();
      const isRemote = all.some(isUrl) || (options.logAnalytics ?? options.endpoint) !== undefined;
      const { files, runs, published } = isRemote
        ? await (await import("./import-remote.ts")).importRemote(this.context, all, options)
        : await (await import("./import.ts")).importFiles(this.context, source, all, reading);
      const isAllTaken = files.every(({ problem }) => !problem) && runs.every((each) => each.source);
      return { ok: worstExitCode(published) === 0 && isAllTaken, files, runs, published };
    });
  }

  query<Row>(sql: string, options: QueryOptions = {}): Promise<Row[]> {
    return this.run(async () => {
      const { runQuery, withQuery } = await import("./query.ts");
      const sources = await this.select(options, () => publishedSources(this.context.lake.tables));
      return withQuery(this.context, sql, { ...options, sources }, async (reader, select) => {
        const { columns, chunks } = await runQuery(reader, select, options.parameters);
        const rows: Row[] = [];
        for await (const chunk of chunks)
          for (const cells of chunk) rows.push(Object.fromEntries(columns.map((name, at) => [name, cells[at]])) as Row);
        return rows;
      });
    });
  }

  verify({ sources, labels, receipt, tables, ...when }: VerifyOptions = {}): Promise<VerifyReport & { ok: boolean }> {
    return this.run(async () => {
      const period = await parsePeriod(when, this.context.clock.now());
      const { verifyLake } = await import("./verify.ts");
      const only = await this.select({ sources, labels }, () => this.context.archive.sources());
      return verifyLake(this.context, { only, period, receiptFile: receipt, tables });
    });
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.allSettled(this.running);
  }

  private async select(scope: Scope, candidates: () => Promise<string[]>): Promise<string[] | undefined> {
    // Another process may have discovered sources since this lake was opened.
    await readDiscovered(this.context);
    return selectSources(this.context, scope, candidates);
  }

  private async run<T>(work: () => Promise<T>): Promise<T> {
    if (this.closing.signal.aborted) throw new RunledgerError("USAGE", "This lake has been closed.");
    const result = work();
    this.running.add(result);
    return result.finally(() => this.running.delete(result));
  }
}
