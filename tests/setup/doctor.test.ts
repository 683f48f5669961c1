import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { HOUR } from "../../src/base/time.ts";
import { connectSources } from "../../src/services/connect.ts";
import { checkSource } from "../../src/setup/doctor.ts";
import { flatError, wrappedError } from "../../src/simulator/answers.ts";
import { fabricError } from "../../src/simulator/fabric.ts";
import { fakeAz } from "../support/fake-az.ts";
import { runledger } from "../support/in-process.ts";
import { liveSimulator } from "../support/live.ts";
import { project } from "../support/processes.ts";
import { HAS_SHELL_TOOLS } from "../support/tools.ts";
import { directTransport, simpleRun, world } from "../support/world.ts";

test("each kind of failure at a source gets its own message and its own command", { tags: "long" }, async () => {
  const { simulator, sources } = await liveSimulator();
  const add = (type: "adf" | "synapse", name: string) => simulator.addFactory({ type, name });
  add("adf", "fine").add({ runs: [simpleRun(Date.now() - 2 * HOUR, Date.now() - HOUR)] });
  add("adf", "empty");
  add("adf", "half").denied.add("queryActivityruns");
  add("synapse", "unassigned").denied.add("queryPipelineRuns");
  const answers = {
    walled: flatError(403, "ClientIpAddressNotAuthorized", ""),
    tenant: wrappedError(401, "InvalidAuthenticationTokenTenant", ""),
    gone: wrappedError(404, "ResourceNotFound", ""),
  };
  for (const name of Object.keys(answers)) add(name === "walled" ? "synapse" : "adf", name);
  simulator.intercept = ({ factory }) => answers[factory.name];
  const folder = project({
    sources: [...sources(), { name: "closed", type: "synapse", endpoint: "http://127.0.0.1:1" }],
  });

  const [{ json }, { code, stdout }] = await Promise.all([
    runledger(folder, "doctor", "--json"),
    runledger(folder, "doctor"),
  ]);
  expect(
    json.checks
      .filter(({ ok }) => !ok)
      .map(({ subject, call, blocker, fix }) => [subject, call, blocker, fix.split(" ").slice(0, 4).join(" ")]),
  ).toEqual([
    ["half", "read activities", "role", "runledger doctor --grants --principal"],
    ["unassigned", "list pipeline runs", "role", "az synapse role assignment"],
    ["walled", "list pipeline runs", "firewall", "az synapse workspace firewall-rule"],
    ["tenant", "list pipeline runs", "sign-in", "az login --tenant TENANT"],
    ["gone", "list pipeline runs", "missing", "az resource show --ids"],
    ["closed", "list pipeline runs", "network", "curl -sS --max-time 20"],
  ]);
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(
      /^ok {3}lake: .*\nok {3}fine: .*\nok {3}empty: .*\nFAIL half \(role\): .*queryactivityruns\/action.*\n {5}Fix: /,
    ),
  ]);
});

test("when Fabric answers the app with 401, doctor names the tenant setting and not az login", async () => {
  const w = world();
  w.simulator.addFactory({ type: "fabric", name: "lakehouse" });
  w.simulator.intercept = () => fabricError(401, "Unauthorized");
  const context = await w.context();
  const [source] = connectSources(context, { transport: directTransport(w.simulator, w.clock, 0) });
  const checks = await checkSource(context, source as any, "app-id");
  expect(checks).toMatchObject([{ problem: expect.stringContaining("Service principals can call Fabric") }]);
  expect(JSON.stringify(checks)).not.toContain("az login");
});

// These cannot be made to happen on loopback, so the transport throws what Node and @azure/identity would.
test.for([
  [{ code: "ENOTFOUND" }, "dns", "does not resolve", "nslookup"],
  [{ code: "SELF_SIGNED_CERT_IN_CHAIN" }, "certificate", "is not trusted", "NODE_EXTRA_CA_CERTS"],
  [{ name: "CredentialUnavailableError" }, "sign-in", "no Azure sign-in", "az login"],
] as const)("%j is told apart", async ([thrown, blocker, problem, fix]) => {
  const w = world();
  w.adf();
  const context = await w.context();
  const [source] = connectSources(context, { transport: () => Promise.reject(Object.assign(new Error("x"), thrown)) });
  expect(await checkSource(context, source as any)).toMatchObject([
    { blocker, problem: expect.stringContaining(problem), fix: expect.stringContaining(fix) },
  ]);
});

