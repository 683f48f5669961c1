import { localTimes } from "../../app/period.ts";
import { type SourceStatus, status as statusOf } from "../../app/status.ts";
import { COVERAGE_STATES } from "../../archive/commit.ts";
import { DAY, HOUR } from "../../base/time.ts";
import { count, digits, roughly } from "../../base/words.ts";
import { type GridColumn, grid } from "../grid.ts";
import { type Command, open, tellProblems } from "../shared.ts";
import { plain, printJson, printLines, type Style, terminalWidth } from "../terminal.ts";

const GAPS_SHOWN = 8;
const STYLES: Record<string, Style> = { unconfirmed: "yellow", lost: "red" };

export const status: Command = async (options) => {
  const local = localTimes(options.timezone);
  const context = await open(options);
  const sources = await statusOf(context, options.source);
  const now = context.clock.now();
  if (options.json) await printJson(sources);
  else {
    const details = sources.flatMap((source) =>
      detailLines(source, now, local).map((line) => `${source.source}: ${line}`),
    );
    await printLines(
      ...grid(columns(now), sources, terminalWidth(120)),
      ...(details.length > 0 ? ["", ...details] : []),
    );
  }
  return tellProblems(sources);
};

function columns(now: number): GridColumn<SourceStatus>[] {
  const checked = ({ checkedAt, commits }: SourceStatus): string =>
    checkedAt ? `${roughly(Math.max(0, now - Date.parse(checkedAt)))} ago` : commits === 0 ? "never" : "";
  return [
    { title: "Source", text: ({ source }) => source, least: 14 },
    { title: "Type", text: ({ type }) => type ?? "", optional: 2 },
    {
      title: "Checked",
      text: checked,
      style: ({ checkedAt }) => (now - Date.parse(checkedAt ?? "") < 1.5 * HOUR ? undefined : "yellow"),
    },
    ...COVERAGE_STATES.map((state) => ({
      title: state.replace(/^./, (first) => first.toUpperCase()),
      right: true,
      text: ({ totalsInMs }: SourceStatus) => (totalsInMs?.[state] ? roughly(totalsInMs[state]) : "-"),
      style: ({ totalsInMs }: SourceStatus) => (totalsInMs?.[state] ? STYLES[state] : undefined),
    })),
    { title: "Open runs", right: true, text: ({ openRuns = 0 }) => digits(openRuns), optional: 1 },
  ];
}

function detailLines(
  { ranges = [], expiresAt, runsOwingActivities = 0, unpublishedCommits = 0, checkedAt, logs }: SourceStatus,
  now: number,
  local: (time: string) => string,
): string[] {
  // The last minutes are always pending, until they have settled.
  const gaps = ranges.filter(
    ({ state, from }) =>
      state !== "covered" && (state !== "pending" || Date.parse(from) < Date.parse(checkedAt ?? "") - HOUR),
  );
  const left = Date.parse(expiresAt ?? "") - now;
  return [
    ...(gaps.length > GAPS_SHOWN ? [`${count(gaps.length - GAPS_SHOWN, "earlier gap")}, which --json lists`] : []),
    ...gaps.slice(-GAPS_SHOWN).map(({ state, from, to }) => `${state} from ${local(from)} to ${local(to)}`),
    ...(runsOwingActivities >= 100
      ? [`the activities of ${count(runsOwingActivities, "run")} are still to be read`]
      : []),
    ...(left < 14 * DAY
      ? [`pending time starts to expire ${left > 0 ? `in ${roughly(left)}` : "now"}: run "runledger sync"`]
      : []),
    ...(logs
      ? [
          count(logs.files, "log file") +
            (logs.unreadable.length > 0 ? `, of which ${digits(logs.unreadable.length)} cannot be read yet` : ""),
        ]
      : []),
    ...(logs?.unreadable ?? []).slice(-GAPS_SHOWN).map(({ name, problem }) => plain(`${name} has no rows: ${problem}`)),
    ...(unpublishedCommits > 0 ? [`the tables are ${count(unpublishedCommits, "commit")} behind the archive`] : []),
  ];
}
