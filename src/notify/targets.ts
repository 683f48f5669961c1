// Where messages go. A target's URL is a secret: only `addressOf` gives it, and no error repeats it.
import { RunledgerError } from "../base/errors.ts";
import { fingerprint } from "../base/hash.ts";
import { isEndpoint } from "../base/loopback.ts";
import type { Context } from "../config/context.ts";
import { hasLabels } from "../config/labels.ts";
import { type NotifyKind, type NotifySettings, TARGET_TYPES, variableIn } from "../config/notify.ts";

export interface Target {
  /** Such as teams-teams_url. It is fit to print, and stays when the secret in the variable changes. */
  name: string;
  type: NotifySettings["type"];
  /** The entries of "notify" that have this type and url. */
  entries: NotifySettings[];
}

export function targetsOf({ config }: Context): Target[] {
  const targets = new Map<string, Target>();
  for (const entry of config.notify) {
    const name = `${entry.type}-${variableIn(entry.url)?.toLowerCase() ?? fingerprint(entry.url)}`;
    targets.set(name, { name, type: entry.type, entries: [...(targets.get(name)?.entries ?? []), entry] });
  }
  return [...targets.values()];
}

/** A target that is no longer configured, and so wants nothing. Undefined for a name that no target can have. */
export function targetNamed(name: string): Target | undefined {
  const type = TARGET_TYPES.find((each) => name.startsWith(`${each}-`));
  return type && { name, type, entries: [] };
}

/** What a target wants to hear about a source. */
export function kindsFor({ config }: Context, { entries }: Target, source: string): NotifyKind[] {
  const configured = config.sources.find(({ name }) => name === source);
  const labels = configured ? { ...configured.labels, type: configured.type } : {};
  return [...new Set(entries.flatMap((entry) => (hasLabels(labels, entry.labels) ? entry.on : [])))].sort();
}

/** A misspelt label would otherwise silence a target without a word. */
export function warningsOf(context: Context, target: Target): string[] {
  return target.entries
    .filter(({ labels }) => Object.keys(labels).length > 0)
    .filter((entry) =>
      context.config.sources.every(({ name }) => kindsFor(context, { ...target, entries: [entry] }, name).length === 0),
    )
    .map(({ labels }) => `No source has the labels ${JSON.stringify(labels)}, so nothing is sent for them.`);
}

/** @throws SERVICE when the variable is not set, or holds no URL that may be used. */
export function addressOf({ entries }: Target): URL {
  const setting = entries[0]?.url ?? "";
  const variable = variableIn(setting);
  const text = (variable ? (process.env[variable] ?? "") : setting).trim();
  if (isEndpoint(text)) return new URL(text);
  const holder = variable ? `The environment variable ${variable}` : '"url"';
  if (text === "")
    throw new RunledgerError("SERVICE", `${holder} is not set.`, { hint: "Set it to the webhook's URL." });
  // Azure leaves the reference in place: https://learn.microsoft.com/azure/app-service/app-service-key-vault-references
  if (text.startsWith("@Microsoft.KeyVault"))
    throw new RunledgerError("SERVICE", `${holder} could not be read from Key Vault.`, {
      hint: "The app's identity needs the role Key Vault Secrets User on the secret, and a network path to the vault.",
    });
  throw new RunledgerError("SERVICE", `${holder} holds no https URL.`, {
    hint: "Plain http is for loopback only, and the URL cannot have a user name or password.",
  });
}
