import { OutOfTime } from "../../../base/deadline.ts";
import { fingerprint } from "../../../base/hash.ts";
import type { Span } from "../../../base/spans.ts";
import { DAY } from "../../../base/time.ts";
import { ServiceError } from "../../../services/http/service-error.ts";
import type { Session } from "./session.ts";
import type { ActivityCursor, Task } from "./task.ts";
import { minuteOf } from "./timeline.ts";
import { cutByDensity, cutEvenly } from "./windows.ts";

const REMEMBERED_PAGES = 10;
/** A reading that the deadline stops after fewer pages than this just starts again. */
const PAGES_WORTH_CUTTING = 10;
const OVERSIZED_IN_A_ROW = 6;

/**
 * Reads all of a run's activities and keeps the pages that are new. A run too large for one timer
 * call, or for one answer, is read in windows of time, and the task remembers which are left.
 * @returns the task with its new page fingerprints, and what the reading found.
 */
export async function readActivities(
  session: Session,
  task: Task,
): Promise<{ task: Task; reading: ActivityCursor; isEmpty: boolean }> {
  const { state, api, deadline } = session;
  // Activities are selected by a time that the answer does not show, and a rerun carries older ones.
  const everything = { from: task.start - state.retentionInMs - DAY, to: session.latestNow + DAY };
  const beganAt = task.reading?.beganAt ?? session.now;
  const windows = [...(task.reading?.windows ?? [everything])];
  let sawOpen = task.reading?.sawOpen ?? false;
  const fingerprints: string[] = [];
  let oversized = 0;
  let isEmpty = !task.reading;

  for (let window = windows.shift(); window; window = windows.shift()) {
    const times: number[] = [];
    let pages = 0;
    try {
      for await (const page of api.activities(task, window, deadline)) {
        const pageFingerprint = fingerprint(page.summaries.map((summary) => summary.version).join());
        const isRedundant =
          task.pages?.includes(pageFingerprint) ||
          (page.summaries.length === 0 && (fingerprints.length > 0 || task.reading));
        if (!isRedundant) state.keep("activity_runs", task.start, page, page.summaries.length);
        if (fingerprints.length < REMEMBERED_PAGES) fingerprints.push(pageFingerprint);
        for (const { final, selectedAt } of page.summaries) {
          isEmpty = false;
          sawOpen ||= !final;
          times.push(selectedAt ?? Number.NaN);
        }
        pages++;
        await state.commitIfDue();
      }
      if (times.length > 0) oversized = 0;
    } catch (error) {
      if (error instanceof ServiceError && error.trouble === "too-large") {
        const pieces = cutEvenly(window, lifeWithin(task, window, session.latestNow));
        const givesUp = ++oversized >= OVERSIZED_IN_A_ROW;
        if (givesUp || pieces.length === 1)
          state.markUnconfirmed(minuteOf(task.at), "an answer is over 256 MB", task.key);
        else windows.unshift(...pieces);
        if (givesUp) break;
        continue;
      }
      const worthCutting = error instanceof OutOfTime && pages >= PAGES_WORTH_CUTTING;
      const left = [...(worthCutting ? cutByDensity(window, times) : [window]), ...windows];
      if (left.length > 1 || task.reading) state.setTask({ ...task, reading: { beganAt, windows: left, sawOpen } });
      throw error;
    }
  }
  return {
    task: { ...task, readAt: beganAt, pages: fingerprints, reading: undefined },
    reading: { beganAt, windows, sawOpen },
    isEmpty,
  };
}

/** The part of a window in which the run was going, or else the whole window. */
function lifeWithin(task: Task, window: Span, now: number): Span {
  const life = {
    from: Math.max(window.from, task.start),
    to: Math.min(window.to, task.stage === "open" ? now : task.at),
  };
  return life.from < life.to ? life : window;
}
