// show --input and --output.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { DAY, iso } from "../../src/base/time.ts";
import { importFiles } from "../../src/commands/import.ts";
import { show } from "../../src/commands/show.ts";
import { maskedPayload } from "../../src/commands/show-payload.ts";
import { Reader } from "../../src/tables/reader.ts";
import { lines, logged, put } from "../support/diagnostics.ts";
import { runledger } from "../support/in-process.ts";
import { scratch } from "../support/processes.ts";
import { deliver } from "../support/tables.ts";
import { T0, world } from "../support/world.ts";

const VAULT = { url: "https://kv.vault.azure.net/secrets/etl?api-version=7.4" };
const [FROM_VAULT, FROM_PARENT, OF_STRANGER] = ["Zq8x9wKv7Lm2", "Tr4n5vP0qq1x", "Wn3b7cHh9yy4"];
const w = world();

const run = (runId: string, daysAgo: number, more = {}) => ({
  runId,
  pipelineName: "load",
  status: "Succeeded",
  runStart: iso(T0 - daysAgo * DAY),
  ...more,
});
const activity = (pipelineRunId: string, activityRunId: string, more = {}) => ({
  pipelineRunId,
  activityRunId,
  status: "Succeeded",
  activityRunStart: iso(T0 - DAY),
  ...more,
});

async function payload(id: string, part: "input" | "output") {
  const context = await w.context();
  return Reader.use(context, async (reader) => maskedPayload(context, reader, await show(reader, id, undefined), part));
}

beforeAll(async () => {
  const input = {
    script: `login ${FROM_VAULT} ${FROM_PARENT} ${OF_STRANGER}`,
    apiKey: "k7Hq2mZx91Lp",
    table: "Orders",
  };
  await deliver(w, [
    ["pipeline_runs", [run("child", 1, { invokedBy: { pipelineRunId: "parent" } })]],
    ["activity_runs", [activity("child", "script", { input }), activity("child", "other", { input: { n: 1 } })]],
  ]);
  await w.publish();
  // The secrets come later, in other files and of another month.
  await deliver(w, [
    [
      "pipeline_runs",
      [
        run("parent", 30, { parameters: { dbPassword: FROM_PARENT } }),
        run("stranger", 1, { parameters: { dbPassword: OF_STRANGER } }),
        run("sibling", 1, { invokedBy: { pipelineRunId: "parent" } }),
      ],
    ],
    [
      "activity_runs",
      [
        activity("sibling", "vault", { input: VAULT, output: { value: FROM_VAULT } }),
        activity("sibling", "short", { input: VAULT, output: { value: "pw1" } }),
      ],
    ],
  ]);
  await w.publish();

  const state = (status: string, Output: object) =>
    logged("", status, {
      runId: undefined,
      category: "ActivityRuns",
      pipelineRunId: "logged-run",
      activityRunId: "logged",
      properties: { Output },
    });
  const folder = scratch();
  const numbers =
    '{"rate":1.0,"ids":[9007199254740993],"sum":12345678901234.56789,"text":"1.0 \\" 2.50","pin":8071992547409931234}';
  const saved = JSON.stringify({
    value: [activity("exact-run", "exact", { input: { password: "8071992547409931234" }, output: 0 })],
  });
  put(folder, "saved.json", saved.replace('"output":0', `"output":${numbers}`));
  put(folder, "PT1H.json", lines(state("Succeeded", { rows: 7 }), state("InProgress", { rows: 3 })));
  await importFiles(await w.context(), "imported", [folder], {});
});

test("an activity's input has the secrets of its whole tree masked, and nothing of its neighbours", async () => {
  const { code, json } = await runledger(scratch(), "show", "script", "--input", "--lake", w.lake.location);
  expect([code, json]).toEqual([0, { script: `login *** *** ${OF_STRANGER}`, apiKey: "***", table: "Orders" }]);
});

test("a value from Key Vault is masked, however short", async () => {
  for (const id of ["vault", "short"]) expect(JSON.parse(await payload(id, "output"))).toEqual({ value: "***" });
});

test("numbers keep their digits, unless they are secrets", async () => {
  expect((await payload("exact", "output")).replace(/\n */g, "")).toBe(
    '{"rate": 1.0,"ids": [9007199254740993],"sum": 12345678901234.56789,"text": "1.0 \\" 2.50","pin": "***"}',
  );
});

test("of a diagnostic log's states, it prints the one that the tables show", async () => {
  expect(JSON.parse(await payload("logged", "output"))).toEqual({ rows: 7 });
});

test("what the service left out is null, and a run's id is refused", async () => {
  expect(await payload("script", "output")).toBe("null");
  await expect(payload("child", "input")).rejects.toThrow("--input needs the id of an activity run");
});

test("when a relative's raw file is damaged, nothing is printed, since its secrets are not known", async () => {
  const [{ raw_path }] = await w.rows("from pipeline_runs where run_id = 'parent'");
  appendFileSync(join(w.lake.location, "archive", raw_path), " ");
  await expect(payload("script", "input")).rejects.toMatchObject({ code: "DAMAGE" });
});
