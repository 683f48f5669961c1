import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MINUTE } from "../../src/base/time.ts";
import { ManagementClient } from "../../src/services/http/management.ts";
import { preflight } from "../../src/setup/preflight.ts";
import { fakeAz } from "../support/fake-az.ts";
import { runledger } from "../support/in-process.ts";
import { liveSimulator } from "../support/live.ts";
import { scratch } from "../support/processes.ts";
import { HAS_SHELL_TOOLS } from "../support/tools.ts";
import { T0, world } from "../support/world.ts";

const SUBSCRIPTION = "aaaaaaaa-0000-0000-0000-000000000000";
const tags = { "azd-env-name": "prod" };
const lake = (sku: string) => ({
  type: "Microsoft.Storage/storageAccounts",
  name: "runledgerabcdefghij234",
  sku: { name: sku },
  tags,
});
// A policy has copied the group's tag to it.
const FACTORY = { type: "Microsoft.DataFactory/factories", name: "sales", tags };

async function setUp() {
  const { simulator, url } = await liveSimulator();
  /** Runs it as azd's hook does, with the subscription in the environment. */
  const run = (given: object, az = fakeAz("false")) => {
    const cwd = scratch();
    const values = Object.entries({ environmentName: "prod", location: "westeurope", ...given });
    const parameters = Object.fromEntries(values.map(([name, value]) => [name, { value }]));
    writeFileSync(join(cwd, "parameters.json"), JSON.stringify({ parameters }));
    const env = { AZURE_SUBSCRIPTION_ID: SUBSCRIPTION, RUNLEDGER_RESOURCE_MANAGER: url, ...az.env };
    return runledger({ cwd, env }, "preflight", "parameters.json");
  };
  return { azure: simulator.management.subscriptions, management: simulator.management, url, run };
}

const refused = (words: string) => ({ code: 2, stderr: expect.stringContaining(words) });

test("a group that holds other things is refused before anything is changed", async () => {
  const { azure, run } = await setUp();
  const vaults = ["a", "b"].map((name) => ({ type: "Microsoft.KeyVault/vaults", name }));
  azure.groups.set("data (prod)", [...vaults, FACTORY]);
  expect(await run({ resourceGroupName: "Data (prod)", createSynapse: true })).toMatchObject(
    refused("holds what runledger did not make: a, b, sales."),
  );
  expect(azure.providers.size).toBe(0);
});

test("a group that cannot be read is not taken for an empty one", async () => {
  const { management, run } = await setUp();
  management.hidden.add(SUBSCRIPTION);
  expect(await run({})).toMatchObject({ code: 1, stderr: expect.stringContaining("Reader role") });
});

test("an upgrade goes ahead, and names what others have put in the group but not what Azure added", async () => {
  const { azure, run } = await setUp();
  azure.groups.set("rg-runledger-prod", [
    lake("Standard_GRS"),
    { type: "Microsoft.Network/networkInterfaces", name: "runledgerabcdefghij234-blob.nic.1" },
    { type: "microsoft.insights/actiongroups", name: "Application Insights Smart Detection" },
    FACTORY,
  ]);
  expect(await run({})).toMatchObject({ code: 0, stderr: expect.stringContaining("did not make: sales. Do not") });
});

test("a lake keeps its redundancy unless the parameter says otherwise", async () => {
  const { azure, run } = await setUp();
  azure.groups.set("rg-runledger-prod", [lake("Standard_GZRS")]);
  expect(await Promise.all([run({}), run({ lakeSku: "Standard_GZRS" })])).toMatchObject([
    refused("param lakeSku = 'Standard_GZRS'"),
    { code: 0 },
  ]);
});

test("a region must exist, and have a pair if the lake is to be geo-redundant", async () => {
  const { run } = await setUp();
  expect(
    await Promise.all(["Italy North", "newregion", "westeurop"].map((location) => run({ location }))),
  ).toMatchObject([{ code: 0 }, refused("param lakeSku = 'Standard_ZRS'"), refused('no region "westeurop"')]);
});

test("the providers that a workspace and a private network need are registered, or the command is given", async () => {
  const { azure, run } = await setUp();
  azure.mayRegister = false;
  expect(await Promise.all([run({}), run({ createSynapse: true })])).toMatchObject([
    { code: 0 },
    { code: 1, stderr: expect.stringContaining("az provider register --namespace Microsoft.Sql") },
  ]);
  azure.mayRegister = true;
  expect((await run({ createSynapse: true, network: { appSubnetId: "a" } })).code).toBe(0);
  expect([...azure.providers.keys()]).toEqual(["Microsoft.Sql", "Microsoft.App"]);
});

test("a slow registration is waited for, for up to ten minutes", async () => {
  const { azure, url } = await setUp();
  const { clock, credential } = await world().context();
  const target = {
    resourceManager: new ManagementClient({ clock, credential }, url),
    subscription: SUBSCRIPTION,
    clock,
  };
  const parameters = { environmentName: "prod", location: "westeurope" };
  azure.pollsUntilRegistered = 6;
  await preflight(target, { ...parameters, createSynapse: true }, () => {});
  expect(Math.floor((clock.now() - T0) / MINUTE)).toBe(1);
  azure.pollsUntilRegistered = 100;
  await expect(preflight(target, { ...parameters, network: {} }, () => {})).rejects.toThrow("still being registered");
});

test.runIf(HAS_SHELL_TOOLS)("an az that would hang on the code's deployment is named", async () => {
  const { run } = await setUp();
  const withAz = (version: string) => run({}, fakeAz(`echo '{"azure-cli": "${version}"}'`));
  expect(await Promise.all(["2.9.0", "2.100.0"].map(withAz))).toMatchObject([
    { code: 0, stderr: expect.stringContaining("az 2.9.0 can hang") },
    { code: 0, stderr: "" },
  ]);
});
