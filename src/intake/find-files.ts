import { readFileSync, statSync } from "node:fs";
import { open, stat } from "node:fs/promises";
import { basename, join, resolve, sep } from "node:path";
import { globSync } from "tinyglobby";
import { fileChunks, fileEnd } from "../base/file-chunks.ts";
import type { Lake } from "../lake/store.ts";
import type { InputFile } from "./intake.ts";

/** The files that these paths name, each once and none of the lake's own, and the paths that name no file. */
export async function findFiles(lake: Lake, paths: string[]): Promise<{ files: InputFile[]; missing: string[] }> {
  const lakeFolders = ["archive", "tables", ".staging"].map((part) => join(lake.location, part) + sep);
  const found = await Promise.all(paths.map(filesAt));
  return {
    files: [...new Map(found.flat().map((file) => [file.name, file])).values()].filter(
      ({ name }) => !lakeFolders.some((folder) => name.startsWith(folder)),
    ),
    missing: paths.filter((_, index) => found[index]?.length === 0),
  };
}

/** One file, all below a folder, or those that a wildcard matches. Hidden ones are left out. */
async function filesAt(path: string): Promise<InputFile[]> {
  const info = await stat(path).catch(() => undefined);
  const root = info?.isDirectory() ? resolve(path) : undefined;
  const pattern = root ? "**" : sep === "\\" ? path.replaceAll("\\", "/") : path;
  // For each small file or folder, the trips to the thread pool would cost more than the work itself.
  return (info && !root ? [path] : globSync(pattern, { cwd: root, absolute: true }))
    .map((name) => resolve(name))
    .filter((name) => !/^(Thumbs\.db|desktop\.ini)$/i.test(basename(name)))
    .sort()
    .map((name) => ({
      name,
      root,
      size: sizeOf(name),
      isLanded: false,
      open: async () => fileChunks(await open(name)),
      readEnd: async () => fileEnd(await open(name)),
      readWhole: () => readFileSync(name),
    }));
}

/** Opening the file will say what is wrong with it. */
function sizeOf(name: string): number {
  try {
    return statSync(name).size;
  } catch {
    return 0;
  }
}
