// The parts of the configuration that the views use: labels, prices and expectations.
import { Cron } from "croner";
import * as z from "zod";
import { isTimezone, ZONE_FIX } from "../../base/period.ts";
import { DAY, MINUTE, parseDuration } from "../../base/time.ts";
import { METERS, RUNTIMES } from "./settings.ts";

const TEXT_FIX = "Use text of 1 to 250 characters.";
const text = z
  .string(TEXT_FIX)
  .min(1, TEXT_FIX)
  .max(250, TEXT_FIX)
  .transform((value) => value.toWellFormed());

export const labelsSchema = z
  .record(z.string().min(1).max(250), text, 'Use names with text values, such as { "team": "finance" }.')
  .refine((labels) => !("type" in labels), 'The label "type" is taken: every source has it.')
  .default({});

const DAY_FIX = "Use a day as YYYY-MM-DD.";
const day = z.iso.date(DAY_FIX);

const PRICE_FIX = "Use a number from 0 up, or null for a price that is not known.";
const pricesByRuntime = z.partialRecord(
  z.enum(RUNTIMES),
  z.number(PRICE_FIX).min(0, PRICE_FIX).nullable(),
  `Use prices by runtime: ${RUNTIMES.join(", ")}.`,
);
const priceList = Object.fromEntries(METERS.map((meter) => [meter, pricesByRuntime.optional()]));
const METER_FIX = `Use the meters ${METERS.join(", ")}.`;
const CURRENCY_FIX = "Use a currency's code of three capital letters, such as EUR.";

export const priceChangeSchema = z.strictObject({ from: day, ...priceList }, METER_FIX);
export const pricesSchema = z
  .strictObject(
    {
      ...priceList,
      currency: z
        .string(CURRENCY_FIX)
        .regex(/^[A-Z]{3}$/, CURRENCY_FIX)
        .optional(),
      changes: z
        .array(priceChangeSchema, 'Use a list such as [{ "from": "2027-01-01", "DataMovement": { "azure": 0.3 } }].')
        .refine(
          (changes) => new Set(changes.map(({ from }) => from)).size === changes.length,
          "Use one change for each day.",
        )
        .optional(),
    },
    `${METER_FIX} Put prices that start on a day into "changes".`,
  )
  .default({});

const SCHEDULE_FIX = 'Use cron\'s five fields, at most every five minutes: "0 2 * * MON-FRI" is 02:00 on weekdays.';

function isSchedule(schedule: string): boolean {
  try {
    const times = new Cron(schedule, { utcOffset: 0 }).nextRuns(62, new Date(0)).map(Number);
    return (
      schedule.trim().split(/\s+/).length === 5 &&
      times.length > 0 &&
      times.every((time, index) => time - (times[index - 1] ?? Number.NEGATIVE_INFINITY) >= 5 * MINUTE)
    );
  } catch {
    return false;
  }
}

const DEADLINE_FIX = 'Use how long after its due time the run should have succeeded, such as "90m" or "4h".';

export const retiredTableSchema = z.strictObject({
  source: z.string('Use a name from "sources".'),
  table: text,
  on: day,
});

export const expectationSchema = z.strictObject({
  source: z.string('Use a name from "sources".'),
  pipeline: text,
  name: text.optional(),
  schedule: z.string(SCHEDULE_FIX).refine(isSchedule, SCHEDULE_FIX),
  timezone: z.string(ZONE_FIX).refine(isTimezone, ZONE_FIX).default("UTC"),
  deadline: z
    .string(DEADLINE_FIX)
    .transform((value) => parseDuration(value) ?? 0)
    .refine((ms) => ms > 0 && ms <= 45 * DAY, DEADLINE_FIX),
  skip: z.array(day, `Use a list. ${DAY_FIX}`).default([]),
  from: day.refine((value) => value >= "2018", "Use a day from 2018 on.").optional(),
  until: day.optional(),
});
