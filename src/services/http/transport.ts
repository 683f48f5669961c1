import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import type { TokenCredential } from "@azure/identity";
import { isLoopback } from "../../base/loopback.ts";
import { SECOND } from "../../base/time.ts";

export interface HttpRequest {
  method: "GET" | "POST" | "PUT" | "DELETE";
  url: string;
  json?: object;
}

export interface HttpResponse {
  status: number;
  header(name: string): string | undefined;
  /** The bytes after content decoding. Reading them throws when the connection is cut or aborted. */
  body: AsyncIterable<Buffer> | Iterable<Buffer>;
}

/** How long a response asks to be left alone, which it says in seconds or as a date. NaN when it does not ask. */
export function retryAfterInMs(response: Pick<HttpResponse, "header">, now: number): number {
  const value = response.header("retry-after") ?? "";
  return /^\d+$/.test(value) ? Number(value) * SECOND : Date.parse(value) - now;
}

/** Sends one request, once. */
export type Transport = (request: HttpRequest, abortSignal: AbortSignal) => Promise<HttpResponse>;

export interface SignIn {
  credential: TokenCredential;
  scope: string;
}

/** HTTP to one origin. It follows no redirect, so that a token goes nowhere else. Loopback gets no token. */
export function httpTransport(endpoint: URL, signIn?: SignIn): Transport {
  let transport: Promise<Transport> | undefined;
  return async (request, abortSignal) => {
    transport ??= connect(endpoint, signIn);
    return (await transport)(request, abortSignal);
  };
}

/** The library and Node's own HTTP take long to load, and most commands send no request. */
async function connect(endpoint: URL, signIn: SignIn | undefined): Promise<Transport> {
  const {
    bearerTokenAuthenticationPolicy,
    createDefaultHttpClient,
    createEmptyPipeline,
    createHttpHeaders,
    createPipelineRequest,
    proxyPolicy,
  } = await import("@azure/core-rest-pipeline");
  const client = createDefaultHttpClient();
  const policies = createEmptyPipeline();
  if (!isLoopback(endpoint)) {
    if (signIn)
      policies.addPolicy(bearerTokenAuthenticationPolicy({ credential: signIn.credential, scopes: signIn.scope }));
    policies.addPolicy(proxyPolicy());
  }

  return async ({ method, url, json }, abortSignal) => {
    if (new URL(url).origin !== endpoint.origin) throw new RangeError(`${url} is outside ${endpoint.origin}`);
    // No Accept-Encoding: the library's own gunzip waits for ever on a body that was cut.
    const headers = createHttpHeaders({ accept: "application/json", "user-agent": "runledger" });
    if (json) headers.set("content-type", "application/json");
    const request = createPipelineRequest({
      method,
      url,
      headers,
      abortSignal,
      body: json && JSON.stringify(json),
      allowInsecureConnection: isLoopback(endpoint),
      streamResponseStatusCodes: new Set([Number.POSITIVE_INFINITY]),
    });
    const response = await policies.sendRequest(client, request);
    const wire = response.readableStreamBody as NodeJS.ReadableStream;
    const body = response.headers.get("content-encoding") === "gzip" ? pipeline(wire, createGunzip(), () => {}) : wire;
    return {
      status: response.status,
      header: (name) => response.headers.get(name),
      body: body as AsyncIterable<Buffer>,
    };
  };
}
