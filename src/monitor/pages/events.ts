// The event cube. `period` drills from years to a day; `in`, `kind`, `origin` and `signature` drill down to one
// event. `in` is the origin's source. Unlike the filter `source`, it does not follow the user to other pages.

import { html } from "hono/html";
import { RunledgerError } from "../../base/errors.ts";
import { END_OF_TIME } from "../../base/period.ts";
import type { Span } from "../../base/spans.ts";
import { DAY, dayOf } from "../../base/time.ts";
import { digits } from "../../base/words.ts";
import { originKey } from "../../datasets/event-counts.ts";
import type { Condition } from "../../datasets/runs/filter.ts";
import { cellText } from "../../sql/cell.ts";
import type { ResultRow } from "../../sql/duckdb.ts";
import type { Changes } from "../address.ts";
import { bucketsOf, type Unit, unitFor } from "../buckets.ts";
import type { Content, Html } from "../markup.ts";
import type { Page, PageRequest } from "../page-request.ts";
import { card, empty, heading, legend, tiles } from "../parts/blocks.ts";
import { excerpt, timeOf, whole } from "../parts/cells.ts";
import { barChart, type Series } from "../parts/charts.ts";
import { filterForm, sourceFields } from "../parts/forms.ts";
import { SOURCE_COLUMN } from "../parts/run-columns.ts";
import { type Column, pagedTable, pageOf, TABLE_FILTERS } from "../parts/table.ts";
import { eventCard, runsWithError } from "./event-details.ts";

const COUNTS = { errors: "Errors", warnings: "Warnings", events: "All events", firsts: "New kinds" };
const SUMS = Object.keys(COUNTS).map((name) => `sum(${name}) as ${name}`);

/** What each level counts, and which of COUNTS it shows. */
const LEVELS = {
  errors: { counted: "errors", shown: ["errors", "firsts"] },
  warnings: { counted: "errors + warnings", shown: ["errors", "warnings", "firsts"] },
  all: { counted: "events", shown: Object.keys(COUNTS) },
};

function levelOf({ address }: PageRequest): (typeof LEVELS)["all"] {
  return LEVELS[address.choice("level", ["errors", "warnings"]) ?? "all"];
}

function countsShown(request: PageRequest): [name: string, label: string][] {
  return Object.entries(COUNTS).filter(([name]) => levelOf(request).shown.includes(name));
}

export const events: Page = {
  filters: ["period", "in", "kind", "origin", "signature", "level", ...TABLE_FILTERS],
  async render(request) {
    const { address } = request;
    const period = address.matching(
      "period",
      /^\d{4}(-\d\d){0,2}$/,
      "Use a year, a month or a day: 2027, 2027-01 or 2027-01-31.",
    );
    const days = daysOf(period);
    const [source, kind, origin = "", signature] = ["in", "kind", "origin", "signature"].map((name) =>
      address.one(name),
    );
    const conditions = [
      request.inSources,
      source && "source = $source",
      kind && `kind = $kind and ${originKey("origin")} = ${originKey("cast($origin as varchar)")}`,
      signature && "signature = $signature",
    ];
    const slice = {
      sql: conditions.filter(Boolean).join(" and "),
      parameters: { ...(source && { source }), ...(kind && { kind, origin }), ...(signature && { signature }) },
    };
    const counted = {
      ...slice,
      sql: `${slice.sql} and ${levelOf(request).counted} > 0`,
    };
    const inDays = {
      ...counted,
      sql: `${counted.sql} and event_date >= epoch_ms(${days.from}) and event_date < epoch_ms(${days.to})`,
    };
    const daily = await request.snapshot.rows(
      `select event_date, ${SUMS} from kept_daily_events where ${counted.sql} group by all order by event_date`,
      slice.parameters,
    );
    const within = daily.filter(({ event_date }) => timeOf(event_date) >= days.from && timeOf(event_date) < days.to);
    const figures = countsShown(request).map(([name, label]) => ({ label, value: digits(sumOf(within, name)) }));
    const form = filterForm(request, [
      ...sourceFields(request),
      {
        name: "level",
        label: "All levels",
        resets: ["sort"],
        choices: [
          ["errors", "Errors"],
          ["warnings", "Errors and warnings"],
        ],
      },
    ]);
    const content =
      within.length === 0
        ? html`<section class="card">${empty(html`No events here. They are failed runs, and the logs that <code>runledger import</code> adds.`)}</section>`
        : [
            chartCard(request, within, period),
            signature ? await eventCard(request, slice) : await breakdown(request, inDays, kind),
            signature && kind === "pipeline" && (await runsWithError(request, slice, days)),
          ];
    return {
      title: "Log events",
      body: html`${heading("Log events", form)}${trails(request, period, daily)}${tiles(figures)}${content}`,
    };
  },
};

