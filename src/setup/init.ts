import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join, relative, resolve, sep } from "node:path";
import type { JSONPath } from "jsonc-parser";
import { RunledgerError } from "../base/errors.ts";
import { isEndpoint } from "../base/loopback.ts";
import type { Outcome } from "../base/outcome.ts";
import { packagePath } from "../base/package-file.ts";
import type { Context } from "../config/context.ts";
import { originOfFound } from "../config/discovery/naming.ts";
import { labelsFrom, placesIn, unusedName } from "../config/discovery/search.ts";
import { editConfig } from "../config/edit.ts";
import { cannotWrite } from "../config/output-file.ts";
import { couldHaveMoved, idsOf, originOf, serviceOf } from "../services/lookup.ts";
import { GUID, RESOURCE_MANAGER } from "../services/settings.ts";
import { searchForUnlisted } from "./discover.ts";

/** A source as the configuration lists it. */
type Listing = { name: string; type: string; labels?: Record<string, string> };

export interface InitResult {
  added: Listing[];
  /** The names of the sources whose id it has changed, because they have moved. */
  moved: string[];
  /** True when it has written "activityLog". A value that is there already stays. */
  turnedOnActivityLog: boolean;
  /** One for each subscription that could not be searched. */
  outcomes: Outcome[];
  /** Why a service outside the subscriptions could not be searched. Many tenants do not use it. */
  notes: string[];
  /** The Bicep parameters, where they were written just now. */
  parametersFile: string | undefined;
}

/**
 * Adds factories and workspaces to the configuration, each only once: "seenByInit" remembers them, so that one which
 * the user removes stays out.
 */
export async function init(
  context: Context,
  file: string,
  subscriptions: string[],
  endpoint?: string,
): Promise<InitResult> {
  checkSubscriptionIds(subscriptions);
  const origin = resourceManagerOrigin(endpoint);
  const { config, listed } = context;
  const { found, unlisted, failed } = await searchForUnlisted(
    context,
    origin,
    placesIn(subscriptions, () => true),
  );
  const present = new Set(found.map(({ id }) => id.toLowerCase()));

  const taken = new Set([...config.sources, ...(context.discovered?.entries ?? [])].map(({ name }) => name));
  const changes: [JSONPath, unknown][] = [];
  const [added, moved]: [Listing[], string[]] = [[], []];
  for (const each of unlisted) {
    const { type, id, tags } = each;
    const { discovery, idSetting } = serviceOf(each);
    const wasAt = (old: string): boolean => !present.has(old) && couldHaveMoved({ type, id: old }, originOfFound(each));
    const before = listed.find((source) => source.type === type && wasAt(originOf(source).id));
    if (before) {
      const path = ["sources", listed.indexOf(before)];
      changes.push([[...path, idSetting], id], [[...path, "formerly"], idsOf(before)]);
      moved.push(before.name);
    } else if (!config.seenByInit.some(wasAt)) {
      const labels = labelsFrom(tags, config.discover?.labelsFromTags ?? Object.keys(tags).filter(isLabel));
      const source = {
        name: unusedName(each, taken),
        type,
        ...(discovery?.settingsOf(id, origin) ?? { [idSetting]: id }),
        ...(Object.keys(labels).length > 0 && { labels }),
      };
      taken.add(source.name);
      changes.push([["sources", -1], source]);
      added.push(source);
    }
  }
  const hasFactory = [...listed, ...added].some((source) => serviceOf(source).activityLogResource);
  const turnedOnActivityLog = config.activityLog === undefined && (hasFactory || config.discover !== undefined);
  if (turnedOnActivityLog) changes.push([["activityLog"], true]);
  const seen = new Set([...config.seenByInit, ...[...listed, ...added].map((source) => originOf(source).id)]);
  if (changes.length > 0 || seen.size > config.seenByInit.length)
    await editConfig(file, [...changes, [["seenByInit"], [...seen]]]);
  return {
    added,
    moved,
    turnedOnActivityLog,
    outcomes: failed
      .filter(({ subscription }) => subscription)
      .map(({ subscription, problem }) => ({
        source: subscription,
        finished: false,
        problems: [problem],
        exitCode: 1,
      })),
    notes: failed.filter(({ subscription }) => !subscription).map(({ problem }) => problem),
    parametersFile: taken.size > 0 || config.discover ? await writeParameters(resolve(file)) : undefined,
  };
}

/** Azure keeps tags of its own under "hidden-", and every source has the label "type" already. */
function isLabel(tag: string): boolean {
  return tag.length <= 250 && !/^(hidden-|type$)/i.test(tag);
}

export function checkSubscriptionIds(ids: string[]): void {
  const wrong = ids.find((id) => !GUID.test(id));
  if (wrong === undefined) return;
  throw new RunledgerError("USAGE", `--subscription is "${wrong}", which is not a subscription id.`, {
    hint: '"az account list --output table" shows the ids.',
  });
}

export function resourceManagerOrigin(endpoint: string = RESOURCE_MANAGER): string {
  if (isEndpoint(endpoint)) return new URL(endpoint).origin;
  throw new RunledgerError("USAGE", `--endpoint is "${endpoint}".`, {
    hint: `Use Resource Manager's https URL, such as ${RESOURCE_MANAGER}.`,
  });
}

/** The parameters read the configuration, so sources are listed in one place. A file that exists is left alone. */
async function writeParameters(config: string): Promise<string | undefined> {
  const folder = join(dirname(config), "infra");
  const file = join(folder, "main.bicepparam");
  if (existsSync(file)) return undefined;
  const literal = (path: string): string =>
    `'${relative(folder, path)
      .replaceAll(sep, "/")
      .replace(/['\\]|\$(?=\{)/g, "\\$&")}'`;
  const template = existsSync(join(folder, "main.bicep"))
    ? join(folder, "main.bicep")
    : packagePath("infra/main.bicep");
  const text = `// main.bicep describes every parameter, those for private networks and existing resources too.
using ${literal(template)}

param config = loadJsonContent(${literal(config)})
param environmentName = readEnvironmentVariable('AZURE_ENV_NAME', 'prod')
param location = readEnvironmentVariable('AZURE_LOCATION')
param deployerId = readEnvironmentVariable('AZURE_PRINCIPAL_ID', '')

// With nobody named here, the subscription's owners get the alerts.
// Azure sends each address a passcode, which must be entered within 30 minutes of deploying.
param alertEmails = []
// Any of 'failed', 'hung' and 'missing'.
param pipelineAlerts = []
// Object ids of Entra groups. Auditors can read the raw files, which hold secrets; analysts only the tables.
param auditorGroupIds = []
param analystGroupIds = []
// For this long, nothing in the archive can be deleted.
param retentionDays = 2557
// A Synapse workspace for serverless SQL, which Power BI can read.
param createSynapse = false
`;
  await mkdir(folder, { recursive: true })
    .then(() => writeFile(file, text))
    .catch((cause) => Promise.reject(cannotWrite(file, cause)));
  return file;
}
