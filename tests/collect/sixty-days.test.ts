import { expect, test } from "vitest";
import { UNUSUAL, USUAL } from "../../src/simulator/behaviour.ts";
import { liveSixtyDays } from "../support/sixty-days.ts";

const LIVES = [
  ["every unknown the unusual way", 2, { behaviour: UNUSUAL, inFabric: false }],
  ["every unknown the usual way, and nothing but sync", 1, { behaviour: USUAL, onlySync: true, inFabric: false }],
  ["a mixture of the unknowns, in Fabric", 5, { inFabric: true }],
] as const;

test.for(LIVES)(
  "60 days of faults, crashes and wrong clocks leave coverage true, with %s",
  { tags: "long" },
  async ([, seed, options]) => {
    const { triggers, ...life } = await liveSixtyDays(seed, { ...options, allTables: true });
    for (const happened of Object.values(life)) expect(happened).toBeGreaterThan(0);
    expect(triggers > 0).toBe(!options.inFabric);
  },
);
