export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export function iso(time: number): string {
  return new Date(time).toISOString();
}

/** The UTC day, as YYYY-MM-DD. */
export function dayOf(time: number): string {
  return iso(time).slice(0, 10);
}

export function floorTo(unit: number, time: number): number {
  return Math.floor(time / unit) * unit;
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

const UNITS: Record<string, number> = { m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };

/** The milliseconds in "90m", "12h", "7d" or "2w". */
export function parseDuration(text: string): number | undefined {
  const [, amount, unit = ""] = /^(\d{1,4})([mhdw])$/.exec(text) ?? [];
  return amount === undefined ? undefined : Number(amount) * (UNITS[unit] ?? 0);
}
