// Finds the configuration and reads it as JSON. Checking it takes far more code, which load.ts has.
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { RunledgerError } from "../base/errors.ts";
import { readTextFile } from "../base/text-file.ts";
import { refuseStorageSecret } from "./storage-secret.ts";

export const CONFIG_FILE = "runledger.json";

export interface ConfigOptions {
  /** A file, or its content. */
  config?: string | object;
  lake?: string;
}

export function isUrl(location: string): boolean {
  return /^[a-z][a-z0-9+.-]+:\/\//i.test(location);
}

/** `resolved` gives the place of a folder that the configuration names. */
export async function readConfig(
  options: ConfigOptions,
): Promise<{ text: string; name: string; path?: string; resolved(location: string): string }> {
  refuseStorageSecret("--lake", options.lake);
  const given = options.config ?? (existsSync(CONFIG_FILE) ? CONFIG_FILE : {});
  const file = typeof given === "string" ? given : undefined;
  const text = file === undefined ? JSON.stringify(given) : await readTextFile(file, "the configuration", "CONFIG");
  // Folders in a file are relative to the file, so that it means the same from wherever it is used.
  const resolved = (location: string): string => (isUrl(location) ? location : resolve(dirname(file ?? "."), location));
  return { text, name: file ?? "config", path: file && resolve(file), resolved };
}

/** Takes comments and trailing commas too. */
export function parseJson(text: string, name: string): unknown {
  const errors: ParseError[] = [];
  const json: unknown = parse(text, errors, { allowTrailingComma: true });
  if (errors[0]) throw syntaxError(text, name, errors[0]);
  for (const key of ["lake", "receipts"]) refuseStorageSecret(`${name}: ${key}`, Object(json)[key]);
  return json;
}

function syntaxError(text: string, name: string, { error, offset }: ParseError): RunledgerError {
  const lines = text.slice(0, offset).split("\n");
  const what = printParseErrorCode(error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();
  const hint = /escape|unicode/.test(what) ? "In a Windows path, write each \\ as \\\\ or as /." : undefined;
  return new RunledgerError(
    "CONFIG",
    `${name} is not JSON: ${what} at line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}.`,
    { hint },
  );
}
