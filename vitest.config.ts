import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { IS_THOROUGH } from "./tests/support/thorough.ts";

/** These need more than Node, so each has a command of its own. */
const SEPARATE = ["samples", "browser", "azure", "spark"];

function project(name: string, include: string, exclude: string[], timeout: number) {
  return {
    test: {
      name,
      include: [include],
      exclude,
      // Loading and warming up the same modules for each file would take a tenth of the time.
      isolate: false,
      tags: [{ name: "long", skip: !IS_THOROUGH }],
      setupFiles: ["tests/support/setup.ts"],
      testTimeout: timeout,
      hookTimeout: timeout,
      // The default of one second is too short on a busy machine.
      expect: { poll: { timeout: 60_000 } },
    },
  };
}

export default defineConfig({
  test: {
    // One more than there are cores, since some tests wait for locks and other processes.
    maxWorkers: availableParallelism() + 1,
    globalSetup: ["tests/support/temporary-folder.ts"],
    projects: [
      project(
        "product",
        "tests/**/*.test.ts",
        SEPARATE.map((name) => `tests/${name}/**`),
        120_000,
      ),
      ...SEPARATE.map((name) => project(name, `tests/${name}/*.test.ts`, [], 600_000)),
    ],
  },
});
