import type { RunSummary } from "../../../services/run-api.ts";
import type { CollectorState } from "./collector-state.ts";

/** Remembers the run that started last. Asking for it later shows whether the history is still there. */
export function rememberNewestRun(state: CollectorState, runs: Iterable<RunSummary>): void {
  // A queued run can lack a start.
  for (const { key, identified, selectedAt, startedAt: start = selectedAt } of runs) {
    if (identified && start && start > (state.timeline.identity?.newestRun?.start ?? 0))
      state.updateIdentity({ newestRun: { key, start } });
  }
}
