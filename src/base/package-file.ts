import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

let root: string | undefined;
let version: string | undefined;

/** The path of a file that ships with runledger, whether it runs from source or from a bundle. */
export function packagePath(path: string): string {
  root ??= dirname(createRequire(import.meta.url).resolve("runledger/package.json"));
  return join(root, path);
}

export function readPackageFile(path: string): string {
  return readFileSync(packagePath(path), "utf8");
}

export function packageVersion(): string {
  version ??= String(JSON.parse(readPackageFile("package.json")).version);
  return version;
}
