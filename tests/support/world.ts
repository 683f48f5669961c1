// A simulator, a lake and a clock that only moves when told, so that a test lives through weeks in a moment.
import { setImmediate } from "node:timers/promises";
import { readCoverage, toRanges } from "../../src/archive/coverage.ts";
import { Deadline } from "../../src/base/deadline.ts";
import { MINUTE } from "../../src/base/time.ts";
import { collectAll } from "../../src/commands/collect.ts";
import { publishAll } from "../../src/commands/publish.ts";
import { type Context, openContext } from "../../src/config/context.ts";
import { parseConfig } from "../../src/config/load.ts";
import type { Config } from "../../src/config/schema.ts";
import { folderLake } from "../../src/lake/folder.ts";
import type { Lake } from "../../src/lake/store.ts";
import { connectSources } from "../../src/services/connect.ts";
import type { Transport } from "../../src/services/http/transport.ts";
import type { Factory } from "../../src/simulator/factory.ts";
import type { Run } from "../../src/simulator/model.ts";
import { Simulator, type SimulatorOptions } from "../../src/simulator/simulator.ts";
import { Reader } from "../../src/tables/reader.ts";
import { scratch } from "./processes.ts";

export const T0 = Date.UTC(2026, 9, 14, 10, 20);

export class TestClock {
  time: number;

  constructor(time = T0) {
    this.time = time;
  }

  now() {
    return this.time;
  }

  async sleep(delayInMs: number) {
    const until = this.time + delayInMs;
    await setImmediate();
    this.time = Math.max(this.time, until);
  }
}

export const NO_CREDENTIAL = {
  getToken(): never {
    throw new Error("A loopback endpoint must not ask for a token.");
  },
};

export function sourceConfig(simulator: Simulator, factory: Factory, url: string, queriesPerMinute?: number) {
  return { ...simulator.sourceOf(factory, url), queriesPerMinute };
}

/** The simulator without sockets. A hang costs a minute of the test's clock. */
export function directTransport(simulator: Simulator, clock: TestClock, latencyInMs: number): Transport {
  return async ({ method, url, json }) => {
    const answer = simulator.handle({ method, url, headers: {}, body: JSON.stringify(json) ?? "" });
    if (latencyInMs > 0 || answer.mishap === "hang") await clock.sleep(answer.mishap === "hang" ? MINUTE : latencyInMs);
    if (answer.mishap) throw Object.assign(new Error(answer.mishap), { code: "ECONNRESET" });
    return { status: answer.status, header: (name) => answer.headers[name], body: [answer.body] };
  };
}

export interface WorldOptions extends SimulatorOptions {
  lake?: Lake;
  datasets?: Context["datasets"];
  start?: number;
  latencyInMs?: number;
  budget?: number;
  /** `labels` goes to every source, and the rest into the configuration. */
  settings?: {
    labels?: object;
    prices?: object;
    expectations?: object[];
    formats?: object[];
    logs?: object;
    customFields?: object;
    activityLog?: boolean;
    notify?: object[];
  };
}

export function world(options: WorldOptions = {}) {
  const clock = new TestClock(options.start);
  const simulator = new Simulator({ ...options, clock });
  /** The collector's own clock, which is right until a test sets its error. */
  const machine = {
    errorInMs: 0,
    now: () => clock.now() + machine.errorInMs,
    sleep: (delayInMs: number) => clock.sleep(delayInMs),
  };
  const lake = options.lake ?? folderLake(scratch());
  const transport = directTransport(simulator, clock, options.latencyInMs ?? 0);

  const configs = new Map<string, Config>();

  /** What a new process would start with. */
  const context = (through: Lake = lake) => {
    const { labels, ...settings } = options.settings ?? {};
    const sources = simulator.factories.map((factory) => ({
      ...sourceConfig(simulator, factory, "http://127.0.0.1:1", options.budget),
      labels,
    }));
    const text = JSON.stringify({ ...settings, sources });
    const config = configs.get(text) ?? parseConfig(text, "test");
    configs.set(text, config);
    return openContext(config, {
      lake: through,
      clock: machine,
      credential: NO_CREDENTIAL,
      datasets: options.datasets,
    });
  };
  const collect = async ({
    through = lake,
    limitInMs = Number.POSITIVE_INFINITY,
    interactive = false,
    reconcileDays = 0,
  } = {}) => {
    const opened = await context(through);
    return collectAll(opened, connectSources(opened, { transport }), {
      deadline: new Deadline(machine, machine.now() + limitInMs),
      interactive,
      reconcileDays,
    });
  };
  const publish = async ({ through = lake, rebuild = false, limitInMs = Number.POSITIVE_INFINITY } = {}) => {
    const opened = await context(through);
    return publishAll(opened, await opened.archive.sources(), {
      deadline: new Deadline(machine, machine.now() + limitInMs),
      rebuild,
    });
  };
  return {
    clock,
    machine,
    simulator,
    lake,
    context,
    collect,
    publish,
    adf: (name = "sales") => simulator.addFactory({ type: "adf", name }),
    synapse: (name = "dw") => simulator.addFactory({ type: "synapse", name }),
    fabric: (name = "plant") => simulator.addFactory({ type: "fabric", name }),
    pass: (durationInMs: number) => {
      clock.time += durationInMs;
    },
    sync: async () =>
      [...(await collect({ interactive: true })), ...(await publish())].flatMap(({ problems }) => problems),
    rows: async (sql: string): Promise<any[]> => Reader.use(await context(), (reader) => reader.rows(sql)),
    coverage: async (source = "sales") => {
      const { archive } = await context();
      const head = await archive.head(source);
      return head ? toRanges(await readCoverage(archive, head.commit)) : [];
    },
  };
}

export type World = ReturnType<typeof world>;

let runsMade = 0;

export function restartRunIds() {
  runsMade = 0;
}

/** A run with one activity that lasts as long as the run. Without an end it is still going. */
export function simpleRun(start: number, end?: number, more: Partial<Run> = {}): Run {
  const id = more.id ?? `run-${++runsMade}`;
  const changes = [{ at: start, status: "InProgress" }, ...(end ? [{ at: end, status: "Succeeded" }] : [])];
  const activity = {
    id: `${id}-a`,
    name: "Wait",
    type: "Wait",
    start,
    end: end ?? Number.POSITIVE_INFINITY,
    status: "Succeeded",
  };
  return { id, pipeline: "pipe", changes, activities: [activity], ...more };
}
