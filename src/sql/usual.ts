// What "usual" and "slower" mean. The views read these through macros, and "explain" reads them directly.
import { SECOND } from "../base/time.ts";

/** A usual duration is this percentile of the successful runs in so many days before. It needs so many runs. */
export const USUAL = { percentile: 0.95, days: 60, leastRuns: 3 };

/** Slower is longer by both this factor and this time. */
export const SLOWER = { factor: 1.2, byMs: 10 * SECOND };

/** The duration of a row of run_facts, or null when it says nothing of what is usual. A rerun can skip work. */
export const USUAL_SAMPLE = "case when coalesce(is_rerun, 0) = 0 then succeeded_ms end";

export const USUAL_MACROS: Record<string, () => string> = {
  usual_sample: () => USUAL_SAMPLE,
  usual_percentile: () => String(USUAL.percentile),
  usual_days: () => String(USUAL.days),
  usual_least_runs: () => String(USUAL.leastRuns),
  slower_factor: () => String(SLOWER.factor),
  slower_by_ms: () => String(SLOWER.byMs),
};
