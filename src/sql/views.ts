import { RunledgerError } from "../base/errors.ts";
import type { Catalog, View } from "./catalog.ts";
import type { Engine } from "./duckdb.ts";
import { type Dialect, expand } from "./macros.ts";
import type { Table } from "./table.ts";

/** Creates views in DuckDB when a query first names them, so that a command pays only for the tables that it reads. */
export class DuckDbViews {
  private readonly created = new Map<string, Promise<void>>();

  constructor(
    private readonly engine: Engine,
    /** A SELECT of the rows in a table's files. */
    private readonly rowsOf: (table: Table) => Promise<string>,
    private readonly catalog: Catalog,
    private readonly dialect: Dialect,
  ) {}

  /** A query that asks about the catalogue, and names no view, gets them all. */
  async prepare(sql: string): Promise<void> {
    const named = this.catalog.namedIn(sql);
    const wantsAll = named.length === 0 && /\b(show|information_schema|duckdb_\w+)\b/i.test(sql);
    const needed = this.catalog.inOrder(wantsAll ? undefined : named);
    for (const view of needed)
      if (!this.created.has(view.name))
        this.created.set(view.name, "table" in view ? this.createBase(view.name, view.table) : this.create(view));
    // All must have ended before a failure lets the caller close the engine.
    const results = await Promise.allSettled(needed.map(({ name }) => this.created.get(name)));
    for (const result of results) if (result.status === "rejected") throw result.reason;
  }

  private async createBase(name: string, table: Table): Promise<void> {
    const create = async (): Promise<unknown> =>
      this.engine.rows(`create view ${name} as ${baseSelect(table, await this.rowsOf(table))}`);
    await create().catch((cause) => {
      if (cause.hint) throw cause;
      const message = `Could not read the table ${table.name}: ${cause.message.split("\n")[0]}.`;
      throw new RunledgerError("ENGINE", message, { cause, hint: 'Make the tables again with "runledger rebuild".' });
    });
  }

  private async create({ name, sql, file }: View): Promise<void> {
    await Promise.all(this.catalog.namedIn(sql, name).map((input) => this.created.get(input.name)));
    try {
      const select = expand(sql, this.dialect.macros);
      if (file) await this.engine.checkReadOnly(select);
      // Binding a view binds all that it reads, and the query does that again. Only a user's own can have a mistake.
      await this.engine.rows(`create view "${name}" ${file ? "" : "with (defer_binding)"} as\n${select}`);
    } catch (cause) {
      throw file && cause instanceof RunledgerError
        ? new RunledgerError("USAGE", `${file}: ${cause.message}`, { cause })
        : cause;
    }
  }
}

function baseSelect(table: Table, rows: string): string {
  // The files hold TIMESTAMPTZ. The views give plain UTC times, as datetime2 is on SQL Server.
  const columns = Object.entries(table.columns).map(([name, [type]]) =>
    type === "time" ? `make_timestamp(epoch_us(${name})) as ${name}` : name,
  );
  return `select ${columns.join(", ")} from (${rows})`;
}
