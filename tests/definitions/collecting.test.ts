import { expect, test } from "vitest";
import { DAY, HOUR, iso, MINUTE } from "../../src/base/time.ts";
import { show } from "../../src/commands/show.ts";
import { showDefinition } from "../../src/commands/show-definition.ts";
import { status } from "../../src/commands/status.ts";
import { statusNotes } from "../../src/commands/status-notes.ts";
import { verifyLake } from "../../src/commands/verify.ts";
import { json } from "../../src/simulator/answers.ts";
import { activity, pipeline } from "../../src/simulator/authoring.ts";
import { Reader } from "../../src/tables/reader.ts";
import { simpleRun, T0, type World, world } from "../support/world.ts";

const stamp = (time: number) => iso(time).replace("Z", "000Z");
const waiting = (seconds: number) => pipeline([activity("Wait", "Wait", { waitTimeInSeconds: seconds })]);
const failedRun = (id: string, at: number) =>
  simpleRun(at, at + MINUTE, {
    id,
    changes: [
      { at, status: "InProgress" },
      { at: at + MINUTE, status: "Failed" },
    ],
  });
const notes = async (w: World) =>
  (await status(await w.context())).flatMap((each) => statusNotes(each, 0, String)).join("\n");
const events = async (w: World) =>
  (await w.rows("from base_definition_events order by commit_sequence, kind, name")).map(
    ({ name, version, change }) => `${name} ${version} ${change}`,
  );

async function rawFiles(w: World) {
  const paths = (await w.lake.archive.list("raw"))
    .map(({ path }) => path)
    .filter((path) => path.includes("_definitions/"));
  return Promise.all(paths.map(async (path) => JSON.parse(String(await w.lake.archive.read(path)))));
}

test("definitions are read daily and on signs of a change, and each run gets its version or a reason", {
  tags: "long",
}, async () => {
  const w = world();
  const factory = w.adf();
  const { definitions } = factory;
  definitions.pageSize = 2;
  for (const name of ["a", "b", "c", "pipe"]) definitions.publish("pipelines", name, waiting(1), T0 - 9 * DAY);
  factory.add({
    runs: [
      simpleRun(T0 - 10 * DAY, T0 - 10 * DAY + MINUTE, { id: "ancient" }),
      simpleRun(T0 - DAY, T0 - DAY + MINUTE, { id: "before" }),
      simpleRun(T0 + HOUR, T0 + HOUR + MINUTE, { id: "between" }),
      simpleRun(T0 + 110 * MINUTE, T0 + 130 * MINUTE, { id: "during" }),
      failedRun("broken", T0 + 3 * HOUR),
      simpleRun(T0 + 6 * HOUR, T0 + 6 * HOUR + MINUTE),
      failedRun("unrelated", T0 + 7 * HOUR),
      simpleRun(T0 + 5 * HOUR, T0 + 5 * HOUR + MINUTE, { pipeline: "new" }),
    ],
  });
  const requestsAfter = async (durationInMs: number) => {
    const before = definitions.counts.requests;
    w.pass(durationInMs);
    expect((await w.collect())[0]).toMatchObject({ exitCode: 0, warnings: [] });
    return definitions.counts.requests - before;
  };
  expect(await requestsAfter(0)).toBe(7);
  expect(await requestsAfter(90 * MINUTE)).toBe(0);

  // A failure makes it look at that pipeline, and then at everything. Only the page that changed is stored.
  definitions
    .publish("pipelines", "pipe", waiting(2), T0 + 2 * HOUR)
    .publish("pipelines", "a", waiting(1), T0 + 2 * HOUR);
  expect(await requestsAfter(2 * HOUR)).toBe(8);
  expect((await rawFiles(w)).map(({ responses }) => responses.length)).toEqual([2, 1]);
  await w.publish();

  definitions
    .publish("pipelines", "new", waiting(1), T0 + 4 * HOUR)
    .publish("pipelines", "b", undefined, T0 + 4 * HOUR);
  expect(await requestsAfter(2 * HOUR)).toBeGreaterThan(0);
  // The failed pipeline is looked at, and has not changed.
  expect(await requestsAfter(23 * HOUR)).toBe(1);
  definitions.publish("pipelines", "B", waiting(1), w.clock.now());
  expect(await requestsAfter(HOUR)).toBe(8);
  const stored = (await rawFiles(w)).length;
  expect(await requestsAfter(DAY)).toBe(8);
  expect(await rawFiles(w)).toHaveLength(stored);

  await w.publish();
  expect((await events(w)).slice(4)).toEqual(["pipe 2 changed", "b 1 deleted", "new 1 added", "B 2 added"]);
  expect(
    await w.rows(
      "select version, valid_from, valid_to, summary from definition_versions where name = 'pipe' order by 1",
    ),
  ).toMatchObject([
    { version: 1, valid_from: stamp(T0 - 9 * DAY), valid_to: stamp(T0 + 2 * HOUR), summary: null },
    { version: 2, valid_from: stamp(T0 + 2 * HOUR), valid_to: null, summary: "changed activity Wait" },
  ]);
  expect(await w.rows("select run_id, version_before, version from changed_before_failure")).toEqual([
    { run_id: "broken", version_before: 1, version: 2 },
  ]);
  const context = await w.context();
  await Reader.use(context, async (reader) => {
    const at = async (id: string) => {
      const { version, certainty } = await showDefinition(reader, await show(reader, id, undefined), String);
      return `${JSON.parse(String(version.definition)).activities[0].typeProperties.waitTimeInSeconds} ${certainty}`;
    };
    expect([await at("before"), await at("between"), await at("during"), await at("broken")]).toEqual([
      "1 certain",
      "1 likely",
      "1 overlapped",
      "2 certain",
    ]);
    await expect(at("ancient")).rejects.toMatchObject({
      hint: expect.stringContaining("older than the first version"),
    });
  });
  expect(await verifyLake(context, { tables: true })).toMatchObject({ ok: true });
});

