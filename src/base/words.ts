import { DAY, HOUR, MINUTE, SECOND } from "./time.ts";

export function digits(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** "1 run", "2,500 runs". */
export function count(value: number, one: string, many: string = `${one}s`): string {
  return `${digits(value)} ${value === 1 ? one : many}`;
}

/** A length of time in its largest useful unit: "40 s", "12 min", "3.5 h", "45 days". */
export function roughly(durationInMs: number): string {
  const tenths = (unit: number): number => Math.round((durationInMs / unit) * 10) / 10;
  if (durationInMs < 90 * SECOND) return `${Math.round(durationInMs / SECOND)} s`;
  if (durationInMs < 90 * MINUTE) return `${Math.round(durationInMs / MINUTE)} min`;
  return durationInMs < 2 * DAY ? `${tenths(HOUR)} h` : `${tenths(DAY)} days`;
}

export function byteSize(bytes: number): string {
  const step = Math.min(5, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${(bytes / 1000 ** step).toFixed(step ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB", "PB"][step]}`;
}

/** Monitor's HH:MM:SS, in which the hours can pass 24. */
export function clockDuration(durationInMs: unknown): string {
  if (typeof durationInMs !== "number" || durationInMs < 0) return "";
  const seconds = Math.floor(durationInMs / SECOND);
  return [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60]
    .map((part) => String(part).padStart(2, "0"))
    .join(":");
}
