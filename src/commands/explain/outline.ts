// Run history lists a run's activities side by side. It says neither which loop or branch holds one, nor what it waited
// for, so both are inferred from times and from the hashes of iterations.
import { countLeading, groupBy } from "../../base/lists.ts";
import type { Span } from "../../base/spans.ts";
import { SECOND } from "../../base/time.ts";

/** The service's times of two activities can disagree by a little. */
const SLACK_MS = SECOND;
/** An activity starts within this time of the end of the one that it waited for. */
export const HANDOVER_MS = 10 * SECOND;
/** An iteration starts within this time of the end of the one that made room for it. */
const NEXT_ITERATION_MS = 3 * SECOND;
const LOOPS = ["ForEach", "Until"];
const BRANCHES = ["IfCondition", "Switch"];

export interface Activity extends Span {
  id: string;
  name: string;
  type: string;
  status: string;
  /** Empty outside loops, and in logs that leave it out. */
  iteration: string;
}

/** An activity with its failed tries. Its span covers them all. */
export interface Step<A extends Activity> extends Span {
  last: A;
  failedTries: A[];
  /** For a loop or a branch: what ran in it. */
  inner: Step<A>[];
}

export const isLoop = ({ type }: Activity): boolean => LOOPS.includes(type);
export const isContainer = (activity: Activity): boolean => isLoop(activity) || BRANCHES.includes(activity.type);
export const hasFailed = ({ status }: { status: string }): boolean => status === "Failed" || status === "TimedOut";

/** How many iterations a loop had: as many as its most frequent step. */
export function iterationsOf({ inner }: Step<Activity>): number {
  return Math.max(0, ...[...groupBy(inner, ({ last }) => last.name).values()].map(({ length }) => length));
}

/** The most iterations of a ForEach that were going at one time. Null without their hashes. */
export function mostAtOnce({ last, inner }: Step<Activity>): number | null {
  const iterations = groupBy(inner, (step) => step.last.iteration);
  if (last.type !== "ForEach" || iterations.size === 0 || iterations.has("")) return null;
  const edges = [...iterations.values()].flatMap((steps) => [
    { at: (steps[0] as Span).from, change: 1 },
    { at: steps.reduce((end, { to }) => Math.max(end, to), 0), change: -1 },
  ]);
  let [going, most] = [0, 1];
  for (const { change } of edges.sort((a, b) => a.at - b.at || a.change - b.change)) {
    going += change;
    most = Math.max(most, going);
  }
  return most;
}

/** A run's steps that are in no loop or branch, in the order of their starts. */
export function outlineOf<A extends Activity>(activities: A[]): Step<A>[] {
  const sorted = activities.toSorted((a, b) => a.from - b.from || a.to - b.to);
  const holders = holdersOf(sorted);
  releaseNeighbours(sorted, holders);
  const held = groupBy(sorted, (activity) => holders.get(activity)?.id ?? "");
  const stepsIn = (holder?: A): Step<A>[] =>
    withRetriesJoined(held.get(holder?.id ?? "") ?? [], holder !== undefined && isLoop(holder)).map((step) => {
      if (isContainer(step.last) && step.last.id !== "") step.inner = stepsIn(step.last);
      return step;
    });
  return stepsIn();
}

/**
 * A name is unique in its pipeline, so all runs of one activity are in the same loop or branch: the shortest that
 * holds every one of them. The services allow no loop inside a loop or a branch, and no branch inside a branch.
 */
function holdersOf<A extends Activity>(sorted: A[]): Map<A, A> {
  const byName = [...groupBy(sorted, ({ name }) => name).values()];
  const hasHashes = sorted.some(({ iteration }) => iteration !== "");
  const containers = byName
    .filter(([first]) => first && isContainer(first))
    .map((runs) => groupBy(runs, ({ iteration }) => iteration));
  const holders = new Map<A, A>();
  for (const runs of byName) {
    let best: A[] | undefined;
    for (const byIteration of containers) {
      const found: A[] = [];
      for (const run of runs) {
        const holder = lastStartedBy(byIteration.get(run.iteration) ?? byIteration.get("") ?? [], run.from);
        if (!holder || !mayHold(holder, run, hasHashes)) break;
        found.push(holder);
      }
      if (found.length === runs.length && (!best || lengthOf(found[0] as A) < lengthOf(best[0] as A))) best = found;
    }
    for (const [at, holder] of best?.entries() ?? []) holders.set(runs[at] as A, holder);
  }
  return holders;
}

/**
 * What only ran beside a loop or a branch can lie within its time too. It shows by being waited for: an outer activity
 * starts at its end, while the loop or branch goes on, and no outer one has just ended.
 */
