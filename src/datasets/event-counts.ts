// The event cube, which counts the events of every dataset by day and kind.
import { SOURCE, type Table } from "../sql/table.ts";
import { type Derivation, derivedQuery } from "../tables/derive.ts";

export const SIGNATURE = ["name", "The kind of event. It is the same each time the event recurs."] as const;

/** SQL that is equal for two spellings of one origin, as in the view event_facts. Only the paths of PHP files heed case. */
export const originKey = (origin: string): string => `if(kind = 'php', ${origin}, lower(${origin}))`;

const eventCounts: Table = {
  name: "event_counts",
  description:
    "The events of each day and signature, counted for each file of the tables that they are in. Use daily_events, which adds them up.",
  columns: {
    source: SOURCE,
    event_date: ["date", "The UTC day."],
    kind: ["id", "pipeline, web, php, windows, or the name of another format's view."],
    origin: ["name", "Where it arose: the pipeline, the web site, the PHP file, the Windows provider, or the server."],
    signature: SIGNATURE,
    errors: [
      "bigint",
      "How many were errors. That counts each different cause of a pipeline incident, HTTP statuses from 500, PHP's fatal and parse errors, and Windows' critical and error events and failed audits.",
    ],
    warnings: ["bigint", "How many were warnings, including HTTP statuses from 400 to 499."],
    informations: [
      "bigint",
      "How many were only information: other HTTP statuses, PHP's notices, deprecations and plain text, and Windows' information events and successful audits.",
    ],
    unclassified: ["bigint", "Events whose level is missing or not known."],
    first_at: ["time", "When the first happened."],
    last_at: ["time", "When the last happened."],
    example: ["text", "The start of one of their messages."],
  },
  order: ["event_date", "kind", "origin", "signature"],
  addedUp: `select source, event_date, kind, origin, signature, sum(errors), sum(warnings), sum(informations), sum(unclassified),
    min(first_at), max(last_at), min(example) from rows group by all`,
};

/** Counts a table's rows in the cube. queries/derived/events_of_TABLE.sql says what event each row is. */
export function eventCountsOf(table: Table): Derivation {
  const events = (): string => derivedQuery(`events_of_${table.name}`);
  const sql = (): string =>
    `with events as not materialized (\n${events()}\n) from (\n${derivedQuery(eventCounts.name)}\n)`;
  // The counts of a table that is not sorted are not sorted either. For logs that would double the time of counting.
  const to = table.order.length > 0 ? eventCounts : { ...eventCounts, order: [] };
  return { to, from: [table], sql, tag: table.name };
}
