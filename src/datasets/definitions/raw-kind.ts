// Which folders under raw/ have definitions.
import { parseRawPath } from "../../archive/paths.ts";
import { DEFINITION_KINDS, type DefinitionKind } from "../../services/definitions-api.ts";

export function rawKindOf(kind: DefinitionKind): string {
  return `${kind}_definitions`;
}

/** The kind of definition that a raw file holds, if it holds any. */
export function kindIn(path: string): DefinitionKind | undefined {
  const rawKind = parseRawPath(path)?.kind;
  return DEFINITION_KINDS.find((kind) => rawKindOf(kind) === rawKind);
}
