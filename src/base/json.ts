/** The value in some JSON, or undefined when there is no text or it is not JSON. */
export function jsonOrUndefined(text: string | Buffer | undefined): unknown {
  try {
    return JSON.parse(String(text));
  } catch {
    return undefined;
  }
}
