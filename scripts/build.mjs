// Bundles the library, the command line, the timers and the web monitor's assets into dist/.
import { execFileSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
// esbuild resolves paths from the folder that is current when it loads.
const { build } = await import("esbuild");
const { APP_ENTRIES, bundle } = await import("./bundle.mjs");
rmSync("dist", { recursive: true, force: true });
await bundle({ index: "src/index.ts", cli: "src/cli/main.ts", ...APP_ENTRIES }, "dist");
await build({
  entryPoints: ["monitor.ts", "monitor.css", "icon.svg"].map((name) => `src/monitor/browser/${name}`),
  outdir: "dist/monitor",
  bundle: true,
  loader: { ".svg": "copy" },
  logLevel: "warning",
});
chmodSync("dist/cli.js", 0o755);

// The library's types are those of these files alone, since the others name packages that users do not install.
const TYPED = "index commands/library-types intake/imported base/errors base/blocker base/outcome base/progress";
const FLAGS =
  "--ignoreConfig --noCheck --noResolve --declaration --emitDeclarationOnly --rootDir src --outDir dist/types";
const files = TYPED.split(" ").map((name) => `src/${name}.ts`);
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...FLAGS.split(" "), ...files], {
  stdio: "inherit",
});
