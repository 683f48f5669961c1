// runledger verify and verify.sh must give the same verdict. tests/azure has the same for the PowerShell steps.
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { Archive } from "../../src/archive/archive.ts";
import { describeRetirement } from "../../src/archive/retirements.ts";
import { verify } from "../../src/archive/verify.ts";
import { packagePath } from "../../src/base/package-file.ts";
import { folderLake } from "../../src/lake/folder.ts";
import { startMonitor } from "../../src/monitor/server.ts";
import { checkWithShell } from "../support/erasure.ts";
import { FORGERIES, forger, prunedAndErased } from "../support/forged-erasures.ts";
import { runledger } from "../support/in-process.ts";
import { pageUrl } from "../support/monitor.ts";
import { scratch, start } from "../support/processes.ts";
import { HAS_SHELL_TOOLS } from "../support/tools.ts";

let made: Awaited<ReturnType<typeof prunedAndErased>>;

beforeAll(async () => {
  made = await prunedAndErased();
}, 120_000);

test("both accept a prune and an erasure with an earlier receipt, and print them", async () => {
  const { location } = made.w.lake;
  writeFileSync(join(location, "receipt"), made.receipt);
  const ours = await runledger(location, "verify", "--lake", ".", "--receipt", "receipt");
  const erasure = describeRetirement((await made.w.verify()).sources[0].retirements[1]);
  expect(erasure).toMatch(
    /^Erasure in sales at 2026-10-14T\S+ \(commit \d+\): 75 bytes in 2 files, with 2 responses marked. Reason: "Request 14"$/,
  );
  const shell = await checkWithShell(join(location, "archive"), undefined, join(location, "receipt"));
  for (const { code, stdout } of shell ? [ours, shell] : [ours]) {
    expect(code, stdout).toBe(0);
    for (const words of [
      "Intact, with 1 erasure and 1 prune:",
      erasure,
      'from before 2026-10-04. Reason: "Older than 10d"',
    ])
      expect(stdout).toContain(words);
  }
});

test.runIf(HAS_SHELL_TOOLS)("verify.sh calls pruned time pruned", async () => {
  const period = ["--period", "2026-10-01T00:00:00.000Z", "2026-10-10T00:00:00.000Z"];
  const { stdout } = await start("bash", [
    packagePath("checker/verify.sh"),
    ...period,
    join(made.w.lake.location, "archive"),
  ]).done;
  expect(stdout.match(/NOT COVERED.*/g)).toEqual([
    "NOT COVERED: sales, from 2026-10-01T00:00:00.000Z to 2026-10-04T00:00:00.000Z: pruned.",
  ]);
});

test("the monitor's Archive page lists them", async () => {
  const monitor = await startMonitor(await made.w.context(), { port: 0 });
  const page = await fetch(pageUrl(monitor.url, "/archive"))
    .then((response) => response.text())
    .finally(() => monitor.close());
  for (const words of ["Erased 75 bytes in 2 files", "Request 14", "2026-09-24: pruned"]) expect(page).toContain(words);
});

test.for(FORGERIES)("both catch %s", async ([, forge]) => {
  const lake = scratch();
  cpSync(join(made.w.lake.location, "archive"), join(lake, "archive"), { recursive: true });
  const tools = forger(join(lake, "archive"), made.sequence);
  forge(tools);
  tools.save();
  const { faults } = await verify(new Archive(folderLake(lake).archive, made.w.clock));
  expect(faults).not.toEqual([]);
  const shell = await checkWithShell(join(lake, "archive"));
  if (shell)
    expect(shell, shell.stdout + shell.stderr).toMatchObject({ code: 1, stdout: expect.stringMatching(/DAMAGED\n$/) });
});
