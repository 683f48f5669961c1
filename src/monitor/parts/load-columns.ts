// What the pages about tables have in common.
import { html } from "hono/html";
import type { Span } from "../../base/spans.ts";
import { iso } from "../../base/time.ts";
import type { Condition } from "../../datasets/runs/filter.ts";
import { cellText } from "../../sql/cell.ts";
import type { ResultRow } from "../../sql/duckdb.ts";
import { bucketsOf, millisecondOf, unitFor } from "../buckets.ts";
import type { Content, Html } from "../markup.ts";
import type { PageRequest } from "../page-request.ts";
import { shownPeriod } from "../run-history.ts";
import { card, legend, nothingFound } from "./blocks.ts";
import { badge, whole } from "./cells.ts";
import { barChart, type Series } from "./charts.ts";
import type { Column } from "./table.ts";

const FINDINGS: Record<string, string> = { empty: "No rows", low: "Few rows", high: "Many rows", stopped: "Stopped" };

/** Millions of rows would not fit beside a chart. */
const ROUGH = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export function findingBadge(finding: unknown): Content {
  const words = FINDINGS[String(finding)];
  return words && badge(words, finding === "empty" || finding === "stopped" ? "bad" : "warn");
}

/** SQL for when a finding falls in the period. A table that stopped before the period began is still stopped. */
export function noticedIn({ period }: PageRequest, isStopped: string, time: string): string {
  return `if(${isStopped}, greatest(${time}, epoch_ms(${period.from})), ${time})`;
}

export function tableLink({ address }: PageRequest, row: ResultRow, period: object = {}): Html {
  const name = cellText(row.table_name);
  const label = cellText(row.table_label ?? name);
  const place = label === name ? {} : { place: cellText(row.table_place) };
  return html`<a href="${address.to("/table", { in: cellText(row.source), name, ...place, ...period })}">${label}</a>`;
}

export function rowsColumn(title: string, name: string, look: string = ""): Column {
  return { title, sort: `-${name}`, look: `number ${look}`, cell: (row) => whole(row[name]) };
}

/** The rows that some of table_loads wrote over time. Each bar leads to the same page for its time. */
export async function rowsCard(request: PageRequest, { sql, parameters }: Condition): Promise<Html> {
  const period = await shownPeriod(request);
  const unit = unitFor(period);
  const buckets = bucketsOf(period, unit, request.timezone);
  const found = await request.snapshot.rows(
    `select place, sum(written) as written, sum(unusual) as unusual
    from (
      select ${millisecondOf("started_at")} // 60000 as minute, sum(rows_written) as written, sum(rows_written) filter (finding is not null) as unusual
      from table_loads where status = 'Succeeded' and ${sql} group by minute
    )
    asof join (select unnest([${buckets.map(({ from }) => Math.floor(from / 60_000))}]) as minute, unnest(range(${buckets.length})) as place) using (minute)
    group by place`,
    parameters,
  );
  if (found.length === 0) return card("Rows written", nothingFound(request, "loads"));
  const rows = buckets.map((_, index) => found.find(({ place }) => place === index));
  const series: Series[] = [
    { name: "Rows", tone: "busy", values: rows.map((row) => Number(row?.written ?? 0) - Number(row?.unusual ?? 0)) },
    { name: "Rows of unusual loads", tone: "warn", values: rows.map((row) => Number(row?.unusual ?? 0)) },
  ];
  const href = ({ from, to }: Span): string => request.address.with({ from: iso(from), to: iso(to) });
  return card(
    `Rows written by ${unit}`,
    barChart({ buckets, series, href, format: (value) => ROUGH.format(value) }),
    legend(series.map(({ tone, name }) => [tone, name])),
  );
}
