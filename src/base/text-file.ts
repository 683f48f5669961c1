import { readFile } from "node:fs/promises";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { codeOf, type ErrorCode, messageOf, RunledgerError } from "./errors.ts";

/** The text of a file that a person saved: UTF-8, or UTF-16 with its byte order mark. */
export async function readTextFile(path: string, what: string, code: ErrorCode = "USAGE"): Promise<string> {
  try {
    return legacyHookDecode(await readFile(path), "utf-8");
  } catch (cause) {
    const reason = codeOf(cause) === "ENOENT" ? "there is no such file" : messageOf(cause);
    throw new RunledgerError(code, `Could not read ${what} ${path}: ${reason}.`, { cause });
  }
}
