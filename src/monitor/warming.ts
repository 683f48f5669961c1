// While the monitor is in use, what pages need of newly published tables is worked out before they ask for it.
import type { Server } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE, SECOND } from "../base/time.ts";
import type { Context } from "../config/context.ts";
import type { Snapshot } from "./snapshot.ts";
import type { Snapshots } from "./snapshots.ts";

const IN_USE_FOR = 30 * MINUTE;
const [WHEN_DONE, WHEN_BUSY] = [10 * SECOND, SECOND / 4];

/**
 * It goes one statement at a time, and starts none while a page is being served, which would then take twice as long.
 * @returns a function that stops it.
 */
export function keepWarm({ clock }: Context, server: Server, snapshots: Snapshots): () => Promise<void> {
  let [requests, lastRequestAt] = [0, clock.now()];
  server.on("request", (_, response) => {
    [requests, lastRequestAt] = [requests + 1, clock.now()];
    response.once("close", () => requests--);
  });
  const stopping = new AbortController();
  const pause = (ms: number): Promise<void> => sleep(ms, undefined, { signal: stopping.signal }).catch(() => {});
  /** It ends early at a publish, so that a row of publishes cannot keep it at work. */
  const round = async (): Promise<void> => {
    let first: Snapshot | undefined;
    const step = async (snapshot: Snapshot): Promise<boolean> => {
      first ??= snapshot;
      return snapshot === first && snapshot.prepareMore();
    };
    while (!stopping.signal.aborted) {
      if (requests > 0) await pause(WHEN_BUSY);
      else if (!(await snapshots.use(step))) return;
    }
  };
  const work = async (): Promise<void> => {
    while (!stopping.signal.aborted) {
      // An error is ignored here, because the next page runs into the same error and shows it.
      if (clock.now() - lastRequestAt < IN_USE_FOR) await round().catch(() => {});
      await pause(WHEN_DONE);
    }
  };
  const working = work();
  return () => {
    stopping.abort();
    return working;
  };
}
