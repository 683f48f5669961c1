// The search box over runs. It looks at text as the pages show it, so whatever is copied from a page is found.
import type { Condition } from "../datasets/runs/filter.ts";
import type { Parameters } from "../sql/duckdb.ts";

/** Each term reads all the tags once. The first few already narrow the runs down. */
const MOST_TERMS = 8;

/** What JavaScript takes for white space. DuckDB's own \s has only that of ASCII. */
const SPACE = "[\\s\v\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]";

/** A run's own text. */
const COLUMNS = ["pipeline_name", "run_id", "trigger_label", "triggered_by", "trigger_run_id", "error_message"];

/** What other tables say about a run. Parameters, annotations and custom fields are not JSON there. */
const RELATED = {
  run_tags: { columns: ["name", "value"], separator: "'='" },
  run_causes: { columns: ["cause_activity_name", "cause_error_code", "cause_error_message"], separator: "chr(10)" },
  base_run_callers: { columns: ["started_by || ' (manual)'", "cancelled_by"], separator: "chr(10)" },
};

/** A condition on all_run_facts. The grid shows parameters as "a=1, b=2", so each of those is looked for by itself. */
export function searchCondition(search: string): Condition {
  const parameters: Parameters = {};
  const tests = search.split(/,\s+(?=[^\s=,]+=)/, MOST_TERMS).map((term, index) => {
    parameters[`word${index}`] = term
      .split(/[\s=]/)
      .reduce((longest, word) => (word.length > longest.length ? word : longest));
    parameters[`pattern${index}`] = patternOf(term);
    // Looking for one word in each column is quick, and leaves few rows for the pattern.
    const isIn = (columns: string[], separator: string): string =>
      `case when ${columns.map((column) => `contains(lower(${column}), lower(cast($word${index} as varchar)))`).join(" or ")}
        then regexp_matches(lower(concat_ws(${separator}, ${columns})), lower(cast($pattern${index} as varchar))) else false end`;
    // A word can be in millions of tags, and a set of hashes is a fraction of a set of ids.
    const related = Object.entries(RELATED).map(
      ([table, { columns, separator }]) =>
        `select hash(source, run_id) from ${table} where ${isIn(columns, separator)}`,
    );
    return `(${isIn(COLUMNS, "chr(10)")} or hash(source, run_id) in (${related.join(" union all ")}))`;
  });
  return { sql: tests.join(" and "), parameters };
}

/** A browser shows any white space as one space, and a parameter is shown as "name=value" or as "name = value". */
function patternOf(term: string): string {
  return term
    .split("=")
    .map((side) =>
      side
        .trim()
        .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
        .replace(/\s+/g, `${SPACE}+`),
    )
    .join(`${SPACE}*=${SPACE}*`);
}
