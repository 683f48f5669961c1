// The built timers and commands, on the real clock.
import { afterAll, expect, test } from "vitest";
import { packagePath } from "../../src/base/package-file.ts";
import { MINUTE } from "../../src/base/time.ts";
import { liveSimulator } from "../support/live.ts";
import { CLI, project, scratch, start } from "../support/processes.ts";
import { startWebhook, WEBHOOK_SECRET } from "../support/webhook.ts";

const hook = await startWebhook();
afterAll(() => hook.close());

test("the built collecting timer delivers a failure in the tick that first sees it, once although two processes work", {
  tags: "long",
}, async () => {
  const { simulator, sources } = await liveSimulator();
  const factories = ["dw", "mart"].map((name) => simulator.addFactory({ type: "synapse", name }));
  const config = { lake: scratch(), sources: sources(), notify: [{ type: "webhook", url: "env:HOOK" }] };
  const env = { RUNLEDGER_CONFIG: JSON.stringify(config), HOOK: hook.url };
  const tick = async () => {
    const host = [packagePath("tests/support/functions-host.mjs"), packagePath("."), "collect"];
    const { json } = await start(process.execPath, host, { env }).done;
    return json.invocations[0].logs.map(({ message }) => JSON.parse(message));
  };
  await tick();
  const changes = [
    { at: Date.now() - MINUTE, status: "InProgress" },
    { at: Date.now(), status: "Failed" },
  ];
  for (const factory of factories)
    factory.add({ runs: [{ id: "r", pipeline: "load", changes, activities: [], message: "No disk" }] });
  const lines = (await Promise.all([tick(), tick()])).flat();
  expect(lines.filter(({ ok }) => !ok)).toEqual([]);
  expect(hook.taken.splice(0).sort((a, b) => a.source.localeCompare(b.source))).toMatchObject(
    factories.map(({ name }) => ({
      source: name,
      runId: "r",
      detail: "No disk",
      url: expect.stringMatching(`^https://web.azuresynapse.net/.*/r\\?workspace=%2Fsub.*%2F${name}$`),
    })),
  );
});

test("doctor --notify sends a test, and says what is wrong with a target without its URL", async () => {
  const env = {
    GOOD: hook.url,
    USER_IN_URL: hook.url.replace("//", "//me:pw@"),
    VAULT: "@Microsoft.KeyVault(VaultName=v;SecretName=s)",
  };
  const notify = [...Object.keys(env), "UNSET"].map((name) => ({ type: "teams", url: `env:${name}` }));
  const { code, stdout, stderr } = await start(process.execPath, [CLI, "doctor", "--notify"], {
    cwd: project({ notify }),
    env,
  }).done;
  expect([code, stderr]).toEqual([1, ""]);
  expect(stdout).toMatch(/^ok +teams-good.*\nFAIL.*no https URL.*\nFAIL.*from Key Vault.*\nFAIL.*UNSET is not set/);
  expect(stdout).not.toContain(WEBHOOK_SECRET);
  expect(hook.taken).toMatchObject([{ type: "message" }]);
});
