// How definitions lie in the archive. docs/format.md is the specification.
import type { DefinitionsRead } from "../../archive/commit.ts";
import { readResponses } from "../../archive/raw-file.ts";
import { codeOf } from "../../base/errors.ts";
import { DEFINITION_KINDS, type Definition, type DefinitionKind } from "../../services/definitions-api.ts";
import { findService } from "../../services/lookup.ts";
import type { PublishJob } from "../../tables/publish-job.ts";
import { kindIn } from "./raw-kind.ts";

export interface ArchivedDefinition extends Definition {
  rawPath: string;
  rawResponse: number;
}

/** The services compare names without case. */
export function keyOf(name: string): string {
  return name.toLowerCase();
}

/** The definitions in a raw file, unmasked. @param type is the origin's. @throws SyntaxError */
export function definitionsIn(type: string, rawPath: string, bytes: Buffer): ArchivedDefinition[] {
  const [kind, decode] = [kindIn(rawPath), findService(type)?.definitions?.decode];
  if (!kind || !decode) return [];
  return [...readResponses(bytes)].flatMap((response, rawResponse) =>
    decode(kind, response).map((definition) => ({ ...definition, rawPath, rawResponse })),
  );
}

/** For a publish, which notes a damaged file and goes on without it. */
export async function decodeFile(
  job: PublishJob<unknown>,
  type: string,
  { path, read }: { path: string; read(): Promise<Buffer> },
): Promise<ArchivedDefinition[]> {
  try {
    return definitionsIn(type, path, await read());
  } catch (error) {
    if (error instanceof SyntaxError) await job.noteUnreadable(path);
    else if (codeOf(error) !== "DAMAGE") throw error;
    return [];
  }
}

/** Leaves out the kinds that a later version has added. */
export function knownReads(reads: DefinitionsRead[] = []): (DefinitionsRead & { kind: DefinitionKind })[] {
  return reads.filter((read): read is DefinitionsRead & { kind: DefinitionKind } =>
    DEFINITION_KINDS.some((kind) => kind === read.kind),
  );
}
