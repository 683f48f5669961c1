import type { Deadline } from "../base/deadline.ts";
import type { Span } from "../base/spans.ts";
import type { ListedKind } from "../wire/kinds.ts";
import type { Reply } from "./client.ts";

/** The little that the collector needs to know about a record. */
export interface Sighting {
  key: string;
  /** False when the record has no id, so that nothing more can be asked about it. */
  identified: boolean;
  version: string;
  final: boolean;
  /** The time that a query's window most likely tests. */
  selectedAt: number | undefined;
  startedAt: number | undefined;
  pipeline: string | undefined;
}

export interface RunPage {
  reply: Reply;
  sightings: Sighting[];
  last: boolean;
}

/**
 * The run history of one factory or workspace. Windows include both their ends. A page's bytes are
 * good until the next page is asked for. Every query throws ServiceError or OutOfTime.
 */
export interface RunService {
  /** How long the service keeps history. */
  readonly retentionInMs: number;
  /** How many queries to have under way, to use the budget even when answers are slow. */
  readonly concurrency: number;
  /** The time by the service's clock. It is this machine's until a query has been answered. */
  now(): number;
  list(kind: ListedKind, window: Span, deadline: Deadline): AsyncIterable<RunPage>;
  activities(run: { key: string; pipeline?: string }, window: Span, deadline: Deadline): AsyncIterable<RunPage>;
  /** One page, holding the run as it is now. */
  run(runId: string, deadline: Deadline): AsyncIterable<RunPage>;
}
