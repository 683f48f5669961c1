import { html } from "hono/html";
import { digits } from "../../base/words.ts";
import type { Condition } from "../../datasets/runs/filter.ts";
import type { Parameters, ResultRow } from "../../sql/duckdb.ts";
import type { Address } from "../address.ts";
import type { Content, Html } from "../markup.ts";
import type { PageRequest } from "../page-request.ts";

export const TABLE_FILTERS = ["sort", "page"];

export interface Column {
  title: Content;
  cell(row: ResultRow): Content;
  /**
   * Classes. number: aligned right. name: wraps, and its cell must be an element. long: takes the room that is left.
   * minor: left out of a narrow window.
   */
  look?: string;
  /** The column of the query that it sorts by. With "-" in front, the greatest come first. */
  sort?: string;
}

export function table(columns: Column[], rows: ResultRow[], header: (column: Column) => Html = plainHeader): Html {
  return html`<div class="scroll"><table><thead><tr>${columns.map(header)}</tr></thead><tbody>${rows.map(
    (row) => html`<tr>${columns.map(({ cell, look }) => html`<td class="${look}">${cell(row)}</td>`)}</tr>\n`,
  )}</tbody></table></div>`;
}

function plainHeader({ title, look }: Column): Html {
  return html`<th class="${look}">${title}</th>`;
}

export interface Listing {
  columns: Column[];
  /** One of the columns' sorts, or its opposite. */
  defaultSort: string;
  /** Settles the order of rows that the sort leaves equal, so that none is on two pages. */
  thenBy: string;
  /** For a sort that goes by another column than the one that it names. */
  sortColumns?: Record<string, string>;
  pageSize: number;
}

const opposite = (sort: string): string => (sort.startsWith("-") ? sort.slice(1) : `-${sort}`);

function sortOf(address: Address, { columns, defaultSort }: Listing): string {
  const sorts = columns.flatMap(({ sort }) => (sort ? [sort, opposite(sort)] : []));
  return address.choice("sort", sorts) ?? defaultSort;
}

function rowsBefore(address: Address, { pageSize }: Listing): number {
  return (Number(address.matching("page", /^[1-9]\d{0,6}$/, "Use a whole number from 1 up.") ?? 1) - 1) * pageSize;
}

/** The order that the URL asks for, in SQL. */
export function orderOf(address: Address, listing: Listing): string {
  return orderBy(sortOf(address, listing), listing);
}

export function orderBy(sort: string, { thenBy, sortColumns = {} }: Pick<Listing, "thenBy" | "sortColumns">): string {
  const name = sort.replace(/^-/, "");
  return `${sortColumns[name] ?? name}${name === sort ? "" : " desc"} nulls last, ${thenBy}`;
}

/** The rows of the page that the URL asks for. Each has the `total` of all pages. */
export function pageOf(
  request: PageRequest,
  listing: Listing,
  sql: string,
  parameters?: Parameters,
): Promise<ResultRow[]> {
  return request.snapshot.rows(
    `with listed as materialized (${sql})
    select *, (select count(*) from listed) as total from listed
    order by ${orderOf(request.address, listing)} limit ${listing.pageSize} offset ${rowsBefore(request.address, listing)}`,
    parameters,
  );
}

/**
 * The same for millions of rows. It sorts only the sort's columns, and then reads whole rows for the page's days.
 * The rows have a `run_date`, and a `row_key` that tells them apart and ends the listing's `thenBy`.
 * @param whole is a SELECT of all rows, with all their columns.
 */
export async function pageOfMany(
  request: PageRequest,
  listing: Listing,
  { sql, parameters }: Condition,
  whole: string,
): Promise<ResultRow[]> {
  const keys = new Set(["run_date", ...(orderOf(request.address, listing).match(/(?<=^|, )\w+/g) ?? [])]);
  const found = await pageOf(request, listing, `select ${[...keys]} from (${sql})`, parameters);
  if (found.length === 0) return [];
  const days = new Set(found.map(({ run_date }) => `date '${run_date}'`));
  const ids = `cast([${found.map(({ row_key }) => row_key)}] as ubigint[])`;
  return request.snapshot.rows(
    `select *, ${found[0]?.total} as total from (${whole})
    where run_date in (${[...days]}) and list_contains(${ids}, row_key) order by list_position(${ids}, row_key)`,
  );
}

/** A column for `pageOfMany`. A million numbers sort in much less time and memory than a million ids. */
export function rowKey(id: string): string {
  return `hash(source, ${id}) as row_key`;
}

/** One page of a listing, with headers that sort it. */
export function pagedTable({ address }: PageRequest, listing: Listing, rows: ResultRow[], more?: Content): Html {
  const current = sortOf(address, listing);
  const header = (column: Column): Html => {
    const { title, look, sort } = column;
    if (!sort) return plainHeader(column);
    const isCurrent = current === sort || current === opposite(sort);
    const direction = isCurrent ? (current.startsWith("-") ? "descending" : "ascending") : "none";
    return html`<th class="${look}" aria-sort="${direction}"><a href="${address.with({ sort: isCurrent ? opposite(current) : sort })}">${title}</a></th>`;
  };
  const [before, total] = [rowsBefore(address, listing), Number(rows[0]?.total)];
  const page = before / listing.pageSize + 1;
  const step = (isThere: boolean, rel: string, to: number, words: string): Content =>
    isThere &&
    html`<a class="button" rel="${rel}" href="${address.with({ page: to > 1 ? to : undefined })}">${words}</a>`;
  return html`${table(listing.columns, rows, header)}<div class="pager"><span>${digits(before + 1)}–${digits(before + rows.length)} of ${digits(total)}</span>
${more}${step(page > 1, "prev", page - 1, "Previous")}${step(before + rows.length < total, "next", page + 1, "Next")}</div>`;
}
