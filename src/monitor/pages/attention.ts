// The lists of what needs attention. The overview shows the start of each, and each has a page with all of its rows.
import { html } from "hono/html";
import { digits, roughly } from "../../base/words.ts";
import { problemOf } from "../../notify/problem.ts";
import { cellText } from "../../sql/cell.ts";
import type { ResultRow } from "../../sql/duckdb.ts";
import type { Html } from "../markup.ts";
import { inScope, type Page, type PageRequest, samePeriod } from "../page-request.ts";
import { card, empty, heading } from "../parts/blocks.ts";
import { ago, badge, excerpt, pipelineLink, runHref, runLink, toMinute } from "../parts/cells.ts";
import { filterForm, periodPicker, sourceFields } from "../parts/forms.ts";
import { noticedIn } from "../parts/load-columns.ts";
import { SOURCE_COLUMN } from "../parts/run-columns.ts";
import { type Column, type Listing, orderBy, pagedTable, pageOf, TABLE_FILTERS, table } from "../parts/table.ts";
import { sourceNotices } from "../source-health.ts";
import { definitionHref } from "./definitions.ts";

const ROWS_ON_OVERVIEW = 6;

export interface AttentionList extends Pick<Listing, "defaultSort" | "thenBy"> {
  path: string;
  title: string;
  /** False for a list of how things stand now. */
  hasPeriod: boolean;
  sql(request: PageRequest): string;
  columns(request: PageRequest): Column[];
  /** What to say when the list is empty. */
  none(request: PageRequest): string | Promise<string>;
}

export const FAILING: AttentionList = {
  path: "/failing",
  title: "Failing now",
  hasPeriod: false,
  sql: ({ inSources }) => `from kept_attention where kind = 'failed' and ${inSources}`,
  defaultSort: "-happened_at",
  thenBy: "run_id, source",
  columns: (request) => [
    { title: "Pipeline", look: "name", cell: (row) => runLink(request, row) },
    SOURCE_COLUMN,
    { title: "Failed", sort: "-happened_at", cell: (row) => ago(request, row.happened_at) },
    {
      title: "Cause",
      look: "long",
      cell: ({ other_causes, detail }) =>
        excerpt(`${other_causes ? `1 of ${digits(Number(other_causes) + 1)} causes: ` : ""}${cellText(detail)}`),
    },
  ],
  none: () => "No pipeline's last finished run failed.",
};

export const NEW_ERRORS: AttentionList = {
  path: "/new-errors",
  title: "New kinds of error",
  hasPeriod: true,
  sql: (request) => `from kept_event_types where errors > 0 and ${inScope(request, "first_seen_at")}`,
  defaultSort: "-first_seen_at",
  thenBy: "signature, source, kind, origin",
  columns: (request) => [
    {
      title: "Error",
      look: "long",
      cell: (row) => html`<a href="${eventHref(request, row)}">${excerpt(row.signature)}</a>`,
    },
    {
      title: "Origin",
      look: "name quiet minor",
      cell: (row) => html`<span>${cellText(row.origin || row.source)}</span>`,
    },
    { title: "First seen", sort: "-first_seen_at", cell: (row) => ago(request, row.first_seen_at) },
    { title: "Times", sort: "-errors", look: "number", cell: (row) => digits(Number(row.errors)) },
  ],
  none: () => "No error was seen for the first time in this period.",
};

function eventHref({ address }: PageRequest, { source, kind, origin, signature }: ResultRow): string {
  return address.to("/events", {
    in: cellText(source),
    kind: cellText(kind),
    origin: cellText(origin),
    signature: cellText(signature),
    level: "errors",
  });
}

export const HUNG: AttentionList = {
  path: "/hung",
  title: "Hung runs",
  hasPeriod: false,
  sql: ({ inSources }) => `from kept_attention where kind = 'hung' and ${inSources}`,
  defaultSort: "-age_ms",
  thenBy: "run_id, source",
  columns: (request) => [
    { title: "Pipeline", look: "name", cell: (row) => runLink(request, row) },
    SOURCE_COLUMN,
    { title: "Running for", sort: "-age_ms", look: "number", cell: (row) => roughly(Number(row.age_ms)) },
    { title: "Usually within", look: "number", cell: (row) => (row.usual_ms ? roughly(Number(row.usual_ms)) : "–") },
  ],
  none: () => "No open run is taking far longer than usual.",
};

