// Masks secrets in logs. In SQL, DuckDB picks out the few values that may hold one, and calls the Masker for those.
import { secretsIn } from "../../../masking/find-secrets.ts";
import { Masker, NO_SECRETS } from "../../../masking/masker.ts";
import { containerIn, kindOfMember } from "../../../masking/members.ts";
import { kindOfName } from "../../../masking/secret-names.ts";
import { findShapes, MAY_HOLD_SHAPE } from "../../../masking/secret-shapes.ts";
import { literal } from "../../../sql/duckdb.ts";
import { jsonCell } from "../../../tables/cells.ts";
import type { Fields } from "./reader.ts";
import { signatureOf } from "./signature.ts";

export function masked(text: string | undefined): string | undefined {
  return text === undefined ? undefined : NO_SECRETS.text(text);
}

/** The functions that the SQL below calls. */
export const MASKING_FUNCTIONS: Record<string, (text: string) => string> = {
  mask_text: (text) => NO_SECRETS.text(text),
  mask_json: (json) => jsonCell(JSON.parse(json), NO_SECRETS) ?? json,
  mask_record(json) {
    const fields: Fields = JSON.parse(json);
    // Most still hold no secret, and finding that out is much quicker than masking them.
    if (!Object.keys(fields).some((name) => givesSecretAway(fields, name))) return "";
    const own = new Masker(secretsIn(fields));
    return `${jsonCell(fields, own)}\n${signatureOf(fields, (text) => own.text(text)) ?? ""}`;
  },
};

function givesSecretAway(fields: Fields, name: string): boolean {
  const value = fields[name];
  if (kindOfMember(fields, name)) return true;
  return typeof value === "string" && (findShapes(value).length > 0 || containerIn(value, 0) !== undefined);
}

/** @param before is what would stand before the text, such as the "?" before a query string. */
export function maskedTextSql(sql: string, before: string = ""): string {
  const call = `substr(mask_text(${literal(before)} || ${sql}), ${before.length + 1})`;
  return `if(regexp_matches(${sql}, ${literal(MAY_HOLD_SHAPE.source)}, 'i'), ${call}, ${sql})`;
}

/** For a JSON object of texts, whose members have some of these names. */
export function maskedJsonSql(sql: string, names: string[]): string {
  if (names.some((name) => kindOfName(name) || /^value$/i.test(name))) return `mask_json(${sql})`;
  return `if(${mayHoldSecretSql(sql)}, mask_json(${sql}), ${sql})`;
}

/**
 * For a record's fields as JSON, where a secret in one is masked in all. It gives the masked JSON and on a second line
 * the signature, or no text where there is nothing to mask.
 */
export function maskedRecordSql(sql: string): string {
  return `if(${mayHoldSecretSql(sql)}, mask_record(${sql}), '')`;
}

/** An escape can hide a secret's shape, and a text can itself be JSON. */
function mayHoldSecretSql(json: string): string {
  return `regexp_matches(${json}, ${literal(String.raw`${MAY_HOLD_SHAPE.source}|\\|"\s*\[`)}, 'i')`;
}
