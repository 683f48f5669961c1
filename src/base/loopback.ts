/** Whether a URL names this machine. Such an endpoint never gets an Azure credential. */
export function isLoopback(url: URL): boolean {
  return /^(localhost\.?|127(\.\d+){3}|\[::1\]|\[::ffff:7f[\da-f]{2}:[\da-f]+\])$/.test(url.hostname);
}

/** Whether a text is a URL to which requests may go: HTTPS or this machine, and without a password. */
export function isEndpoint(text: string): boolean {
  const url = URL.parse(text);
  return (
    url !== null &&
    !url.username &&
    !url.password &&
    (url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url)))
  );
}
