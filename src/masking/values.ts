// Tells secrets from ordinary values by their looks, where a name alone does not settle it.

import { isObject } from "../base/json-fields.ts";
import type { NameKind } from "./secret-names.ts";

export const MASK = "***";
/** What Azure itself writes for a SecureString. */
const AZURE_MASK = "**********";

/** What stands in a secret's place. One that was stars already has not leaked, so it does not get runledger's own mask. */
export function maskFor(secret: unknown): string {
  const value = isObject(secret) && Object.keys(secret).sort().join() === "type,value" ? secret.value : secret;
  return typeof value === "string" && /^\*{4,}$/.test(value) ? AZURE_MASK : MASK;
}

/** What stands where a secret could, and says only whether there is one: "(using password: YES)". */
const ANSWER = /^(?:yes|no|true|false|null|none|nil|undefined|empty|n\/a|\?|\(null\))$/i;
const GUID = String.raw`[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}`;
const WHOLE_GUID = new RegExp(`^${GUID}$`, "i");

export function isAnswer(value: string): boolean {
  return value === "" || ANSWER.test(value);
}

/** Words such as "Forbidden", "ManagedIdentity" or "sql-prod". */
export function isWords(value: string): boolean {
  return value.length < 40 && /^(?:[A-Z]?[a-z]{1,19}(?![a-z])|[A-Z]{1,12}(?![A-Za-z])|[ _.-])+$/.test(value);
}

/** Whether a value looks generated, and not like a column, a date or a file. */
export function looksRandom(value: string): boolean {
  if (value.length < 12 || /[\s,]|\.[a-z]{2,8}$|^\d{4}-\d\d-\d\d|:\/\//.test(value)) return false;
  return /\d[a-z]|[!#$%&*+=?^~]/i.test(value) || (value.length >= 32 && !/[_./:-]/.test(value));
}

const GUIDS_AND_TIMES = new RegExp(
  String.raw`${GUID}|(?:19|20)\d\d-?[01]\d-?[0-3]\d(?:T\d\d(?::?\d\d){0,2}(?:\.\d{1,9})?(?:Z|\+\d\d:?\d\d)?)?`,
  "gi",
);
/** The runs of letters in a name: "SAPOrders2024Q1" has "SAP", "Orders" and "Q". */
const LETTERS = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g;
/** Codes and ids of this length are mostly in one case. */
const SHORT_KEY = /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[A-Za-z\d!#$%&*+?@^~]{8,11}$/;
/** The start of a value is enough to judge it by. */
export const JUDGED_LENGTH = 200;

/**
 * A stricter test, for a place that mostly holds data. Words, numbers, times and GUIDs with a few stray letters
 * between them are a name, as "d365fo_customers" is. A generated key has many stray letters, and few words.
 */
export function looksGenerated(value: string): boolean {
  if (!looksRandom(value) && !SHORT_KEY.test(value)) return false;
  const rest = value.slice(0, JUDGED_LENGTH).replace(GUIDS_AND_TIMES, "-");
  // Hexadecimal keys have few letters, and a long key can spell words by chance, but names are seldom so long unbroken.
  if (/[!%&*+?^~]|=$|^(?=\D*\d+\D+\d)[a-z\d]{32,}$|(?=\d{0,23}[a-f])[\da-f]{24}/i.test(rest)) return true;
  let inWords = 0;
  let stray = /[#$]/.test(rest) ? 1 : 0;
  for (const letters of rest.match(LETTERS) ?? []) {
    const canBeSaid = /[aeiouy]/i.test(letters) && !/[^aeiouy]{5}|q[^ul]|[jvwxz][jqxz]|j[^aeiou]/i.test(letters);
    if (canBeSaid && letters.length >= 3) inWords += letters.length;
    // People write an abbreviation in one case: "fo" or "FY", but not "Xw".
    else stray += Math.ceil(letters.length / 3) + (!canBeSaid && /^[A-Z][a-z]/.test(letters) ? 1 : 0);
  }
  return stray >= 3 && stray * 3 > inWords;
}

/** https://learn.microsoft.com/azure/data-factory/connector-rest#linked-service-properties */
const WAY_TO_SIGN_IN = new RegExp(
  "^(?:(?:anonymous|basic|digest|bearer|windows|integrated|ntlm|kerberos|negotiate|sql|aad|entra|azure|active|directory|" +
    "default|interactive|msi|system|user|assigned|managed|identity|service|principal|oauth2?|client|certificate|" +
    "credentials?|account|api|ssh|public|key|sas|token|auth|authentication)[ _-]?){1,5}$",
  "i",
);
/** A count or a share, as in "pass: 98.5%". Four digits can be a PIN. */
const SMALL_NUMBER = /^\d{1,3}(?:\.\d{1,4})?%?[,.;]?$/;

/** Whether a value is to be masked under a name of this kind. */
export function isSecretValue(kind: NameKind, value: unknown): boolean {
  if (kind === "key") return typeof value === "string" && looksGenerated(value);
  if (kind === "session") return typeof value === "string" && looksRandom(value) && !WHOLE_GUID.test(value);
  if (typeof value !== "string") return value !== null && value !== undefined && typeof value !== "boolean";
  if (kind === "login" && WAY_TO_SIGN_IN.test(value.replace(/[,.;]$/, ""))) return false;
  return !isAnswer(value) && !(kind === "likely" && SMALL_NUMBER.test(value));
}
