import * as z from "zod";
import { isLoopback } from "../base/loopback.ts";

export const NOTIFY_KINDS = [
  "failed",
  "hung",
  "missing",
  "late",
  "unusual-load",
  "stopped-trigger",
  "source",
  "recovered",
] as const;
export type NotifyKind = (typeof NOTIFY_KINDS)[number];

export const TARGET_TYPES = ["teams", "slack", "webhook"] as const;

const URL_FIX =
  'The URL is a secret, so put it in an environment variable and name that here, such as "env:TEAMS_URL". Only a loopback URL may be written out.';
const ON_FIX = `Use a list of one or more of: ${NOTIFY_KINDS.join(", ")}.`;
const LABELS_FIX = 'Use names with a value or a list of values, such as { "env": "prod" }.';

/** The environment variable that a target's "url" names. */
export function variableIn(url: string): string | undefined {
  return /^env:([a-z]\w{0,99})$/i.exec(url)?.[1];
}

function isLoopbackUrl(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && /^https?:$/.test(url.protocol) && isLoopback(url);
}

export const notifySchema = z.strictObject(
  {
    type: z.enum(TARGET_TYPES, 'Use "teams", "slack" or "webhook".'),
    url: z.string(URL_FIX).refine((text) => variableIn(text) !== undefined || isLoopbackUrl(text), URL_FIX),
    on: z
      .array(z.enum(NOTIFY_KINDS, ON_FIX), ON_FIX)
      .min(1, ON_FIX)
      .refine(
        (kinds) => !kinds.includes("recovered") || kinds.includes("failed") || kinds.includes("source"),
        '"recovered" follows a message about "failed" or "source", so add one of those.',
      )
      .default([...NOTIFY_KINDS]),
    labels: z.record(z.string(), z.union([z.string(), z.array(z.string()).min(1)], LABELS_FIX), LABELS_FIX).default({}),
  },
  'Use an object such as { "type": "teams", "url": "env:TEAMS_URL" }.',
);

export type NotifySettings = z.infer<typeof notifySchema>;
