import { join } from "node:path";
import { expect, test } from "vitest";
import { DAY, dayOf, floorTo, HOUR } from "../../src/base/time.ts";
import { pruneSource } from "../../src/erasure/prune.ts";
import { memoryLake } from "../../src/lake/memory.ts";
import { activity, pipeline } from "../../src/simulator/authoring.ts";
import { put } from "../support/diagnostics.ts";
import { checkWithShell, decodedContentOf, erasureWorld, IIS_HEADER, iisLine, runOf } from "../support/erasure.ts";
import { scratch } from "../support/processes.ts";
import { T0 } from "../support/world.ts";

test("old days go with their rows, and what later runs and logs need stays", { tags: "long" }, async () => {
  const w = erasureWorld({ start: T0 - 12 * DAY, settings: { activityLog: true } as object });
  const sales = w.adf();
  const midnight = floorTo(DAY, T0) - 10 * DAY;
  const run = (id: string, start: number, end?: number) => runOf(id, `${id}@example.com`, start, end);
  sales.add({
    runs: [
      run("ancient", midnight - 6 * DAY, midnight - 6 * DAY + HOUR),
      run("hanging", midnight - 4 * DAY),
      run("overnight", midnight - HOUR, midnight + HOUR),
      run("recent", midnight + DAY, midnight + DAY + HOUR),
    ],
  });
  sales.definitions.publish("pipelines", "pipe", pipeline([activity("Wait", "Wait", {})]), T0 - 30 * DAY);
  w.simulator.activityLog.addOf(sales, "pipelines/pipe/write", { at: T0 - 30 * DAY, caller: "author@example.com" });
  const [closed, growing] = [IIS_HEADER + iisLine(1, "closed"), IIS_HEADER + iisLine(2, "growing")];
  await w.addAll("web", { "closed.log": closed, "growing.log": growing });
  await w.collect();
  w.pass(12 * DAY);
  await w.add("web", "growing.log", growing + iisLine(3, "more"));
  await w.sync();

  const files = await w.lake.archive.list("");
  const planned = await w.prune("10d", { yes: false });
  expect(await w.lake.archive.list("")).toEqual(files);
  const { sources, before, failures } = await w.prune("10d");
  expect({ before, failures }).toEqual({ before: "2026-10-04", failures: [] });
  expect(sources.map(({ recordedIn: _, ...plan }) => plan)).toEqual(
    planned.sources.map(({ recordedIn: _, ...plan }) => plan),
  );
  expect(sources[1]).toMatchObject({ source: "web", files: 1, kept: { logs: 1 } });

  // The service still shows the pruned run.
  await w.collect({ reconcileDays: 30 });
  await w.publish();
  const users = async () => (await w.values("select username from web_requests order by 1")).flat();
  for (const table of ["pipeline_runs", "activity_runs"])
    expect((await w.values(`select run_id from ${table} order by 1`)).flat()).toEqual([
      "hanging",
      "overnight",
      "recent",
    ]);
  expect(await users()).toEqual(["growing", "more"]);
  expect(await w.values("select name from base_definition_events")).toEqual([["pipe"]]);
  const content = await decodedContentOf(w.lake.location);
  for (const gone of ["ancient@", "author@", "to=closed"]) expect(content.includes(gone), gone).toBe(false);
  for (const table of ["coverage", "activity_log_coverage"])
    expect(
      await w.values(`select state, cast(to_at as date) = '2026-10-04' from ${table} order by from_at limit 2`),
    ).toEqual([
      ["pruned", true],
      ["covered", false],
    ]);
  expect(await w.verify(true)).toMatchObject({ ok: true, notes: [] });
  expect((await w.prune("10d")).sources.flatMap(({ recordedIn }) => recordedIn)).toEqual([]);

  expect(await w.add("web", "closed.log", closed)).toMatchObject({ outcome: "unchanged" });
  expect(await users()).toEqual(["growing", "more"]);
  expect(await w.add("web", "closed.log", closed + iisLine(4, "again"))).toMatchObject({ outcome: "new" });
  expect(await users()).toEqual(["again", "closed", "growing", "more"]);
});

test("a prune of more than 5,000 files is split between days", async () => {
  const w = erasureWorld({ lake: memoryLake() });
  const context = await w.context();
  const day = (ago: number) => dayOf(T0 - ago * DAY);
  const files = [4990, 20, 7, 3].flatMap((length, at) =>
    Array.from({ length }, (_, id) => ({
      kind: "saved",
      date: day(9 - at),
      parts: [Buffer.from(`${id}`)],
      records: 0,
    })),
  );
  const origin = { type: "saved", id: "saved:old" } as const;
  await context.archive.commit(undefined, { source: "old", origin, action: "import", coverage: [], files });
  await pruneSource(context, { source: "old", present: [] }, day(6), "Old");

  const { faults, sources } = await w.verify();
  expect(faults).toEqual([]);
  expect(sources[0].retirements).toMatchObject([
    { files: 5010, before: day(7) },
    { files: 7, before: day(6) },
  ]);
  const folder = join(scratch(), "archive");
  for (const { path } of await w.lake.archive.list(""))
    if (!path.startsWith("raw/") || path.includes(day(6))) put(folder, path, await w.lake.archive.read(path));
  const shell = await checkWithShell(folder);
  if (shell) expect(shell.stdout).toMatch(/and 7 files.*Intact, with 2 prunes:.*INTACT/s);
});
