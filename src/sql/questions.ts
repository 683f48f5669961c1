import { RunledgerError } from "../base/errors.ts";
import { END_OF_TIME } from "../base/period.ts";
import type { Span } from "../base/spans.ts";
import { DAY, floorTo } from "../base/time.ts";
import { tagsOf, type View } from "./catalog.ts";
import { likePattern } from "./like.ts";
import { codeOnly, type Dialect, expand, type Macros } from "./macros.ts";
import { namesObject } from "./object-names.ts";

/** What the command line narrows a question with. */
export interface QuestionFilter {
  period?: Span;
  sources?: string[];
  value?: string;
}

/** How many days back a question looks when it is given neither a period nor a value. */
export function defaultDays(question: View): number | undefined {
  const tag = tagsOf(question).from;
  return tag ? Number.parseInt(tag, 10) : undefined;
}

/** What a reader of the answer should know about the period that it covers. */
export function periodNotes(question: View, { period, value }: QuestionFilter): string[] {
  const days = period || value !== undefined ? undefined : defaultDays(question);
  const cutsADay = period !== undefined && (period.from % DAY > 0 || period.to % DAY > 0);
  return [
    ...(days ? [`This is for the last ${days} days. --from and --to choose another period.`] : []),
    ...(cutsADay && /\{\{\s*in_days/.test(codeOnly(question.sql))
      ? ["This counts by UTC day, so it takes in the whole of the period's first and last day."]
      : []),
  ];
}

/**
 * A condition for both engines: the column equals the pattern without regard to case, and * stands for any text.
 * @param text turns a value into SQL, as a literal or as a bound parameter.
 */
export function matchesPattern(column: string, pattern: string, text: (value: string) => string): string {
  if (!pattern.includes("*")) return `lower(${column}) = lower(${text(pattern)})`;
  return `lower(${column}) like lower(${text(likePattern(pattern))}) escape '!'`;
}

/** A query's text for one engine. Values become literals, escaped for that engine, so they stay text. */
export function renderQuery(query: View, dialect: Dialect, narrowing: QuestionFilter, now: number): string {
  const { sources, value } = narrowing;
  const days = value === undefined ? defaultDays(query) : undefined;
  const period = narrowing.period ?? (days ? { from: now - days * DAY, to: END_OF_TIME } : undefined);
  const between = (column: string, span: Span | undefined): string =>
    span ? `(${column} >= ${dialect.time(span.from)} and ${column} < ${dialect.time(span.to)})` : "1 = 1";
  const filters: Macros = {
    in_period: (column) => between(column, period),
    in_days: (column) => between(column, period && { ...period, from: floorTo(DAY, period.from) }),
    period_start: (otherwise) => (period && period.from > 0 ? dialect.time(period.from) : otherwise),
    period_end: (otherwise) => (period && period.to < END_OF_TIME ? dialect.time(period.to) : otherwise),
    in_sources: (column) => (sources ? `${column} in (${sources.map(dialect.text).join(", ")})` : "1 = 1"),
    matches: (column) => (value === undefined ? "1 = 1" : matchesPattern(column, value, dialect.text)),
    // As in "show", the first six or more characters of an id are enough.
    matches_id: (column) =>
      value === undefined ? "1 = 1" : matchesPattern(column, value.replace(/^[^*]{6,}$/, "$&*"), dialect.text),
    matches_pair: (name, text) =>
      value?.includes("=")
        ? matchesPattern(`concat(${name}, '=', ${text})`, value.replace(/\s*=\s*/, "="), dialect.text)
        : "1 = 0",
    names_table: (column) => (value === undefined ? "1 = 1" : namesObject(column, value, dialect.text)),
  };
  const ignored = [
    narrowing.period &&
      !/\{\{\s*(in_period|in_days|period_start|period_end)/.test(codeOnly(query.sql)) &&
      "--from or --to",
    sources && !/\{\{\s*in_sources/.test(codeOnly(query.sql)) && "--source or --label",
    value !== undefined && !/\{\{\s*(matches|names_table)/.test(codeOnly(query.sql)) && `a value such as "${value}"`,
  ].find(Boolean);
  if (ignored)
    throw new RunledgerError("USAGE", `${query.name} does not take ${ignored}.`, {
      hint: "Put SQL in quotes, and narrow it with WHERE.",
    });
  return expand(query.sql, { ...dialect.macros, ...filters });
}
