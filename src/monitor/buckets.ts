// Cuts a period into the hours, days, weeks, months or years of a time zone.
import { Temporal } from "temporal-polyfill";
import type { Span } from "../base/spans.ts";
import { DAY, HOUR } from "../base/time.ts";

export type Unit = "hour" | "day" | "week" | "month" | "year";

export interface Bucket extends Span {
  /** Its name in the zone, such as 2027-01-31. */
  name: string;
  /** The same for an axis. */
  tick: string;
}

const LENGTHS: Record<Unit, number> = { hour: HOUR, day: DAY, week: 7 * DAY, month: 31 * DAY, year: 366 * DAY };
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const MOST_BUCKETS = 100;

/** SQL for the millisecond in which a time lies. epoch_ms rounds, which can put a run after its own bar's period. */
export const millisecondOf = (time: string): string => `(epoch_us(${time}) // 1000)`;

/** The smallest of the units that does not crowd a chart. */
export function unitFor({ from, to }: Span, units: Unit[] = ["hour", "day", "week", "month"]): Unit {
  return units.find((unit) => (to - from) / LENGTHS[unit] <= MOST_BUCKETS) ?? "year";
}

/** The first and the last are cut to the period. */
export function bucketsOf(period: Span, unit: Unit, timezone: string): Bucket[] {
  const buckets: Bucket[] = [];
  let start = startOf(Temporal.Instant.fromEpochMilliseconds(period.from).toZonedDateTimeISO(timezone), unit);
  while (start.epochMilliseconds < period.to) {
    const next = start.add({ [`${unit}s`]: 1 });
    // In some zones a day now and then has no midnight.
    const end = unit === "hour" ? next : next.startOfDay();
    buckets.push({
      from: Math.max(period.from, start.epochMilliseconds),
      to: Math.min(period.to, end.epochMilliseconds),
      ...namesOf(start, unit),
    });
    start = end;
  }
  return buckets;
}

function startOf(time: Temporal.ZonedDateTime, unit: Unit): Temporal.ZonedDateTime {
  if (unit === "hour") return time.round({ smallestUnit: "hour", roundingMode: "floor" });
  const daysIn = { day: 1, week: time.dayOfWeek, month: time.day, year: time.dayOfYear }[unit];
  return time.subtract({ days: daysIn - 1 }).startOfDay();
}

function namesOf(start: Temporal.ZonedDateTime, unit: Unit): Pick<Bucket, "name" | "tick"> {
  const [day = "", time = ""] = start.toPlainDateTime().toString({ smallestUnit: "minute" }).split("T");
  const month = MONTHS[start.month - 1];
  const dayTick = `${start.day} ${month}`;
  // When daylight saving ends, two hours in a row have the same time.
  const isRepeated = [-1, 1].some((hours) => start.add({ hours }).hour === start.hour);
  return {
    hour: { name: `${day} ${time}${isRepeated ? ` ${start.offset}` : ""}`, tick: start.hour === 0 ? dayTick : time },
    day: { name: day, tick: dayTick },
    week: { name: `Week from ${day}`, tick: dayTick },
    month: { name: day.slice(0, 7), tick: `${month} ${start.year}` },
    year: { name: day.slice(0, 4), tick: day.slice(0, 4) },
  }[unit];
}
