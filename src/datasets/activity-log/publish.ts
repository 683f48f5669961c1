import type { StoredCommit } from "../../archive/commit.ts";
import { toRanges } from "../../archive/coverage.ts";
import { parseRawPath } from "../../archive/paths.ts";
import { belongsTo } from "../../archive/period.ts";
import { GATEWAY_LOGS } from "../../services/run-kinds.ts";
import { publishKeyed } from "../../tables/keyed/publish-keyed.ts";
import { tableFilePath } from "../../tables/paths.ts";
import type { PublishJob } from "../../tables/publish-job.ts";
import { decodeEvents } from "./decode.ts";
import { ACTIVITY_LOG } from "./events.ts";
import { readLogCoverage } from "./state.ts";
import { activityLogCoverage, activityLogEvents } from "./tables.ts";

export async function publishActivityLog(job: PublishJob<unknown>): Promise<boolean> {
  const isWanted = (path: string): boolean => {
    const kind = parseRawPath(path)?.kind;
    return kind === GATEWAY_LOGS || (kind === ACTIVITY_LOG && (!job.days || belongsTo(job.days, path)));
  };
  await publishKeyed(job, {
    commits: job.commits(isWanted),
    tables: [activityLogEvents],
    task: decodeEvents,
    settings: undefined,
    stepsFor: () => ({ finish: (_, last) => writeCoverage(job, last) }),
  });
  return true;
}

async function writeCoverage(job: PublishJob<unknown>, { commit }: StoredCommit): Promise<void> {
  const { writer } = job;
  const coverage = await readLogCoverage(job, commit);
  const ranges = coverage ? toRanges(coverage) : [];
  for (const path of writer.pathsOf(activityLogCoverage)) writer.remove(path);
  if (!ranges[0]) return;
  const path = tableFilePath(activityLogCoverage.name, writer.source, ranges[0].from.slice(0, 10));
  const rows = ranges.map(({ from, to, state }) => ({ from_at: from, to_at: to, state }));
  await writer.writeRows(activityLogCoverage, path, rows);
}
