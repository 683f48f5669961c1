import { existsSync } from "node:fs";
import { resolve } from "node:path";

/** A folder of public samples or schemas, which are not part of this repository. */
export function sharedFolder(part: string) {
  const root = process.env.RUNLEDGER_SHARED;
  if (root && existsSync(resolve(root, part))) return resolve(root, part);
  throw new Error(
    `This check needs public files that are not in the repository. Set RUNLEDGER_SHARED to the folder that holds ${part}${root ? `: ${root} does not` : ""}.`,
  );
}
