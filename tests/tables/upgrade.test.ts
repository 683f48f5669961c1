// The tables that version 0.1.0 made of the frozen archive, with one custom field and one label.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { verifyLake } from "../../src/commands/verify.ts";
import { folderLake } from "../../src/lake/folder.ts";
import { Engine } from "../../src/sql/duckdb.ts";
import { scratch } from "../support/processes.ts";
import { byWildcard, watched } from "../support/tables.ts";
import { world } from "../support/world.ts";

test("tables of version 0.1.0 answer at once, and the next publish upgrades them with their settings", {
  tags: "long",
}, async () => {
  const folder = scratch();
  for (const name of ["format-1/archive.zip", "tables-0.1.0.zip"]) {
    for (const [path, bytes] of Object.entries(
      unzipSync(readFileSync(new URL(`../fixtures/${name}`, import.meta.url))),
    )) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), bytes);
    }
  }
  const w = world({ lake: folderLake(join(folder, "lake")) });
  const answer = async () =>
    w.rows(`select (select count(*) from pipeline_runs) as runs, (select count(*) from app) as own_format,
      (select count(*) from run_parameters where name = 'state') as fields, (select count(*) from failures) as failures,
      (select value from source_labels where label = 'team') as team, (select sum(events) from daily_events) as events`);
  const before = await answer();
  // That version had no table of causes, so they are worked out as they are read.
  const causes = await w.rows("from run_causes order by all");
  expect(causes.length).toBeGreaterThanOrEqual(3);
  expect(before).toMatchInlineSnapshot(`
    [
      {
        "events": 7,
        "failures": 3,
        "fields": 297,
        "own_format": 1,
        "runs": 297,
        "team": "finance",
      },
    ]
  `);

  await expect(verifyLake(await w.context(), { tables: true })).rejects.toThrow("Another version");
  const [{ path }] = await w.lake.tables.list("pipeline_runs");
  const bytes = await w.lake.tables.read(path);
  await w.lake.tables.remove(path);
  await expect(answer()).rejects.toThrow("is missing");
  await w.lake.tables.replace(path, bytes);

  const engine = new Engine();
  const counts = new Set();
  const look = async () => void counts.add((await byWildcard(w.lake, "pipeline_runs", "count(*) as n", engine))[0].n);
  expect((await w.publish({ through: watched(w.lake, look) })).flatMap(({ problems }) => problems)).toEqual([]);
  await engine.close();
  expect([...counts]).toEqual([before[0].runs]);
  expect([await answer(), await w.rows("from run_causes order by all")]).toEqual([before, causes]);
  expect(readdirSync(join(w.lake.location, "tables/_state"))).toEqual([]);
  expect((await verifyLake(await w.context(), { tables: true })).faults).toEqual([]);
});