test("secrets are masked, also inside Fabric's base64, and a change of one is still a version", async () => {
  const w = world();
  const secretive = (secret: string) => ({
    ...pipeline([
      activity("Call", "WebActivity", { url: `https://example.com/${secret}`, headers: { "x-api-key": secret } }),
    ]),
    parameters: {
      db_password: { type: "String", defaultValue: `${secret}-2` },
      input: { type: "securestring", defaultValue: `${secret}-3`.replace("-", "_") },
    },
  });
  const [factory, workspace] = [w.adf(), w.fabric().add({ runs: [simpleRun(T0 - HOUR, T0 - MINUTE)] })];
  workspace.definitions.isSlow = true;
  factory.definitions
    .publish("globalParameters", "default", { client_secret: { type: "String", value: "Hunter2-global" } }, T0 - DAY)
    .publish(
      "linkedservices",
      "sql",
      { typeProperties: { encryptedCredential: "Hunter2ew0KICAiVmVyc2lvbiI6" } },
      T0 - DAY,
    );
  for (const { definitions } of [factory, workspace])
    definitions
      .publish("pipelines", "pipe", secretive("Hunter2-x9Lq"), T0 - DAY)
      .publish("pipelines", "pipe", secretive("Hunter2-k3Zp"), T0 + HOUR);
  workspace.add({ runs: [simpleRun(T0 + 2 * HOUR, T0 + 3 * HOUR, { id: "unsure" })] });
  await w.collect();
  w.pass(DAY + HOUR);
  expect(await w.sync()).toEqual([]);
  expect(JSON.stringify(await w.rows("from definition_versions"))).not.toContain("Hunter2");
  expect(await w.rows("select source, summary, time_basis from definition_changes order by 1")).toEqual([
    { source: "plant", summary: "changed a masked value", time_basis: "seen" },
    { source: "sales", summary: "changed a masked value", time_basis: "published" },
  ]);
  // Fabric does not say when the change came, so a run between the two readings has no version.
  expect(await w.rows("select version, certainty from run_versions where run_id = 'unsure'")).toEqual([
    { version: null, certainty: "unknown" },
  ]);
});

