import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** The path of a file that ships with runledger, whether it runs from source or from a bundle. */
export function packagePath(path: string): string {
  return join(dirname(createRequire(import.meta.url).resolve("runledger/package.json")), path);
}

export function readPackageFile(path: string): string {
  return readFileSync(packagePath(path), "utf8");
}

export function packageVersion(): string {
  return JSON.parse(readPackageFile("package.json")).version;
}
