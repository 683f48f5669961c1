import { Deadline } from "../../base/deadline.ts";
import { RunledgerError } from "../../base/errors.ts";
import { MINUTE } from "../../base/time.ts";
import { type Context, openContext } from "../../config/context.ts";
import { currentSources } from "../../config/current-sources.ts";
import { parseConfig } from "../../config/load.ts";
import { type AlertKind, chosenAlerts } from "../../notify/alerts.ts";
import type { Source } from "../../services/connect.ts";
import { type Log, report } from "./log.ts";

/** What a timer or a job works with. */
export interface App {
  context: Context;
  /** The listed and the discovered sources, as they were when it began. */
  sources: Source[];
  alerts: AlertKind[];
  /** When this process last diagnosed each failing source. */
  diagnosedAt: Map<string, number>;
}

/** A search takes a quarter of this at most. */
const SEARCH_DEADLINE_IN_MS = 4 * MINUTE;

/** Lasts as long as the worker process, so that tokens and connections carry over from job to job. */
let started: Promise<Omit<App, "sources">> | undefined;

/**
 * The app that the function app's settings describe.
 * @param searchedSince Searches Azure for sources, unless tables/ has the result of a search from this time on.
 */
export async function runningApp(log: Log, searchedSince?: number): Promise<App> {
  started ??= startApp();
  const app = await started;
  const { context } = app;
  const known = await currentSources(context);
  if (searchedSince === undefined || (context.discovered?.searchedAt ?? 0) >= searchedSince)
    return { ...app, sources: known.sources };
  const deadline = new Deadline(context.clock, context.clock.now() + SEARCH_DEADLINE_IN_MS);
  const { sources, searched } = await currentSources(context, deadline);
  report(log, "discover", searched);
  return { ...app, sources };
}

async function startApp(): Promise<Omit<App, "sources">> {
  const text = process.env.RUNLEDGER_CONFIG;
  if (!text)
    throw new RunledgerError("CONFIG", "The app setting RUNLEDGER_CONFIG is missing.", {
      hint: "Set it to the content of runledger.json.",
    });
  const id = process.env.WEBSITE_SITE_NAME;
  const context = await openContext({ ...parseConfig(text, "RUNLEDGER_CONFIG"), id, views: undefined });
  return {
    context,
    alerts: chosenAlerts(process.env.RUNLEDGER_ALERTS),
    diagnosedAt: new Map(),
  };
}
