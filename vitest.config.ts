import { defineConfig } from "vitest/config";

const common = { setupFiles: ["tests/support/setup.ts"], testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    maxWorkers: "100%",
    projects: [
      {
        test: {
          ...common,
          name: "product",
          include: ["tests/**/*.test.ts"],
          exclude: ["tests/{samples,azure,browser}/**"],
        },
      },
      { test: { ...common, name: "samples", include: ["tests/samples/*.test.ts"] } },
      {
        test: {
          ...common,
          name: "azure",
          include: ["tests/azure/*.test.ts"],
          testTimeout: 600_000,
          hookTimeout: 600_000,
        },
      },
    ],
  },
});
