// Tolerant readers for the fields of a record: a missing or oddly typed value gives undefined, not an error.

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** Text that is not empty. The services write "" where they mean nothing. */
export function asText(value: unknown): string | undefined {
  if (typeof value === "number") return String(value);
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function asNumber(value: unknown): number | undefined {
  const number = typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value;
  return typeof number === "number" && Number.isFinite(number) ? number : undefined;
}

/** A 64-bit integer. One that a JavaScript number would round stays a string of digits. */
export function asInteger(value: unknown): number | string | undefined {
  const number = asNumber(value);
  if (number === undefined) return undefined;
  if (Math.abs(number) <= Number.MAX_SAFE_INTEGER) return Math.trunc(number);
  const exact = typeof value === "string" && /^-?\d{16,19}$/.test(value);
  return exact && BigInt.asIntN(64, BigInt(value)) === BigInt(value) ? value : undefined;
}

const TIME =
  /^((?:19[7-9]|2\d\d)\d-(?:0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01]))[T ]((?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d)(?:\.(\d+))?(Z|[+-]\d\d:?\d\d)?$/;

/** Most times need only be cut, which is several times as quick as taking them apart. */
const USUAL_TIME =
  /^2\d{3}-(?!02-(?:29|3)|(?:0[469]|11)-31)(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{6,7}Z$/;

/**
 * A time as UTC text with exactly six fraction digits, which sorts correctly. The services send up
 * to seven and drop trailing zeros. A time without a zone is UTC. Year 0001 is .NET's "never", and gives undefined.
 */
export function asTime(value: unknown): string | undefined {
  if (typeof value !== "string") return undefined;
  if (USUAL_TIME.test(value)) return `${value.slice(0, 26)}Z`;
  const match = TIME.exec(value);
  if (!match) return undefined;
  const [, date = "", day = "", clock, fraction = "", zone = "Z"] = match;
  if (day > "28" && new Date(date).getUTCDate() !== Number(day)) return undefined;
  const seconds = zone === "Z" ? `${date}T${clock}` : new Date(`${date}T${clock}${zone}`).toJSON()?.slice(0, 19);
  return seconds && `${seconds}.${fraction.padEnd(6, "0").slice(0, 6)}Z`;
}

/** Whether `asTime` would give one. It is quicker, since it makes no text. */
export function isTime(value: unknown): boolean {
  return typeof value === "string" && (USUAL_TIME.test(value) || asTime(value) !== undefined);
}

/** A time in milliseconds since 1970. */
export function asEpoch(value: unknown): number | undefined {
  const time = asTime(value);
  return time === undefined ? undefined : Date.parse(time);
}

/** JSON text, or undefined for a value that is nested too deeply to write. */
export function toJson(value: unknown): string | undefined {
  try {
    return JSON.stringify(value);
  } catch {
    return undefined;
  }
}
