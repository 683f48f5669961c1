// A simulator on the real clock and a real port, for tests that start the built program.
import { afterAll } from "vitest";
import { serveSimulator } from "../../src/simulator/server.ts";
import { Simulator, type SimulatorOptions } from "../../src/simulator/simulator.ts";
import { sourceConfig } from "./world.ts";

const servers: { close(): Promise<void> }[] = [];
afterAll(() => Promise.all(servers.map((server) => server.close())));

export async function liveSimulator(options: SimulatorOptions & { latencyInMs?: number } = {}) {
  const simulator = new Simulator(options);
  const server = await serveSimulator(simulator, options);
  servers.push(server);
  const sources = (queriesPerMinute = 600_000) =>
    simulator.factories.map((factory) => sourceConfig(simulator, factory, server.url, queriesPerMinute));
  return { simulator, url: server.url, sources };
}
