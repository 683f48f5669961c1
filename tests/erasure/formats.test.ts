// Format 1 and format 2 beside each other.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { HOUR } from "../../src/base/time.ts";
import { folderLake } from "../../src/lake/folder.ts";
import { put } from "../support/diagnostics.ts";
import {
  checkWithShell,
  decodedContentOf,
  erasureWorld,
  IIS_HEADER,
  iisLine,
  KARI,
  runOf,
} from "../support/erasure.ts";
import { runledger } from "../support/in-process.ts";
import { scratch } from "../support/processes.ts";
import { HAS_SHELL_TOOLS } from "../support/tools.ts";
import { T0 } from "../support/world.ts";

const folder = scratch();
const frozen = Object.entries(unzipSync(readFileSync(new URL("../fixtures/format-1/archive.zip", import.meta.url))));
const paths = frozen.map(([path, bytes]) => put(folder, path, bytes));
/** That of version 0.1.0. */
const OLD_CHECKER = paths.find((path) => path.endsWith("verify.sh"));

test.runIf(HAS_SHELL_TOOLS)("an archive that omits values and never erases passes the first checker", async () => {
  const w = erasureWorld({ settings: { omit: [{ path: "$.output" }] } as object });
  w.adf().add({ runs: [runOf("r", KARI, T0 - 2 * HOUR, T0 - HOUR)] });
  await w.collect();
  await w.add("web", "iis.log", IIS_HEADER + iisLine(1, KARI));
  await w.erase("nobody@example.com");
  await w.prune("7y");
  expect(await checkWithShell(join(w.lake.location, "archive"), OLD_CHECKER)).toMatchObject({
    code: 0,
    stdout: expect.not.stringContaining("note"),
  });
});

test("an archive of version 0.1.0 is erased from, and fits its old receipt", { timeout: 120_000 }, async () => {
  const w = erasureWorld({ lake: folderLake(join(folder, "lake")) });
  expect(await w.erase("Rückbuchung", { sources: ["legacy"] })).toMatchObject({ sources: [{ holders: { run: 1 } }] });
  expect(await w.values("select run_id, pipeline_name, error_message from pipeline_runs")).toEqual([
    ["saved-2", "***********", "Boom"],
  ]);
  expect(await decodedContentOf(join(folder, "lake/archive/raw/saved/source=legacy"))).not.toContain("ckbuchung");

  const archive = join(folder, "lake/archive");
  const ours = await runledger(folder, "verify", "--receipt", "receipt.sha256");
  const newest = (await w.lake.archive.list("format")).map(({ path }) => join(archive, path));
  const stored = newest.find((path) => path.endsWith("verify.sh") && path !== OLD_CHECKER);
  const shell = await checkWithShell(archive, stored, join(folder, "receipt.sha256"));
  for (const { code, stdout } of shell ? [ours, shell] : [ours])
    expect({ code, stdout }).toEqual({
      code: 0,
      stdout: expect.stringMatching(/Nothing can confirm that the erasure in commit 2.*Intact, with 1 erasure:/s),
    });
  if (shell)
    expect(await checkWithShell(archive, OLD_CHECKER)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("later format"),
    });
});
