import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { explain } from "../../src/base/errors.ts";
import { loadConfig, parseConfig } from "../../src/config/load.ts";
import { openLake } from "../../src/config/open-lake.ts";
import { runledger } from "../support/in-process.ts";
import { project, scratch } from "../support/processes.ts";
import { NO_CREDENTIAL } from "../support/world.ts";

const KEY = createHash("sha512").update("made up").digest("base64");
const SAS = `sv=2024-11-04&ss=b&sp=rl&sig=${encodeURIComponent(KEY.slice(0, 43))}%3D`;
const CONNECTION = `DefaultEndpointsProtocol=https;AccountName=acme;AccountKey=${KEY};EndpointSuffix=core.windows.net`;

test.for([
  CONNECTION,
  ` "${CONNECTION}"\n`,
  CONNECTION.toLowerCase(),
  encodeURIComponent(CONNECTION),
  `AZURE_STORAGE_CONNECTION_STRING=${CONNECTION}`,
  `Account Name = acme; Account Key = ${KEY.slice(0, 30)}`,
  `BlobEndpoint=https://acme.blob.core.windows.net/;SharedAccessSignature=${SAS}`,
  `https://acme.blob.core.windows.net/;AccountKey=${KEY}`,
  `https://acme.blob.core.windows.net/&${SAS}`,
  `acme.dfs.core.windows.net?${SAS}`,
  "DefaultEndpointsProtocol=https",
  "AccountName=acme",
  "UseDevelopmentStorage=true",
  KEY,
  KEY.slice(0, 86),
  `acme:${KEY}`,
  SAS,
  `?${SAS}`,
  SAS.split("&").reverse().join("&"),
  "sp=rl",
])("a secret in place of a lake is refused and not repeated: %#", async (value) => {
  const attempts = [
    () => openLake(value, NO_CREDENTIAL),
    async () => parseConfig(JSON.stringify({ lake: value }), "c.json"),
    async () => parseConfig(JSON.stringify({ receipts: value }), "c.json"),
  ];
  for (const attempt of attempts) {
    const error = await attempt().catch((thrown) => thrown);
    expect(error).toMatchObject({ code: "CONFIG", message: expect.stringContaining("looks like a storage") });
    expect(explain(error).toLowerCase()).not.toMatch(new RegExp(`acme|${KEY.match(/[a-z\d]{6}/i)[0].toLowerCase()}`));
  }
});

test.for([
  "data/accountname=acme/lake",
  "env=prod",
  "account keys/lake",
  "100% mine",
  `/Users/Ann/${"Projects2027/".repeat(6)}`.slice(0, 86),
  `https://acme.dfs.core.windows.net?${SAS}`,
])("%s is a lake", (lake) => expect(parseConfig(JSON.stringify({ lake }), "c.json").lake).toBe(lake));

test("the command line makes no folder of a connection string", async () => {
  const [empty, configured] = [scratch(), project({ lake: CONNECTION })];
  for (const result of [await runledger(empty, "demo", "--lake", CONNECTION), await runledger(configured, "rebuild")]) {
    expect(result).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("connection string") });
    expect(result.stderr).not.toContain(KEY.slice(0, 12));
  }
  expect([readdirSync(empty), readdirSync(configured)]).toEqual([[], ["runledger.json"]]);
});

test.for([
  "abfss://archive@acme.dfs.core.windows.net",
  "ABFSS://tables@Acme.dfs.core.windows.net/",
  "abfs://landing@acme.dfs.core.windows.net",
  "abfss://acme.dfs.core.windows.net",
  `abfss://tables@acme.dfs.core.windows.net/?${SAS}`,
])("an abfss address gives the account's URL, which SQL, Power BI and doctor use: %#", async (lake) => {
  const config = await loadConfig({ config: join(project({ lake }), "runledger.json") });
  expect((await openLake(config.lake, NO_CREDENTIAL)).location).toBe("https://acme.dfs.core.windows.net");
});

test.for([
  "abfss://mine@acme.dfs.core.windows.net",
  "abfss://tables@acme.dfs.core.windows.net/pipeline_runs",
  "abfss://tables:hunter2@acme.dfs.core.windows.net",
])("%s is not where a lake can be", async (lake) => {
  const error = await openLake(lake, NO_CREDENTIAL).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: "CONFIG", hint: expect.stringContaining("abfss://archive@") });
  expect(error.message).not.toContain("hunter2");
});
