import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../src/base/package-file.ts";
import { fakeAz } from "../support/fake-az.ts";
import { runledger } from "../support/in-process.ts";
import { liveSimulator } from "../support/live.ts";
import { project, start } from "../support/processes.ts";
import { HAS_SHELL_TOOLS } from "../support/tools.ts";

const SUFFIX = "abcdefghij234";
const SUBSCRIPTION = "/subscriptions/aaaaaaaa-0000-0000-0000-000000000000";
const ACCOUNTS = `${SUBSCRIPTION}/resourceGroups/ours/providers/Microsoft.Storage/storageAccounts`;
const FACTORY = `${SUBSCRIPTION}/resourceGroups/it's theirs/providers/Microsoft.DataFactory/factories/sales`;
// A policy has copied the group's tag to everything in it.
const RESOURCES = [
  ["Storage/storageAccounts", `runledger${SUFFIX}`],
  ["Storage/storageAccounts", `rlhost${SUFFIX}`],
  ["Storage/storageAccounts", "runledgerbackupsforhr2"],
  ["DataFactory/factories", `runledger-${SUFFIX}`],
  ["ManagedIdentity/userAssignedIdentities", `runledger-${SUFFIX}`],
  ["Web/serverFarms", `runledger-${SUFFIX}`],
  ["Web/sites", `runledger-${SUFFIX}`],
  ["Insights/scheduledqueryrules", "runledger-silent"],
  ["Insights/scheduledqueryrules", "runledger-my-own-rule"],
].map(([type, name = ""]) => ({ type: `Microsoft.${type}`, name, tags: { "azd-env-name": "prod" } }));

async function deployed(lake = `runledger${SUFFIX}`, discovers = false, resources = RESOURCES) {
  const { simulator, url } = await liveSimulator();
  simulator.management.subscriptions.groups.set("ours", resources);
  const subscription = SUBSCRIPTION.split("/")[2];
  for (const type of ["adf", "synapse"] as const) simulator.addFactory({ type, name: `found-${type}`, subscription });
  const folder = project({
    discover: discovers ? { subscriptions: [subscription], endpoint: url } : undefined,
    sources: [
      { name: "sales", type: "adf", resourceId: FACTORY },
      { name: "dw", type: "synapse", endpoint: "https://dw.dev.azuresynapse.net" },
    ],
  });
  const deployment = {
    lake: `https://${lake}.dfs.core.windows.net`,
    resourceGroup: "ours",
    functionApp: `runledger-${SUFFIX}`,
    principalId: "app",
    resourceManager: url,
    rolesAssigned: true,
    grants: [
      { principalId: "app", role: "Storage Blob Data Owner", scope: `${ACCOUNTS}/rlhost${SUFFIX}` },
      { principalId: "auditors", role: "Storage Blob Data Reader", scope: `${ACCOUNTS}/${lake}/archive` },
    ],
  };
  writeFileSync(join(folder, "runledger.deployment.json"), JSON.stringify(deployment));
  return folder;
}

/** What each call of az deletes, without the generated parts of its id. */
async function deletedBy(script: string) {
  const { code, calls } = await fakeAz().run(script);
  expect(code).toBe(0);
  return calls
    .filter((words) => words.includes("delete"))
    .map((words) => words.find((word) => word.startsWith("/")) ?? words.slice(0, 6).join(" "))
    .map((id) =>
      id.replace(/^.*?\/Microsoft\.\w+\/|providers\/Microsoft\.\w+\/|\/[\da-f-]{36}|\?.*/g, "").replace(SUFFIX, ""),
    );
}

test.runIf(HAS_SHELL_TOOLS)(
  "the script deletes only what runledger made, and keeps the archive and its readers",
  async () => {
    const { stdout, stderr } = await runledger(await deployed(), "removal");
    expect(await deletedBy(stdout)).toEqual([
      "storageAccounts/rlhost/roleAssignments",
      // Each of these is once for the runs and once for the definitions.
      ...Array(2).fill("factories/sales/roleAssignments"),
      ...Array(2).fill("roleDefinitions"),
      ...Array(2).fill("synapse role assignment delete --workspace-name dw"),
      "scheduledqueryrules/runledger-silent",
      "sites/runledger-",
      "serverFarms/runledger-",
      "storageAccounts/rlhost",
      "userAssignedIdentities/runledger-",
    ]);
    expect(stderr).toContain(`It leaves in ours: runledger${SUFFIX}, runledgerbackupsforhr2,`);
  },
);