test("without the rights runs are collected, the exit code is 0, and status names the grant until it is given", async () => {
  const w = world();
  const all = [w.adf(), w.synapse(), w.fabric()];
  for (const factory of all) {
    factory.add({ runs: [simpleRun(T0 - HOUR, T0 - 30 * MINUTE)] });
    factory.definitions.publish("pipelines", "pipe", waiting(1), T0 - DAY).denied.add("pipelines");
  }
  for (const outcome of await w.collect())
    expect(outcome).toMatchObject({
      exitCode: 0,
      tally: { pipeline_runs: 1 },
      warnings: [expect.stringContaining("not archived: pipelines")],
    });
  expect((await status(await w.context())).map(({ exitCode }) => exitCode)).toEqual([0, 0, 0]);
  for (const grant of ["factories/pipelines/read", "Synapse Artifact User", "Contributor"])
    expect(await notes(w)).toContain(grant);
  for (const { definitions } of all) definitions.denied.clear();
  expect(await w.sync()).toEqual([]);
  expect(await notes(w)).not.toContain("not archived");
  expect(await events(w)).toHaveLength(3);
});

test('"definitions": false asks for none, and takes the grant out of status', async () => {
  const settings = { definitions: true };
  const w = world({ settings });
  const { definitions } = w.adf();
  definitions.denied.add("triggers");
  await w.collect();
  expect(await notes(w)).toContain("not archived: triggers");
  Object.assign(definitions.counts, { requests: 0 });
  settings.definitions = false;
  w.pass(2 * DAY);
  await w.collect({ interactive: true });
  expect(definitions.counts.requests).toBe(0);
  expect(await notes(w)).not.toContain("not archived");
});

test("a list that fails halfway, or shifts between its pages, deletes nothing", async () => {
  const w = world();
  const { definitions } = w.adf();
  definitions.pageSize = 2;
  for (const name of "abcde") definitions.publish("datasets", name, { type: "Json" }, T0 - DAY);
  await w.collect();
  w.pass(DAY);
  definitions.intercept = (_list, url) =>
    url.searchParams.has("$skipToken") ? json(200, { status: "ok" }) : undefined;
  expect((await w.collect())[0]?.problems).toEqual([expect.stringContaining("Could not list the datasets")]);
  w.pass(HOUR);
  // Deleting "a" after the first page moves "c" onto it.
  definitions.intercept = (_list, url) =>
    void (url.searchParams.has("$skipToken") && definitions.publish("datasets", "a", undefined, T0));
  await w.collect();
  w.pass(DAY);
  await w.collect();
  await w.publish();
  expect((await events(w)).slice(5)).toEqual(["a 1 deleted"]);
});

test("a Fabric workspace that takes several polls is read once, and a refused pipeline is not taken for deleted", async () => {
  const w = world({ latencyInMs: 1000 });
  const names = [..."abcdefgh"];
  const workspace = w
    .fabric()
    .add({ runs: names.map((name) => simpleRun(T0 - DAY, T0 - DAY + HOUR, { pipeline: name })) });
  const { definitions } = workspace;
  await w.collect();
  w.pass(DAY);
  workspace.deleted.add("b");
  definitions.publish("pipelines", "h", waiting(1), T0);
  definitions.counts.requests = 0;
  let asked = 0;
  definitions.intercept = (list) =>
    list === "pipelines" && ++asked === 3 ? json(403, { errorCode: "InsufficientPrivileges" }) : undefined;
  let polls = 1;
  while (!(await w.collect({ limitInMs: 11_000 }))[0]?.finished && polls < 9) polls++;
  expect(polls).toBeGreaterThan(1);
  expect(definitions.counts.requests).toBeLessThanOrEqual(14 + polls);
  await w.publish();
  expect((await events(w)).slice(8).sort()).toEqual(["b 1 deleted", "h 2 changed"]);
  expect(
    await w.rows(`select name from definition_versions where valid_to is null and last_seen_at < '${iso(T0 + DAY)}'`),
  ).toEqual([{ name: "d" }]);
});

test("pipelines that run and cannot be listed cause one reading each, and none where they are refused", async () => {
  const w = world();
  const runs = Array.from({ length: 8 }, (_, index) =>
    simpleRun(T0 + index * HOUR - 20 * MINUTE, T0 + index * HOUR - 19 * MINUTE, { pipeline: "ab"[index % 2] }),
  );
  const [factory, workspace] = [w.adf().add({ runs }), w.fabric().add({ runs })];
  workspace.definitions.denied.add("pipelines");
  factory.definitions.intercept = (list) => (list === "globalParameters" ? json(404, {}) : undefined);
  for (const _ of runs) {
    await w.collect();
    w.pass(HOUR);
  }
  expect([factory.definitions.counts.requests, workspace.definitions.counts.requests]).toEqual([12, 4]);
  expect(await notes(w)).not.toContain("global");
});
