import { asObject, isObject, type JsonObject } from "../../base/json-fields.ts";
import { secretsIn } from "../../masking/find-secrets.ts";
import { MAX_DEPTH } from "../../masking/members.ts";
import { evaluate, type Scope } from "../loads/evaluate.ts";
import { Unknowns } from "../loads/unknowns.ts";

/**
 * The secrets that one definition gives away. A parameter's default value is one if a run would show that it is, as
 * for Password=@{pipeline().parameters.p}.
 */
export function secretsOfDefinition(properties: JsonObject): string[] {
  const secrets = secretsIn(properties);
  const defaults = Object.entries(asObject(properties.parameters)).flatMap(([name, parameter]) => {
    const { defaultValue } = asObject(parameter);
    return typeof defaultValue === "string" ? [[name, defaultValue] as const] : [];
  });
  if (defaults.length === 0) return secrets;
  const parameters = Object.fromEntries(defaults);
  const scope = { unknowns: new Unknowns(), pipeline: { parameters }, dataset: parameters, linkedservice: parameters };
  const values = new Set(Object.values(parameters));
  return [...secrets, ...secretsIn(asRun(properties, scope, 0)).filter((secret) => values.has(secret))];
}

/** A part of a definition with its expressions worked out. */
function asRun(value: unknown, scope: Scope, depth: number): unknown {
  if (depth > MAX_DEPTH) return undefined;
  if (Array.isArray(value)) return value.map((item) => asRun(item, scope, depth + 1));
  if (!isObject(value) || value.type === "Expression") return evaluate(value, scope);
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, asRun(item, scope, depth + 1)]));
}
