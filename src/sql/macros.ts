// The few things that T-SQL and DuckDB write differently. Everything else in queries/ is the same text on both.

import { RunledgerError } from "../base/errors.ts";
import { iso, MINUTE } from "../base/time.ts";
import { literal } from "./duckdb.ts";
import { USUAL_MACROS } from "./usual.ts";

export type Macros = Record<string, (...operands: string[]) => string>;

export interface Dialect {
  macros: Macros;
  text(value: string): string;
  time(time: number): string;
}

/** An idle source is recorded every hour, so a longer silence than this means that collecting or publishing has stopped. */
export const STALE_AFTER_MS = 90 * MINUTE;

const CONSTANTS: Macros = {
  ...USUAL_MACROS,
  stale_after_ms: () => String(STALE_AFTER_MS),
  // Two columns of every total over run_costs.
  incomplete_runs: () => "count(*) - sum(is_complete) as incomplete_runs",
  is_lower_bound: () => "1 - min(is_complete) as is_lower_bound",
};

export function duckDbDialect(now: number): Dialect {
  const time = (value: number): string => `timestamp '${iso(value).slice(0, -1)}'`;
  return {
    time,
    text: literal,
    macros: {
      ...CONSTANTS,
      now: () => time(now),
      add_days: (moment, days) => `(${moment} + to_days(${days}))`,
      add_hours: (moment, hours) => `(${moment} + to_hours(${hours}))`,
      ms_between: (from, to) => `datediff('millisecond', ${from}, ${to})`,
      month_of: (day) => `cast(date_trunc('month', ${day}) as date)`,
      make_date: (year, month, day) => `make_date(${year}, ${month}, ${day})`,
      percentile: (fraction, value) => `quantile_cont(${value}, ${fraction})`,
      json_text: (json, path) => `json_extract_string(${json}, ${path})`,
      has_mask: (text) => `(contains(${text}, '***') and regexp_matches(${text}, '(^|[^*])[*]{3}([^*]|$)'))`,
    },
  };
}

export const T_SQL: Dialect = {
  time: (value) => `cast('${iso(value).slice(0, -1)}' as datetime2(6))`,
  // A line break is spelt out: after a backslash it would vanish, and before GO it would end a script's batch.
  text: (value) =>
    value
      .split(/([\r\n])/)
      .map((part, index) => (index % 2 ? `nchar(${part.charCodeAt(0)})` : `N${literal(part)}`))
      .join(" + "),
  macros: {
    ...CONSTANTS,
    now: () => "sysutcdatetime()",
    add_days: (moment, days) => `dateadd(day, ${days}, ${moment})`,
    add_hours: (moment, hours) => `dateadd(hour, ${hours}, ${moment})`,
    ms_between: (from, to) => `datediff_big(millisecond, ${from}, ${to})`,
    month_of: (day) => `datefromparts(year(${day}), month(${day}), 1)`,
    make_date: (year, month, day) => `datefromparts(${year}, ${month}, ${day})`,
    percentile: (fraction, value) => `percentile_cont(${fraction}) within group (order by ${value})`,
    json_text: (json, path) => `json_value(${json}, ${path})`,
    has_mask: (text) => `concat(' ', ${text}, ' ') like '%[^*]***[^*]%'`,
  },
};

/** The tokens that matter for macros. Strings, quoted names and comments are matched whole, so that nothing inside them counts. */
const TOKEN = /'(?:[^']|'')*'|"[^"]*"|--.*|\/\*[\s\S]*?\*\/|\{\{\s*\w+\s*\(?|\)?\s*\}\}|[(),]/g;

/** SQL without its comments, and with its strings emptied. */
export function codeOnly(sql: string): string {
  return sql.replace(TOKEN, (token) => (token.startsWith("'") ? "''" : /^(--|\/\*)/.test(token) ? " " : token));
}

/** The same for two texts of SQL that differ only in comments, indentation and line breaks. */
export function withoutComments(sql: string): string {
  return sql
    .replace(TOKEN, (token) => (/^(--|\/\*)/.test(token) ? "" : token))
    .replace(/\s*\n\s*/g, " ")
    .trim();
}

/** Replaces each {{name}} and {{name(operands)}}, in one pass, so that nothing a macro gives is expanded again. */
export function expand(sql: string, macros: Macros): string {
  const open = [{ name: "", operands: [""], depth: 0 }];
  const write = (text: string): void => {
    const { operands } = open.at(-1) as (typeof open)[number];
    operands[operands.length - 1] += text;
  };
  let at = 0;
  for (const { 0: token, index } of sql.matchAll(TOKEN)) {
    write(sql.slice(at, index));
    at = index + token.length;
    const call = open.at(-1) as (typeof open)[number];
    const name = /^\{\{\s*(\w+)/.exec(token)?.[1];
    if (name) open.push({ name, operands: [""], depth: 0 });
    else if (open.length > 1 && /^\)?\s*\}\}$/.test(token))
      write(callMacro(macros, open.pop()?.name ?? "", call.operands));
    else if (open.length > 1 && token === "," && call.depth === 0) call.operands.push("");
    else {
      call.depth += Number(token === "(") - Number(token === ")");
      write(token);
    }
  }
  if (open.length > 1) throw new RunledgerError("USAGE", `{{${open.at(-1)?.name} is never closed.`);
  return open[0]?.operands[0] + sql.slice(at);
}

function callMacro(macros: Macros, name: string, written: string[]): string {
  const operands = written.map((operand) => operand.trim()).filter(Boolean);
  const macro = Object.hasOwn(macros, name) ? macros[name] : undefined;
  if (macro?.length === operands.length) return macro(...operands);
  throw new RunledgerError(
    "USAGE",
    macro
      ? `{{${name}}} takes ${macro.length} operands.`
      : `There is no macro {{${name}}}. There are: ${Object.keys(macros).join(", ")}.`,
  );
}
