import { sha256 } from "../base/hash.ts";
import { readPackageFile } from "../base/package-file.ts";

export interface FormatFiles {
  folder: string;
  files: { path: string; bytes: Buffer }[];
}

let cached: FormatFiles | undefined;

/** The format's text and its checker, which every archive carries so that it can outlive this program. */
export function formatFiles(): FormatFiles {
  if (cached) return cached;
  const texts = { "README.md": readPackageFile("docs/format.md"), "verify.sh": readPackageFile("checker/verify.sh") };
  const folder = `format/${sha256(Object.values(texts).join("")).slice(0, 16)}`;
  const files = Object.entries(texts).map(([name, text]) => ({ path: `${folder}/${name}`, bytes: Buffer.from(text) }));
  cached = { folder, files };
  return cached;
}
