import { intersect, type Span, union } from "../base/spans.ts";
import { iso } from "../base/time.ts";
import type { Archive } from "./archive.ts";
import { COVERAGE_STATES, type Commit } from "./commit.ts";

export type CoverageState = (typeof COVERAGE_STATES)[number];

/** What the archive claims about a source's time. No two states overlap. */
export type Coverage = Record<CoverageState, Span[]>;

export function mapCoverage<T>(value: (state: CoverageState) => T): Record<CoverageState, T> {
  return Object.fromEntries(COVERAGE_STATES.map((state) => [state, value(state)])) as Record<CoverageState, T>;
}

/** Coverage as a commit writes it: one list in order of time. */
export function toRanges(coverage: Coverage): Commit["coverage"] {
  return COVERAGE_STATES.flatMap((state) => coverage[state].map((span) => ({ ...span, state })))
    .sort((a, b) => a.from - b.from)
    .map(({ from, to, state }) => ({ from: iso(from), to: iso(to), state }));
}

export function within(coverage: Coverage, period: Span): Coverage {
  return mapCoverage((state) => intersect(coverage[state], [period]));
}

/** A source's whole coverage as of a commit, with the older part that it leaves to earlier commits. */
export async function readCoverage(archive: Archive, commit: Commit): Promise<Coverage> {
  const own = mapCoverage((state) =>
    commit.coverage
      .filter((range) => range.state === state)
      .map(({ from, to }) => ({ from: Date.parse(from), to: Date.parse(to) })),
  );
  const start = commit.coverage[0]?.from;
  if (!start || !commit.coverageBefore || commit.coverageBefore >= commit.sequence) return own;
  const earlier = await readCoverage(archive, (await archive.commitAt(commit.source, commit.coverageBefore)).commit);
  const before = within(earlier, { from: 0, to: Date.parse(start) });
  return mapCoverage((state) => union(before[state], own[state]));
}
