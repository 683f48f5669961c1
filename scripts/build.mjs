// Bundles the command line and the timers into dist/.
import { chmodSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { bundle } from "./bundle.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist", { recursive: true, force: true });
await bundle({ cli: "src/cli/main.ts", functions: "functions/index.ts" }, "dist");
chmodSync("dist/cli.js", 0o755);
