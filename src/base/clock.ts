import { setTimeout } from "node:timers/promises";

export interface Clock {
  /** Milliseconds since 1970, UTC. */
  now(): number;
  /** Resolves after the delay, or early when the signal aborts. */
  sleep(delayInMs: number, abortSignal?: AbortSignal): Promise<void>;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  sleep: (delayInMs, signal) => setTimeout(delayInMs, undefined, { signal }).catch(() => undefined),
};
