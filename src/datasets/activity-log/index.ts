import { derivation } from "../../tables/derive.ts";
import type { Dataset } from "../dataset.ts";
import { runs } from "../runs/index.ts";
import { pipelineRuns } from "../runs/tables.ts";
import { ACTIVITY_LOG } from "./events.ts";
import { activityLogCoverage, activityLogEvents, runCallers } from "./tables.ts";

/** Who started, cancelled and changed what: from a factory's Activity Log, and from Synapse's gateway logs. */
export const activityLog: Dataset<{ activityLog?: boolean }> = {
  name: ACTIVITY_LOG,
  version: 1,
  tables: [activityLogEvents, activityLogCoverage],
  derivations: [{ ...derivation(runCallers, [pipelineRuns, activityLogEvents], 1), onlyWith: activityLogEvents }],
  appliesTo: runs.appliesTo,
  collect: async (archive, source, options, config) =>
    (await import("./collect.ts")).collectActivityLog(archive, source, options, config.activityLog ?? false),
  publish: async (job) => (await import("./publish.ts")).publishActivityLog(job),
};
