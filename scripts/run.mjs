// Runs a TypeScript program from bench/ or tests/ on any Node from 20 on: node scripts/run.mjs FILE [ARGUMENTS]
import { basename, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import "../tests/support/loopback-only.mjs";

const [file] = process.argv.splice(2, 1);
const outfile = resolve("dist/programs", `${basename(file, ".ts")}-${process.pid}.js`);
await build({
  entryPoints: [file],
  outfile,
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
  logLevel: "warning",
});
await import(pathToFileURL(outfile).href);
