import { RunledgerError } from "../base/errors.ts";
import type { Span } from "../base/spans.ts";
import { DAY, floorTo } from "../base/time.ts";
import { tagsOf, type View } from "./catalog.ts";
import { codeOnly, type Dialect, expand, type Macros } from "./macros.ts";

/** What the command line narrows a question with. */
export interface Narrowing {
  period?: Span;
  sources?: string[];
  value?: string;
}

/** How many days back a question looks when it is given neither a period nor a value. */
export function defaultDays(question: View): number | undefined {
  const tag = tagsOf(question).from;
  return tag ? Number.parseInt(tag, 10) : undefined;
}

/** A query's text for one engine. Values become literals, escaped for that engine, so they stay text. */
export function renderQuery(query: View, dialect: Dialect, narrowing: Narrowing, now: number): string {
  const { sources, value } = narrowing;
  const days = value === undefined ? defaultDays(query) : undefined;
  const period = narrowing.period ?? (days ? { from: now - days * DAY, to: now + DAY } : undefined);
  const between = (column: string, span: Span | undefined): string =>
    span ? `(${column} >= ${dialect.time(span.from)} and ${column} < ${dialect.time(span.to)})` : "1 = 1";
  const filters: Macros = {
    in_period: (column) => between(column, period),
    in_days: (column) => between(column, period && { ...period, from: floorTo(DAY, period.from) }),
    in_sources: (column) => (sources ? `${column} in (${sources.map(dialect.text).join(", ")})` : "1 = 1"),
    matches: (column) => (value === undefined ? "1 = 1" : `lower(${column}) = lower(${dialect.text(value)})`),
  };
  const ignored = [
    narrowing.period && !/\{\{\s*in_(period|days)/.test(codeOnly(query.sql)) && "--from or --to",
    sources && !/\{\{\s*in_sources/.test(codeOnly(query.sql)) && "--source",
    value !== undefined && !/\{\{\s*matches/.test(codeOnly(query.sql)) && `a value such as "${value}"`,
  ].find(Boolean);
  if (ignored)
    throw new RunledgerError("USAGE", `${query.name} does not take ${ignored}.`, {
      hint: "Put SQL in quotes, and narrow it with WHERE.",
    });
  return expand(query.sql, { ...dialect.macros, ...filters });
}
