// Makes a fresh clone ready to run: installs what the lockfile names unless that is done, then builds.
import { execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const stamp = "node_modules/.runledger-lockfile";
const wanted = createHash("sha256").update(readFileSync("package-lock.json")).digest("hex");
if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== wanted) {
  execSync("npm ci --include=dev --ignore-scripts --no-audit --no-fund", { stdio: ["ignore", 2, 2] });
  writeFileSync(stamp, wanted);
}
await import("./build.mjs");
