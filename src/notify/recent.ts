// SQL over one source's recent months, for alerts and notifications.
import { DAY, dayOf } from "../base/time.ts";
import { EXPECTED_RUN_COLUMNS } from "../datasets/settings/tables.ts";
import type { Table } from "../sql/table.ts";
import { Excerpt, type Input } from "../tables/excerpt.ts";
import type { PublishedTables, Slice } from "../tables/published-tables.ts";

/** A run is hung when it takes much longer than those of the 60 days before. */
const DAYS_TO_READ = 61;

/** Some rows of pipeline_runs, and the columns that are needed of them, or all. */
export interface NeededRuns {
  where: string;
  columns?: string[];
}

/** What a query needs. A busy source's recent runs would not fit on a function app's disk, so it gets no more. */
export interface Needs {
  runs: NeededRuns[];
  /** Views whose tables it reads. Any other table is empty, so the other parts of the view attention cost nothing. */
  views: string[];
}

const OUTCOME_COLUMNS = "source pipeline_name status is_final is_debug run_date started_at".split(" ");
const EXPECTED: Needs = {
  views: ["expected_runs"],
  runs: [
    {
      where: "lower(pipeline_name) in (select lower(pipeline_name) from base_occurrences)",
      columns: EXPECTED_RUN_COLUMNS,
    },
  ],
};

/** The needs of each kind of row in the view attention. */
export const NEEDS = {
  failed: { views: ["failures"], runs: [{ where: "status = 'Failed' or is_final = 0" }] },
  hung: {
    views: ["open_runs"],
    runs: [
      { where: "is_final = 0" },
      { where: "status = 'Succeeded'", columns: [...OUTCOME_COLUMNS, "is_rerun", "duration_ms"] },
    ],
  },
  missing: EXPECTED,
  late: EXPECTED,
  "unusual-load": { views: ["unusual_loads", "base_retired_tables"], runs: [] },
  "stopped-trigger": { views: ["stopped_triggers"], runs: [] },
  source: { views: ["source_freshness"], runs: [] },
} satisfies Record<string, Needs>;

const KEPT_OF_OTHERS: Record<string, string> = {
  table_loads: "from this_file where finding is not null",
  trigger_runs: "select source, trigger_name, max(fired_at) as fired_at from this_file group by all",
  definition_events: "from this_file where kind in ('trigger', 'schedule')",
};

/** A definition holds until it is changed, however long ago that was. */
const TIMELESS_TABLES = ["definition_events"];

export function recentSlice(source: string, now: number): Slice {
  return { source, fromMonth: dayOf(now - DAYS_TO_READ * DAY).slice(0, 7) };
}

export async function onRecentRuns<T>(
  tables: PublishedTables,
  now: number,
  needs: Needs[],
  work: (excerpt: Excerpt) => Promise<T>,
): Promise<T> {
  const catalog = await tables.catalog();
  const read = catalog.inOrder(catalog.namedIn(needs.flatMap(({ views }) => views).join(" ")));
  const runs = [...new Set(needs.flatMap((each) => each.runs))];
  const inputsOf = (table: Table): Input[] => {
    if (!read.some((view) => "table" in view && view.table.name === table.name)) return [];
    const keep = table.name === "pipeline_runs" ? selectNeeded(table, runs) : KEPT_OF_OTHERS[table.name];
    const files = TIMELESS_TABLES.includes(table.name)
      ? [...tables.manifests.keys()].flatMap((source) => tables.filesOf(table, { source }))
      : tables.filesOf(table);
    return files.map((file) => ({ read: () => tables.read(file), keep }));
  };
  return Excerpt.use({ catalog, now, inputsOf }, work);
}

/** A value that no query needs becomes null, which takes no room. */
function selectNeeded({ columns }: Table, needs: NeededRuns[]): string {
  const anyOf = (some: NeededRuns[]): string => some.map(({ where }) => `(${where})`).join(" or ") || "false";
  const values = Object.keys(columns).map((name) => {
    const wanting = needs.filter((need) => need.columns?.includes(name) ?? true);
    return wanting.length === needs.length ? name : `case when ${anyOf(wanting)} then ${name} end as ${name}`;
  });
  return `select ${values.join(", ")} from this_file where ${anyOf(needs)}`;
}
