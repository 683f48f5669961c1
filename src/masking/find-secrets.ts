// Collects the secrets that a value gives away, so that they can be masked where they stand bare. They are
// masked in every message of a tree of runs, so an ordinary word must not be taken for one.

import { jsonOrUndefined } from "../base/json.ts";
import type { JsonObject } from "../base/json-fields.ts";
import { passwordInList } from "./command-lines.ts";
import { containerIn, DEPTH_OF_TEXT, kindOfMember, MAX_DEPTH } from "./members.ts";
import { isDescriptiveName, type NameKind } from "./secret-names.ts";
import { findShapes, mayHoldShape } from "./secret-shapes.ts";
import { isWords, looksRandom } from "./values.ts";

/** A shorter value would mask parts of ordinary words and numbers. */
const SHORTEST_SECRET = 6;
const SMALLEST_SECRET_NUMBER = 10 ** (SHORTEST_SECRET - 1);
const SHORTEST_SHAPE = "pw=".length + SHORTEST_SECRET;

/** What stands in for a secret: a mask, an expression, a variable, an address, a folder, or a stock word. */
const STANDS_IN = new RegExp(
  String.raw`^(?:[*xX#•]+$|@\{|@[\w.]+\(|\$\{|\$\(|\{\{|\$[a-zA-Z_:]+$|%\w+%$|<[\w -]+>$|\[[a-zA-Z ]+\]$|https?://|/(?:home|usr|var|srv|opt|tmp|mnt)/|` +
    "(?:bearer|password|secret|string|hidden|masked|redacted|default|required|unknown|undefined|securestring)$)",
  "i",
);
/** https://learn.microsoft.com/azure/data-factory/store-credentials-in-key-vault#reference-secret-stored-in-key-vault */
const REFERENCE_TYPE = /^(?:AzureKeyVaultSecret|Expression|[A-Za-z]+Reference)$/;

/** The secrets in a JSON value. */
export function secretsIn(value: unknown): string[] {
  const secrets: string[] = [];
  collectSecrets(value, secrets);
  return secrets;
}

/** Adds the secrets in a JSON value to a list. It runs on every record, and allocates nothing for one without any. */
export function collectSecrets(value: unknown, into: string[], depth: number = 0): void {
  if (typeof value === "string") {
    if (value.length >= SHORTEST_SHAPE) collectFromText(value, into, depth);
  } else if (typeof value !== "object" || value === null || depth > MAX_DEPTH) return;
  else if (Array.isArray(value))
    for (let index = 0; index < value.length; index++) collectMember(value, index, into, depth);
  else for (const name in value) collectMember(value as JsonObject, name, into, depth);
}

function collectMember(parent: JsonObject | unknown[], name: string | number, into: string[], depth: number): void {
  const item = (parent as JsonObject)[name];
  if (typeof item === "boolean" || (typeof item === "number" && item >= 0 && item < SMALLEST_SECRET_NUMBER)) return;
  const kind = kindOfMember(parent, name);
  if (!kind) collectSecrets(item, into, depth + 1);
  else collectNamed(kind, (Array.isArray(parent) && passwordInList(parent, Number(name))) || item, into, depth + 1);
}

function collectFromText(text: string, into: string[], depth: number): void {
  const container = containerIn(text, depth);
  if (container) collectSecrets(container, into, depth + DEPTH_OF_TEXT);
  else if (depth <= MAX_DEPTH && mayHoldShape(text)) {
    for (const { kind, start, end } of findShapes(text)) {
      const found = text.slice(start, end);
      // A shape can be the whole text, as a token is, and must then not be searched again.
      if (found === text) add(found, into);
      else
        for (const reading of readingsOf(found, text[start - 1]))
          collectNamed(kind, reading, into, depth + 2 * DEPTH_OF_TEXT);
      if (text.endsWith("Basic ", start)) add(passwordOfBasic(found), into);
    }
  }
}

/** Text does not always show where a secret ends, or how it is escaped, so each likely reading is taken. */
function readingsOf(found: string, before: string | undefined): Set<string> {
  const readings = new Set([found]);
  if (before === '"' || before === "'") readings.add(found.replaceAll("''", "'"));
  else {
    for (const part of [/^[^\s&]*/.exec(found)?.[0] ?? "", /^[^\s&,;'")]*/.exec(found)?.[0] ?? ""])
      if (!isWords(part)) readings.add(part).add(part.replace(/[.,:;)]$/, ""));
  }
  const unescaped = found.includes("\\") ? jsonOrUndefined(`"${found}"`) : undefined;
  if (typeof unescaped === "string") readings.add(unescaped);
  if (found.includes("%")) readings.add(decodePercents(found));
  return readings;
}

/** Takes a value that is known to be a secret, or to hold one. */
export function collectNamed(kind: NameKind, value: unknown, into: string[], depth: number = 0): void {
  if (depth > MAX_DEPTH) return;
  if (typeof value === "number" && kind === "password") add(String(value), into);
  else if (typeof value === "object" && value !== null) collectLeaves(kind, value as JsonObject, into, depth);
  else if (typeof value === "string") {
    const container = containerIn(value, depth);
    if (container) return collectLeaves(kind, container as JsonObject, into, depth + DEPTH_OF_TEXT);
    collectFromText(value, into, depth);
    if (kind === "header") {
      const isCookie = /=[^=]/.test(value);
      for (const part of value.split(isCookie ? /[\s;,"]|(?<![^\s;,])[\w.-]{1,100}=/ : /\s/))
        if (isCookie ? looksRandom(part) : !isWords(part)) add(part, into);
    } else if (kind !== "connection" && !((kind === "likely" || kind === "login") && isWords(value)))
      add(value.trim(), into);
  }
}

/** Inside an object such as `credentials`, a user name or a server stands beside the secrets. */
function collectLeaves(kind: NameKind, object: JsonObject, into: string[], depth: number): void {
  if (typeof object.type === "string" && REFERENCE_TYPE.test(object.type)) return;
  for (const [name, item] of Object.entries(object)) {
    const inherits = Array.isArray(object) || /^(?:value|defaultValue)$/i.test(name);
    const itsKind = kindOfMember(object, name) ?? (inherits ? kind : undefined);
    if (itsKind) collectNamed(itsKind, item, into, depth + 1);
    else if (isDescriptiveName(name) && typeof item !== "object") collectSecrets(item, into, depth + 1);
    else if (typeof item !== "string" || name === "key" || looksRandom(item))
      collectNamed("likely", item, into, depth + 1);
    else collectSecrets(item, into, depth + 1);
  }
}

function add(secret: string, into: string[]): void {
  if (secret.length >= SHORTEST_SECRET && !STANDS_IN.test(secret)) into.push(secret);
}

/** https://www.rfc-editor.org/rfc/rfc7617#section-2 */
function passwordOfBasic(encoded: string): string {
  return /^[ -9;-~]*:([ -~]*)$/.exec(Buffer.from(encoded, "base64").toString("latin1"))?.[1] ?? "";
}

function decodePercents(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
