// A target's outbox, with findings that are made by hand. The benchmark notifiedWeek has a week with real tables.
import { expect, onTestFinished, test } from "vitest";
import { DAY, HOUR, iso, MINUTE } from "../../src/base/time.ts";
import type { NotifySettings } from "../../src/config/notify.ts";
import type { Config } from "../../src/config/schema.ts";
import { memoryLake } from "../../src/lake/memory.ts";
import { Channel } from "../../src/notify/channel.ts";
import type { Finding } from "../../src/notify/findings.ts";
import { takeIn } from "../../src/notify/outbox.ts";
import { problemOf } from "../../src/notify/problem.ts";
import { markRemovedTargets } from "../../src/notify/removed-targets.ts";
import { kindsFor, targetsOf } from "../../src/notify/targets.ts";
import { Random } from "../../src/simulator/random.ts";
import { mortal } from "../support/notified-week.ts";
import { startWebhook } from "../support/webhook.ts";
import { T0, world } from "../support/world.ts";

const wording = { local: String, urlOf: () => undefined };

async function target(firstClockErrorInMs = 0) {
  const hook = await startWebhook();
  onTestFinished(() => hook.close());
  const w = world({ lake: memoryLake(), settings: { notify: [{ type: "webhook", url: hook.url }] } });
  w.adf();
  const context = await w.context();
  const findings: Finding[] = [];
  const find = (detail: string, times = 1, kind = "failed") => {
    for (let index = 0; index < times; index++) {
      const id = `id-${findings.length}`;
      const row = {
        kind,
        source: "sales",
        subject: kind === "source" ? "sales" : id,
        happened_at: iso(w.clock.time),
        detail,
      };
      findings.push({ incident: { id, ...problemOf(row, wording) }, time: w.clock.time, keys: [id] });
    }
  };
  /** What the webhook took. */
  const tick = async (passInMs = 5 * MINUTE, lake = w.lake, settings: Partial<Config> = {}) => {
    w.pass(passInMs);
    const own = { ...context, lake, config: { ...context.config, id: "app", ...settings } };
    const before = hook.taken.length;
    await markRemovedTargets(own, ["sales"], w.machine.now());
    for (const each of targetsOf(own)) {
      const channel = new Channel(own, each, w.machine.now());
      await channel.watch(["sales"]);
      await channel.change((outbox) =>
        takeIn(outbox, "sales", kindsFor(own, each, "sales"), findings, w.machine.now()),
      );
      await channel.deliver();
    }
    return hook.taken.slice(before);
  };
  const tickWith = (settings: Partial<Config>) => tick(undefined, undefined, settings);
  const loseTables = async () => {
    for (const { path } of await w.lake.tables.list("")) await w.lake.tables.remove(path);
  };
  w.machine.errorInMs = firstClockErrorInMs;
  await tick(0);
  w.machine.errorInMs = 0;
  return { hook, w, findings, find, tick, tickWith, loseTables, entry: context.config.notify[0] };
}

test.each<[string, Partial<NotifySettings> | undefined]>([
  ["a target that is removed", undefined],
  ["a kind that is taken out of a target", { on: ["source"] }],
  ["a source that a target's labels leave out", { labels: { env: "dev" } }],
])("%s and put back has no backlog, also when tables/ is lost", async (_, change) => {
  const { hook, find, tick, tickWith, loseTables, entry } = await target();
  const { answer } = hook;
  hook.answer = (response) => response.writeHead(503).end();
  find("unsent");
  await tick();
  find("meanwhile");
  await tickWith({ notify: change ? [{ ...entry, ...change }] : [] });
  hook.answer = answer;
  expect(await tick()).toEqual([]);
  await loseTables();
  find("new");
  expect(await tick()).toMatchObject([{ detail: "new" }]);
});

test("a target that is put back hears again of a source that is still failing", async () => {
  const { find, tick, tickWith, loseTables } = await target();
  find("403", 1, "source");
  await tick();
  await loseTables();
  await tickWith({ notify: [] });
  expect(await tick()).toMatchObject([{ detail: "403" }]);
});

