import pMap from "p-map";

/**
 * Runs work on several items at once. After a failure it starts no more, waits for the work under
 * way, and only then throws, so that nothing is still running behind the caller's back.
 */
export async function each<T>(
  items: Iterable<T>,
  concurrency: number,
  work: (item: T) => Promise<void>,
): Promise<void> {
  const errors: unknown[] = [];
  function* untilFailure(): Generator<T> {
    for (const item of items) {
      if (errors.length > 0) return;
      yield item;
    }
  }
  await pMap(untilFailure(), (item) => work(item).catch((error) => errors.push(error)), { concurrency });
  if (errors.length > 0) throw errors[0];
}
