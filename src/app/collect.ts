import type { Deadline } from "../base/deadline.ts";
import type { Source } from "../collect/journal.ts";
import { type PollOptions, type PollResult, poll } from "../collect/poll.ts";
import { withLockIfPossible } from "../lake/lock.ts";
import type { Context } from "./context.ts";
import type { Landed } from "./landing.ts";
import { type Outcome, outcomeOf } from "./outcome.ts";

export type Collected = Outcome & Partial<PollResult & Landed>;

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

/** The names of the folders in landing/logs. */
export async function landingSources({ lake }: Context): Promise<string[]> {
  return (await lake.landing.children("logs")).filter((name) => !name.startsWith("."));
}

/** Takes in the sources' landed logs, one source at a time, since each can use all the memory that there is to spare. */
export async function collectLandings(context: Context, sources: string[], deadline: Deadline): Promise<Collected[]> {
  const outcomes: Collected[] = [];
  for (const source of sources)
    outcomes.push(
      await outcomeOf(source, async () => (await import("./landing.ts")).collectLanding(context, source, deadline)),
    );
  return outcomes;
}
