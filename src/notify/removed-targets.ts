import { NOTIFICATIONS } from "../archive/paths.ts";
import type { Context } from "../config/context.ts";
import { Channel } from "./channel.ts";
import { targetNamed, targetsOf } from "./targets.ts";

/**
 * Marks the targets that the lake knows and the configuration lacks, so that they begin afresh if they are put back.
 * It does not throw: at worst, such a target hears of what it missed.
 */
export async function markRemovedTargets(context: Context, polled: string[], startedAt: number): Promise<void> {
  if (context.config.id === undefined) return;
  const current = targetsOf(context).map(({ name }) => name);
  const known = await context.lake.archive.children(NOTIFICATIONS).catch(() => []);
  const removed = known.flatMap((name) => (current.includes(name) ? [] : (targetNamed(name) ?? [])));
  await Promise.allSettled(removed.map((target) => new Channel(context, target, startedAt).watch(polled)));
}
