// An archive that version 0.1.0 wrote, with every kind of raw file and commit. Users have such archives, so every later
// version must pass this test. Change neither it nor its fixtures.
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { runledger, scratch } from "../support/processes.ts";

const fixture = (name) => readFileSync(new URL(`../fixtures/format-1/${name}`, import.meta.url));
const frozen = Object.entries(unzipSync(fixture("archive.zip")));
const folder = scratch();
const put = (path, content) => {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), content);
};
for (const [path, bytes] of frozen) put(path, bytes);

async function succeed(...args) {
  const { code, stdout, stderr } = await runledger(folder, ...args);
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}
const rows = async (sql) => JSON.parse(await succeed("query", sql, "--json")).map(Object.values);

test("it verifies against its receipt", async () => {
  const { sources } = JSON.parse(await succeed("verify", "--receipt", "receipt.sha256", "--json"));
  expect(sources.map(({ source }) => source)).toEqual(["dw", "gappy", "hosts", "legacy", "plant", "sales"]);
});

test("it rebuilds to known rows", async () => {
  await succeed("rebuild");
  for (const [sql, expected] of Object.entries(JSON.parse(String(fixture("rows.json")))))
    expect(await rows(sql), sql).toEqual(expected);
});

test("a sync goes on from where it ends", { tags: "long" }, async () => {
  const [start, end] = ["2026-10-14T09:20:00.000894Z", "2026-10-14T11:00:00Z"];
  const job = { id: "new-job", itemId: "new-item", status: "Completed", startTimeUtc: start, endTimeUtc: end };
  const windows: string[] = [];
  const answer = (path, query) => {
    const runId = /pipelineruns\/([\w-]+)$/.exec(path)?.[1];
    if (runId) return { runId, pipelineName: "ended", status: "Succeeded", runStart: start, lastUpdated: end };
    if (path.endsWith("queryPipelineRuns")) windows.push(JSON.parse(query).lastUpdatedAfter);
    if (path.endsWith("dataPipelines")) return { value: [{ id: "new-item", displayName: "ended" }] };
    return { value: path.endsWith("instances") ? [job] : [] };
  };
  const server = createServer(async (request, response) => {
    const body = answer(String(request.url).split("?")[0], await text(request));
    response.writeHead(200, { date: "Wed, 14 Oct 2026 14:00:00 GMT" }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const common = { endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, queriesPerMinute: 600_000 };
  const resourceId =
    "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/data/providers/Microsoft.DataFactory/factories/sales";
  const sources = [
    { name: "sales", type: "adf", resourceId, ...common },
    { name: "plant", type: "fabric", workspaceId: "ff8ee970-cf7f-04f9-bc51-730fab69a219", ...common },
  ];
  put("runledger.json", JSON.stringify({ sources }));
  const log =
    "#Fields: date time cs-method cs-uri-stem sc-status time-taken\r\n2026-10-01 10:00:00 GET / 200 5\r\nbroken line\r\n2026-10-01 10:00:01 POST /cart 500 7\r\n";
  put("lake/landing/logs/hosts/web1/iis.log", `${log}2026-10-01 10:00:02 GET /new 404 1\r\n`);
  await succeed("sync").finally(() => server.close());

  // The 261 runs that were open have been followed to their end, and settled time was not listed again.
  expect(
    await rows("select source, count(*) from pipeline_runs where pipeline_name = 'ended' group by all order by all"),
  ).toEqual([
    ["plant", 1],
    ["sales", 261],
  ]);
  expect(windows.filter((from) => from < "2026-10-14T10:25")).toEqual([]);
  expect(
    await rows(
      "select state, count(*) from coverage where source = 'sales' and to_at > '2026-10-14 13:00' group by all order by all",
    ),
  ).toEqual([
    ["covered", 1],
    ["pending", 1],
  ]);
  expect(await rows("select uri_stem from web_requests order by occurred_at")).toEqual([["/"], ["/cart"], ["/new"]]);
  await succeed("verify", "--receipt", "receipt.sha256", "--tables");
  expect(frozen.filter(([path, bytes]) => !readFileSync(join(folder, path)).equals(bytes))).toEqual([]);
});
