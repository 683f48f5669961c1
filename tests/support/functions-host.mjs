// Loads a function app as the Azure Functions worker does, and fires timers: functions-host.mjs APP_FOLDER [TIMER…]
import { readFileSync } from "node:fs";
import Module from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [folder, ...names] = process.argv.slice(2);
const registered = new Map();
let model;
const core = {
  version: "3.12.0",
  hostVersion: "4.1044.0",
  log() {},
  setProgrammingModel: (chosen) => {
    model = chosen;
  },
  getProgrammingModel: () => model,
  registerHook: () => ({ dispose() {} }),
  registerFunction: (metadata, callback) => registered.set(metadata.name, { metadata, callback }),
};
const original = Module.prototype.require;
Module.prototype.require = function require(id) {
  return id === "@azure/functions-core" ? core : original.call(this, id);
};

await import(pathToFileURL(join(folder, JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).main)).href);
const startedInMs = performance.now();

const invocations = [];
for (const name of names) {
  const { metadata, callback } = registered.get(name);
  const logs = [];
  const request = {
    triggerMetadata: {},
    inputData: [{ name: Object.keys(metadata.bindings)[0], data: { json: '{"IsPastDue":true}' } }],
  };
  const invocation = model.getInvocationModel({
    invocationId: name,
    metadata,
    request,
    log: (level, _category, message) => logs.push({ level, message }),
  });
  const began = performance.now();
  const { context, inputs } = await invocation.getArguments();
  const error = await invocation.invokeFunction(context, inputs, callback).then(
    () => undefined,
    (thrown) => thrown.message,
  );
  invocations.push({ name, logs, error, durationInMs: performance.now() - began });
}
const timers = Object.fromEntries(
  [...registered].map(([name, { metadata }]) => [name, Object.values(metadata.bindings)[0]]),
);
console.log(JSON.stringify({ timers, invocations, startedInMs }));
