// An archive of some megabytes is decoded in groups of files, on worker threads.
import { expect, test } from "vitest";
import { inThread } from "../../src/base/threads.ts";
import { iso } from "../../src/base/time.ts";
import { groupsOf } from "../../src/tables/keyed/file-groups.ts";
import type { NewCommit } from "../../src/tables/publish-job.ts";
import { byWildcard, deliver } from "../support/tables.ts";
import { T0, world } from "../support/world.ts";

const ODD_TEXTS = ["a\x1fb", "\x1e", ' \x1e"x\x1e', "a\r\nb\r", "a\0b", "\ufeff#\\N", "😀\t"];
const run = (runId: string, more: object) => ({ runId, status: "Failed", runStart: iso(T0), ...more });

test("groups that are decoded apart give one row for each run, with odd text as it was and secrets masked across them", async () => {
  const w = world();
  const filler = run("filler", { unread: " ".repeat(4_000_000) });
  const groups = [
    [run("child", { message: "refused Zq9x7wKv", invokedBy: { pipelineRunId: "parent" } }), run("twice", {})],
    ODD_TEXTS.map((message, at) => run(`odd${at}`, { message })),
    [run("parent", { parameters: { password: "Zq9x7wKv" } }), run("twice", { message: "later" })],
  ];
  for (const records of groups) await deliver(w, [["pipeline_runs", [filler, ...records]]]);
  expect((await w.publish())[0].problems).toEqual([]);

  const rows = await byWildcard(w.lake, "pipeline_runs", "to_json([run_id, error_message])::varchar as json");
  expect(rows.map(({ json }) => JSON.parse(json)).sort()).toEqual([
    ["child", "refused ***"],
    ["filler", null],
    ...ODD_TEXTS.map((message, at) => [`odd${at}`, message]),
    ["parent", null],
    ["twice", "later"],
  ]);
});

test("a task's failure reaches its caller", async () => {
  const task = { name: "unlisted", run: () => Promise.reject(new Error("unlisted")) };
  await expect(inThread(task, undefined)).rejects.toThrow("unlisted");
});

test("each large commit ends a group, whatever the sizes of its files, so that a batch can be written after it", async () => {
  async function* commits() {
    for (let sequence = 1; sequence <= 6; sequence++) {
      const files = [8e6, 8e6, 1e6].map((size) => ({ path: "", read: async () => Buffer.alloc(size) }));
      yield { stored: { sequence, commit: {} }, files } as unknown as NewCommit;
    }
  }
  const completed = [];
  for await (const { completes } of groupsOf(commits())) if (completes) completed.push(completes.sequence);
  expect(completed).toEqual([1, 2, 3, 4, 5, 6]);
});
