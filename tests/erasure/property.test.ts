// Polls, imports, erasures and prunes in a seeded order, each of which can die at any write.
// ERASURE_SEEDS=50 tries more.
import { join } from "node:path";
import { expect, test } from "vitest";
import { DAY, dayOf, HOUR, iso } from "../../src/base/time.ts";
import type { Lake } from "../../src/lake/store.ts";
import { Random } from "../../src/simulator/random.ts";
import { checkWithShell, decodedContentOf, erasureWorld, IIS_HEADER, iisLine, runOf } from "../support/erasure.ts";
import { DIED } from "../support/tables.ts";

const PEOPLE = ["ada", "ben", "cyd", "dov"].map((name) => `${name}.person@example.com`);
const SEEDS = Array.from({ length: Number(process.env.ERASURE_SEEDS ?? 1) }, (_, index) => index + 1);

/** A lake whose process dies at a write: just before it, or before it learns that it succeeded. */
function dyingAt(lake: Lake, writes: number, isWritten: boolean): Lake {
  const mortal = <T extends object>(store: T): T =>
    new Proxy(store, {
      get(target: any, name: string) {
        if (!["create", "replace", "move", "remove"].includes(name))
          return target[name]?.bind?.(target) ?? target[name];
        return async (...args: unknown[]) => {
          const left = --writes;
          const result = left > 0 || (left === 0 && isWritten) ? await target[name](...args) : undefined;
          return left > 0 ? result : Promise.reject(DIED);
        };
      },
    });
  return { ...lake, archive: mortal(lake.archive), tables: mortal(lake.tables) };
}

test.for(SEEDS)(
  "seed %i: the text is gone, all else stays, and every check agrees",
  { tags: "long", timeout: 300_000 },
  async (seed) => {
    const random = new Random("erasure", seed);
    const w = erasureWorld({ settings: { definitions: false } as object });
    const sales = w.adf();
    const runs: { run: ReturnType<typeof runOf>; email: string; end: number }[] = [];
    const files: { source: string; name: string; text: string; email: string; day?: string }[] = [];
    const erased: string[] = [];
    let prunedBefore = "";

    /** Whatever it dies of, it is run again later. */
    const crash = (work: (lake: Lake) => Promise<unknown>) =>
      work(dyingAt(w.lake, 1 + Math.floor(random.next() ** 2 * 30), random.chance(0.5))).catch((error) => {
        if (error.code !== "LAKE") throw error;
      });
    const importAll = async (lake: Lake, some = files) => {
      for (const source of new Set(some.map((file) => file.source))) {
        const own = some.filter((file) => file.source === source);
        await w.addAll(source, Object.fromEntries(own.map(({ name, text }) => [name, text])), lake);
      }
    };
    const live = () => {
      const [id, now] = [`run-${runs.length}`, w.clock.now()];
      const email = random.pick(PEOPLE.filter((person) => !erased.includes(person)));
      // One that is still going is polled again after an erasure.
      const end = random.chance(0.4) ? now + 30 * HOUR : now - HOUR;
      const run = runOf(id, email, now - 2 * HOUR, end);
      if (end > now) run.activities[0].output = {};
      sales.add({ runs: [run] });
      runs.push({ run, email, end });
      const saved = {
        runId: `saved-${id}`,
        pipelineName: "p",
        status: "Failed",
        runStart: iso(now),
        parameters: { email },
      };
      const file = random.chance(0.5)
        ? { source: "web", name: `${id}.log`, text: IIS_HEADER + iisLine(runs.length, email) }
        : { source: "sales", name: `${id}.json`, text: `\ufeff${JSON.stringify(saved)}` };
      files.push({ ...file, email, day: dayOf(now) });
    };

    const steps = ["erase", "prune", "erase"].sort(() => random.next() - 0.5);
    for (const step of ["nothing", ...steps]) {
      live();
      live();
      await crash((through) => w.collect({ through, reconcileDays: 2 }));
      await crash(importAll);
      await w.collect({ reconcileDays: random.chance(0.5) ? 5 : 0 });
      await importAll(w.lake, files.slice(-2));
      const person = random.pick(PEOPLE.filter((each) => !erased.includes(each)));
      if (step === "erase") erased.push(person);
      if (step === "prune") prunedBefore = dayOf(w.clock.now() - DAY);
      const work = (lake: Lake) => (step === "erase" ? w.erase(person, {}, lake) : w.prune("1d", {}, lake));
      if (step !== "nothing") {
        await crash(work);
        expect((await w.verify()).faults).toEqual([]);
        await crash((through) => w.collect({ through }));
        expect(await work(w.lake)).toMatchObject({ failures: [], held: [] });
      }
      w.pass(random.pick([5, 26, 50]) * HOUR);
    }
    w.pass(2 * DAY);
    await w.collect({ reconcileDays: 20 });
    await w.publish();

    const content = await decodedContentOf(w.lake.location);
    expect(erased.filter((person) => content.includes(person))).toEqual([]);
    const shown = (email: string) => (erased.includes(email) ? "*".repeat(email.length) : email);
    const rows = Object.fromEntries(
      await w.values(`select run_id, concat_ws(' ', status, parameters ->> 'email') from pipeline_runs
      union all select activity_run_id, status from activity_runs
      union all select uri_stem, username from web_requests`),
    );
    for (const { run, email, end } of runs.filter(
      ({ run, end }) => dayOf(end) >= prunedBefore || rows[run.id]?.startsWith("S"),
    )) {
      expect(rows[run.id], run.id).toBe(`Succeeded ${shown(email)}`);
      if (dayOf(end) >= prunedBefore) expect(rows[`${run.id}-a`], run.id).toBe("Succeeded");
    }
    for (const [index, { source, email, day = "" }] of files.entries()) {
      const [key, row] =
        source === "web" ? [`/page${index + 1}`, shown(email)] : [`saved-run-${index}`, `Failed ${shown(email)}`];
      expect(rows[key], key).toBe(day < prunedBefore ? undefined : row);
    }
    // This also makes the tables again from nothing, and compares every row.
    const report = await w.verify(true);
    expect(report.faults).toEqual([]);
    const shell = await checkWithShell(join(w.lake.location, "archive"));
    if (!shell) return;
    expect(shell.code, shell.stdout).toBe(0);
    const counts = [/^(Erasure|Prune) in/gm, /^note /gm].map((pattern) => shell.stdout.match(pattern)?.length ?? 0);
    expect(counts).toEqual([report.sources.flatMap(({ retirements }) => retirements).length, report.notes.length]);
  },
);
