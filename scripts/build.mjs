// Bundles the command line and the timers into dist/. Chunks that only some commands need load on demand.
import { chmodSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: { cli: "src/cli/main.ts", functions: "functions/index.ts" },
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  platform: "node",
  mainFields: ["module", "main"],
  target: "node20.19",
  // CommonJS output crashes on load, since the storage library reads import.meta.url.
  format: "esm",
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
  // The Functions host supplies this module.
  external: ["@azure/functions-core"],
  logLevel: "warning",
});
chmodSync("dist/cli.js", 0o755);
