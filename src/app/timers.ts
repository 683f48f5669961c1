// What each timer in functions/ does. Every line that they log is one JSON object with an "event".
import { Deadline } from "../base/deadline.ts";
import { explain, RunledgerError } from "../base/errors.ts";
import { iso, MINUTE } from "../base/time.ts";
import type { Source } from "../collect/journal.ts";
import { collectAll } from "./collect.ts";
import { parseConfig } from "./config.ts";
import { type Context, openContext } from "./context.ts";
import { openLake } from "./open-lake.ts";
import type { Outcome } from "./outcome.ts";
import { publishAll } from "./publish.ts";
import { makeReceipt } from "./receipt.ts";
import { connectSources } from "./sources.ts";

/** Ends before the next collecting tick, so that the present is never more than five minutes away. */
const COLLECT_LIMIT = 4.5 * MINUTE;
/** Leaves two minutes of host.json's ten for the last write. */
const OTHER_LIMIT = 8 * MINUTE;
export const RECONCILE_DAYS = 3;

export interface Log {
  log(line: string): void;
  error(line: string): void;
}

interface App {
  context: Context;
  sources: Source[];
}

let app: Promise<App> | undefined;

/** Made once for each worker process, so that tokens, connections and query budgets last from tick to tick. */
function theApp(): Promise<App> {
  const start = async (): Promise<App> => {
    const text = process.env.RUNLEDGER_CONFIG;
    if (!text)
      throw new RunledgerError("CONFIG", "The app setting RUNLEDGER_CONFIG is missing.", {
        hint: "Set it to the content of runledger.json.",
      });
    const context = await openContext(parseConfig(text, "RUNLEDGER_CONFIG"));
    return { context, sources: connectSources(context) };
  };
  app ??= start();
  return app;
}

function within({ clock }: Context, limitInMs: number): Deadline {
  return new Deadline(clock, clock.now() + limitInMs);
}

/** Logs how each source went, and then fails the invocation if any failed. */
function report(log: Log, event: string, outcomes: Outcome[]): void {
  for (const { exitCode, ...outcome } of outcomes)
    log[exitCode === 0 ? "log" : "error"](JSON.stringify({ event, ok: exitCode === 0, ...outcome }));
  const failed = outcomes.filter(({ exitCode }) => exitCode !== 0).map(({ source }) => source);
  if (failed.length > 0) throw new Error(`${event} failed for ${failed.join(", ")}.`);
}

export const TIMERS = {
  async collect({ context, sources }: App, log: Log): Promise<void> {
    report(
      log,
      "collect",
      await collectAll(context, sources, { deadline: within(context, COLLECT_LIMIT), attended: false }),
    );
  },

  async publish({ context }: App, log: Log): Promise<void> {
    report(
      log,
      "publish",
      await publishAll(context, await context.archive.sources(), { deadline: within(context, OTHER_LIMIT) }),
    );
  },

  async reconcile({ context, sources }: App, log: Log): Promise<void> {
    const options = { deadline: within(context, OTHER_LIMIT), attended: false, reconcileDays: RECONCILE_DAYS };
    report(log, "reconcile", await collectAll(context, sources, options));
  },

  async receipt({ context }: App, log: Log): Promise<void> {
    const { archive, config, credential, clock } = context;
    const { text, failed } = await makeReceipt(context, await archive.sources());
    log.log(JSON.stringify({ event: "receipt", ok: true, receipt: text }));
    if (config.receipts && text) {
      const { receipts } = await openLake(config.receipts, credential);
      await receipts.create(`${iso(clock.now()).replace(/[:.]/g, "-")}.sha256`, [Buffer.from(text)]);
    }
    report(log, "receipt", failed);
  },
};

export async function runTimer(name: keyof typeof TIMERS, log: Log): Promise<void> {
  try {
    await TIMERS[name](await theApp(), log);
  } catch (error) {
    throw error instanceof RunledgerError ? new Error(explain(error)) : error;
  }
}