function releaseNeighbours<A extends Activity>(sorted: A[], holders: Map<A, A>): void {
  const byName = groupBy(sorted, ({ name }) => name);
  const single = [...byName.values()].flatMap((runs) =>
    runs.every(({ iteration }) => iteration === "") && runs.slice(0, -1).every(hasFailed) ? runs.slice(-1) : [],
  );
  const periodOf = (time: number): number => Math.floor(time / HANDOVER_MS);
  const byEnd = groupBy(single, ({ to }) => periodOf(to));
  for (const next of holders.size > 0 ? single.toReversed() : []) {
    if (holders.has(next)) continue;
    const { from } = byName.get(next.name)?.[0] ?? next;
    const ended = [-1, 0, 1]
      .flatMap((beside) => byEnd.get(periodOf(from) + beside) ?? [])
      .filter((each) => each.from < from && each.to <= from + SLACK_MS && each.to >= from - HANDOVER_MS);
    if (!ended.every((each) => (holders.get(each)?.to ?? 0) > from + SLACK_MS)) continue;
    const [last] = ended.sort((a, b) => b.to - a.to);
    for (const run of (last && byName.get(last.name)) ?? []) holders.delete(run);
  }
}

function mayHold(holder: Activity, run: Activity, hasHashes: boolean): boolean {
  if (isLoop(run) || (isContainer(run) && !isLoop(holder))) return false;
  if (holder.type === "ForEach" && hasHashes && run.iteration === "") return false;
  return run.from < holder.to && run.to <= holder.to + SLACK_MS;
}

function lastStartedBy<A extends Activity>(sorted: A[], time: number): A | undefined {
  return sorted[countLeading(sorted, ({ from }) => from <= time) - 1];
}

export const lengthOf = ({ from, to }: Span): number => to - from;

/** A retry is a second row, whose retryAttempt is null as a rule. In a loop without hashes it looks like the next iteration. */
function withRetriesJoined<A extends Activity>(sorted: A[], isInLoop: boolean): Step<A>[] {
  const steps: Step<A>[] = [];
  const newest = new Map<string, Step<A>>();
  for (const activity of sorted) {
    const key = `${activity.iteration}\n${activity.name}`;
    const earlier = isContainer(activity) || (isInLoop && activity.iteration === "") ? undefined : newest.get(key);
    if (earlier && hasFailed(earlier.last) && earlier.to <= activity.from + SLACK_MS) {
      earlier.failedTries.push(earlier.last);
      Object.assign(earlier, { last: activity, to: activity.to });
    } else {
      steps.push({ from: activity.from, to: activity.to, last: activity, failedTries: [], inner: [] });
      newest.set(key, steps.at(-1) as Step<A>);
    }
  }
  return steps;
}

/**
 * The critical path among steps of one level: the one that ended last, then the one that ended last before that began,
 * and so on. In a loop it stays within an iteration, and goes on to the iteration whose end made room for it.
 */
export function criticalChain<A extends Activity>(steps: Step<A>[]): Step<A>[] {
  const byEnd = steps.toSorted((a, b) => a.to - b.to || b.from - a.from);
  const iterations = groupBy(byEnd, ({ last }) => last.iteration);
  const ends = byEnd.filter((step) => !step.last.iteration || iterations.get(step.last.iteration)?.at(-1) === step);
  const turns = ends.map((end): Turn<Step<A>> => {
    const own = end.last.iteration ? (iterations.get(end.last.iteration) ?? []) : [end];
    const from = own.reduce((first, step) => Math.min(first, step.from), end.from);
    return { from, to: end.to, steps: own, isIteration: end.last.iteration !== "", longestMs: end.to - from };
  });
  link(turns);
  const chain: Step<A>[] = [];
  for (let turn = turns.at(-1); turn; turn = turn.before)
    for (let step = turn.steps.pop(); step; step = takeLastBefore(turn.steps, step)) chain.push(step);
  return chain.reverse();
}

/** An iteration, or a step that is in none. */
interface Turn<S> extends Span {
  /** In the order of their ends. */
  steps: S[];
  isIteration: boolean;
  before?: Turn<S>;
  /** The longest of this one and those before it. */
  longestMs: number;
}

/**
 * In a busy loop, several iterations end just before one starts. A long iteration holds up all that follow it, so the
 * one that leads back to the longest is taken.
 */
function link<S extends Span>(byEnd: Turn<S>[]): void {
  let ended = 0;
  for (const turn of byEnd.toSorted((a, b) => a.from - b.from)) {
    while ((byEnd[ended]?.to ?? Number.POSITIVE_INFINITY) <= turn.from + SLACK_MS) ended++;
    for (let at = ended - 1; at >= 0; at--) {
      const other = byEnd[at] as Turn<S>;
      if (turn.before && !(turn.isIteration && other.to >= turn.from - NEXT_ITERATION_MS)) break;
      const isEarlier = (other.steps.at(-1) as S).from < turn.from;
      if (isEarlier && other.longestMs > (turn.before?.longestMs ?? -1)) turn.before = other;
    }
    turn.longestMs = Math.max(turn.longestMs, turn.before?.longestMs ?? 0);
  }
}

/** The chain only goes back in time, so what is too late for one step is too late for all that follow, and is dropped. */
function takeLastBefore<S extends Span>(byEnd: S[], { from }: Span): S | undefined {
  for (let step = byEnd.pop(); step; step = byEnd.pop())
    if (step.from < from && step.to <= from + SLACK_MS) return step;
  return undefined;
}
