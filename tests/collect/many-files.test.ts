// An import of more files than one group holds goes through the worker threads.
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readResponses } from "../../src/archive/raw-file.ts";
import { sha256 } from "../../src/base/hash.ts";
import { importFiles } from "../../src/commands/import.ts";
import { verifyLake } from "../../src/commands/verify.ts";
import { lines, logged, put } from "../support/diagnostics.ts";
import { plainWorld } from "../support/few-tables.ts";
import { scratch } from "../support/processes.ts";

test("many files keep their order, bytes and sources, also when a source is added on the way", {
  tags: "long",
}, async () => {
  const w = plainWorld();
  w.adf();
  const folder = scratch();
  const blob = (at, factory = at % 2 ? "sales" : "gone", more = {}) =>
    lines(logged(`run-${at}`, "Failed", { factory, ...more }));
  // Small buffers are copied between threads, and larger ones are moved.
  const contents: (string | Buffer)[] = Array.from({ length: 1100 }, (_, at) =>
    blob(at, undefined, { tags: "x".repeat(at % 3 ? 0 : 5000) }),
  );
  contents[600] = "{ cut";
  contents[601] = blob(601) + blob(600);
  contents[602] = gzipSync(blob(602, "gone", { tags: "x".repeat(8_100_000) }));
  const paths = contents.map((content, at) => put(folder, `${1000 + at}.json`, content));
  const context = await w.context();
  const { files } = await importFiles(context, "gone", [folder]);
  expect(files.map(({ name, outcome }) => [name, outcome])).toEqual(
    paths.map((path, at) => [path, at === 600 ? "refused" : "new"]),
  );
  expect(await w.rows("select source, count(*) as runs from pipeline_runs group by all order by all")).toEqual([
    { source: "gone", runs: 550 },
    { source: "sales", runs: 550 },
  ]);
  const raw = await Promise.all((await w.lake.archive.list("raw")).map(({ path }) => w.lake.archive.read(path)));
  const whole = raw.flatMap((bytes) => [...readResponses(bytes)]).filter(({ excerptOf }) => !excerptOf);
  expect(whole).toHaveLength(1099);
  expect(whole.filter(({ body, bodySha256 }: any) => sha256(body) !== bodySha256)).toEqual([]);
  expect(whole.filter(({ file, body }) => !body.equals(readFileSync(file))).map(({ file }) => file)).toEqual([
    paths[602],
  ]);
  expect((await verifyLake(context, {})).faults).toEqual([]);

  put(folder, "2099.json", contents[1099] + blob(1101));
  const again = (await importFiles(context, undefined, [folder])).files.filter(({ newBytes }) => newBytes > 0);
  expect(again).toMatchObject([{ name: paths[1099], outcome: "grown", newBytes: Buffer.byteLength(blob(1101)) }]);
});
