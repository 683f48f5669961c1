// A "wall" time is what a clock on the wall showed, in milliseconds since 1970 as if that were UTC.
import { Temporal } from "temporal-polyfill";
import { DAY, floorTo, MINUTE } from "./time.ts";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/** A month's number from 1, or NaN. It takes a number or an English name. */
export function monthOf(text: string): number {
  return /^\d/.test(text) ? Number(text) : MONTHS.indexOf(text.slice(0, 3).toLowerCase()) + 1 || Number.NaN;
}

/** Years of two digits run from 1970 to 2069. */
export function yearOf(text: string): number {
  const year = Number(text);
  return text.length <= 2 ? year + (year < 70 ? 2000 : 1900) : year;
}

/** Midnight of a day, or NaN when there is no such day. That includes 0001-01-01, which .NET writes for "no date". */
export function wallDay(year: number, month: number, day: number): number {
  if (!(year >= 1970 && year < 3000 && month >= 1 && month <= 12 && day >= 1)) return Number.NaN;
  const time = Date.UTC(year, month - 1, day);
  return day <= 28 || time < Date.UTC(year, month) ? time : Number.NaN;
}

/** Milliseconds since midnight in "16:05", "16:05:39.123", "16.05.39" or "4:05:39 PM", or NaN. */
export function timeOfDay(text: string): number {
  if (!USUAL_TIME.test(text)) return anyTimeOfDay(text);
  const twoDigits = (at: number): number => 10 * (text.charCodeAt(at) - 48) + text.charCodeAt(at + 1) - 48;
  const milliseconds = text.length > 8 ? Number(text.slice(9, 12).padEnd(3, "0")) : 0;
  return ((twoDigits(0) * 60 + twoDigits(3)) * 60 + twoDigits(6)) * 1000 + milliseconds;
}

const USUAL_TIME = /^(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?$/;

function anyTimeOfDay(text: string): number {
  const [, hours, minutes, seconds = "0", fraction = "", half] =
    /^(\d\d?)[:.](\d\d)(?:[:.](\d\d)(?:[.,](\d+))?)?\s*(?:([ap])\.? ?m\.?)?$/i.exec(text) ?? [];
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  if (Number(hours) > (half ? 12 : 23) || Number(minutes) > 59 || Number(seconds) > 60) return Number.NaN;
  return ((hour * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000 + Number(fraction.padEnd(3, "0").slice(0, 3));
}

/** The milliseconds that "Z", "+02:00" or "-0700" is ahead of UTC. */
export function offsetOf(text: string): number {
  const [, sign, hours = 0, minutes = 0] = /^([+-])(\d\d):?(\d\d)?$/.exec(text) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE;
}

const QUARTER_HOUR = 15 * MINUTE;
/** Lines are written a little out of order, which is not the clock being set back. */
export const MAX_DISORDER_IN_MS: number = 5 * MINUTE;

/** Turns wall times in one zone into instants. */
export class Zone {
  private static readonly known = new Map<string, Zone | undefined>();
  /** The wall times for which `offsets` hold. */
  private span = { from: 0, to: 0 };
  private offsets: [earlier: number, later: number] = [0, 0];
  private readonly offsetsByWallTime = new Map<number, [number, number]>();

  private constructor(private readonly name: string) {}

  /** Undefined for a name that is no zone. */
  static named(name: string): Zone | undefined {
    if (Zone.known.has(name)) return Zone.known.get(name);
    if (Zone.known.size > 1000) Zone.known.clear();
    let zone: Zone | undefined = new Zone(name);
    try {
      zone.instant(0);
    } catch {
      zone = undefined;
    }
    Zone.known.set(name, zone);
    return zone;
  }

  /** In the hour that autumn repeats it is the earlier instant, unless `previous` shows that the clock was already set back. */
  instant(wall: number, previous: number = 0): number {
    const { 0: earlier, 1: later } = this.instants(wall);
    return earlier < previous - MAX_DISORDER_IN_MS && later >= previous - MAX_DISORDER_IN_MS ? later : earlier;
  }

  /** The two are the same, except in the hour that autumn repeats. */
  instants(wall: number): [earlier: number, later: number] {
    if (!(wall >= this.span.from && wall < this.span.to) && this.name !== "UTC") this.moveTo(wall);
    return [wall - this.offsets[0], wall - this.offsets[1]];
  }

  /** Looking up is slow, and on most days the offset is the same from one midnight to the next. */
  private moveTo(wall: number): void {
    const day = floorTo(DAY, wall);
    const isSteady = new Set([...this.lookUp(day), ...this.lookUp(day + DAY - QUARTER_HOUR)]).size === 1;
    const length = isSteady ? DAY : QUARTER_HOUR;
    const from = floorTo(length, wall);
    this.offsets = this.lookUp(from);
    this.span = { from, to: from + length };
  }

  private lookUp(wall: number): [number, number] {
    const known = this.offsetsByWallTime.get(wall);
    if (known) return known;
    const plain = Temporal.PlainDateTime.from(new Date(wall).toISOString().slice(0, 19));
    const offset = (disambiguation: "compatible" | "later"): number =>
      wall - plain.toZonedDateTime(this.name, { disambiguation }).epochMilliseconds;
    const offsets: [number, number] = [offset("compatible"), offset("later")];
    this.offsetsByWallTime.set(wall, offsets);
    return offsets;
  }
}
