// The recipe for a new dataset in docs/architecture.md: all of it is here, and the rest is a line in each of two lists.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { Deadline } from "../../src/base/deadline.ts";
import { importFiles } from "../../src/commands/import.ts";
import { publishAll } from "../../src/commands/publish.ts";
import { sync } from "../../src/commands/sync.ts";
import { verifyLake } from "../../src/commands/verify.ts";
import type { Dataset } from "../../src/datasets/dataset.ts";
import { DATASETS } from "../../src/datasets/index.ts";
import { type KeyedTable, SOURCE } from "../../src/sql/table.ts";
import { decodeTask } from "../../src/tables/keyed/decode-task.ts";
import { publishKeyed } from "../../src/tables/keyed/publish-keyed.ts";
import { Reader } from "../../src/tables/reader.ts";
import { logWorld } from "../support/logs.ts";
import { scratch } from "../support/processes.ts";
import { deliver } from "../support/tables.ts";
import { world } from "../support/world.ts";

const tickets: KeyedTable = {
  name: "tickets",
  description: "One row for each ticket.",
  columns: { source: SOURCE, id: ["id", "Its id."], run_date: ["date", "Its day."], revision: ["integer", "From 1."] },
  key: ["id"],
  preference: ["revision"],
  order: ["id"],
};

const toy: Dataset = {
  name: "tickets",
  version: 1,
  tables: [tickets],
  derivations: [],
  appliesTo: ({ type }) => type === "tickets",
  intake: async () => ({
    claim: async (_config, _source, _format, files) => (files[0]?.name.endsWith(".tickets") ? "likely" : "unlikely"),
    wrongSource: (source) => new Error(`${source} holds no tickets.`),
    start: ({ archive }, source) => ({
      settings: 1,
      remember() {},
      importer: (head) => ({
        head,
        async add(file) {
          const parts = [Buffer.from(await text(await file.open()))];
          const files = [{ kind: "tickets", date: "2026-10-14", parts, records: 1 }];
          const origin = { type: "tickets", id: source };
          this.head = await archive.commit(this.head, { source, origin, action: "import", files, coverage: [] });
          return { outcome: "new", newBytes: file.size };
        },
        async commit() {},
      }),
    }),
  }),
  async publish(job) {
    const task = decodeTask("decodeTickets", (batch, source: string) => ({
      decode: ({ bytes }) => batch.add(tickets, { source, ...JSON.parse(String(bytes)) }),
      notes: undefined,
    }));
    const commits = job.commits((path) => path.startsWith("raw/tickets/"));
    await publishKeyed(job, { commits, tables: [tickets], task, settings: job.source });
    return true;
  },
};

test("a dataset that is added to the list is imported, landed, published, queried and verified", async () => {
  const w = world();
  const context = { ...(await w.context()), datasets: [...DATASETS, toy] };
  const ticket = (revision) => JSON.stringify({ id: "t1", run_date: "2026-10-01", revision });
  const file = join(scratch(), "a.tickets");
  writeFileSync(file, ticket(2));
  await importFiles(context, "desk", [file]);
  await w.lake.landing.create("tickets/desk/old.tickets", [Buffer.from(ticket(1))]);
  expect((await sync(context)).collected).toMatchObject([{ landed: { files: 1 } }]);
  expect(await Reader.use(context, (reader) => reader.rows("from base_tickets"))).toEqual([
    { source: "desk", id: "t1", run_date: "2026-10-01", revision: 2 },
  ]);
  expect(await verifyLake(context, { tables: true })).toMatchObject({ ok: true, sources: [{ commits: 2 }] });
});

test("a new column on runs reads no log again, and a new comment or description reads nothing again", async () => {
  const w = logWorld();
  await w.add("php.log", "[14-Mar-2026 10:00:00 UTC] PHP Warning:  x in /a.php on line 1\n");
  await deliver(w, [
    ["saved", [{ runId: "a", pipelineName: "p", status: "Failed", runStart: "2026-10-01T00:00:00Z" }]],
  ]);
  await w.publish();
  const [runs, logs] = DATASETS;
  const kindsRead = async (changes: object) => {
    const context = { ...(await w.context()), datasets: [{ ...runs, ...changes }, logs] };
    const kinds = new Set();
    const readFile = context.archive.readFile.bind(context.archive);
    context.archive.readFile = (entry) => kinds.add(entry.path.split("/")[1]) && readFile(entry);
    const deadline = new Deadline(w.clock, "derivations" in changes ? 0 : undefined);
    // Past its deadline, a publish that had to derive any file would not finish.
    expect((await publishAll(context, ["logs", "sales"], { deadline })).map(({ finished }) => finished)).toEqual([
      true,
      true,
    ]);
    return [...kinds];
  };
  const [first, ...others] = runs.tables;
  const derivations = runs.derivations.map((each) => ({ ...each, sql: () => `-- New words.\n${each.sql()}` }));
  expect(await kindsRead({ derivations, tables: [{ ...first, description: "New words." }, ...others] })).toEqual([]);
  const withColumn = { ...runs.tables[2], columns: { ...runs.tables[2].columns, colour: ["id", ""] } };
  expect(await kindsRead({ tables: runs.tables.with(2, withColumn) })).toEqual(["saved"]);
});
