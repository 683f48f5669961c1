// Which events of the Activity Log matter, and their rows.
// https://learn.microsoft.com/azure/azure-monitor/platform/activity-log-schema
import { sha256 } from "../../base/hash.ts";
import { asObject, asText, asTime, type JsonObject, toJson } from "../../base/json-fields.ts";
import { parseExactly } from "../../base/long-integers.ts";
import type { PROVENANCE, Row } from "../../sql/table.ts";
import type { activityLogEvents } from "./tables.ts";

/** The dataset's name, and its folder under raw/. */
export const ACTIVITY_LOG = "activity_log";

export type EventRow = Omit<Row<typeof activityLogEvents.columns>, "source" | "run_date" | keyof typeof PROVENANCE>;

/** What a request did, and to what. */
export interface Operation {
  action: string;
  kind: string;
  name: string | undefined;
}

/** By the name of their list in a URL or a resource id. */
export const KINDS: ReadonlyMap<string, string> = new Map([
  ["pipelines", "pipeline"],
  ["triggers", "trigger"],
  ["datasets", "dataset"],
  ["dataflows", "data_flow"],
  ["linkedservices", "linked_service"],
  ["globalparameters", "global_parameters"],
  ["integrationruntimes", "integration_runtime"],
]);

/** https://learn.microsoft.com/azure/role-based-access-control/permissions/analytics#microsoftdatafactory */
const ACTIONS: ReadonlyMap<string, [action: string, kind: string]> = new Map([
  ["pipelines/createrun", ["run", "pipeline"]],
  ["pipelines/sandbox/run", ["debug", "pipeline"]],
  ["pipelineruns/cancel", ["cancel", "run"]],
  ["cancelpipelinerun", ["cancel", "run"]],
  ["triggers/start", ["start", "trigger"]],
  ["triggers/stop", ["stop", "trigger"]],
  ["triggers/triggerruns/rerun", ["rerun", "trigger_run"]],
  ["triggers/triggerruns/cancel", ["cancel", "trigger_run"]],
]);

const OBJECT_ID = "http://schemas.microsoft.com/identity/claims/objectidentifier";

/**
 * @param operation is such as "pipelines/createrun", in lower case.
 * @param path is what follows the factory or workspace, such as ["pipelines", "load", "createRun"].
 */
export function actionOf(operation: string, path: string[]): Operation | undefined {
  const [action, kind] = ACTIONS.get(operation) ?? [];
  return action && kind ? { action, kind, name: path[kind === "trigger_run" ? 3 : 1] } : undefined;
}

/** A path's parts. Names can be escaped as in a URL, and cannot themselves have a "%". */
export function partsOf(path: string): string[] {
  return path
    .split("/")
    .filter(Boolean)
    .map((part) => {
      try {
        return part.includes("%") ? decodeURIComponent(part) : part;
      } catch {
        return part;
      }
    });
}

export const NO_PAGE = "JSON that is not a page of events";

/** A page's events, and its link to the next. @throws SyntaxError for a body that is no such page. */
export function eventsIn(body: Buffer): { events: JsonObject[]; link: string | undefined } {
  const { value, nextLink } = asObject(parseExactly(new TextDecoder().decode(body), false));
  if (!Array.isArray(value)) throw new SyntaxError(NO_PAGE);
  return { events: value.map(asObject), link: asText(nextLink) };
}

/** An event's resource id: its factory's id in lower case, and what follows that. */
function resourceOf(event: JsonObject): { factory: string; path: string[] } {
  const parts = partsOf(asText(event.resourceId ?? event.resourceUri ?? asObject(event.authorization).scope) ?? "");
  return { factory: `/${parts.slice(0, 8).join("/")}`.toLowerCase(), path: parts.slice(8) };
}

/** Undefined for anything but a request that starts, cancels or changes something in a factory. */
function operationOf(event: JsonObject): Operation | undefined {
  if (!/^(administrative)?$/i.test(textIn(event.category) ?? "")) return undefined;
  const [, subject = "", verb] =
    /^microsoft\.datafactory\/factories\/(?:(.+)\/)?(action|write|delete)$/.exec(
      textIn(event.operationName)?.toLowerCase() ?? "",
    ) ?? [];
  if (!verb) return undefined;
  const { factory, path } = resourceOf(event);
  if (verb === "action") return actionOf(subject, path);
  if (!subject) return { action: verb, kind: "factory", name: factory.split("/").at(-1) };
  const kind = KINDS.get(subject);
  return kind ? { action: verb, kind, name: path[1] } : undefined;
}

/** Whether an event belongs in the archive of the factory with this id. */
export function isWanted(event: JsonObject, resourceId: string): boolean {
  return resourceOf(event).factory === resourceId.toLowerCase() && operationOf(event) !== undefined;
}

/** Whether an event says that a definition, or a trigger's state, is now different. */
export function isChange(event: JsonObject): boolean {
  const { action, status } = rowOfEvent(event) ?? {};
  return status === "Succeeded" && ["write", "delete", "start", "stop"].includes(String(action));
}

export function idOf(event: JsonObject): string {
  return asText(event.eventDataId)?.toLowerCase() ?? sha256(toJson(event) ?? "").slice(0, 32);
}

/** Addresses, group memberships and the other claims stay in the raw file. */
export function rowOfEvent(event: JsonObject): EventRow | undefined {
  const operation = operationOf(event);
  return (
    operation && {
      action: operation.action,
      kind: operation.kind,
      name: operation.name,
      event_id: idOf(event),
      occurred_at: asTime(event.eventTimestamp),
      status: statusOf(textIn(event.status)),
      caller: asText(event.caller),
      caller_id: asText(asObject(event.claims)[OBJECT_ID]),
      request_id: asText(asObject(event.httpRequest).clientRequestId),
      correlation_id: asText(event.correlationId),
      origin: ACTIVITY_LOG,
    }
  );
}

/** Azure has several spellings for each. A request that was accepted can still fail, so it counts as started. */
export function statusOf(text: string | undefined): string | undefined {
  if (/^succe(eded|ss)$/i.test(text ?? "")) return "Succeeded";
  if (/^fail(ed|ure)$/i.test(text ?? "")) return "Failed";
  return /^(start|accept)(ed)?$|^in ?progress$/i.test(text ?? "") ? "Started" : text;
}

/** Most fields are {value, localizedValue}. */
function textIn(field: unknown): string | undefined {
  return asText(asObject(field).value ?? field);
}
