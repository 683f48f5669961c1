// Which members of a JSON value are secrets, by their own names or by their neighbours.

import type { JsonObject } from "../base/json-fields.ts";
import { parseExactly } from "../base/long-integers.ts";
import { passwordInList } from "./command-lines.ts";
import { VAULT_SECRET } from "./labelled-values.ts";
import { kindOfName, type NameKind } from "./secret-names.ts";
import { isSecretValue } from "./values.ts";

/** Anything nested deeper is masked whole, so that no walk can overflow the stack. */
export const MAX_DEPTH = 32;
/** JSON text inside JSON counts as this many levels, since each one doubles its backslashes when it is written again. */
export const DEPTH_OF_TEXT = 5;

/** The members that can name their neighbour `value`, as in a Set Variable activity or a list of headers. */
const LABELS = ["name", "Name", "variableName", "key", "Key"];

/** The kind of secret that a member of an object or an item of an array is, or undefined when it is none. */
export function kindOfMember(parent: JsonObject | unknown[], name: string | number): NameKind | undefined {
  const kind = Array.isArray(parent)
    ? (kindAfterOption(parent[Number(name) - 1]) ?? (passwordInList(parent, Number(name)) ? "password" : undefined))
    : name === "value" || name === "Value"
      ? kindOfLabelled(parent)
      : name === "defaultValue" && isSecureType(parent)
        ? "password"
        : kindOfName(String(name));
  return kind && isSecretValue(kind, (parent as JsonObject)[name]) ? kind : undefined;
}

/** A Databricks job takes its arguments as a list: ["--password", "…"]. */
function kindAfterOption(previous: unknown): NameKind | undefined {
  const isOption = typeof previous === "string" && previous[0] === "-" && /^--?[\w.-]+$/.test(previous);
  return isOption ? kindOfName(previous) : undefined;
}

/** A definition can have a parameter's type in lower case, and its default value in clear. */
function isSecureType({ type }: JsonObject): boolean {
  return typeof type === "string" && /^secure(?:string|object)$/i.test(type);
}

function kindOfLabelled(object: JsonObject): NameKind | undefined {
  // https://learn.microsoft.com/rest/api/keyvault/secrets/get-secret/get-secret
  if (isSecureType(object) || (typeof object.id === "string" && VAULT_SECRET.test(object.id))) return "password";
  for (const member of LABELS) {
    const label = object[member];
    const kind = typeof label === "string" ? kindOfName(label) : undefined;
    if (kind) return kind;
  }
  return undefined;
}

/** The array or object in a string. Data Factory passes array and object parameters as JSON text. */
export function containerIn(text: string, depth: number): object | undefined {
  const first = text.charCodeAt(0);
  const mayOpen = first === 0x7b || first === 0x5b || first <= 0x20;
  if (!mayOpen || depth + DEPTH_OF_TEXT >= MAX_DEPTH || !/^\s*(?:\{\s*"|\[\s*["[{\d-])/.test(text)) return undefined;
  try {
    return parseExactly(text) as object;
  } catch {
    return undefined;
  }
}
