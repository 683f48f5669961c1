// An archive with prunes, two erasures from the same files, omitted values, and a retired file that is still there.
// Users have such archives, so every later version must pass this test. Change neither it nor its fixtures.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { Archive } from "../../src/archive/archive.ts";
import { RawFileBatcher } from "../../src/archive/raw-file.ts";
import { systemClock } from "../../src/base/clock.ts";
import { folderLake } from "../../src/lake/folder.ts";
import { put } from "../support/diagnostics.ts";
import { checkWithShell, erasureWorld } from "../support/erasure.ts";
import { runledger } from "../support/in-process.ts";
import { scratch } from "../support/processes.ts";

const fixture = (name) => readFileSync(new URL(`../fixtures/format-2/${name}`, import.meta.url));
const folder = scratch();
for (const [path, bytes] of Object.entries(unzipSync(fixture("archive.zip")))) put(folder, path, bytes);
const lake = folderLake(join(folder, "lake"));

test("it verifies against receipts from before and after", async () => {
  const ours = await runledger(folder, "verify", "--receipt", "receipt.sha256");
  const shell = await checkWithShell(join(folder, "lake/archive"), undefined, join(folder, "receipt.sha256"));
  for (const { code, stdout } of shell ? [ours, shell] : [ours])
    expect({ code, stdout }).toEqual({
      code: 0,
      stdout: expect.stringMatching(/has not been deleted.*Intact, with 5 erasures and 3 prunes:/s),
    });
});

test("it rebuilds to known rows", { timeout: 120_000 }, async () => {
  const w = erasureWorld({ lake });
  expect((await w.publish()).flatMap(({ problems }) => problems)).toEqual([]);
  for (const [sql, expected] of Object.entries(JSON.parse(String(fixture("rows.json")))))
    expect(await w.values(sql), sql).toEqual(expected);
});

test("a page that the service gives again is stored without the erased values", async () => {
  const archive = new Archive(lake.archive, systemClock);
  const [head, files, body] = [
    await archive.head("sales"),
    new RawFileBatcher(),
    readFileSync(join(folder, "page.json")),
  ];
  files.add("pipeline_runs", "2026-10-14", { receivedAt: "2026-10-14T13:00:00.000Z", body }, 3);
  const { commit } = await archive.commit(head, {
    source: "sales",
    origin: head.commit.origin,
    action: "poll",
    files: files.take(),
    coverage: [],
  });
  const addresses = (bytes) =>
    String(bytes)
      .match(/[\w.]+@example.com/g)
      .sort();
  expect(addresses(body)).toHaveLength(3);
  expect(addresses(await archive.readFile(commit.files[0]))).toEqual(["ann@example.com"]);
});
