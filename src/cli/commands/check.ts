import { localTimes } from "../../base/period.ts";
import { count, digits, roughly } from "../../base/words.ts";
import { type CheckResult, check as checkLake } from "../../commands/check.ts";
import { parseLabels } from "../../config/labels.ts";
import { KIND_TITLES, type Problem, shortened } from "../../notify/problem.ts";
import { prometheusText } from "../prometheus.ts";
import { type Command, open } from "../shared.ts";
import { plain, print, printJson, printLines, styled, terminalWidth } from "../terminal.ts";

const SHOWN_OF_A_KIND = 6;

export const check: Command<{ format: string }> = async (options) => {
  const result = await checkLake(await open(options), {
    ...options,
    sources: options.source,
    labels: parseLabels(options.label),
  });
  if (options.json || options.format === "json") await printJson(result);
  else if (options.format === "prometheus") await print(prometheusText(result));
  else await printLines(...screen(result, localTimes(options.timezone)));
  return result.ok ? 0 : 1;
};

function screen(
  { ok, problems, sources, notes, checkedAt, from }: CheckResult,
  local: (time: string) => string,
): string[] {
  const age = (time: string): string => roughly(Math.max(0, Date.parse(checkedAt) - Date.parse(time)));
  const ago = (time: string): string => `${age(time)} ago`;
  const sections = Object.entries(KIND_TITLES).flatMap(([kind, title]) => {
    const own = problems.filter((problem) => problem.kind === kind);
    return own.length > 0 ? [styled("bold", `${title} (${digits(own.length)})`), ...linesOf(own, ago), ""] : [];
  });
  const oldest = sources.flatMap(({ answeredAt }) => answeredAt ?? []).sort()[0];
  const scope = `${count(sources.length, "source")} since ${local(from).slice(0, 16)}${oldest ? `. The data is up to ${age(oldest)} old` : ""}`;
  const verdict = ok ? styled("green", "All clear") : styled("red", count(problems.length, "problem"));
  return [...sections, ...notes.map(plain), `${verdict}. Checked ${scope}.`];
}

/** Problems come newest first. Repeats of one, as of an hourly run that is missing, share their lines. */
function linesOf(problems: Problem[], ago: (time: string) => string): string[] {
  const groups = new Map<string, { newest: Problem; times: number }>();
  for (const problem of problems) {
    const key = `${problem.source} ${problem.title}`;
    const { newest = problem, times = 0 } = groups.get(key) ?? {};
    groups.set(key, { newest, times: times + 1 });
  }
  const oneLine = (text: string): string => plain(text).replace(/\s+/g, " ");
  const shown = [...groups.values()].slice(0, SHOWN_OF_A_KIND);
  const lines = shown.flatMap(({ newest: { kind, source, subject, title, at, runId, detail }, times }) => {
    const facts = [
      at && !["source", "gap", "hung"].includes(kind) && ago(at),
      runId && `run ${runId.slice(0, 8)}`,
      times > 1 && `and ${digits(times - 1)} more`,
    ];
    const name = source && source !== subject ? `${source}: ${title}` : title;
    return [
      `  ${oneLine(name)}  ${styled("dim", oneLine(facts.filter(Boolean).join(", ")))}`.trimEnd(),
      `    ${shortened(oneLine(detail), kind === "source" ? detail.length : 2 * terminalWidth(120) - 5)}`,
    ];
  });
  const more = problems.length - shown.reduce((sum, { times }) => sum + times, 0);
  return more > 0 ? [...lines, `  and ${digits(more)} more, which --json lists`] : lines;
}
