import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { runledger } from "../support/in-process.ts";
import { APP, EVENTS, IIS, logWorld, PHP } from "../support/logs.ts";
import { scratch, start } from "../support/processes.ts";
import { HAS_SHELL_TOOLS } from "../support/tools.ts";

const FIRST_OF_OCTOBER = ["--from", "2026-10-01", "--to", "2026-10-01", "--timezone", "UTC"];
let lake: string;

beforeAll(async () => {
  const w = logWorld();
  await w.add("iis.log", IIS.slice(0, 400));
  const files = Object.entries({ "iis.log": IIS, "php.log": PHP, "System.csv": EVENTS, "app.log": APP });
  await w.importPaths(
    files.map(([name, content]) => w.write(name, content)),
    { timezone: "UTC" },
  );
  lake = w.lake.location;
});

async function exported(...args: string[]) {
  const bundle = join(scratch(), "bundle");
  const { json } = await runledger(lake, "export", bundle, "--lake", ".", "--json", ...args);
  const paths = readdirSync(bundle, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  const read = (path: string) => readFileSync(join(bundle, path), "utf8");
  return { bundle, json, paths, read, check: () => start("bash", [join(bundle, "check.sh")], { cwd: lake }).done };
}

test("a bundle has the period's records and their whole files, and its checker misses none of their parts", async () => {
  const { bundle, json, paths, read, check } = await exported(...FIRST_OF_OCTOBER);
  expect(json).toMatchObject({ records: 5, logFiles: 2 });
  expect(read("data/web_requests.csv").match(/2026-10-01/g)).toHaveLength(3);
  expect(read("data/report.html")).toContain("5 records of this period");
  const parts = paths.filter((path) => path.endsWith(".gz"));
  expect(parts).toHaveLength(3);
  if (!HAS_SHELL_TOOLS) return;
  expect(await check()).toMatchObject({ code: 0, stdout: expect.stringContaining("INTACT") });

  // An exporter leaves a part out, and makes the manifests agree.
  rmSync(parts[0] as string);
  const name = (parts[0] as string).slice(-30);
  const manifest = read("manifest-sha256.txt").replace(new RegExp(`.*${name}\n`), "");
  writeFileSync(join(bundle, "manifest-sha256.txt"), manifest);
  const hash = createHash("sha256").update(manifest).digest("hex");
  writeFileSync(join(bundle, "tagmanifest-sha256.txt"), `${hash}  manifest-sha256.txt\n`);
  expect(await check()).toMatchObject({ code: 1, stdout: expect.stringMatching(`FAULT .*${name} is missing`) });
});

test("--no-raw leaves no secret in a bundle", async () => {
  const { json, paths, check } = await exported("--no-raw");
  expect(json).toMatchObject({ records: 18, logFiles: 4 });
  expect(paths.filter((path) => path.endsWith(".gz") || readFileSync(path).includes("Hush1234"))).toEqual([]);
  if (HAS_SHELL_TOOLS) expect((await check()).code).toBe(0);
});
