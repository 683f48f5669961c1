// Sends one message, once. Nothing of the URL, the answer's body or a library's message gets into a result.
import { codeOf } from "../base/errors.ts";
import { HOUR, SECOND } from "../base/time.ts";
import { httpTransport, retryAfterInMs } from "../services/http/transport.ts";
import type { Message } from "./message.ts";
import { payloadOf } from "./payloads.ts";
import { addressOf, type Target } from "./targets.ts";

const TIMEOUT_IN_MS = 10 * SECOND;
export const LONGEST_QUIET_IN_MS = HOUR;
/** The target has something against this one message, and may take others. */
const REFUSALS = [400, 403, 413, 422];

export interface PostFailure {
  problem: string;
  isRefusal: boolean;
  /** How long the target asks to be left alone. */
  waitInMs: number;
}

/** @returns undefined when the target has taken the message. @throws as `addressOf` does. */
export async function post(target: Target, message: Message, now: number): Promise<PostFailure | undefined> {
  const url = addressOf(target);
  const finished = new AbortController();
  const timeout = AbortSignal.timeout(TIMEOUT_IN_MS);
  try {
    const request = { method: "POST", url: url.href, json: payloadOf(target.type, message) } as const;
    const { status, header, body } = await httpTransport(url)(request, AbortSignal.any([timeout, finished.signal]));
    // The status is the answer, whatever becomes of the body.
    await drain(body).catch(() => {});
    if (status >= 200 && status < 300) return undefined;
    return {
      problem: `It answered ${status}${meaningOf(status)}.`,
      isRefusal: REFUSALS.includes(status),
      waitInMs: Math.min(LONGEST_QUIET_IN_MS, retryAfterInMs({ header }, now) || 0),
    };
  } catch (error) {
    const reason = timeout.aborted ? `within ${TIMEOUT_IN_MS / SECOND} s` : `(${codeOf(error) ?? "no connection"})`;
    return { problem: `It did not answer ${reason}.`, isRefusal: false, waitInMs: 0 };
  } finally {
    finished.abort();
  }
}

async function drain(body: AsyncIterable<Buffer> | Iterable<Buffer>): Promise<void> {
  for await (const _ of body) return;
}

function meaningOf(status: number): string {
  if (status >= 300 && status < 400) return ", a redirect, which is not followed. Use the final URL";
  if ([401, 403, 404, 410].includes(status)) return ". Check that the webhook exists, and that its URL is whole";
  return REFUSALS.includes(status) ? '. Check that "type" fits the webhook' : "";
}
