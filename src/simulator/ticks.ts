// The services count time in ticks of 100 ns. Here every millisecond has one fixed, scattered tick within it.

function tickWithin(time: number): number {
  return (Math.imul(time % 2 ** 31, 2654435761) >>> 0) % 10_000;
}

/** A listing shows the same times again and again, and writing them is a large part of its cost. */
function remembered(write: (time: number) => string): (time: number) => string {
  const texts = new Map<number, string>();
  return (time) => {
    const known = texts.get(time);
    if (known) return known;
    if (texts.size > 20_000) texts.clear();
    const text = write(time);
    texts.set(time, text);
    return text;
  };
}

/** Up to seven fraction digits, with trailing zeros dropped. */
export const wireTime = remembered((time) => {
  const exact = new Date(time).toISOString().slice(0, -1) + String(tickWithin(time)).padStart(4, "0");
  return `${exact.replace(/\.?0+$/, "")}Z`;
});

/** As Fabric's jobs have it. */
export const zonelessTime = remembered((time) => `${new Date(time).toISOString().slice(0, -1)}3333`);

/** "6/16/2018 12:43:15 AM" or "06/16/2018 00:43:15". */
export function usTime(time: number, twelveHour: boolean): string {
  const [year, month, day, hour, minute, second] = new Date(time).toISOString().split(/\D/);
  if (!twelveHour) return `${month}/${day}/${year} ${hour}:${minute}:${second}`;
  return `${Number(month)}/${Number(day)}/${year} ${Number(hour) % 12 || 12}:${minute}:${second} ${Number(hour) < 12 ? "AM" : "PM"}`;
}

/** The first and the last millisecond whose tick lies within the bounds, or undefined when a bound is not a time. */
export function millisecondsWithin(
  after: unknown,
  before: unknown,
  excludesUpperBound: boolean,
): [number, number] | undefined {
  const [from, to] = [after, before].map((bound) => (typeof bound === "string" ? Date.parse(bound) : Number.NaN)) as [
    number,
    number,
  ];
  if (Number.isNaN(from + to)) return undefined;
  const tickOf = (bound: unknown): number => Number((/\.\d{3}(\d{1,4})/.exec(String(bound))?.[1] ?? "").padEnd(4, "0"));
  const upperIsIn = tickWithin(to) < tickOf(before) + Number(!excludesUpperBound);
  return [tickWithin(from) >= tickOf(after) ? from : from + 1, upperIsIn ? to : to - 1];
}
