// What a Fabric workspace answers: its pipelines, their newest jobs, and a job's activities.
import { DAY } from "../base/time.ts";
import { type Answer, json } from "./answers.ts";
import type { Call, Factory } from "./factory.ts";
import { type Change, hasEnded, type Run, startOf, stateAt } from "./model.ts";
import { pageOf } from "./paging.ts";
import { Random } from "./random.ts";
import type { Viewpoint } from "./records.ts";
import { millisecondsWithin, zonelessTime } from "./ticks.ts";

const FINISHED_JOBS_KEPT = 100;
const RETENTION = 30 * DAY;
const STATUSES: Record<string, string> = { Queued: "NotStarted", Succeeded: "Completed", Canceling: "InProgress" };

interface Job {
  run: Run;
  state: Change;
}

export function fabricError(status: number, errorCode: string, headers?: Record<string, string>): Answer {
  return json(status, { requestId: "00000000-0000-4000-8000-000000000000", errorCode, message: errorCode }, headers);
}

const ids = new Map<string, string>();

export function itemIdOf(pipeline: string): string {
  if (!ids.has(pipeline)) ids.set(pipeline, new Random("item", pipeline).guid());
  return ids.get(pipeline) as string;
}

/** @param path follows the workspace's. */
export function parseFabricTarget(method: string, path: string): Pick<Call, "query" | "runId"> | undefined {
  const [, item, job] = /^GET items\/([^/]+)\/jobs\/instances(?:\/([^/]+))?$/.exec(`${method} ${path}`) ?? [];
  if (item) return { query: job ? "getRun" : "listJobs", runId: decodeURIComponent(job ?? item) };
  const run = /^POST datapipelines\/pipelineruns\/([^/]+)\/queryactivityruns$/.exec(`${method} ${path}`)?.[1];
  if (run) return { query: "queryActivityruns", runId: decodeURIComponent(run) };
  return method === "GET" && path === "dataPipelines" ? { query: "listPipelines" } : undefined;
}

/** A listing's token is in the query string: base64, and percent-encoded once. */
export function tokenIn({ searchParams }: URL): string | undefined {
  return Buffer.from(searchParams.get("continuationToken") ?? "", "base64").toString() || undefined;
}

export function fabricAnswer({ factory, query, body, runId }: Call, view: Viewpoint): Answer {
  const listing = <T>(things: T[], toRecord: (thing: T) => Record<string, unknown>): Answer => {
    const matches = things.map((thing, order) => ({ order, record: () => toRecord(thing) }));
    const { value, continuationToken } = pageOf(matches, body, view);
    return json(200, { value, continuationToken: continuationToken && encodeURIComponent(btoa(continuationToken)) });
  };
  const pipelines = [...factory.byPipeline.keys()].filter((name) => !factory.deleted.has(name));
  if (query === "listPipelines") {
    const { workspaceId } = factory;
    return listing(pipelines, (name) => ({ id: itemIdOf(name), displayName: name, type: "DataPipeline", workspaceId }));
  }
  if (query === "listJobs") {
    const pipeline = pipelines.find((name) => itemIdOf(name) === runId);
    return pipeline ? listing(keptJobs(factory, pipeline, view), jobRecord) : fabricError(404, "ItemNotFound");
  }
  const run = factory.runs.get(runId ?? "");
  if (query === "getRun") {
    const job = keptJobs(factory, run?.pipeline ?? "", view, false).find((each) => each.run === run);
    return job && pipelines.includes(job.run.pipeline)
      ? json(200, jobRecord(job))
      : fabricError(404, "ItemJobInstanceNotFound");
  }

  const bounds = millisecondsWithin(body.lastUpdatedAfter, body.lastUpdatedBefore, view.behaviour.excludesUpperBound);
  const page = pageOf(run && bounds ? factory.matchActivities(run.id, bounds, view) : [], body, view);
  const value = page.value.map((activity) => ({ ...activity, pipelineName: itemIdOf(run?.pipeline ?? "") }));
  return json(200, view.behaviour.indented && !page.continuationToken ? value : { ...page, value });
}

/** All active jobs and the last finished ones, newest first. */
function keptJobs(factory: Factory, pipeline: string, view: Viewpoint, isListing: boolean = true): Job[] {
  const { now, behaviour } = view;
  const jobs = (factory.byPipeline.get(pipeline) ?? []).flatMap((run) => {
    const state = stateAt(run, now - (isListing ? factory.delay(run, behaviour.lateRowsInMs) : 0));
    return state ? { run, state, age: behaviour.expiresByStart ? startOf(run) : state.at } : [];
  });
  const finished = jobs
    .filter(({ state, age }) => hasEnded(state) && age >= now - RETENTION)
    .sort((a, b) => b.age - a.age);
  return [...jobs.filter(({ state }) => !hasEnded(state)), ...finished.slice(0, FINISHED_JOBS_KEPT)].sort(
    (a, b) => startOf(b.run) - startOf(a.run),
  );
}

function jobRecord({ run, state }: Job): Record<string, unknown> {
  const failure = { requestId: run.id, errorCode: "Failed", message: run.message, isRetriable: false };
  return {
    id: run.id,
    itemId: itemIdOf(run.pipeline),
    jobType: "Pipeline",
    invokeType: run.trigger ? "Scheduled" : "Manual",
    status: STATUSES[state.status] ?? state.status,
    failureReason: state.status === "Failed" ? failure : null,
    rootActivityId: run.id,
    // The start moves when the job leaves the queue.
    startTimeUtc: zonelessTime(startOf(run) - (state.status === "Queued" ? 180 : 0)),
    endTimeUtc: hasEnded(state) && !run.endless ? zonelessTime(state.at) : null,
  };
}