test("another configuration of the same lake takes nothing from a target, whether it lacks it or then gets it", async () => {
  const { find, tick, tickWith } = await target();
  find("first");
  await tickWith({ id: "laptop", notify: [] });
  expect(await tick()).toMatchObject([{ detail: "first" }]);
  find("second");
  expect(await tickWith({ id: "laptop" })).toMatchObject([{ detail: "second" }]);
});

test("a clock that was ahead at the first sync, or when a post failed, does not silence the target", async () => {
  const { hook, w, find, tick } = await target(3 * DAY);
  await tick();
  const { answer } = hook;
  hook.answer = (response) => response.writeHead(429, { "retry-after": "1" }).end();
  find("No disk");
  w.machine.errorInMs = 3 * DAY;
  await tick();
  w.machine.errorInMs = 0;
  hook.answer = answer;
  expect(await tick()).toMatchObject([{ detail: "No disk" }]);
});

test("a second failed child waits a day at most for a parent that goes on running", async () => {
  const { findings, find, tick } = await target();
  find("No disk", 2);
  for (const finding of findings) finding.openAncestor = "master";
  expect([await tick(), await tick(23 * HOUR), await tick(HOUR)]).toMatchObject([
    [{ id: "id-0" }],
    [],
    [{ id: "id-1" }],
  ]);
});

test("a storm is one summary, which comes under the same id once Retry-After allows", async () => {
  const { hook, find, tick } = await target();
  const { answer } = hook;
  hook.answer = (response) => response.writeHead(429, { "retry-after": "420" }).end();
  find("No disk", 8);
  await tick();
  hook.answer = answer;
  expect([await tick(), hook.posts.length]).toEqual([[], 1]);
  expect(await tick()).toEqual([hook.posts[0]]);
  expect(hook.posts[0]).toMatchObject({ kind: "summary", title: "8 incidents in sales", incidents: { length: 8 } });
});

test("a source that keeps failing is announced once", async () => {
  const { find, tick } = await target();
  find("403", 1, "source");
  expect(await tick()).toHaveLength(1);
  find("403", 1, "source");
  expect(await tick()).toEqual([]);
});

test("messages that are refused for good hold up no others", async () => {
  const { hook, find, tick } = await target();
  hook.answer = (response, { detail }) => response.writeHead(detail === "fine" ? 200 : 400).end();
  for (let round = 0; round < 3; round++) {
    find("odd", 4);
    await tick();
  }
  find("fine");
  expect(await tick()).toMatchObject([{ detail: "fine" }]);
  hook.answer = (response) => response.writeHead(200).end();
  expect(await tick()).toMatchObject(Array(12).fill({ detail: "odd" }));
});

test("a message that a firewall refuses twice comes without its error", async () => {
  const { hook, find, tick } = await target();
  hook.answer = (response, body) => response.writeHead(JSON.stringify(body).includes("drop table") ? 403 : 200).end();
  find("drop table x");
  expect([await tick(), await tick(), await tick()]).toMatchObject([[], [{ id: "id-0", cause: null }], []]);
});

test("a long error is not cut within an address, where erasing would miss it", () => {
  const { detail, cause } = problemOf(
    { kind: "failed", detail: `${"-, ".repeat(329)}ola.nordmann@example.com` },
    wording,
  );
  expect([detail.slice(-4), cause?.message?.slice(-4)]).toEqual(["-, …", "-, …"]);
});

test("in a week of crashes, lost tables and a failing webhook, every incident is announced", async () => {
  const { hook, w, findings, find, tick, loseTables } = await target();
  const random = new Random(1);
  let crashes = 0;
  hook.answer = (response) => response.writeHead(random.chance(1 / 3) ? 503 : 200).end();
  while (w.clock.time < T0 + 7 * DAY) {
    find("No disk", random.chance(0.05) ? 9 : Number(random.chance(0.5)));
    if (random.chance(0.03)) await loseTables();
    await tick(
      HOUR,
      mortal(w.lake, random, () => crashes++),
    ).catch((error) => expect(error.message).toBe("The process died."));
  }
  hook.answer = (response) => response.writeHead(200).end();
  await tick();
  await tick();
  expect(crashes).toBeGreaterThan(10);
  expect(new Set(hook.incidents().map(({ id }) => id))).toEqual(new Set(findings.map(({ keys }) => keys[0])));
});
