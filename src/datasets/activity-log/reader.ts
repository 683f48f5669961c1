// https://learn.microsoft.com/rest/api/monitor/activity-logs/list
import type { Deadline } from "../../base/deadline.ts";
import type { JsonObject } from "../../base/json-fields.ts";
import { outline } from "../../base/json-outline.ts";
import type { Span } from "../../base/spans.ts";
import { iso } from "../../base/time.ts";
import type { Source } from "../../services/connect.ts";
import type { Reply } from "../../services/http/client.ts";
import { type Purpose, ServiceError } from "../../services/http/service-error.ts";
import { eventsIn, NO_PAGE } from "./events.ts";

export interface LoggedEvent {
  event: JsonObject;
  /** Its part of the reply, unaltered. */
  bytes: Buffer;
}

/** The id of a resource's group. A subscription's id stays as it is. */
export function groupOf(resourceId: string): string {
  return resourceId.split("/").slice(0, 5).join("/");
}

/**
 * The events of a factory's whole resource group. Azure can also filter by one resource, but does not say whether that
 * includes its pipelines.
 */
export async function* groupEvents(
  { client, settings }: Source,
  resourceId: string,
  { from, to }: Span,
  deadline: Deadline,
): AsyncGenerator<{ reply: Reply; events: LoggedEvent[] }> {
  const [, , subscription = "", , group = ""] = resourceId.split("/");
  const filter = `eventTimestamp ge '${iso(from)}' and eventTimestamp le '${iso(to)}' and resourceGroupName eq '${group.replaceAll("'", "''")}'`;
  const purpose: Purpose = {
    doing: "read the Activity Log",
    needs: `The caller needs Microsoft.Insights/eventtypes/values/read on ${groupOf(resourceId)}. "runledger doctor --grants" prints the grant.`,
  };
  const asked = new Set<string>();
  let url = `${settings.endpoint}/subscriptions/${subscription}/providers/Microsoft.Insights/eventtypes/management/values?api-version=2015-04-01&$filter=${encodeURIComponent(filter)}`;
  for (;;) {
    asked.add(url);
    const { reply, value, release } = await client.ask({ method: "GET", url }, purpose, deadline, readEvents);
    try {
      yield { reply, events: value.events };
    } finally {
      release();
    }
    if (!value.next) return;
    // A link can name another host. The token goes only to the origin that it is for.
    url = new URL(settings.endpoint).origin + value.next.pathname + value.next.search;
    if (asked.has(url))
      throw new ServiceError(
        "transient",
        `Could not ${purpose.doing}: the service repeats a link, so its pages never end.`,
      );
  }
}

/** @throws SyntaxError for a body that is not a page of events. */
function readEvents(body: Buffer): { events: LoggedEvent[]; next: URL | undefined } {
  const [{ events, link }, { records }] = [eventsIn(body), outline(body)];
  const next = (link && URL.parse(link)) || undefined;
  if (events.length !== records.length || (link && !next)) throw new SyntaxError(NO_PAGE);
  return { next, events: records.map((range, at) => ({ event: events[at] ?? {}, bytes: body.subarray(...range) })) };
}
