// The simulator's own record, worked out from its model without any of the product's code.
import { deepStrictEqual } from "node:assert";
import type { Factory } from "../../src/simulator/factory.ts";
import { hasEnded, startOf, stateAt } from "../../src/simulator/model.ts";
import type { Simulator } from "../../src/simulator/simulator.ts";

type Query = (sql: string) => Promise<any[]>;

/** Fails unless the views hold exactly what started from `since` on, each thing once and in its state at `now`. */
export async function assertViewsMatchRecord(
  simulator: Simulator,
  query: Query,
  since: number,
  now = simulator.now(),
  only?: Factory,
) {
  const expected = { runs: [] as string[], activities: [] as string[], triggers: [] as string[] };
  for (const factory of only ? [only] : simulator.factories) {
    // Fabric tells of no parents, reruns or triggers.
    const isFabric = factory.type === "fabric";
    const namesParents = factory.type === "adf" || (!isFabric && simulator.behaviour.synapseNamesParents);
    for (const run of factory.runs.values()) {
      const state = stateAt(run, now);
      if (!state || startOf(run) < since) continue;
      const duration = hasEnded(state) && !run.endless ? state.at - startOf(run) : null;
      const isLatest = Number(isFabric || (run.supersededAt ?? Number.POSITIVE_INFINITY) > now);
      const parent = namesParents ? run.parent?.id : null;
      expected.runs.push(
        [factory.name, run.id, run.pipeline, state.status, startOf(run), duration, parent, isLatest].join(),
      );
      run.activities.forEach(({ name, start, end, status, output, failure }, index) => {
        const id = factory.activityId(run, index, simulator.behaviour.reusesActivityIds);
        const result = end <= now ? [status, (output as any)?.rowsCopied, failure?.code] : ["InProgress", null, null];
        if (start <= now) expected.activities.push([factory.name, run.id, id, name, ...result].join());
      });
    }
    for (const trigger of isFabric ? [] : factory.triggerRuns) {
      const state = stateAt(trigger, now);
      if (state && startOf(trigger) >= since)
        expected.triggers.push([factory.name, trigger.id, trigger.name, state.status, startOf(trigger)].join());
    }
  }
  const runs = `pipeline_runs where started_at >= epoch_ms(${since})`;
  const selects = {
    runs: `select source, run_id, pipeline_name, status, epoch_us(started_at) // 1000, duration_ms, parent_run_id, is_latest from ${runs}`,
    activities: `select source, run_id, activity_run_id, activity_name, status, if(activity_type = 'Copy', rows_written, null), error_code
       from activity_runs where (source, run_id) in (select (source, run_id) from ${runs})`,
    triggers: `select source, trigger_run_id, trigger_name, status, epoch_us(fired_at) // 1000 from trigger_runs where fired_at >= epoch_ms(${since})`,
  };
  const actual = { runs: [] as string[], activities: [] as string[], triggers: [] as string[] };
  for (const { kind, json } of await rowsAsJson(query, selects)) {
    const row = JSON.parse(json);
    if (!only || row.source === only.name) actual[kind].push(Object.values(row).join());
  }
  for (const kind of ["runs", "activities", "triggers"] as const) {
    const [have, want] = [new Set(actual[kind]), new Set(expected[kind])];
    const missing = expected[kind].filter((line) => !have.has(line)).slice(0, 5);
    const wrong = actual[kind].filter((line) => !want.has(line)).slice(0, 5);
    deepStrictEqual(
      { kind, missing, wrong, rows: actual[kind].length },
      { kind, missing: [], wrong: [], rows: expected[kind].length },
    );
  }
  return { runs: expected.runs.length, activities: expected.activities.length, triggers: expected.triggers.length };
}

/** Every row of the three run views, for telling whether anything changed. */
export function allRows(query: Query) {
  return rowsAsJson(query, {
    runs: "from pipeline_runs",
    activities: "from activity_runs",
    triggers: "from trigger_runs",
  });
}

/** The rows of several SELECTs, in one query, since each query starts a DuckDB of its own. */
function rowsAsJson<Kind extends string>(
  query: Query,
  selects: Record<Kind, string>,
): Promise<{ kind: Kind; json: string }[]> {
  const parts = Object.entries(selects).map(
    ([kind, select]) => `select '${kind}' as kind, cast(to_json(whole) as varchar) as json from (${select}) as whole`,
  );
  return query(`${parts.join(" union all ")} order by all`);
}
