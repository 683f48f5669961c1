// Finds a tree's secrets again for a reader, in the way that the publisher does for a later batch.
import type { Archive } from "../../archive/archive.ts";
import { RunledgerError } from "../../base/errors.ts";
import { literal, type ResultRow, readParquet } from "../../sql/duckdb.ts";
import { filesOf } from "../../tables/manifest.ts";
import { parseTableFilePath } from "../../tables/paths.ts";
import { REBUILD_HINT } from "../../tables/read-manifest.ts";
import type { Reader } from "../../tables/reader.ts";
import { RunTrees, runLinks } from "./publish/run-trees.ts";

/** The secrets that the tables mask in a run's rows: its own, and those of its parents, children, reruns and trigger run. */
export async function secretsOfTree(
  { tables, engine }: Reader,
  archive: Archive,
  source: string,
  runId: string,
): Promise<string[]> {
  const manifest = tables.manifests.get(source);
  if (!manifest || tables.outdatedSources.includes(source)) {
    const message = `Another version of runledger made the tables of "${source}", so a run's secrets cannot all be found.`;
    throw new RunledgerError("USAGE", message, { hint: REBUILD_HINT });
  }
  const files = filesOf(manifest).flatMap(([path, file]) => {
    const place = parseTableFilePath(path);
    return place?.table === runLinks.name ? { ...place, path, file } : [];
  });
  const paths = await tables.wholePaths(files);
  const linksOf = async (ids: string[]): Promise<ResultRow[]> =>
    paths.length > 0 ? engine.rows(`from (${readParquet(paths)}) where id in (${ids.map(literal)})`) : [];
  const trees = new RunTrees();
  await trees.complete({ linksOf, archive, source }, [runId]);
  return [...(trees.treeOf(runId)?.secrets ?? [])];
}
