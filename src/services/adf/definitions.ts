// The published definitions of a factory. Synapse's have the same shape.
import type { Deadline } from "../../base/deadline.ts";
import { asEpoch, asObject, asText, isObject, type JsonObject } from "../../base/json-fields.ts";
import { parseExactly } from "../../base/long-integers.ts";
import { SECOND } from "../../base/time.ts";
import type { Definition, DefinitionKind, DefinitionsApi, DefinitionsDecoder } from "../definitions-api.ts";
import type { Client, Reply } from "../http/client.ts";
import { segment } from "../http/paging.ts";
import { type Purpose, ServiceError } from "../http/service-error.ts";
import type { Dialect } from "./factory-api.ts";

/** https://learn.microsoft.com/rest/api/datafactory/pipelines/list-by-factory */
const LISTS: Partial<Record<DefinitionKind, string>> = {
  pipeline: "pipelines",
  trigger: "triggers",
  dataset: "datasets",
  data_flow: "dataflows",
  linked_service: "linkedservices",
  global_parameters: "globalParameters",
};

export const FACTORY_KINDS = Object.keys(LISTS) as DefinitionKind[];

/** @param needs is the advice for a caller who is refused. */
export function factoryDefinitions(
  { base, apiVersion }: Dialect,
  client: Client,
  kinds: readonly DefinitionKind[],
  needs: string,
): DefinitionsApi {
  const urlOf = (path: string): string => `${base}/${path}?api-version=${apiVersion}`;
  const get = async (url: string, purpose: Purpose, deadline: Deadline, parse: (body: Buffer) => JsonObject) => {
    const answer = await client.ask({ method: "GET", url }, purpose, deadline, parse);
    answer.release();
    return answer;
  };
  return {
    kinds,
    async *read(kind, _after, deadline) {
      const purpose = { doing: `list the ${kind.replace("_", " ").replace(/s?$/, "s")}`, needs };
      const replies: Reply[] = [];
      for (let url: string | undefined = urlOf(LISTS[kind] ?? ""); url; ) {
        const page = await get(url, purpose, deadline, listIn).catch((error: unknown) => {
          // It is not documented what a factory answers that has never had global parameters.
          if (kind === "global_parameters" && error instanceof ServiceError && error.status === 404) return undefined;
          throw error;
        });
        if (!page) break;
        const { reply, value } = page;
        replies.push(reply);
        url = nextUrl(base, asText(value.nextLink));
        if (replies.some(({ request }) => request.url === url))
          throw new ServiceError("transient", `Could not ${purpose.doing}: the service repeats a page.`);
      }
      yield { replies };
    },
    async publishedAt(pipeline, deadline) {
      const purpose = { doing: "read a pipeline", needs };
      const { value } = await get(urlOf(`pipelines/${segment(pipeline)}`), purpose, deadline, objectIn);
      return writtenOf(value)?.at;
    },
  };
}

/** A link can name the public host although the source is reached through another. Its token goes to no other. */
function nextUrl(base: string, link: string | undefined): string | undefined {
  if (!link) return undefined;
  const url = URL.parse(link, `${base}/`);
  if (!url) throw new ServiceError("transient", "Could not list definitions: the link to the next page is no URL.");
  return new URL(base).origin + url.pathname + url.search;
}

export function objectIn(body: Buffer): JsonObject {
  const json = parseExactly(new TextDecoder().decode(body));
  if (!isObject(json)) throw new SyntaxError("JSON that is not an object");
  return json;
}

export function listIn(body: Buffer): JsonObject & { value: JsonObject[] } {
  const json = objectIn(body);
  if (!Array.isArray(json.value)) throw new SyntaxError("JSON that is not a list of definitions");
  return { ...json, value: json.value.filter(isObject) };
}

export const decodeFactoryDefinitions: DefinitionsDecoder = (kind, { body }) =>
  listIn(body).value.flatMap((record) => {
    const name = asText(record.name);
    const { lastPublishTime: _, ...content } = asObject(record.properties);
    // The members of the global parameters are the user's own names.
    const properties = kind === "global_parameters" ? asObject(record.properties) : content;
    return name === undefined ? [] : { name, properties, written: writtenOf(record) };
  });

const FIRST_FACTORY = Date.UTC(2017, 0, 1);

/** An etag's last group begins with the time of the write in Unix seconds. That is seen in practice, and not documented. */
function writtenOf({ properties, etag }: JsonObject): Definition["written"] {
  const published = asEpoch(asObject(properties).lastPublishTime);
  if (published !== undefined) return { at: published, basis: "published" };
  const [, hex = ""] = /^"?[\da-f]{8}-0000-[\da-f]{4}-0000-([\da-f]{8})0000"?$/i.exec(asText(etag) ?? "") ?? [];
  const at = Number.parseInt(hex, 16) * SECOND;
  return at >= FIRST_FACTORY ? { at, basis: "etag" } : undefined;
}
