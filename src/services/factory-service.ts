import type { Deadline } from "../base/deadline.ts";
import type { Span } from "../base/spans.ts";
import { clamp, iso } from "../base/time.ts";
import { asEpoch, asText, type JsonObject } from "../wire/fields.ts";
import { idOf, keyOf, type ListedKind, type RunKind, selectedAt, versionOf } from "../wire/kinds.ts";
import { readPage } from "../wire/page.ts";
import { isFinal } from "../wire/status.ts";
import type { Client } from "./client.ts";
import { RETENTION } from "./retention.ts";
import type { RunPage, RunService, Sighting } from "./run-service.ts";
import { type Purpose, ServiceError } from "./service-error.ts";
import type { HttpRequest } from "./transport.ts";

export type Query = RunKind | "one_run";

/** Where Data Factory and Synapse differ. Their queries and records are otherwise the same. */
export interface Dialect {
  /** The URL that the queries' paths follow. */
  base: string;
  apiVersion: string;
  activitiesPath(runId: string, pipeline: string): string;
  needs(query: Query): string;
  ifNotFound: string;
}

const DOING: Record<Query, string> = {
  pipeline_runs: "list pipeline runs",
  trigger_runs: "list trigger runs",
  activity_runs: "read a run's activities",
  one_run: "read a run",
};

const TRIES_WHEN_TOKEN_REFUSED = 3;

const LISTINGS = {
  pipeline_runs: { path: "queryPipelineRuns", orderBy: "RunStart" },
  trigger_runs: { path: "queryTriggerRuns", orderBy: "TriggerRunTimestamp" },
};

export class FactoryService implements RunService {
  readonly retentionInMs: number = RETENTION;
  readonly concurrency: number;

  constructor(
    private readonly dialect: Dialect,
    private readonly client: Client,
  ) {
    this.concurrency = clamp(Math.ceil(client.budget.queriesPerMinute / 40), 1, 64);
  }

  now(): number {
    return this.client.serviceNow();
  }

  list(kind: ListedKind, window: Span, deadline: Deadline): AsyncIterable<RunPage> {
    const { path, orderBy } = LISTINGS[kind];
    return this.pages(kind, path, { ...bounds(window), orderBy: [{ orderBy, order: "ASC" }] }, deadline);
  }

  activities(run: { key: string; pipeline?: string }, window: Span, deadline: Deadline): AsyncIterable<RunPage> {
    const path = this.dialect.activitiesPath(segment(run.key), segment(run.pipeline ?? "-"));
    return this.pages("activity_runs", path, bounds(window), deadline);
  }

  run(runId: string, deadline: Deadline): AsyncIterable<RunPage> {
    return this.pages("one_run", `pipelineruns/${segment(runId)}`, undefined, deadline);
  }

  /** How long a continuation token lasts is not documented, so a refused one means starting over. */
  private async *pages(
    query: Query,
    path: string,
    json: object | undefined,
    deadline: Deadline,
  ): AsyncGenerator<RunPage> {
    for (let tries = 1; ; tries++) {
      let hasToken = false;
      try {
        for await (const page of this.pagesOnce(query, path, json, deadline)) {
          hasToken = !page.last;
          yield page;
        }
        return;
      } catch (error) {
        if (!(hasToken && error instanceof ServiceError && error.concernsOneRequest)) throw error;
        if (tries === TRIES_WHEN_TOKEN_REFUSED) throw new ServiceError("transient", error.message);
      }
    }
  }

  private async *pagesOnce(
    query: Query,
    path: string,
    json: object | undefined,
    deadline: Deadline,
  ): AsyncGenerator<RunPage> {
    const { base, apiVersion, needs, ifNotFound } = this.dialect;
    const purpose: Purpose = {
      doing: DOING[query],
      needs: needs(query),
      ifNotFound: query in LISTINGS ? ifNotFound : undefined,
    };
    const kind = query === "one_run" ? "pipeline_runs" : query;
    const url = `${base}/${path}?api-version=${apiVersion}`;
    const tokens = new Set<string>();
    let continuationToken: string | undefined;
    do {
      // The token goes in the body, beside the same bounds. As a header it is ignored.
      const request: HttpRequest = json
        ? { method: "POST", url, json: { ...json, continuationToken } }
        : { method: "GET", url };
      const answer = await this.client.ask(request, purpose, deadline, (body) =>
        readPage(body, (record) => sight(kind, record)),
      );
      continuationToken = answer.value.continuationToken;
      try {
        yield { reply: answer.reply, sightings: answer.value.items, last: !continuationToken };
      } finally {
        answer.release();
      }
      if (continuationToken && tokens.has(continuationToken)) {
        throw new ServiceError(
          "transient",
          `Could not ${purpose.doing}: the service repeats a continuation token, so its pages never end.`,
        );
      }
      if (continuationToken) tokens.add(continuationToken);
    } while (continuationToken);
  }
}

function bounds({ from, to }: Span): object {
  return { lastUpdatedAfter: iso(from), lastUpdatedBefore: iso(to) };
}

function segment(text: string): string {
  return encodeURIComponent(text.toWellFormed());
}

function sight(kind: RunKind, record: JsonObject): Sighting {
  return {
    key: keyOf(kind, record),
    identified: idOf(kind, record) !== undefined,
    version: versionOf(record),
    final: isFinal(record.status),
    selectedAt: selectedAt(kind, record),
    startedAt: asEpoch(record.runStart ?? record.triggerRunTimestamp),
    pipeline: asText(record.pipelineName),
  };
}
