import { type Answer, wrappedError } from "./answers.ts";

const html = (status: number): Answer => ({
  status,
  headers: { "content-type": "text/html" },
  body: Buffer.from("<html><body><h1>Our services aren't available right now</h1></body></html>"),
});

/** The ways in which an answer can go wrong. Each is given the right answer. */
export const FAULTS = {
  throttled: () => wrappedError(429, "TooManyPipelineRunQueryRequests", "Too many requests.", { "retry-after": "2" }),
  throttledSilently: () => wrappedError(429, "TooManyPipelineRunQueryRequests", "Too many requests."),
  subscriptionThrottled: () =>
    wrappedError(429, "SubscriptionRequestsThrottled", "Too many reads.", { "retry-after": "1" }),
  serverError: () => wrappedError(500, "InternalServerError", "An internal error occurred."),
  gatewayTimeout: () => html(504),
  htmlAsSuccess: () => html(200),
  otherJson: (right) => ({ ...right, body: Buffer.from('{"status":"ok"}') }),
  halfJson: (right) => ({ ...right, body: right.body.subarray(0, right.body.length >> 1) }),
  cut: (right) => ({ ...right, mishap: "cut" }),
  hang: (right) => ({ ...right, mishap: "hang" }),
} satisfies Record<string, (right: Answer) => Answer>;

export type Fault = keyof typeof FAULTS;
