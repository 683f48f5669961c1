import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadConfig } from "../../src/config/load.ts";
import { runledger } from "../support/in-process.ts";
import { liveSimulator } from "../support/live.ts";
import { scratch } from "../support/processes.ts";
import { simpleRun } from "../support/world.ts";

const [A, B] = ["a", "b"].map((letter) => `${letter.repeat(8)}-0000-0000-0000-000000000000`) as [string, string];

test("init finds every page of factories and workspaces, names them, and later adds only what is new", async () => {
  const { simulator, url } = await liveSimulator();
  // A next link on another port must not be followed there.
  simulator.management.nextLinkOrigin = "http://127.0.0.1:1";
  for (const name of ["Sales-EU", "finance", "aux"]) simulator.addFactory({ type: "adf", name, subscription: A });
  for (const name of ["finance", "dw", "dw2"]) simulator.addFactory({ type: "synapse", name, subscription: B });
  const folder = scratch();
  const [file, parameters] = [join(folder, "runledger.json"), join(folder, "infra/main.bicepparam")];
  const init = () => runledger(folder, "init", "--endpoint", url, "--subscription", A, B.toUpperCase());
  const names = async () => (await loadConfig({ config: file })).sources.map(({ name }) => name);

  expect(await init()).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Added 6 sources"),
    stderr: expect.stringContaining("stores people's names"),
  });
  expect((await loadConfig({ config: file })).activityLog).toBe(true);
  expect(await names()).toEqual(["aux-adf", "finance", "sales-eu", "dw", "dw2", "finance-synapse"]);
  expect(readFileSync(parameters, "utf8")).toContain("loadJsonContent('../runledger.json')");
  simulator.activityLog.denied.add("data");
  simulator.factories[4].definitions.denied.add("datasets").add("triggers");
  const { code, stdout } = await runledger(folder, "doctor");
  expect(code).toBe(0);
  expect(stdout).toMatch(/ok +finance: .*read global parameters\n/);
  expect(stdout).toMatch(/note finance: could not read the Activity Log.*eventtypes\/values\/read/);
  expect(stdout).toMatch(/note dw: could not read triggers, datasets.*Synapse Artifact User/);

  writeFileSync(
    file,
    `// Mine\n${readFileSync(file, "utf8").replace('"sales-eu"', '"renamed"').replace("true", "false")}`,
  );
  writeFileSync(parameters, "mine");
  simulator.addFactory({ type: "adf", name: "new", subscription: A });
  expect((await runledger(folder, "doctor")).stdout).toContain("The factory new is not listed");
  expect((await init()).stderr).not.toContain("activityLog");
  expect((await loadConfig({ config: file })).activityLog).toBe(false);
  expect(await names()).toEqual(["aux-adf", "finance", "renamed", "dw", "dw2", "finance-synapse", "new"]);
  expect([readFileSync(file, "utf8").slice(0, 7), readFileSync(parameters, "utf8")]).toEqual(["// Mine", "mine"]);
});

test("a subscription that refuses leaves the others listed, and a name is not an id", async () => {
  const { simulator, url } = await liveSimulator();
  simulator.addFactory({ type: "adf", name: "sales", subscription: A });
  simulator.management.hidden.add(B);
  const init = (...ids: string[]) => runledger(scratch(), "init", "--endpoint", url, "--subscription", ...ids);
  expect(await init(A, B)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("Added 1 source"),
    stderr: expect.stringContaining("needs the Reader role on the subscription"),
  });
  expect(await init("Production")).toMatchObject({ code: 2, stderr: expect.stringContaining("az account list") });
});

test("init keeps tags, finds Fabric workspaces, leaves out what the user removed, and follows a move", async () => {
  const { simulator, url } = await liveSimulator();
  const [sales, dev] = ["sales", "sales-dev"].map((name) =>
    simulator.addFactory({ type: "adf", name, subscription: A }),
  );
  sales.tags = { Team: "finance", type: "taken", "hidden-link": "Azure's own", empty: "" };
  const plant = simulator.addFactory({ type: "fabric", name: "Plant Süd" }).add({ runs: [simpleRun(0, 1)] });
  const folder = scratch();
  const file = join(folder, "runledger.json");
  const init = () => runledger(folder, "init", "--endpoint", url, "--subscription", A);
  const written = () => JSON.parse(readFileSync(file, "utf8"));
  await init();
  const [first, , workspace] = written().sources;
  expect(first.labels).toEqual({ Team: "finance" });
  expect(workspace).toEqual({ name: "plant-sud", type: "fabric", workspaceId: plant.workspaceId, endpoint: url });

  writeFileSync(file, JSON.stringify({ ...written(), sources: [first] }));
  sales.group = "moved";
  expect(await init()).toMatchObject({ code: 0, stdout: expect.stringContaining("sales has moved") });
  const moved = { ...first, resourceId: sales.resourceId, formerly: [first.resourceId.toLowerCase()] };
  expect(written().sources).toEqual([moved]);

  // Many tenants have no Fabric, so its refusal is no failure.
  simulator.management.hidden.add("fabric");
  dev.group = "moved";
  expect(await init()).toMatchObject({ code: 0, stderr: expect.stringContaining("list the Fabric workspaces") });
  expect(written().sources).toEqual([moved]);
});
