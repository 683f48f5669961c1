/** Whether a URL names this machine. Such an endpoint never gets an Azure credential. */
export function isLoopback(url: URL): boolean {
  return /^(localhost\.?|127(\.\d+){3}|\[::1\]|\[::ffff:7f[\da-f]{2}:[\da-f]+\])$/.test(url.hostname);
}