test.for([
  [403, "AuthorizationFailure", "firewall", "network-rule add"],
  [403, "AuthorizationPermissionMismatch", "role", "--role 'Storage Blob Data Reader'"],
  [401, "InvalidAuthenticationInfo", "sign-in", "az login"],
] as const)("a lake that answers %i %s is told apart", async ([status, code, blocker, fix]) => {
  const body = `<?xml version="1.0"?><Error><Code>${code}</Code><Message>Refused.</Message></Error>`;
  const server = createServer((_, response) =>
    response.writeHead(status, { "x-ms-error-code": code, "content-type": "application/xml" }).end(body),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { json } = await runledger(
    project({ lake: `http://127.0.0.1:${(server.address() as any).port}/devstoreaccount1` }),
    "doctor",
    "--json",
  );
  server.close();
  expect(json.checks[0]).toMatchObject({
    subject: "lake",
    call: "read archive",
    blocker,
    fix: expect.stringContaining(fix),
  });
});

test.runIf(HAS_SHELL_TOOLS)(
  "the grants script hands az each name as one word, and goes on past a failure",
  async () => {
    const [app, subscription] = ["1", "2"].map((digit) => `${digit.repeat(8)}-0000-0000-0000-000000000000`);
    const resourceId = `/subscriptions/${subscription}/resourceGroups/it's (ours) $HOME/providers/Microsoft.DataFactory/factories/sales`;
    const folder = project({
      sources: [
        { name: "sales", type: "adf", resourceId },
        { name: "dw", type: "synapse", endpoint: "https://dw.dev.azuresynapse.net" },
      ],
    });
    expect(await runledger(folder, "doctor", "--grants")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--principal"),
    });
    const grants = [
      {
        principalId: "group",
        principalType: "Group",
        role: "Storage Blob Data Reader",
        scope: `/subscriptions/${subscription}/x/tables`,
      },
    ];
    const deployment = {
      lake: "l",
      resourceGroup: "g",
      functionApp: "f",
      principalId: app,
      resourceManager: "http://127.0.0.1:1",
      rolesAssigned: false,
      grants,
    };
    writeFileSync(join(folder, "runledger.deployment.json"), JSON.stringify(deployment));
    const script = (await runledger(folder, "doctor", "--grants")).stdout;
    const { code, stderr, calls } = await fakeAz("[[ $* != *Group\\ * ]]").run(script);
    expect(calls.map(([command]) => command)).toEqual(["rest", "rest", "role", "role", "role", "synapse", "synapse"]);
    expect(JSON.parse(calls[0]?.[6] ?? "").properties.assignableScopes).toEqual([`/subscriptions/${subscription}`]);
    expect(calls[2]).toEqual(expect.arrayContaining([resourceId, app, calls[0]?.[4]?.split("?")[0]]));
    expect(calls[5]).toEqual(expect.arrayContaining(["dw", "Synapse Monitoring Operator", app]));
    expect(calls[6]).toEqual(expect.arrayContaining(["dw", "Synapse Artifact User", app]));
    expect([code, stderr.match(/Failed/g)?.length]).toEqual([1, 1]);
  },
);

test.runIf(HAS_SHELL_TOOLS).for([
  ["the deployed app", "A", "true", "ServicePrincipal"],
  ["another app", "b", "true", "ServicePrincipal"],
  ["a group", "b", "[[ $2 != sp ]]", "Group"],
  ["a person", "b", "[[ $1 != ad ]]", "User"],
] as const)("the grants script gives Fabric the right type for %s", async ([, letter, az, type]) => {
  const idOf = (each: string) => `${each.repeat(8)}-0000-0000-0000-000000000000`;
  const folder = project({ sources: [{ name: "f", type: "fabric", workspaceId: idOf("f") }] });
  const deployment = { lake: "l", resourceGroup: "g", functionApp: "f", resourceManager: "http://127.0.0.1:1" };
  writeFileSync(
    join(folder, "runledger.deployment.json"),
    JSON.stringify({ ...deployment, principalId: idOf("a"), rolesAssigned: false, grants: [] }),
  );
  const { calls } = await fakeAz(az).run(
    (await runledger(folder, "doctor", "--grants", "--principal", idOf(letter))).stdout,
  );
  expect(calls.filter(([command]) => command === "rest").map((words) => JSON.parse(words[8] ?? "").principal)).toEqual([
    { id: idOf(letter.toLowerCase()), type },
  ]);
  // The deployed app's type is known, so it needs no right to read the directory.
  expect(calls[0]?.[0]).toBe(letter === "A" ? "rest" : "ad");
});
