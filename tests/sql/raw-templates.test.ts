import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { readResponses } from "../../src/archive/raw-file.ts";
import { DAY, HOUR } from "../../src/base/time.ts";
import { estate } from "../../src/simulator/estate.ts";
import { runTemplate } from "../support/tsql-on-duckdb.ts";
import { simpleRun, T0, world } from "../support/world.ts";

const w = world({ behaviour: { lateRowsInMs: 600_000 } });
const [FIRST, LAST] = ["2026-10-15", "2026-10-17"];

beforeAll(async () => {
  const days = { seed: 3, from: T0, to: T0 + 5 * DAY, present: T0 + 4 * DAY };
  const long = simpleRun(T0 + DAY, T0 + 5 * DAY, { id: "long", message: "x".repeat(9000) });
  w.adf()
    .add(estate("sales", days))
    .add({ runs: [long, simpleRun(T0 + DAY, T0 + DAY + HOUR, { id: "rerun", groupId: "long" })] });
  w.synapse()
    .add(estate("warehouse", days))
    .replays.push({
      query: "queryTriggerRuns",
      at: T0 + DAY,
      body: Buffer.from('\uFEFF{"value":[{"triggerRunId":"odd","status":"Failed"}]}'),
    });
  for (let tick = 0; tick < 40; tick++, w.pass(3.51 * HOUR)) await w.collect();
  await w.publish();

  // The same answers as a Copy activity lands them: some with a byte order mark, some inside an array, one cut short.
  let landed = 0;
  for (const { path } of await w.lake.archive.list("raw")) {
    const [, kind, source, date, name] = path.replace("source=", "").split("/") as string[];
    const folder = join(w.lake.location, "landing/runs", source ?? "", kind ?? "", date ?? "");
    mkdirSync(folder, { recursive: true });
    for (const { body } of readResponses((await w.lake.archive.read(path)) as Buffer)) {
      const page = String(body).includes('"value"') ? String(body) : `{"value":[${body}]}`;
      if (!page.includes('"odd"'))
        writeFileSync(
          join(folder, `${name}-${String(++landed).padStart(6, "0")}.json`),
          [page, `\uFEFF${page}`, `[${page}]`][landed % 3] as string,
        );
    }
    writeFileSync(join(folder, "unfinished.json"), '{"value":[{"runId"');
  }
});

const GRIDS = {
  pipeline_runs: [
    "source, run_id, pipeline_name, status, started_at, ended_at, duration_ms, triggered_by, parent_run_id, run_label",
    "started_at",
  ],
  activity_runs: [
    "source, run_id, activity_run_id, activity_name, activity_type, status, started_at, duration_ms, error_code, rows_read, rows_written, integration_runtime",
    "started_at",
  ],
  trigger_runs: ["source, trigger_run_id, trigger_name, trigger_type, status, fired_at", "fired_at"],
};

test.for(
  ["archive", "landed"].flatMap((where) =>
    Object.keys(GRIDS).map((kind) => [where, kind] as [string, keyof typeof GRIDS]),
  ),
)("%s_%s gives the rows of the tables", async ([where, kind]) => {
  const [columns = "", time] = GRIDS[kind];
  const lines = (rows: any[]) =>
    rows
      .map((row) =>
        columns
          .split(", ")
          .map((column) => row[column])
          .join(),
      )
      .sort();
  const expected = await w.rows(
    `select ${columns} from ${kind} where cast(${time} as date) between '${FIRST}' and '${LAST}'`,
  );
  const rows = await runTemplate(`${where}_${kind}`, w.lake.location, FIRST, LAST);
  expect(expected.length).toBeGreaterThan(50);
  expect(lines(rows)).toEqual(lines(expected));
  if (kind === "pipeline_runs") expect(rows.find(({ run_id }) => run_id === "long")?.error_message).toHaveLength(9000);
});

test("archive_encoded_responses names what the others cannot read", async () => {
  expect(await runTemplate("archive_encoded_responses", w.lake.location, FIRST, LAST)).toMatchObject([
    { kind: "trigger", source: "dw" },
  ]);
});
