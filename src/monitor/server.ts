import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import { codeOf, messageOf, RunledgerError } from "../base/errors.ts";
import { checkTimezone } from "../base/period.ts";
import type { Context } from "../config/context.ts";
import { routes } from "./routes.ts";
import { Site, type SiteOptions } from "./site.ts";
import { Snapshots } from "./snapshots.ts";
import { tokenFor, withToken } from "./token.ts";
import { Verification } from "./verification.ts";
import { keepWarm } from "./warming.ts";

export interface MonitorOptions extends SiteOptions {
  /** With 0, the system chooses a free port. */
  port: number;
  timezone?: string;
}

export interface RunningMonitor {
  /** The address to open, with the token. */
  url: string;
  /** The address and port that it listens on. */
  socket: string;
  warnings: string[];
  close(): Promise<void>;
}

/** Serves the web monitor. @throws LAKE when the lake cannot be read, and USAGE for an address that it cannot use. */
export async function startMonitor(
  context: Context,
  { port, timezone, ...where }: MonitorOptions,
): Promise<RunningMonitor> {
  const site = new Site(where);
  const [snapshots, verification] = [new Snapshots(context), new Verification(context)];
  const { token, warning } = await tokenFor(context.lake.location);
  const { fetch } = routes({ context, verification, timezone: checkTimezone(timezone) }, snapshots, token, site);
  const server = createAdaptorServer({ fetch, overrideGlobalObjects: false }) as Server;
  await snapshots.use(async () => undefined);
  await once(server.listen(port, site.host), "listening").catch(async (cause) => {
    await snapshots.close();
    if (["EADDRNOTAVAIL", "ENOTFOUND", "EAI_AGAIN"].includes(codeOf(cause) ?? "")) {
      throw new RunledgerError("USAGE", `Could not serve on ${site.host}: it is not an address of this machine.`, {
        cause,
        hint: "--host takes the address to listen on. The proxy's address goes in --public-url.",
      });
    }
    const reason = codeOf(cause) === "EADDRINUSE" ? "another program is using it" : messageOf(cause);
    throw new RunledgerError("USAGE", `Could not serve on port ${port}: ${reason}.`, {
      cause,
      hint: "Choose another with --port.",
    });
  });
  const stopWarming = keepWarm(context, server, snapshots);
  const bound = (server.address() as AddressInfo).port;
  return {
    url: withToken(site.home(bound), token),
    socket: site.socket(bound),
    warnings: [warning ?? [], site.warning ?? []].flat(),
    async close(): Promise<void> {
      server.close().closeAllConnections();
      await Promise.all([stopWarming(), verification.stop()]);
      await snapshots.close();
    },
  };
}
