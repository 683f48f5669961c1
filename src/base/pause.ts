import { setImmediate } from "node:timers/promises";

const EVERY_MS = 2;
let dueAt = 0;

/** Work that never waits calls this between its steps, so that locks are renewed and other work has its turn. */
export async function pauseIfDue(): Promise<void> {
  if (performance.now() < dueAt) return;
  await setImmediate();
  dueAt = performance.now() + EVERY_MS;
}
