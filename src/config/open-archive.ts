import { Archive } from "../archive/archive.ts";
import { systemClock } from "../base/clock.ts";
import type { Context } from "./context.ts";
import { azureCredential } from "./credential.ts";
import { type ConfigOptions, parseJson, readConfig } from "./file.ts";
import { openLake } from "./open-lake.ts";

export type ArchiveContext = Pick<Context, "lake" | "archive" | "onProgress">;

/**
 * For a command that only reads the archive. Of the configuration it needs only the lake, so it starts without the code
 * of the services and datasets. Unless the lake is named, all of it is checked, since that key may be misspelt.
 */
export async function openArchive(options: ConfigOptions, onProgress: Context["onProgress"]): Promise<ArchiveContext> {
  const { text, name, resolved } = await readConfig(options);
  const { lake: named } = Object(parseJson(text, name));
  const location =
    options.lake ??
    (typeof named === "string" && named.trim()
      ? resolved(named.trim())
      : (await (await import("./load.ts")).loadConfig(options)).lake);
  const lake = await openLake(location, azureCredential());
  return { lake, archive: new Archive(lake.archive, systemClock), onProgress };
}
