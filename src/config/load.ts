import { hostname } from "node:os";
import type * as z from "zod";
import { RunledgerError } from "../base/errors.ts";
import { fingerprint } from "../base/hash.ts";
import { NO_SECRETS } from "../masking/masker.ts";
import { couldHaveMoved, idsOf, originOf, serviceOf } from "../services/lookup.ts";
import { type ConfigOptions, parseJson, readConfig } from "./file.ts";
import { type Config, configSchema, KNOWN_KEYS } from "./schema.ts";

/** The configuration from a file, or the defaults when none is named and the current folder has none. */
export async function loadConfig(options: ConfigOptions): Promise<Config> {
  const { text, name, path, resolved } = await readConfig(options);
  const config = parseConfig(text, name);
  return {
    ...config,
    id: path && fingerprint(`${hostname()} ${path}`),
    lake: options.lake ?? resolved(config.lake),
    receipts: config.receipts && resolved(config.receipts),
    views: config.views && resolved(config.views),
  };
}

/** Takes JSON, with comments and trailing commas. @throws CONFIG, naming every wrong key with its value and a fix. */
export function parseConfig(text: string, name: string): Config {
  const json = parseJson(text, name);
  const { data, error } = configSchema.safeParse(json);
  const problems = data
    ? [...duplicateSources(data), ...impossibleMoves(data), ...expectationProblems(data)]
    : error.issues.flatMap((issue) => describe(issue, json));
  if (data && problems.length === 0) return data;
  throw new RunledgerError("CONFIG", problems.map((problem) => `${name}: ${problem}`).join("\n"));
}

function expectationProblems({ sources, expectations, discover }: Config): string[] {
  const names = sources.map(({ name }) => name);
  const ids = expectations.map(({ source, name, pipeline }) => `${source}/${name ?? pipeline}`);
  return expectations.flatMap(({ source, pipeline }, index) => {
    // Which sources "discover" finds is not known yet, so each search checks those names.
    if (!discover && !names.includes(source))
      return `expectations[${index}].source is "${source}". Use one of: ${names.join(", ")}.`;
    return ids.indexOf(ids[index] ?? "") < index
      ? `expectations[${index}].pipeline is "${pipeline}", as in an earlier one. Give each a "name" of its own.`
      : [];
  });
}

function describe(issue: z.core.$ZodIssue, json: unknown): string[] {
  const keyAndValue = (path: PropertyKey[]): string => {
    const value = path.reduce(
      (parent, step) =>
        typeof parent === "string" ? parent : (parent as Record<PropertyKey, unknown> | undefined)?.[step],
      json,
    );
    const key =
      path
        .map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`))
        .join("")
        .slice(1) || "the content";
    const name = typeof value === "string" ? key : "value";
    const masked = (NO_SECRETS.value({ [name]: value }) as Record<string, unknown>)[name];
    if (value === undefined) return `${key} is missing`;
    const text = JSON.stringify(masked);
    // A webhook's URL is a secret, also under a key that is misspelt.
    const mayBeWebhook = path[0] === "notify" || path.length === 0 || issue.code === "unrecognized_keys";
    const isHidden = mayBeWebhook && (text.includes("/") || (path.at(-1) === "url" && !text.startsWith('"env')));
    return isHidden ? `${key} has a value that may be secret` : `${key} is ${text.slice(0, 300)}`;
  };
  if (issue.code !== "unrecognized_keys") return [`${keyAndValue(issue.path)}. ${issue.message}`];
  return issue.keys.map((key) => {
    const sortedLetters = (text: string): string => [...text.toLowerCase().replace(/[^a-z]/g, "")].sort().join("");
    const suggestion = KNOWN_KEYS.find(
      (known) => known !== key && (sortedLetters(known) === sortedLetters(key) || known.startsWith(key.slice(0, 5))),
    );
    return `${keyAndValue([...issue.path, key])}, but there is no such setting. ${suggestion ? `Did you mean "${suggestion}"?` : issue.message.startsWith("Use ") ? issue.message : "Remove it."}`;
  });
}

/** Another factory's runs would enter the source's archive, and its coverage would claim time that was never read. */
function impossibleMoves({ sources }: Config): string[] {
  return sources.flatMap((source, index) => {
    const origin = originOf(source);
    const wrong = idsOf(source).find((id) => id !== origin.id && !couldHaveMoved({ ...origin, id }, origin));
    const { noun } = serviceOf(source);
    return wrong
      ? `sources[${index}].formerly has "${wrong}". A ${noun} keeps its name when it moves, so that is another one: make it a source of its own.`
      : [];
  });
}

function duplicateSources({ sources }: Config): string[] {
  return sources.flatMap((source, index) => {
    const earlier = sources.slice(0, index);
    if (earlier.some(({ name }) => name === source.name))
      return `sources[${index}].name is "${source.name}", which is taken. Give each source a name of its own.`;
    const same = earlier.find((other) => idsOf(other).some((id) => idsOf(source).includes(id)));
    return same
      ? `sources[${index}].${serviceOf(source).idSetting} is "${originOf(source).id}", which is already the source "${same.name}". List it once.`
      : [];
  });
}
