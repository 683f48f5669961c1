// Makes every connection to another machine fail before it is tried. Child processes load this too.
import net from "node:net";

const connect = net.Socket.prototype.connect;

export function refusalFor(args) {
  const [first, second] = Array.isArray(args[0]) ? args[0] : args;
  const { host = "localhost", path } =
    typeof first === "object" ? first : { host: typeof second === "string" ? second : undefined };
  if (path || /^(localhost|127(\.\d+){3}|::1)$/.test(host ?? "localhost")) return undefined;
  return new Error(`Tests may only connect to loopback, not to ${host}.`);
}

net.Socket.prototype.connect = function guarded(...args) {
  const refusal = refusalFor(args);
  if (refusal) throw refusal;
  return connect.apply(this, args);
};
