import type { TokenCredential } from "@azure/identity";
import type { Clock } from "../../base/clock.ts";
import { Deadline } from "../../base/deadline.ts";
import { asArray, asObject, asText, type JsonObject } from "../../base/json-fields.ts";
import { parseExactly } from "../../base/long-integers.ts";
import { Budget, DEFAULT_QUERIES_PER_MINUTE } from "./budget.ts";
import { Client } from "./client.ts";
import { type Purpose, ServiceError } from "./service-error.ts";
import { type HttpRequest, httpTransport } from "./transport.ts";

export interface Caller {
  credential: TokenCredential;
  clock: Clock;
  /** Without one, calls take as long as their retries do. */
  deadline?: Deadline;
}

/**
 * Makes every call that is not collecting: to Resource Manager, or to a workspace's own API for roles.
 * Each method throws ServiceError.
 */
export class ManagementClient {
  /** Without a slash at its end. */
  readonly endpoint: string;
  private readonly client: Client;
  private readonly deadline: Deadline;

  constructor(
    { credential, clock, deadline }: Caller,
    endpoint: string,
    scope: string = `${new URL(endpoint).origin}/.default`,
  ) {
    const transport = httpTransport(new URL(endpoint), { credential, scope });
    this.endpoint = endpoint.replace(/\/$/, "");
    this.client = new Client(transport, new Budget(DEFAULT_QUERIES_PER_MINUTE), clock);
    this.deadline = deadline ?? new Deadline(clock);
  }

  /** @param target A path below the endpoint, or a link from an earlier answer. */
  async call(method: HttpRequest["method"], target: string, purpose: Purpose, json?: object): Promise<unknown> {
    // A link can name another host, such as a regional one. The token goes only to the origin that it is for.
    const { pathname, search } = new URL(target.startsWith("/") ? this.endpoint + target : target, this.endpoint);
    const url = new URL(this.endpoint).origin + pathname + search;
    const parse = (body: Buffer): unknown => parseExactly(body.toString() || "null");
    const answer = await this.client.ask({ method, url, json }, purpose, this.deadline, parse);
    answer.release();
    return answer.value;
  }

  /** The items on every page of a list. */
  async list(path: string, purpose: Purpose): Promise<JsonObject[]> {
    const items: JsonObject[] = [];
    for (let next: string | undefined = path; next; ) {
      const page = asObject(await this.call("GET", next, purpose));
      items.push(...asArray(page.value).map(asObject));
      // Fabric has its own name for the link: https://learn.microsoft.com/rest/api/fabric/articles/pagination
      next = asText(page.nextLink ?? page.continuationUri);
    }
    return items;
  }

  /** Creates something, such as a role assignment. It is no error if that exists already. */
  async create(method: "PUT" | "POST", path: string, purpose: Purpose, json: object): Promise<void> {
    await this.call(method, path, purpose, json).catch((error) => {
      if (!(error instanceof ServiceError && error.status === 409)) throw error;
    });
  }
}
