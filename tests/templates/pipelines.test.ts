import { readFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { DAY, HOUR, iso, MINUTE } from "../../src/base/time.ts";
import { PLACEHOLDERS } from "../../src/setup/pipeline-templates.ts";
import { steadyLoad } from "../../src/simulator/estate.ts";
import { templateFiles } from "../../src/templates/gallery.ts";
import { runledger } from "../support/in-process.ts";
import { pipelineRunner, resourcesOf } from "../support/pipeline-runner.ts";
import { project } from "../support/processes.ts";
import { runTemplate } from "../support/tsql-on-duckdb.ts";
import { simpleRun, T0, world } from "../support/world.ts";

function* objectsIn(value) {
  if (typeof value !== "object" || value === null) return;
  yield value;
  for (const inner of Object.values(value)) yield* objectsIn(inner);
}

describe.each(["adf", "synapse"] as const)("the template for %s", (type) => {
  const files = templateFiles({ ...PLACEHOLDERS[type], source: "own" });
  const template = JSON.parse(files["runledger.json"]);

  function factory(own?) {
    const w = world();
    const service = w[type]("own");
    const bodies: string[] = [];
    const post = (path, body) => {
      bodies.push(body);
      const url = `${type === "adf" ? service.resourceId : "/workspaces/own"}/${path}`;
      return w.simulator.handle({ method: "POST", url, headers: {}, body });
    };
    const run = pipelineRunner(template, {
      lake: w.lake.location,
      now: () => w.clock.now(),
      post,
      own: () => own(w, service),
    });
    const sync = async () =>
      expect(await runledger(w.lake.location, "sync", "--lake", ".")).toMatchObject({ code: 0, stderr: "" });
    return { w, service, run, bodies, sync };
  }

  test("refers only to things that exist", () => {
    const resources = resourcesOf(template);
    const named = (text, pattern) => [...text.matchAll(pattern)].map(([, name]) => name);
    const expectAmong = (names, known) => expect(names.filter((name) => !known.includes(name))).toEqual([]);
    const whole = files["runledger.json"];
    expectAmong(named(whole, /parameters\('(\w+)'\)/g), Object.keys(template.parameters));
    expectAmong(named(whole, /Id'\), '\/\w+\/([^']+)'/g), Object.keys(resources));
    const { requires } = JSON.parse(files["manifest.json"]);
    expect(Object.keys(requires.linkedservices)).toEqual(Object.keys(template.parameters).slice(1));
    for (const name of Object.keys(requires.linkedservices))
      expect([JSON.parse(files[`linked-services/${name}.json`]).properties.type]).toEqual(
        requires.linkedservices[name].supportTypes,
      );

    for (const resource of Object.values<any>(resources)) {
      const [text, objects] = [JSON.stringify(resource), [...objectsIn(resource)]];
      const activities = objects.filter((each) => each.name && each.typeProperties).map(({ name }) => name);
      expect(new Set(activities).size).toBe(activities.length);
      expectAmong(
        named(text, /(?:pipeline\(\)\.parameters|dataset\(\))\.(\w+)/g),
        Object.keys(resource.parameters ?? {}),
      );
      expectAmong(named(text, /(?:variables\('|"variableName":")(\w+)/g), Object.keys(resource.variables ?? {}));
      expectAmong(named(text, /(?:activity\('|"activity":")([^'"]+)/g), activities);
      for (const { referenceName, parameters, pipeline } of objects) {
        const target = pipeline?.referenceName ?? referenceName;
        if (!target || target.startsWith("[")) continue;
        expect(resources[target], target).toBeDefined();
        expectAmong(Object.keys(parameters ?? {}), Object.keys(resources[target].parameters ?? {}));
      }
      // A variable cannot be set from itself.
      for (const { variableName, value } of objects)
        expect(value?.value ?? "").not.toContain(`variables('${variableName}')`);
    }
  });

  test("follows tokens that hold quotes, and lands files that sync and OPENROWSET read", async () => {
    const { w, service, run, bodies, sync } = factory();
    service.add(steadyLoad({ seed: 1, from: T0 - DAY, to: T0 - HOUR, runs: 250, activitiesPerRun: 1 }));
    expect(run("Log pipeline runs", { lastUpdatedAfter: iso(T0 - 2 * DAY) }).ok).toBe(true);
    expect(bodies.map((body) => JSON.parse(body).continuationToken?.slice(0, 13))).toEqual([
      undefined,
      '{"offset":100',
      '{"offset":200',
    ]);
    expect(await runTemplate("landed_pipeline_runs", w.lake.location, "2026-10-01", "2026-10-31")).toHaveLength(250);
    await sync();
    expect(await w.rows("select source, count(*) as runs from pipeline_runs group by all")).toEqual([
      { source: "own", runs: 250 },
    ]);
    expect(await w.rows("from coverage")).toEqual([]);
  });

  test("fails, and stops, when a page fails or the pages never end", () => {
    const { w, run, bodies } = factory();
    const token = String.raw`+RID:"a\"b\\"`;
    const page = {
      status: 200,
      headers: {},
      body: Buffer.from(JSON.stringify({ value: [], continuationToken: token })),
    };
    w.simulator.intercept = () => page;
    expect(run("Log pipeline runs", { lastUpdatedAfter: iso(T0), maxPages: 3 })).toMatchObject({
      error: { message: expect.stringContaining("after 3 pages") },
    });
    expect(bodies.map((body) => JSON.parse(body).continuationToken)).toEqual([undefined, token, token]);
    w.simulator.intercept = ({ body }) => (body.continuationToken ? "serverError" : page);
    expect([run("Log pipeline runs", { lastUpdatedAfter: iso(T0) }).ok, bodies.length]).toEqual([false, 5]);
  });

  test.each(["Succeeded", "Failed"])(
    "logs a pipeline that %s, with its custom fields, and ends as it did",
    async (status) => {
      const { w, run, sync } = factory(({ pass }, service) => {
        const own = simpleRun(T0 + 1000, T0 + MINUTE, { id: "mine" });
        own.changes[1].status = status;
        service.add({ runs: [own, simpleRun(T0 + 1), simpleRun(T0 - 2 * HOUR, T0 - HOUR)] });
        pass(2 * MINUTE);
        return { ok: status === "Succeeded", output: { pipelineRunId: "mine" }, error: { message: "It broke." } };
      });
      const result = run("Run and log", {
        customFields: { ticket: 'CHG-1 "urgent"', rows: 5, apiKey: "s3cret-value" },
      });
      expect(result).toEqual(status === "Failed" ? { ok: false, error: { message: "It broke." } } : { ok: true });
      await sync();
      expect(await w.rows("select run_id, status from pipeline_runs")).toEqual([{ run_id: "mine", status }]);
      expect(
        (await w.rows("select run_id, pipeline_name, kind, name, value from run_parameters order by name")).map(
          Object.values,
        ),
      ).toEqual([
        ["mine", "pipe", "custom", "apiKey", "***"],
        ["mine", "pipe", "custom", "rows", "5"],
        ["mine", "pipe", "custom", "ticket", 'CHG-1 "urgent"'],
      ]);
    },
  );
});

test("the command fills in a source and the lake, and zips the template", async () => {
  const cwd = project({
    lake: "https://acme.blob.core.windows.net",
    sources: [{ name: "dw", type: "synapse", endpoint: "dw.dev.azuresynapse.usgovcloudapi.net" }],
  });
  expect((await runledger(cwd, "templates", "out", "--source", "dw", "--json")).json.zips).toEqual([
    "synapse/runledger.zip",
  ]);
  const read = (path) => readFileSync(join(cwd, "out/synapse", path));
  const zipped = unzipSync(read("runledger.zip"));
  expect(Object.keys(zipped)).toEqual(["runledger.json", "manifest.json"]);
  expect(
    resourcesOf(JSON.parse(String(Buffer.from(zipped["runledger.json"]))))["Log pipeline runs"].parameters,
  ).toMatchObject({
    source: { defaultValue: "dw" },
    blobEndpoint: { defaultValue: "https://acme.blob.core.windows.net" },
  });
  expect(JSON.parse(String(read("linked-services/RunledgerRunHistory.json"))).properties.typeProperties).toMatchObject({
    url: "https://dw.dev.azuresynapse.usgovcloudapi.net/",
    aadResourceId: "https://dev.azuresynapse.usgovcloudapi.net",
  });
  expect((await runledger(cwd, "templates", "all", "--json")).json.zips).toHaveLength(2);
});
