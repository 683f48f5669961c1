import { DAY, floorTo } from "./time.ts";

/** A stretch of time in milliseconds since 1970. Lists of spans are sorted and never overlap or touch. */
export interface Span {
  from: number;
  to: number;
}

export function union(...lists: readonly (readonly Span[])[]): Span[] {
  const merged: Span[] = [];
  for (const { from, to } of lists.flat().sort((a, b) => a.from - b.from)) {
    const last = merged.at(-1);
    if (to <= from) continue;
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else merged.push({ from, to });
  }
  return merged;
}

export function subtract(spans: readonly Span[], cuts: readonly Span[]): Span[] {
  const sortedCuts = union(cuts);
  return union(spans).flatMap(({ from, to }) => {
    const kept: Span[] = [];
    for (const cut of sortedCuts) {
      if (cut.to <= from || cut.from >= to) continue;
      if (cut.from > from) kept.push({ from, to: cut.from });
      from = cut.to;
    }
    return from < to ? [...kept, { from, to }] : kept;
  });
}

export function intersect(spans: readonly Span[], others: readonly Span[]): Span[] {
  return subtract(spans, subtract(spans, others));
}

/** Cuts a span at those of the times that lie inside it. */
export function cutAt({ from, to }: Span, times: readonly number[]): Span[] {
  const inside = [...new Set(times.map(Math.round))].filter((time) => time > from && time < to).sort((a, b) => a - b);
  return [from, ...inside].map((start, index) => ({ from: start, to: inside[index] ?? to }));
}

export function cutAtMidnights(span: Span): Span[] {
  const midnights: number[] = [];
  for (let time = floorTo(DAY, span.from) + DAY; time < span.to; time += DAY) midnights.push(time);
  return cutAt(span, midnights);
}

export function lengthOf(spans: readonly Span[]): number {
  return spans.reduce((sum, span) => sum + span.to - span.from, 0);
}
