import { monthOf, offsetOf, timeOfDay, wallDay, yearOf } from "./clock-time.ts";

const DATE_AND_TIME =
  /^(?:[a-z]{3,9},? )??(\d{1,4}|[a-z]{3,9})[-/. ]{1,2}(\d\d?|[a-z]{3,9})[-/., ]{1,2}(\d{1,4})\.?(?:T|,? +|:)(\d\d?[:.][\d:.,]+(?:\s*[ap]\.? ?m\.?)?) ?(Z|UTC|[+-]\d\d:?\d\d)?$/i;

/** Words for AM and PM. Korean, Chinese and Japanese put them before the time. */
const BEFORE_NOON = /오전|上午|午前|(?<= )(a\.? ?m\.?|π\.?μ\.?|ص|SA|ÖÖ|dop\.|de\.|vm\.)(?= |$)/i;
const AFTER_NOON = /오후|下午|午後|(?<= )(p\.? ?m\.?|μ\.?μ\.?|م|CH|ÖS|odp\.|du\.|nm\.)(?= |$)/i;

export interface RegionalTime {
  /** Its wall time when the day comes first, and when the month does. NaN where that is no date. */
  dmy: number;
  mdy: number;
  /** Its wall time when the year comes first, if it can be read so and is three numbers of two digits, such as 26-03-14. */
  ymd?: number;
  /** How far ahead of UTC it says that it is. */
  offset: number | undefined;
  lacksSeconds?: boolean;
}

/** A date and time as regional settings write them: 5/10/2004 8:02:50 AM, 27.10.2021 19:27, 2017/11/18, 16-Sep-20, 2026-03-14 오후 3:00:00, or ISO. */
export function readRegionalTime(text: string): RegionalTime | undefined {
  const [, first = "", second = "", third = "", clock = "", zone] =
    DATE_AND_TIME.exec(text) ?? DATE_AND_TIME.exec(inEnglish(text.slice(0, 200))) ?? [];
  if (first !== last.first || second !== last.second || third !== last.third)
    last = { first, second, third, days: daysOf(first, second, third) };
  const sinceMidnight = timeOfDay(clock);
  const { dmy, mdy, ymd } = last.days;
  if (Number.isNaN(sinceMidnight) || (Number.isNaN(dmy) && Number.isNaN(mdy) && Number.isNaN(ymd))) return undefined;
  return {
    dmy: dmy + sinceMidnight,
    mdy: mdy + sinceMidnight,
    ymd: Number.isNaN(ymd) ? undefined : ymd + sinceMidnight,
    offset: zone === undefined ? undefined : offsetOf(zone),
    lacksSeconds: !/\d[:.]\d\d[:.]\d/.test(clock),
  };
}

/** Most times have the date of the one before. */
let last = { first: "", second: "", third: "", days: daysOf("", "", "") };

/** The midnight that a date's three parts mean in each order, or NaN. */
function daysOf(first: string, second: string, third: string): Record<"dmy" | "mdy" | "ymd", number> {
  const at = (year: string, month: string, day: string): number =>
    wallDay(commonEra(yearOf(year)), monthOf(month), Number(day));
  let [dmy, mdy] = [at(third, second, first), at(third, first, second)];
  if (/^\d{4}/.test(first)) dmy = mdy = at(first, second, third);
  else if (/^\D/.test(first)) dmy = mdy;
  else if (/^\D/.test(second)) mdy = dmy;
  const ymd = [first, second, third].every((part) => /^\d\d$/.test(part)) ? at(first, second, third) : Number.NaN;
  return { dmy, mdy, ymd };
}

/** Brings the marks and words of other regions into the form that DATE_AND_TIME reads. */
function inEnglish(text: string): string {
  const plain = text
    .replace(/[\u200E\u200F]/g, "")
    .replace(/\s+/g, " ")
    .replace(/(\d) ?[年년] ?(\d+) ?[月월] ?(\d+) ?[日일]/, "$1-$2-$3 ")
    .replace(/ (г\.|ч\.|klo|kl\.)(?= |$)/g, "");
  const half = BEFORE_NOON.test(plain) ? " AM" : AFTER_NOON.test(plain) ? " PM" : "";
  return plain.replace(BEFORE_NOON, " ").replace(AFTER_NOON, " ").trim() + half;
}

/** Thai settings count years from 543 BC. */
function commonEra(year: number): number {
  return year >= 2513 && year < 2700 ? year - 543 : year;
}
