// What the services' settings have in common.
import * as z from "zod";
import { isEndpoint } from "../base/loopback.ts";

export const RESOURCE_MANAGER = "https://management.azure.com";
export const GUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** Takes a bare host name too. The URL that it gives has no slash at its end. */
export function endpointSchema(example: string): z.ZodType<string, string> {
  const fix = `Use an https URL such as ${example}. Plain http is for loopback only.`;
  return z
    .string(fix)
    .trim()
    .transform((text) => (/^[\w-]+(\.[a-z][\w-]*){2,}\/?$/i.test(text) ? `https://${text}` : text))
    .refine((text) => isEndpoint(text) && !/[?#]/.test(text), fix)
    .transform((text) => new URL(text).href.replace(/\/+$/, ""));
}
