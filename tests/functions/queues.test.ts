// Several worker processes on Azurite's queues.
import { afterAll, beforeAll, expect, test } from "vitest";
import { DAY } from "../../src/base/time.ts";
import { steadyLoad } from "../../src/simulator/estate.ts";
import { startQueues } from "../support/azurite.ts";
import { functionApp } from "../support/jobs.ts";
import { liveSimulator } from "../support/live.ts";
import { scratch } from "../support/processes.ts";
import { openQueue, send } from "../support/queue-listener.mjs";

let queues, simulator, app;

beforeAll(async () => {
  const live = await liveSimulator();
  [queues, simulator] = [await startQueues(), live.simulator];
  for (let index = 0; index < 6; index++)
    simulator
      .addFactory({ type: "adf", name: `f${index}`, subscription: `s${index % 3}` })
      .add(steadyLoad({ seed: index, from: Date.now() - 2 * DAY, to: Date.now() - DAY, runs: 3 }));
  app = functionApp(queues.url, { lake: scratch(), sources: live.sources() }, 100);
});
afterAll(async () => {
  const stderr = await app.stop();
  await queues.stop();
  expect(stderr).toBe("");
});

test("two workers clear a backlog of five ticks with one poll of each source, and report what is poisoned", {
  tags: "long",
}, async () => {
  // Three instances in a row have died with one job, and someone has put other text on a queue.
  await send(queues.url, "collect", [JSON.stringify({ timer: "collect", part: "adf-s0", queuedAt: Date.now() })]);
  const queue = await openQueue(queues.url, "collect");
  const peek = async () => (await queue.peekMessages()).peekedMessageItems[0]?.dequeueCount;
  for (let tries = 1; tries <= 3; tries++) {
    const [{ messageId, popReceipt, messageText }] = (await queue.receiveMessages()).receivedMessageItems;
    await queue.updateMessage(messageId, popReceipt, messageText, 0);
    await expect.poll(peek).toBe(tries);
  }
  await send(queues.url, "process", ["no job"]);
  await app.fire(...Array(5).fill("collect"));
  expect([await app.waiting(), simulator.counts.requests]).toEqual([22, 0]);

  app.addWorker();
  app.addWorker();
  await expect.poll(() => app.waiting(), { interval: 200 }).toBe(0);
  // A worker's lines can arrive after its message has left the queue.
  const told = (event: string, describe: (line: any) => unknown) =>
    expect.poll(() => app.lines(event).map(describe).sort());
  await told("poisoned", ({ source, timer, ok }) => `${source} ${timer} ${ok}`).toEqual([
    "f0 collect false",
    "f3 collect false",
    "unknown unknown false",
  ]);
  await told("job_failed", ({ dequeueCount }) => dequeueCount).toEqual([1, 2, 3]);
  await told("collect", ({ source, ok, tally }) => `${source} ${ok} ${tally.pipeline_runs}`).toEqual(
    simulator.factories.map(({ name }) => `${name} true 3`),
  );
});
