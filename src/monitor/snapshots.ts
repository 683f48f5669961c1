import { availableParallelism } from "node:os";
import { codeOf } from "../base/errors.ts";
import { floorTo, MINUTE } from "../base/time.ts";
import type { Context } from "../config/context.ts";
import { untilUnchanged } from "../tables/published-tables.ts";
import { Reader } from "../tables/reader.ts";
import { WorkingFile } from "../tables/working-files.ts";

import { Snapshot } from "./snapshot.ts";

/** Some views depend on the time, so a snapshot grows old even when the tables stand still. */
const LIFETIME = 15 * MINUTE;

/** With this much for DuckDB, the process takes about 500 MB on a million runs. Each thread needs a share of it. */
const ENGINE = { memoryLimit: "300MB", threads: Math.min(4, availableParallelism()), cachesFooters: true };

interface Held {
  version: string;
  snapshot: Promise<Snapshot>;
  users: number;
}

/** Hands out the current snapshot, and closes an old one when its last user has finished. */
export class Snapshots {
  private current: Held | undefined;

  constructor(private readonly context: Context) {}

  /** The work runs again when a publish gets in its way. */
  use<T>(work: (snapshot: Snapshot) => Promise<T>): Promise<T> {
    return untilUnchanged(() => this.useOnce(work));
  }

  private async useOnce<T>(work: (snapshot: Snapshot) => Promise<T>): Promise<T> {
    const version = await this.version();
    const old = this.current;
    const held = old?.version === version ? old : { version, snapshot: this.open(), users: 1 };
    // It is awaited below, after the old one has been closed.
    held.snapshot.catch(() => {});
    this.current = held;
    held.users++;
    try {
      if (old && old !== held) await this.release(old);
      return await work(await held.snapshot);
    } catch (error) {
      // Tables that could not be read may have been mended by the next request.
      if (isFaultOfTables(error)) held.version = "";
      throw error;
    } finally {
      await this.release(held);
    }
  }

  async close(): Promise<void> {
    const { current } = this;
    this.current = undefined;
    if (current) await this.release(current);
  }

  private async version(): Promise<string> {
    const { lake, clock } = this.context;
    return floorTo(LIFETIME, clock.now()) + (await WorkingFile.version(lake.tables, "manifest"));
  }

  private async open(): Promise<Snapshot> {
    const reader = await Reader.open(this.context, { mayBeEmpty: true, engine: ENGINE });
    return Snapshot.of(reader).catch(async (error) => {
      await reader.close();
      throw error;
    });
  }

  private async release(held: Held): Promise<void> {
    if (--held.users === 0) await (await held.snapshot.catch(() => undefined))?.reader.close();
  }
}

function isFaultOfTables(error: unknown): boolean {
  return ["ENGINE", "LAKE"].includes(codeOf(error) ?? "");
}
