import { serialize } from "./records.ts";

export interface SimulatedRequest {
  method: string;
  /** The path and the query string. */
  url: string;
  headers: Record<string, string | undefined>;
  body: string;
}

export interface Answer {
  status: number;
  headers: Record<string, string>;
  body: Buffer;
  /** hang: nothing is ever sent. cut: the connection breaks in the middle of the body. */
  mishap?: "hang" | "cut";
}

export function json(status: number, body: unknown, headers: Record<string, string> = {}): Answer {
  return { status, headers, body: serialize(body, false) };
}

/** The error shape of Resource Manager and Data Factory. */
export function wrappedError(status: number, code: string, message: string, headers?: Record<string, string>): Answer {
  return json(status, { error: { code, message } }, headers);
}

/** Synapse's other error shape. */
export function flatError(status: number, code: string, message: string): Answer {
  return json(status, { code, message });
}
