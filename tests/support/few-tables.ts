// Most of a small publish goes on tables that are worked out from others. A test of collecting reads few of those.
import { DATASETS } from "../../src/datasets/index.ts";
import { type WorldOptions, world } from "./world.ts";

/** The view pipeline_runs stands on these. A query that needs any other fails, since its table does not exist. */
const KEPT = ["reruns", "run_callers"];

export const FEW_TABLES = DATASETS.filter(({ name }) => name !== "loads").map((dataset) => ({
  ...dataset,
  derivations: dataset.derivations.filter(({ to }) => KEPT.includes(to.name)),
}));

/** A world that publishes only the records themselves. Its lake is not for the command line, which expects all tables. */
export function plainWorld(options: WorldOptions = {}) {
  return world({ datasets: FEW_TABLES, ...options });
}
