import type { StoredCommit } from "../../../archive/commit.ts";
import { isIncomplete, type Task } from "./task.ts";
import type { Timeline } from "./timeline.ts";

/** The tasks in one commit, and which tasks of earlier commits still stand. */
export interface SavedTasks {
  tasks: Task[];
  /** `live` is a bit set in hexadecimal, lowest bit first, left out while every task of that commit stands. */
  earlier: { commit: number; live?: string }[];
}

/** The "resume" member of a polled source's commits. */
export interface Resume extends SavedTasks {
  timeline: Timeline;
  /** Pipeline runs that are open, and ended ones whose activities are owed. */
  counts: { open: number; owed: number };
}

export function resumeOf(stored: StoredCommit | undefined): Resume | undefined {
  return stored?.commit.resume as Resume | undefined;
}

export function countTasks(tasks: Iterable<Task>): Resume["counts"] {
  const counts = { open: 0, owed: 0 };
  for (const task of tasks) {
    if (task.kind === "pipeline_runs" && isIncomplete(task)) counts[task.stage === "open" ? "open" : "owed"]++;
  }
  return counts;
}
