import type { Source } from "../collect/journal.ts";
import { type PollOptions, type PollResult, poll } from "../collect/poll.ts";
import { withLockIfPossible } from "../lake/lock.ts";
import type { Context } from "./context.ts";
import { type Outcome, outcomeOf } from "./outcome.ts";

export type Collected = Outcome & Partial<PollResult>;

/** Polls all the sources at once. */
export function collectAll(context: Context, sources: Source[], options: PollOptions): Promise<Collected[]> {
  return Promise.all(sources.map((source) => outcomeOf(source.name, () => collectOne(context, source, options))));
}

/** The lock only keeps two collectors from doubling the queries, so tables/ being broken must not stop the archive. */
function collectOne({ archive, lake, onProgress }: Context, source: Source, options: PollOptions): Promise<PollResult> {
  const onWait = (): void =>
    onProgress?.({ source: source.name, step: "waiting for another collector", done: 0, total: 1 });
  const work = (): Promise<PollResult> => poll(archive, source, { ...options, onProgress });
  return withLockIfPossible(lake.tables, `collect-${source.name}`, { deadline: options.deadline, onWait }, work);
}
