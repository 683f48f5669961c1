// Monitor's filters, which the grid of runs, its download and the timeline share.

import { html } from "hono/html";
import { parsePeriod } from "../base/period.ts";
import { type Condition, checkFilter, parameterPair, type RunFilter, runCondition } from "../datasets/runs/filter.ts";
import { cellText } from "../sql/cell.ts";
import type { Changes } from "./address.ts";
import type { Content, Html } from "./markup.ts";
import { type PageRequest, samePeriod } from "./page-request.ts";
import { empty, heading } from "./parts/blocks.ts";
import { filterForm, periodPicker, sourceFields } from "./parts/forms.ts";
import { searchCondition } from "./run-search.ts";

export const RUN_FILTERS =
  "from to search status pipeline named trigger annotation parameter reruns state group parent active".split(" ");

const TABS = { "/runs": "Pipeline runs", "/timeline": "Timeline", "/triggers": "Trigger runs" };

/** A condition for `runsWhere`. @throws USAGE for a filter that makes no sense. */
export async function matchingRuns(request: PageRequest): Promise<Condition> {
  const { address, period, snapshot, sources, choosesSources } = request;
  const reruns = address.choice("reruns", ["latest", "only", "debug"]);
  const filter: RunFilter = {
    source: choosesSources ? sources : undefined,
    status: address.all("status")?.map((status) => status.trim()),
    // A space at the end is usually a slip in copying, but a real name can have one too.
    ...Object.fromEntries(
      ["pipeline", "trigger", "annotation"].map((name) => [
        name,
        address.all(name)?.flatMap((value) => [...new Set([value, value.trim()])]),
      ]),
    ),
    parameter: address.all("parameter"),
    period,
    latest: reruns === "latest",
  };
  await checkFilter(snapshot.reader, filter);
  const { sql, parameters } = runCondition(filter);
  const [search, group, parent] = ["search", "group", "parent"].map((name) => address.one(name)?.trim());
  const named = address.one("named");
  const searched = search ? searchCondition(search) : undefined;
  const active = await activeFrom(request);
  const conditions = [
    sql,
    reruns === "only" && "(is_rerun = 1 or is_latest = 0)",
    address.choice("state", ["open"]) && "is_open = 1",
    // As in Monitor, debug runs are a list of their own.
    !parent && `is_counted = ${reruns === "debug" ? 0 : 1}`,
    searched?.sql,
    named && "lower(pipeline_name) = lower(cast($named as varchar))",
    group && "run_group_id = $group",
    parent && "parent_run_id = $parent",
    active !== undefined && `${endOf(request)} >= ${active}`,
  ];
  return {
    sql: conditions.filter(Boolean).join(" and "),
    parameters: {
      ...parameters,
      ...searched?.parameters,
      ...(group && { group }),
      ...(parent && { parent }),
      ...(named && { named }),
    },
  };
}

/** A link's filter for one pipeline. "pipeline" would take a * in its name for any text, and ignore a space at its end. */
export function onlyPipeline(name: string): Changes {
  return name.includes("*") || name !== name.trim() ? { named: name } : { pipeline: name };
}

/** SQL for a run's end in milliseconds. An open run lasts until now. */
export function endOf({ now }: PageRequest): string {
  return `case when is_open = 0 then epoch_ms(coalesce(ended_at, run_at)) else ${now} end`;
}

/** The filter "active" leaves out the runs that ended before this time. */
export async function activeFrom({ address, now, timezone }: PageRequest): Promise<number | undefined> {
  return (await parsePeriod({ from: address.one("active"), timezone }, now))?.from;
}

export async function runFilterForm(request: PageRequest): Promise<Html> {
  const names = await request.snapshot.rows(
    `select distinct pipeline_name from kept_pipelines where ${request.inSources} order by all limit 1000`,
  );
  return filterForm(request, [
    { name: "search", label: "Search names, ids, errors" },
    ...sourceFields(request),
    {
      name: "status",
      label: "Any status",
      choices: ["Succeeded", "Failed", ["InProgress", "In progress"], "Queued", "Cancelled"],
    },
    {
      name: "reruns",
      label: "Including reruns",
      choices: [
        ["latest", "Latest runs"],
        ["only", "Rerun groups only"],
        ["debug", "Debug runs only"],
      ],
    },
    { name: "pipeline", label: "Pipeline", suggestions: names.map((row) => cellText(row.pipeline_name)) },
    { name: "trigger", label: "Triggered by" },
    { name: "annotation", label: "Annotation" },
    { name: "parameter", label: "Parameter=value", check: parameterHint },
    // Only links set these.
    ...[
      { name: "state", label: "Open or ended", choices: [["open", "Open runs"] as [string, string]] },
      { name: "named", label: "Exact pipeline name" },
      { name: "group", label: "Rerun group" },
      { name: "parent", label: "Parent run" },
      { name: "active", label: "Not ended before" },
    ].filter(({ name }) => request.address.all(name)),
  ]);
}

function parameterHint(value: string): string | undefined {
  return parameterPair(value)
    ? undefined
    : "Write a name and its value, such as region=emea. Search finds either alone.";
}

/** The page without its list, if a typed filter cannot be understood. The form says what is wrong with it. */
export async function typedFilterProblem(request: PageRequest): Promise<Awaited<Html> | undefined> {
  if (!request.address.all("parameter")?.some(parameterHint)) return undefined;
  return html`${runsHeading(request)}${await runFilterForm(request)}<section class="card">${empty("Correct the marked filter to see runs.")}</section>`;
}

export function runsHeading(request: PageRequest): Content {
  const { address } = request;
  const tabs = Object.entries(TABS).map(([path, words]) => {
    const sharesFilters = (path === "/triggers") === (address.path === "/triggers");
    const period = samePeriod(request);
    const href = sharesFilters ? address.with({ sort: undefined, ...period }, path) : address.to(path, period);
    return html`<a href="${href}" aria-current="${path === address.path ? "page" : "false"}">${words}</a>`;
  });
  return [heading("Runs", periodPicker(request)), html`<nav class="tabs" aria-label="Views of runs">${tabs}</nav>`];
}
