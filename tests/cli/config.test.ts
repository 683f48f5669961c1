import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadConfig } from "../../src/config/load.ts";
import { runledger } from "../support/in-process.ts";
import { project, scratch } from "../support/processes.ts";

const ID = "/subscriptions/s/resourceGroups/g/providers/Microsoft.DataFactory/factories/f";
const endpoint = "http://127.0.0.1:1";
const good = { name: "sales", type: "adf", resourceId: ID, endpoint };
const expectation = { source: "sales", pipeline: "p", schedule: "0 2 * * *", deadline: "1h" };

test.for<[object, string]>([
  [{ sources: [{ ...good, name: "Sales EU" }] }, 'sources[0].name is "Sales EU". Use 1 to 63 of a-z'],
  [{ sources: [{ ...good, name: "nul" }] }, "Windows device name"],
  [
    { sources: [{ ...good, type: "datafactory" }] },
    'sources[0].type is "datafactory". Use an object whose "type" is "adf"',
  ],
  [{ sources: [{ ...good, resourceId: "sales" }] }, 'sources[0].resourceId is "sales". Use the factory\'s Resource ID'],
  [{ sources: [{ name: "dw", type: "synapse" }] }, "sources[0].endpoint is missing. Use an https URL"],
  [{ sources: [{ ...good, endpoint: "http://example.invalid" }] }, "Plain http is for loopback only"],
  [{ sources: [{ ...good, queriesPerMinute: "900" }] }, 'queriesPerMinute is "900". Use a whole number'],
  [{ sources: [{ ...good, resourceID: ID }] }, 'Did you mean "resourceId"?'],
  [{ sources: [{ ...good, clientSecret: "hunter2" }] }, 'clientSecret is "***", but there is no such setting'],
  [{ sources: [good, good] }, 'sources[1].name is "sales", which is taken'],
  [{ sources: [good, { ...good, name: "again", resourceId: ID.toUpperCase() }] }, 'already the source "sales"'],
  [{ sources: good }, "Use a list"],
  [{ lake: "abfss://lake@example.invalid", sources: [good] }, "without a container"],
  [{ sources: [good], prices: { DataMovment: {} } }, "DataMovement"],
  [
    { sources: [good], prices: { DataMovement: { azure: "0,25" } } },
    'prices.DataMovement.azure is "0,25". Use a number',
  ],
  [{ sources: [good], expectations: [{ ...expectation, schedule: "* * * * *" }] }, "at most every five minutes"],
  [{ sources: [good], expectations: [{ ...expectation, schedule: "daily" }] }, "cron's five fields"],
  [
    { sources: [good], expectations: [{ ...expectation, skip: ["25/12/2026"] }] },
    'skip[0] is "25/12/2026". Use a day as YYYY-MM-DD',
  ],
  [{ sources: [good], expectations: [{ ...expectation, source: "sails" }] }, "Use one of: sales"],
  [{ sources: [good], expectations: [expectation, expectation] }, 'Give each a "name"'],
  [{}, "There are no sources"],
])("a wrong configuration exits 2 and says how to fix it: %j", async ([config, words]) => {
  const { code, stderr, stdout } = await runledger(project(config), "sync");
  expect({ code, stdout, stderr }).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(words) });
  expect(stderr).not.toMatch(/\n\s+at /);
});

test("a file with a byte order mark, UTF-16, comments or trailing commas means the same, and its lake is beside it", async () => {
  const folder = join(scratch(), "elsewhere");
  mkdirSync(folder);
  const text = `\uFEFF{ // ours\r\n "lake": "données", "sources": [${JSON.stringify(good)},] }`;
  for (const encoding of ["utf8", "utf16le"] as const) {
    writeFileSync(join(folder, "c.json"), text, encoding);
    expect(await loadConfig({ config: join(folder, "c.json") })).toMatchObject({
      lake: join(folder, "données"),
      sources: [good],
    });
  }
});

test("broken JSON is placed by line, and a Windows path gets its hint", async () => {
  const folder = scratch();
  writeFileSync(join(folder, "runledger.json"), '{\n"lake": "D:\\lake" }');
  expect((await runledger(folder, "status")).stderr).toMatch(/line 2, column 9.*\n.*Windows path/);
});
