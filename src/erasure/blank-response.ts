import { parseRawPath } from "../archive/paths.ts";
import { alteredResponse, type RawResponse, type StoredResponse } from "../archive/raw-file.ts";
import { subjectOf } from "../archive/records.ts";
import { sha256 } from "../base/hash.ts";
import { kindIn } from "../datasets/definitions/raw-kind.ts";
import { isImportedKind, MIXED } from "../services/run-kinds.ts";
import { type Blanked, blank } from "./blank.ts";
import type { Pattern } from "./pattern.ts";

export interface BlankedResponse extends Omit<Blanked, "bytes"> {
  /** What takes the response's place: itself, if it does not hold the text. */
  replacement(): StoredResponse;
}

export function isImported(path: string): boolean {
  const kind = parseRawPath(path)?.kind;
  return isImportedKind(kind) || kind === MIXED;
}

/** A string with the text overwritten. */
export function blankString(value: string, pattern: Pattern): string {
  return blank(Buffer.from(value), pattern, "text").bytes.toString();
}

/** @param describe adds to what is said of the occurrences in a body. */
export function blankResponse(
  stored: StoredResponse,
  path: string,
  given: Pattern,
  describe?: (response: RawResponse, blanked: Blanked, pattern: Pattern) => void,
): BlankedResponse {
  const { response } = stored;
  const pattern = given.in(response.encoding);
  const blanked = blank(response.body, pattern, { subject: subjectOf(response) });
  const { bytes: body, occurrences, places } = blanked;
  if (occurrences.length > 0) describe?.(response, blanked, pattern);
  const changes: Partial<RawResponse> = { body };
  for (const member of ["file", "pipeline", "request"] as const) {
    if (response[member] === undefined) continue;
    const facts = blank(Buffer.from(JSON.stringify([response[member]])), pattern);
    if (facts.occurrences.length > 0) changes[member] = JSON.parse(String(facts.bytes))[0];
    const structure = member === "pipeline" && kindIn(path) ? "the name by which a definition is known" : undefined;
    for (const each of facts.occurrences)
      occurrences.push({ ...each, record: undefined, path: `its "${member}"`, structure: structure ?? each.structure });
  }
  const replacement = (): StoredResponse =>
    occurrences.length === 0
      ? stored
      : alteredResponse(stored, "erased", { ...changes, replaces: response.replaces ?? sha256(stored.bytes) });
  return { replacement, occurrences, places };
}
