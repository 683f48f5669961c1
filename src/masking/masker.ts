import { jsonOrUndefined } from "../base/json.ts";
import { isObject, toJson } from "../base/json-fields.ts";
import { KnownSecrets } from "./known-secrets.ts";
import { containerIn, DEPTH_OF_TEXT, kindOfMember, MAX_DEPTH } from "./members.ts";
import { findShapes, mayHoldShape } from "./secret-shapes.ts";
import { withMasks } from "./spans.ts";
import { MASK, maskFor } from "./values.ts";

/** A mask that does not fill a pair of quotes, or the whole text. */
const PARTIAL_MASK = /[^"]\*\*\*|\*\*\*(?!\\{0,63}"|$)/;

/**
 * Masks what is a secret by its name or its shape, and the given secrets wherever they occur. The result
 * depends only on the input and on the set of secrets. Matches that overlap or touch become one mask.
 */
export class Masker {
  private readonly secrets: string[];
  private prepared: KnownSecrets | undefined;

  constructor(secrets: Iterable<string> = []) {
    this.secrets = [...secrets].filter((secret) => secret !== "");
  }

  text(text: string): string {
    const shapes = findShapes(text);
    const spans = this.known ? this.known.find(text).concat(shapes) : shapes;
    return spans.length > 0 ? withMasks(text, spans) : text;
  }

  /** A JSON value with its secrets masked. */
  value(value: unknown): unknown {
    return this.masked(value, 0);
  }

  /**
   * Takes a cell, text or JSON text, that was masked with only some of this masker's secrets. If this is
   * false, masking the original with all of them gives the same cell.
   */
  mayChange(stored: string): boolean {
    const { known } = this;
    if (!known || stored === MASK) return false;
    // A mask can hide part of a secret whose other part still shows.
    if (stored.includes(MASK) && (known.mayCrossQuotes || PARTIAL_MASK.test(stored))) return true;
    if (known.find(stored).length > 0) return true;
    // Escapes and numbers can be written otherwise than they read, as they are in JSON text inside a parameter.
    return /\\|"\s*\[/.test(stored) && holdsSecret(known, jsonOrUndefined(stored), 0);
  }

  /** Most maskers have no secrets, or meet no text, so the spellings are worked out at first use. */
  private get known(): KnownSecrets | undefined {
    if (this.secrets.length > 0) this.prepared ??= new KnownSecrets(this.secrets);
    return this.prepared;
  }

  private masked(value: unknown, depth: number): unknown {
    if (depth > MAX_DEPTH) return MASK;
    if (typeof value === "string") return this.maskedString(value, depth);
    if (typeof value === "number") return this.known?.find(String(value)).length ? MASK : value;
    if (Array.isArray(value))
      return value.map((item, index) => (kindOfMember(value, index) ? maskFor(item) : this.masked(item, depth + 1)));
    if (!isObject(value)) return value;
    const names = Object.keys(value);
    const members = names.map((name): [string, unknown] => [
      this.parsedText(name),
      kindOfMember(value, name) ? maskFor(value[name]) : this.masked(value[name], depth + 1),
    ]);
    const isSame = members.every(([name, item], at) => name === names[at] && item === value[name]);
    return isSame ? value : Object.fromEntries(members);
  }

  private parsedText(text: string): string {
    return this.known || mayHoldShape(text) ? this.text(text) : text;
  }

  /** JSON text stays JSON, and is written anew only when it holds a secret. */
  private maskedString(text: string, depth: number): string {
    const container = containerIn(text, depth);
    if (!container) return this.parsedText(text);
    const masked = JSON.stringify(this.masked(container, depth + DEPTH_OF_TEXT));
    // Parsing drops the first of two members with one name, which only the text's shapes then show.
    const json = masked === toJson(container) && findShapes(text).length === 0 ? text : masked;
    return this.known ? withMasks(json, this.known.find(json)) : json;
  }
}

/** Masks by names and shapes alone. */
export const NO_SECRETS: Masker = new Masker();

function holdsSecret(known: KnownSecrets, value: unknown, depth: number): boolean {
  if (typeof value === "number") return known.find(String(value)).length > 0;
  if (typeof value === "string")
    return known.find(value).length > 0 || holdsSecret(known, containerIn(value, depth), depth + DEPTH_OF_TEXT);
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH) return false;
  return Object.entries(value).some(
    ([name, item]) => (!Array.isArray(value) && known.find(name).length > 0) || holdsSecret(known, item, depth + 1),
  );
}