test.runIf(HAS_SHELL_TOOLS)(
  "--delete-archive adds the lake, its policy and its readers, and nothing else",
  async () => {
    const folder = await deployed();
    const [usual = [], all = []] = await Promise.all(
      [[], ["--delete-archive"]].map(async (more) => deletedBy((await runledger(folder, "removal", ...more)).stdout)),
    );
    expect(all.filter((each) => !usual.includes(each))).toEqual([
      "storageAccounts/runledger/blobServices/default/containers/archive/immutabilityPolicies/default",
      "storageAccounts/runledger/archive/roleAssignments",
      "storageAccounts/runledger",
    ]);
  },
);

test.runIf(HAS_SHELL_TOOLS)(
  "the script stops at a locked policy, and fails for all but what is gone already",
  async () => {
    const { stdout: script } = await runledger(await deployed(), "removal", "--delete-archive");
    const locked = await fakeAz("echo Locked").run(script);
    expect([locked.code, locked.calls.filter((words) => words.includes("delete"))]).toEqual([1, []]);
    const codes = ["ResourceNotFound", "SubscriptionNotFound", "AuthorizationFailed"].map(
      async (error) => (await fakeAz(`echo "(${error})" >&2; false`).run(script)).code,
    );
    expect(await Promise.all(codes)).toEqual([0, 1, 1]);
    // An az that is broken, or writes as on Windows, must not get past the check either.
    for (const az of ['echo "ModuleNotFoundError: no azure" >&2; false', String.raw`printf 'Locked\r\n'`]) {
      const { code, calls } = await fakeAz(az).run(script);
      expect([code, calls.length]).toEqual([1, 1]);
    }
  },
);

test("a lake that was there before is never deleted, and without a deployment there is no script", async () => {
  expect(
    await Promise.all([
      runledger(await deployed("theirs"), "removal", "--delete-archive"),
      runledger(project({}), "removal"),
    ]),
  ).toMatchObject([
    { code: 2, stdout: "", stderr: expect.stringContaining("was not made by runledger") },
    { code: 2, stdout: "", stderr: expect.stringContaining("runledger setup") },
  ]);
});

test("the hook before azd down stops it, and names the safe way", async () => {
  expect(await start(process.execPath, [packagePath("infra/refuse-down.mjs")]).done).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("runledger removal"),
  });
});

test('with "discover", the roles on the subscription and in found workspaces are granted and removed alike', async () => {
  const folder = await deployed(undefined, true);
  const principal = "cccccccc-0000-0000-0000-000000000000";
  const file = join(folder, "runledger.deployment.json");
  writeFileSync(file, readFileSync(file, "utf8").replaceAll('"app"', `"${principal}"`));
  const [grants, removal] = await Promise.all([runledger(folder, "doctor", "--grants"), runledger(folder, "removal")]);
  const name = new RegExp(`--name (\\S+) --role \\S+ --scope ${SUBSCRIPTION} `).exec(grants.stdout)?.[1];
  expect(removal.stdout).toContain(`${SUBSCRIPTION}/providers/Microsoft.Authorization/roleAssignments/${name}?`);
  expect(grants.stdout).toContain("create --workspace-name found-synapse");
  expect(removal.stdout).toContain("delete --workspace-name found-synapse");
  expect(grants.stdout + removal.stdout).not.toContain("found-adf");
});

test("an identity that was there before keeps its roles on the factories", async () => {
  const others = RESOURCES.filter(({ type }) => !type.includes("ManagedIdentity"));
  const { stdout, stderr } = await runledger(await deployed(undefined, false, others), "removal");
  expect(stdout).toMatch(/rlhost\w+\/providers\/Microsoft.Authorization\/roleAssignments/);
  expect([stdout.includes("factories/sales"), stderr]).toEqual([false, expect.stringContaining("keeps its roles")]);
});

test("doctor --grants grants on the sources that it is given, and on no others", async () => {
  const folder = await deployed(undefined, true);
  const grants = (source) =>
    runledger(folder, "doctor", "--grants", "--principal", SUBSCRIPTION.split("/")[2], "--source", source);
  const [sales, unknown] = await Promise.all([grants("sales"), grants("nosuch")]);
  expect(sales.stdout.match(/assignment create.*/g)).toEqual(Array(2).fill(expect.stringContaining("factories/sales")));
  expect([unknown.code, unknown.stdout]).toEqual([2, ""]);
});
