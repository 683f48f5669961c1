import { RunledgerError } from "../base/errors.ts";
import { Engine, type Parameters, type ResultRow, type ResultSet } from "../sql/duckdb.ts";
import { createViews } from "../sql/views.ts";
import { type Context, noArchive } from "./context.ts";

/** SQL over the views. It needs access to tables/ only, so analysts can use it. */
export class Reader {
  readonly engine: Engine = new Engine();

  private constructor(private readonly context: Context) {}

  /** @throws LAKE when the lake has neither tables nor an archive. */
  static async use<T>(context: Context, work: (reader: Reader) => Promise<T>): Promise<T> {
    const reader = new Reader(context);
    if ((await reader.sources()).length === 0) {
      if ((await context.archive.sources()).length === 0) throw noArchive(context);
      throw new RunledgerError("LAKE", `The archive in ${context.lake.location} has no tables yet.`, {
        hint: 'Make them with "runledger rebuild".',
      });
    }
    try {
      return await work(reader);
    } finally {
      await reader.engine.close();
    }
  }

  /** The sources that have been published. */
  async sources(): Promise<string[]> {
    return (await this.context.lake.tables.children("_state")).map((name) => name.replace(/\.json$/, ""));
  }

  async rows(sql: string, parameters?: Parameters): Promise<ResultRow[]> {
    await this.prepare(sql);
    return this.engine.rows(sql, parameters);
  }

  async stream(sql: string, parameters?: Parameters): Promise<ResultSet> {
    await this.prepare(sql);
    return this.engine.stream(sql, parameters);
  }

  /** Creates the views that the SQL names. */
  async prepare(sql: string): Promise<void> {
    try {
      await createViews(this.engine, this.context.lake, sql);
    } catch (cause) {
      if (!(cause instanceof RunledgerError) || cause.code !== "ENGINE" || cause.hint) throw cause;
      throw new RunledgerError("ENGINE", `Could not read the tables: ${cause.message.split("\n")[0]}.`, {
        cause,
        hint: 'Make them again with "runledger rebuild".',
      });
    }
  }
}