export const MISSED: AttentionList = {
  path: "/missed",
  title: "Missed runs",
  hasPeriod: true,
  sql: (request) => `from kept_attention where kind in ('missing', 'late') and ${inScope(request, "happened_at")}`,
  defaultSort: "-due_at",
  thenBy: "item, source",
  columns: (request) => [
    {
      title: "Pipeline",
      look: "name",
      cell: (row) => (row.run_id ? runLink(request, row) : pipelineLink(request, row, samePeriod(request))),
    },
    SOURCE_COLUMN,
    { title: "Due", sort: "-due_at", look: "time", cell: (row) => toMinute(request.local(row.due_at)) },
    { title: "Outcome", cell: (row) => badge(row.state) },
  ],
  none: async ({ snapshot, inSources, now }) =>
    (
      await snapshot.rows(
        `select 1 from (from base_occurrences union all by name from base_trigger_occurrences) where ${inSources} and due_at <= epoch_ms(${now}) limit 1`,
      )
    ).length > 0
      ? "No expected run in this period is known to be late, failed or missing."
      : 'No run has been due yet. Started triggers say which runs should happen, and so do "expectations" in runledger.json.',
};

export const UNUSUAL_LOADS: AttentionList = {
  path: "/unusual-loads",
  title: "Unusual loads",
  hasPeriod: true,
  sql: (request) =>
    `from kept_attention where kind = 'unusual-load' and ${inScope(request, noticedIn(request, "is_current = 1", "happened_at"))}`,
  defaultSort: "-happened_at",
  thenBy: "item, source",
  columns: (request) => [
    {
      title: "Table",
      look: "name",
      cell: (row) => html`<a href="${runHref(request, row.source, row.run_id)}">${cellText(row.subject)}</a>`,
    },
    SOURCE_COLUMN,
    { title: "Noticed", sort: "-happened_at", cell: (row) => ago(request, row.happened_at) },
    {
      title: "Finding",
      look: "long",
      cell: (row) => excerpt(problemOf(row, { ...request, urlOf: () => undefined }).detail),
    },
  ],
  none: () => "No load in this period was far from its usual.",
};

export const STOPPED_TRIGGERS: AttentionList = {
  path: "/stopped-triggers",
  title: "Stopped triggers",
  hasPeriod: false,
  sql: ({ inSources }) => `from kept_attention where kind = 'stopped-trigger' and ${inSources}`,
  defaultSort: "-happened_at",
  thenBy: "item, source",
  columns: (request) => [
    {
      title: "Trigger",
      look: "name",
      cell: (row) =>
        html`<a href="${definitionHref(request, { ...row, kind: "trigger", name: cellText(row.subject) }, {})}">${cellText(row.subject)}</a>`,
    },
    SOURCE_COLUMN,
    { title: "Stopped", sort: "-happened_at", cell: (row) => ago(request, row.happened_at) },
    { title: "Last fired", look: "time", cell: (row) => toMinute(request.local(row.last_fired_at)) },
  ],
  none: () => "No trigger that used to be started is known to be stopped.",
};

export const ATTENTION_LISTS = [FAILING, NEW_ERRORS, HUNG, MISSED, UNUSUAL_LOADS, STOPPED_TRIGGERS];

export interface Panel {
  total: number;
  /** The page with all of the rows. */
  href: string;
  card: Html;
}

/** @param isInDoubt keeps an empty list from reading as an all-clear, when the tables may lack something. */
export async function panelOf(request: PageRequest, list: AttentionList, isInDoubt: boolean): Promise<Panel> {
  const rows = await request.snapshot.rows(
    `select *, count(*) over () as total from (${list.sql(request)}) order by ${orderBy(list.defaultSort, list)} limit ${ROWS_ON_OVERVIEW}`,
  );
  const total = Number(rows[0]?.total ?? 0);
  const href = request.address.to(list.path, list.hasPeriod ? samePeriod(request) : {});
  const content = total > 0 ? table(list.columns(request), rows) : await emptyList(request, list, isInDoubt);
  return {
    total,
    href,
    card: card(list.title, content, total > rows.length && html`<a href="${href}">All ${digits(total)}</a>`),
  };
}

async function emptyList(request: PageRequest, list: AttentionList, isInDoubt: boolean): Promise<Html> {
  return empty(
    isInDoubt
      ? "None is known, but the tables may lack some. The top of this page says why."
      : await list.none(request),
  );
}

export function listPage(list: AttentionList): Page {
  return {
    filters: [...(list.hasPeriod ? ["from", "to"] : []), ...TABLE_FILTERS],
    defaultFrom: "7d",
    async render(request) {
      const { address, snapshot } = request;
      const listing = { ...list, columns: list.columns(request), pageSize: 50 };
      const rows = await pageOf(request, listing, list.sql(request));
      const notices = await sourceNotices(request);
      const grid =
        rows.length > 0
          ? pagedTable(request, listing, rows)
          : address.all("page")
            ? empty(html`The list ends before this page. <a href="${address.with({})}">Go to its start</a>`)
            : await emptyList(request, list, notices.length > 0 || snapshot.isInDoubt);
      const controls = [filterForm(request, sourceFields(request)), list.hasPeriod && periodPicker(request)];
      const above = html`<a href="${address.to("/", list.hasPeriod ? samePeriod(request) : {})}" data-back>Overview</a>`;
      return {
        title: list.title,
        body: html`${heading(list.title, controls, above)}${notices}<section class="card">${grid}</section>`,
      };
    },
  };
}
