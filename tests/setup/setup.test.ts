import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MINUTE } from "../../src/base/time.ts";
import { setUp } from "../../src/commands/setup.ts";
import { memoryLake } from "../../src/lake/memory.ts";
import { runledger } from "../support/in-process.ts";
import { liveSimulator } from "../support/live.ts";
import { CLI, project, start } from "../support/processes.ts";
import { T0, world } from "../support/world.ts";

const DEPLOYMENT = {
  lake: "http://127.0.0.1:1/devstoreaccount1",
  resourceGroup: "g",
  functionApp: "f",
  principalId: "app",
  resourceManager: "http://127.0.0.1:1/",
  rolesAssigned: true,
  grants: [],
  alertEmails: [],
  sql: null,
};

test("setup takes azd's output or az's, assigns Synapse's role once, and names the workspace that refuses", async () => {
  const { simulator, sources } = await liveSimulator();
  simulator.addFactory({ type: "synapse", name: "dw" });
  simulator.management.foreign.add(simulator.addFactory({ type: "synapse", name: "theirs" }));
  const cwd = project({ sources: sources() });
  const fromAzd = await start(process.execPath, [CLI, "setup"], { cwd, env: { runledger: JSON.stringify(DEPLOYMENT) } })
    .done;
  expect(fromAzd).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("dw: the app may read"),
    stderr: expect.stringMatching(
      /^theirs: .*Synapse Administrator.*az synapse role assignment create --workspace-name theirs/,
    ),
  });
  expect(JSON.parse(readFileSync(join(cwd, "runledger.json"), "utf8")).lake).toBe(DEPLOYMENT.lake);

  simulator.management.foreign.clear();
  writeFileSync(
    join(cwd, "result.json"),
    `\uFEFF${JSON.stringify({ properties: { outputs: { runledger: { value: DEPLOYMENT } } } })}`,
    "utf16le",
  );
  expect((await runledger(cwd, "setup", "result.json")).code).toBe(0);
  expect((await runledger(cwd, "setup")).code).toBe(0);
  expect(simulator.management.assignments).toEqual(
    ["dw", "theirs"].flatMap((name) =>
      ["Monitoring Operator", "Artifact User"].map((role) => `workspaces/${name} Synapse ${role} ServicePrincipal app`),
    ),
  );
  expect(await runledger(cwd, "setup", "runledger.json")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("not the result of deploying"),
  });
});

test("setup makes the app a Viewer in Fabric once, and gives the command for a workspace that refuses", async () => {
  const { simulator, sources } = await liveSimulator();
  simulator.addFactory({ type: "fabric", name: "ours" });
  simulator.management.foreign.add(simulator.addFactory({ type: "fabric", name: "theirs" }));
  const cwd = project({ sources: sources() });
  writeFileSync(join(cwd, "result.json"), JSON.stringify(DEPLOYMENT));
  for (const _ of ["the first time", "again"]) {
    expect(await runledger(cwd, "setup", "result.json")).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("ours: the app may read"),
      stderr: expect.stringMatching(/^theirs: .*Member or an Admin.*az rest --method post .*"ServicePrincipal"/),
    });
  }
  expect(simulator.management.assignments).toEqual(["ours Viewer ServicePrincipal app"]);
});

test("setup tells of the passcode for each new alert address, and for no other", async () => {
  const cwd = project({});
  const noticeFor = async (...alertEmails: string[]) => {
    writeFileSync(join(cwd, "result.json"), JSON.stringify({ ...DEPLOYMENT, alertEmails }));
    return /Verify within 30 minutes.*: (.*)\./.exec((await runledger(cwd, "setup", "result.json")).stdout)?.[1];
  };
  expect(await noticeFor("a@example.com")).toBe("a@example.com");
  expect(await noticeFor("a@example.com", "b@example.com")).toBe("b@example.com");
  expect(await noticeFor("b@example.com")).toBeUndefined();
});

test.for([true, false])(
  "this machine is let through a new workspace's firewall, and shut out again (SQL works: %s)",
  async (works) => {
    const { simulator, url } = await liveSimulator();
    const w = world({ lake: { ...memoryLake(), location: "https://acme.dfs.core.windows.net" } });
    const rules = simulator.management.firewallRules;
    const seen: object[] = [];
    const run = async (sql: string) => {
      // The workspace's role on the lake takes three minutes to have effect.
      if (sql.startsWith("select") && (!works || w.clock.now() < T0 + 3 * MINUTE))
        throw Object.assign(new Error("cannot be listed"), { number: 13807 });
      return { columns: [], chunks: [[[sql.includes("day_numbers") ? 40_000 : 0]]] };
    };
    const connect = async () => {
      if (seen.push(...rules.values()) > 0) return { run, close: async () => {} };
      throw Object.assign(
        new Error(
          "Cannot open server 'w' requested by the login. Client with IP address '192.0.2.7' is not allowed to access the server.",
        ),
        { code: "ELOGIN" },
      );
    };
    const sql = {
      server: "w",
      workspaceId: "/subscriptions/s/resourceGroups/g/providers/Microsoft.Synapse/workspaces/w",
      opensFirewall: true,
    };
    const [outcome] = await setUp(
      await w.context(),
      { ...DEPLOYMENT, resourceManager: `${url}/`, sql },
      { server: "w", connect },
    );
    expect([outcome?.exitCode, seen[0], rules.size]).toEqual([
      Number(!works),
      { startIpAddress: "192.0.2.7", endIpAddress: "192.0.2.7" },
      0,
    ]);
  },
);