function daysOf(period: string | undefined): Span {
  if (!period) return { from: 0, to: END_OF_TIME };
  const from = Date.parse(period);
  if (!(from >= 0) || !dayOf(from).startsWith(period))
    throw new RunledgerError("USAGE", `period is "${period}", which is not a date from 1970 on.`);
  const unit = (["year", "month", "day"] as const)[period.split("-").length - 1] as Unit;
  return bucketsOf({ from, to: from + 367 * DAY }, unit, "UTC")[0] as Span;
}

function sumOf(rows: ResultRow[], name: string): number {
  return rows.reduce((sum, row) => sum + Number(row[name]), 0);
}

/** Two breadcrumbs: year, month and day, with buttons for the next level down; and origin and event. */
function trails({ address }: PageRequest, period: string | undefined, daily: ResultRow[]): Html {
  const step = (words: string, changes: Changes): Html =>
    html`<a href="${address.with(changes)}">${excerpt(words)}</a>`;
  const above = [4, 7, 10]
    .filter((length) => length <= (period?.length ?? 0))
    .map((length) => period?.slice(0, length) ?? "");
  const days = daily.map((row) => cellText(row.event_date)).filter((day) => day.startsWith(period ?? ""));
  const below = above.length < 2 ? [...new Set(days.map((day) => day.slice(0, period ? 7 : 4)))] : [];
  const [kind, origin, signature] = ["kind", "origin", "signature"].map((name) => address.one(name));
  const top = { signature: undefined, sort: undefined };
  return html`<div class="trails"><nav class="trail" aria-label="Time">${step("All time", { period: undefined })}${above.map((each) => step(each, { period: each }))}
<span class="next">${below.map((each) => html`<a class="button" href="${address.with({ period: each })}">${each}</a>`)}</span></nav>
<nav class="trail" aria-label="Origin">${step("All origins", { ...top, in: undefined, kind: undefined, origin: undefined })}${kind && step(origin ?? kind, top)}${signature && step(signature, {})}</nav></div>`;
}

function chartCard(request: PageRequest, daily: ResultRow[], period: string | undefined): Content {
  if (period?.length === 10) return undefined;
  const span = period
    ? daysOf(period)
    : { from: timeOf(daily[0]?.event_date), to: timeOf(daily.at(-1)?.event_date) + DAY };
  const unit = unitFor(span, ["day", "month"]);
  const buckets = bucketsOf(span, unit, "UTC");
  const sums = (name: string): number[] =>
    buckets.map((bucket) =>
      sumOf(
        daily.filter((row) => cellText(row.event_date).startsWith(bucket.name)),
        name,
      ),
    );
  const [errors, warnings] = [sums("errors"), sums("warnings")];
  const others = sums("events").map((all, index) => all - (errors[index] ?? 0) - (warnings[index] ?? 0));
  const byCount: Record<string, Series> = {
    errors: { name: "Errors", tone: "bad", values: errors },
    warnings: { name: "Warnings", tone: "warn", values: warnings },
    events: { name: "Other", tone: "plain", values: others },
  };
  const series = levelOf(request).shown.flatMap((name) => byCount[name] ?? []);
  const chart = barChart({
    buckets,
    series,
    format: digits,
    href: ({ name }) => request.address.with({ period: name }),
  });
  return card(`Events by UTC ${unit}`, chart, legend(series.map(({ tone, name }) => [tone, name])));
}

/** The origins, or the events of one. */
async function breakdown(
  request: PageRequest,
  { sql, parameters }: Condition,
  kind: string | undefined,
): Promise<Html> {
  const keys = ["source", "kind", "origin", ...(kind ? ["signature"] : [])];
  const href = (row: ResultRow): string =>
    request.address.with({
      ...Object.fromEntries(keys.map((key) => [key === "source" ? "in" : key, cellText(row[key])])),
      sort: undefined,
    });
  const name = kind ? "signature" : "origin";
  const columns: Column[] = [
    {
      title: kind ? "Event" : "Origin",
      sort: name,
      look: "long",
      cell: (row) => html`<a href="${href(row)}">${excerpt(row[name] || "(none)")}</a>`,
    },
    { title: "Kind", sort: "kind", look: "quiet minor", cell: (row) => cellText(row.kind) },
    SOURCE_COLUMN,
    ...countsShown(request).map(([count, title]) => ({
      title,
      sort: `-${count}`,
      look: "number",
      cell: (row: ResultRow) => whole(row[count]),
    })),
  ];
  const listing = { columns, defaultSort: "-errors", thenBy: `events desc, ${keys}`, pageSize: 50 };
  const rows = await pageOf(
    request,
    listing,
    `select ${keys}, ${SUMS} from kept_daily_events where ${sql} group by all`,
    parameters,
  );
  return card(
    kind ? "Events" : "Origins",
    rows.length > 0 ? pagedTable(request, listing, rows) : empty("The list ends before this page."),
  );
}
