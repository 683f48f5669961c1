import type { Span } from "../../../base/spans.ts";
import type { ListedKind } from "../../../services/run-kinds.ts";

/** A run or trigger run that the collector still has to remember. Times are in milliseconds since 1970. */
export interface Task {
  readonly kind: ListedKind;
  readonly key: string;
  readonly version: string;
  readonly pipeline?: string;
  /** The pipeline's id, in Fabric. */
  readonly item?: string;
  /** Where it was listed, on the timeline that coverage describes. */
  readonly at: number;
  readonly start: number;
  /**
   * open: not yet final. ended: its activities are owed. empty: it showed none, and is asked once more, but nothing
   * is owed. done: remembered only until its time has been listed for the last time, so that it is not taken for new.
   */
  readonly stage: "open" | "ended" | "empty" | "done";
  readonly due: number;
  /** Follow-ups in this stage so far. They set the back-off. */
  readonly checks?: number;
  /** Follow-ups that have failed since the last success, how many of them the service refused, and when it first did. */
  readonly failures?: readonly [all: number, refused: number, firstRefusedAt?: number];
  /** When its activities were last read. */
  readonly readAt?: number;
  /** Fingerprints of the first pages of activities, so that an unchanged page is stored once. */
  readonly pages?: readonly string[];
  /** Where to go on reading its activities, after a deadline cut that short. */
  readonly reading?: ActivityCursor;
}

export interface ActivityCursor {
  readonly beganAt: number;
  readonly windows: readonly Span[];
  readonly sawOpen: boolean;
}

export function taskId({ kind, key }: Pick<Task, "kind" | "key">): string {
  return `${kind}/${key}`;
}

/** Whether the archive still lacks the record's final state, or its activities. */
export function isIncomplete({ stage }: Task): boolean {
  return stage === "open" || stage === "ended";
}
