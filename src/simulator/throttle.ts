import { MINUTE } from "../base/time.ts";
import { type Answer, wrappedError } from "./answers.ts";
import { fabricError } from "./fabric.ts";
import type { Factory } from "./factory.ts";

/** The services' limits: so many queries a minute for a factory, and Resource Manager's bucket for a subscription. */
export class Throttle {
  private readonly recent = new Map<Factory, number[]>();
  private readonly buckets = new Map<string, { tokens: number; at: number }>();

  constructor(private readonly queriesPerMinute: number) {}

  /** The refusal, if this query is one too many. */
  check(factory: Factory, now: number, withRetryAfter: boolean): Answer | undefined {
    if (factory.type === "adf") {
      const bucket = this.buckets.get(factory.subscription) ?? { tokens: 250, at: now };
      const tokens = Math.min(250, bucket.tokens + ((now - bucket.at) * 25) / 1000);
      if (tokens < 1)
        return wrappedError(429, "SubscriptionRequestsThrottled", "Too many reads.", { "retry-after": "1" });
      this.buckets.set(factory.subscription, { tokens: tokens - 1, at: now });
    }
    const times = this.recent.get(factory) ?? [];
    while ((times[0] ?? now) <= now - MINUTE) times.shift();
    this.recent.set(factory, times);
    if (times.length < this.queriesPerMinute) return void times.push(now);
    const seconds = String(Math.ceil(((times[0] ?? now) + MINUTE - now) / 1000));
    if (factory.type === "fabric") return fabricError(429, "RequestBlocked", { "retry-after": seconds });
    return wrappedError(
      429,
      "TooManyPipelineRunQueryRequests",
      "Too many requests.",
      withRetryAfter ? { "retry-after": seconds } : {},
    );
  }
}
