import { formatFiles } from "../archive/format-files.ts";
import type { Blocker } from "../base/blocker.ts";
import { Deadline, OutOfTime } from "../base/deadline.ts";
import { explain, RunledgerError } from "../base/errors.ts";
import { principalWord, shellWord } from "../base/shell.ts";
import { MINUTE } from "../base/time.ts";
import type { Context } from "../config/context.ts";
import { isUrl } from "../config/file.ts";
import { checkBinding } from "../datasets/runs/poll/binding.ts";
import type { Source } from "../services/connect.ts";
import { ServiceError } from "../services/http/service-error.ts";
import type { RunPage, RunSummary } from "../services/run-api.ts";
import type { Fixes } from "../services/service.ts";
import { publishedSources } from "../tables/read-manifest.ts";

const NO_SUCH_ID = "00000000-0000-0000-0000-000000000000";
const NO_SUCH_RUN = { key: NO_SUCH_ID, item: NO_SUCH_ID, pipeline: "none" };

export interface Check {
  /** A source's name, or "lake". */
  subject: string;
  call: string;
  ok: boolean;
  blocker?: Blocker;
  problem?: string;
  /** The command that fixes it. */
  fix?: string;
}

type Calls = Record<string, () => Promise<unknown>>;

/**
 * Tries every call that collecting makes to a source. A failure that would hit them all is reported once.
 * @param appId The app's object id, when the checks run as the app and not as a person.
 */
export async function checkSource(context: Context, source: Source, appId?: string): Promise<Check[]> {
  const { name, settings, service, api } = source;
  const deadline = new Deadline(context.clock, context.clock.now() + MINUTE / 2);
  const window = { from: api.now() - service.retentionInMs, to: api.now() };
  const first = async (pages: AsyncIterable<RunPage>): Promise<RunSummary | undefined> => {
    for await (const page of pages) return page.summaries[0];
    return undefined;
  };
  let run: RunSummary | undefined;
  // A source without runs is asked about a made-up one. "Not found" then shows that the call is allowed.
  const firstOrUnknown = (pages: AsyncIterable<RunPage>): Promise<RunSummary | undefined> =>
    first(pages).catch((error) =>
      !run && error instanceof ServiceError && error.concernsOneRequest ? undefined : Promise.reject(error),
    );
  let pipeline: RunSummary | undefined;
  const listings: Calls =
    "list" in api
      ? {
          "list pipeline runs": async () => {
            run = await first(api.list("pipeline_runs", window, deadline));
          },
          "list trigger runs": () => first(api.list("trigger_runs", window, deadline)),
        }
      : {
          "list pipelines": async () => {
            pipeline = await first(api.pipelines(deadline));
          },
          "list jobs": async () => {
            run = await firstOrUnknown(api.runsOf(pipeline ?? NO_SUCH_RUN, deadline));
          },
        };
  const calls = {
    ...listings,
    "read a run": () => firstOrUnknown(api.run(run ?? NO_SUCH_RUN, deadline)),
    "read activities": () => firstOrUnknown(api.activities(run ?? NO_SUCH_RUN, window, deadline)),
    // If the lake cannot be reached, checkLake reports that.
    "match the archive": async () =>
      context.archive
        .head(name)
        .then((head) => checkBinding(context.archive, source, head))
        .catch((error) => (error.code === "LAKE" ? undefined : Promise.reject(error))),
  };
  const fixes = { ...hostFixes(new URL(settings.endpoint), appId), ...service.fixes?.(settings, appId) };
  return runChecks(name, calls, () => fixes);
}

/** To try writing the archive, this writes the description of its format, which the first commit would write anyway. */
export function checkLake({ lake }: Context, appId?: string): Promise<Check[]> {
  const [{ path = "", bytes = Buffer.alloc(0) } = {}] = formatFiles().files;
  const calls = {
    "read archive": () => lake.archive.children("ledger"),
    "write archive": () => lake.archive.create(path, [bytes]),
    "read landing": () => lake.landing.children("logs"),
    "read tables": () => publishedSources(lake.tables),
    "write tables": async () => (await lake.tables.tryLock("doctor"))?.release(),
  };
  return runChecks("lake", calls, (call) =>
    isUrl(lake.location) ? lakeFixes(new URL(lake.location), call, appId) : {},
  );
}

async function runChecks(subject: string, calls: Calls, fixesFor: (call: string) => Fixes): Promise<Check[]> {
  const checks: Check[] = [];
  for (const [call, attempt] of Object.entries(calls)) {
    try {
      await attempt();
      checks.push({ subject, call, ok: true });
    } catch (thrown) {
      const error =
        thrown instanceof OutOfTime
          ? new RunledgerError("SERVICE", `Could not ${call}: no answer in 30 s.`, { blocker: "network" })
          : thrown;
      if (!(error instanceof RunledgerError)) throw error;
      const { blocker } = error;
      checks.push({
        subject,
        call,
        ok: false,
        blocker,
        problem: explain(error),
        fix: blocker && fixesFor(call)[blocker],
      });
      if (blocker && blocker !== "role") break;
    }
  }
  return checks;
}

function hostFixes({ hostname, origin }: URL, appId: string | undefined): Fixes {
  return {
    dns: `nslookup ${shellWord(hostname)}   # check the spelling; behind a private endpoint, link its DNS zone to this network`,
    network: `curl -sS --max-time 20 -o /dev/null ${shellWord(origin)}   # allow outbound HTTPS to it, or set HTTPS_PROXY`,
    certificate: "export NODE_EXTRA_CA_CERTS=FILE.pem   # the certificate of the proxy that inspects your traffic",
    // A managed identity has no sign-in to change, so for the app the problem's own text is the advice.
    "sign-in": appId ? undefined : "az login --tenant TENANT   # the tenant that owns it",
  };
}

function lakeFixes(url: URL, call: string, appId: string | undefined): Fixes {
  const account = shellWord(url.hostname.split(".")[0] ?? "");
  const [verb, container] = call.split(" ");
  const scope = `"$(az storage account show --name ${account} --query id --output tsv)/blobServices/default/containers/${container}"`;
  return {
    ...hostFixes(url, appId),
    firewall: `az storage account network-rule add --account-name ${account} --ip-address ADDRESS`,
    role: `az role assignment create --assignee-object-id ${principalWord(appId)} --role 'Storage Blob Data ${verb === "read" ? "Reader" : "Contributor"}' --scope ${scope}`,
  };
}
