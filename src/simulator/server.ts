import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import type { Simulator } from "./simulator.ts";

export interface RunningSimulator {
  url: string;
  close(): Promise<void>;
}

/** Serves a simulator over HTTP on a free loopback port. */
export async function serveSimulator(
  simulator: Simulator,
  { latencyInMs = 0 }: { latencyInMs?: number } = {},
): Promise<RunningSimulator> {
  async function respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const headers = request.headers as Record<string, string | undefined>;
    const answer = simulator.handle({
      method: request.method ?? "GET",
      url: request.url ?? "/",
      headers,
      body: await text(request),
    });
    if (latencyInMs > 0) await setTimeout(latencyInMs);
    if (answer.mishap === "hang") return;
    const compress = simulator.behaviour.alwaysGzip || headers["accept-encoding"]?.includes("gzip");
    const body = compress ? gzipSync(answer.body) : answer.body;
    response.writeHead(answer.status, {
      ...answer.headers,
      "content-length": body.length,
      ...(compress && { "content-encoding": "gzip" }),
    });
    if (answer.mishap === "cut") response.write(body.subarray(0, body.length >> 1), () => response.destroy());
    else response.end(body);
  }

  const server = createServer(
    (request, response) => void respond(request, response).catch((error) => response.destroy(error)),
  );
  server.keepAliveTimeout = 120_000;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: async () => {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
