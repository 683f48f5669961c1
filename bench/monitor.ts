import { randomUUID } from "node:crypto";
import { DAY, floorTo } from "../src/base/time.ts";
import type { Run } from "../src/simulator/model.ts";
import { launchChromium } from "../tests/support/browser.ts";
import { serve } from "../tests/support/monitor.ts";
import { scratch } from "../tests/support/processes.ts";
import { fabricate } from "./fabricate.ts";
import { CONFIG, copyOf, onEachLake, type SharedLake } from "./lakes.ts";
import { median, PEAK_MEMORY, peakMbOf, RUNS, report, timedCli, timedTimer } from "./measure.ts";

const ms = (value: number) => `${Math.round(value)} ms`;

/** @param wanted is a text that the page must have. */
export async function timedPage(url: string, wanted: string = "") {
  const began = performance.now();
  const response = await fetch(url);
  const body = await response.text();
  if (!response.ok || !body.includes(wanted)) throw new Error(`${url}: ${body.slice(-500)}`);
  return performance.now() - began;
}

/** Pages as they open. Those with `true` list a pipeline that has just failed for the first time. */
const openingPages = (runId: string) => ({
  "": true,
  runs: true,
  timeline: true,
  [`run?in=big&id=${runId}`]: false,
  pipelines: false,
  "pipeline?in=big&name=load_7": false,
});

const OTHER_PAGES = `?from=all&timezone=Asia/Kathmandu runs?page=200 runs?sort=-duration_ms runs?sort=pipeline_name
  runs?search=deadlock runs?status=Failed&pipeline=load_7&reruns=latest runs?parameter=batch=77 runs?annotation=load
  triggers timeline?from=all pipelines?from=all pipeline?in=big&name=load_7&from=all failing events
  events?kind=pipeline&origin=load_7 archive`.split(/\s+/);

/** Archives and publishes one failed run. */
async function publishRunOf(lake: string, pipeline: string) {
  const fail = (run: Run) =>
    Object.assign(run, { id: randomUUID(), pipeline, message: "No disk" }, { changes: failedNow() });
  const today = { from: floorTo(DAY, Date.now()), days: 1, runsPerDay: 1, activitiesPerRun: 0 };
  await fabricate(lake, { ...today, change: (runs) => runs.forEach(fail) });
  await timedTimer("publish", { ...CONFIG, lake });
}

const failedNow = (): Run["changes"] => [
  { at: Date.now() - 1000, status: "InProgress" },
  { at: Date.now(), status: "Failed" },
];

async function monitorPages(lake: SharedLake) {
  const folder = await copyOf(lake);
  const { url, urlOf, stop } = await serve(folder, [], [PEAK_MEMORY]);
  report(`the first page after a start, ${lake.size}`, ms(await timedPage(url)));
  const opening = openingPages(lake.runId);
  for (const path of [...Object.keys(opening), ...OTHER_PAGES]) {
    const times: number[] = [];
    for (let turn = 0; turn < 5; turn++) times.push(await timedPage(urlOf(path)));
    report(`/${path}`, `${ms(median(times))} (first ${ms(times[0] ?? 0)})`, median(times) < 300);
  }
  let publishes = 0;
  for (const [path, listsIt] of Object.entries(opening)) {
    const times: number[] = [];
    for (let turn = 0; turn < RUNS; turn++) {
      const pipeline = `added_${++publishes}`;
      await publishRunOf(`${folder}/lake`, pipeline);
      times.push(await timedPage(urlOf(path), listsIt ? `${pipeline}<` : ""));
    }
    report(`/${path} just after a publish`, ms(median(times)), median(times) < 300);
  }
  const peakMb = peakMbOf((await stop()).stderr);
  report(`the monitor's memory, ${lake.size}`, `${peakMb} MB`, peakMb < 500);
}

export const smallMonitor = () => onEachLake(0.01, monitorPages);
export const largeMonitor = () => onEachLake(1, monitorPages);

export async function hugeRun() {
  const folder = scratch();
  const from = floorTo(DAY, Date.now()) - 10 * DAY;
  await fabricate(`${folder}/lake`, { from, days: 1, runsPerDay: 1, activitiesPerRun: 10_000 });
  await timedCli(folder, "rebuild");
  const [{ run_id }] = (await timedCli(folder, "runs", "--json")).json;
  const [{ url, urlOf, stop }, browser] = await Promise.all([serve(folder), launchChromium()]);
  const page = await browser.newPage();
  await page.goto(url);
  for (const view of ["", "&page=100", "&sort=-duration_ms", "&search=Copy+77"]) {
    const address = urlOf(`run?in=big&id=${run_id}${view}`);
    const data = await timedPage(address);
    const began = performance.now();
    await page.goto(address);
    await page.evaluate(() => new Promise(requestAnimationFrame));
    report(
      `a run with 10,000 activities${view}`,
      `${ms(data)}; drawn in Chromium after ${ms(performance.now() - began)}`,
      data < 300,
    );
  }
  await Promise.all([browser.close(), stop()]);
}
