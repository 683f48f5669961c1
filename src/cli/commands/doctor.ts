import { chooseSources } from "../../archive/sources.ts";
import { RunledgerError } from "../../base/errors.ts";
import { CONFIG_FILE } from "../../config/file.ts";
import { parseLabels, selectSources } from "../../config/labels.ts";
import { sendTests } from "../../notify/test-message.ts";
import { serviceOf } from "../../services/lookup.ts";
import { GUID } from "../../services/settings.ts";
import { type Checkup, checkup } from "../../setup/checkup.ts";
import { readSavedDeployment } from "../../setup/deployment.ts";
import { grantsScript } from "../../setup/grants.ts";
import { type Command, type CommonOptions, open, openWithPreview } from "../shared.ts";
import { plain, print, printJson, printLines, styled } from "../terminal.ts";

export const doctor: Command<{ grants?: boolean; principal?: string; notify?: boolean }> = async (options) => {
  if (options.notify) return testTargets(options);
  if (options.grants) return printGrants(options, options.principal);
  if (options.principal)
    throw new RunledgerError("USAGE", "--principal needs --grants. The checks always run as whoever is signed in.");
  const result = await checkup(await open(options), { sources: options.source, labels: parseLabels(options.label) });
  await (options.json ? printJson(result) : printLines(...describe(result)));
  return result.ok ? 0 : 1;
};

async function testTargets(options: CommonOptions): Promise<number> {
  const targets = await sendTests(await open(options));
  if (targets.length === 0)
    throw new RunledgerError("CONFIG", 'The configuration has no targets in "notify".', {
      hint: 'Add one, such as "notify": [{ "type": "teams", "url": "env:TEAMS_URL" }].',
    });
  const ok = targets.every((each) => each.ok);
  const lines = targets.map(({ target, ok, problems }) =>
    ok
      ? `${styled("green", "ok  ")} ${target}: it took the test message. Check that it arrived.`
      : `${styled("red", "FAIL")} ${target}: ${plain(problems.join(" "))}`,
  );
  await (options.json ? printJson({ ok, targets }) : printLines(...lines));
  return ok ? 0 : 1;
}

async function printGrants(options: CommonOptions, principal: string | undefined): Promise<number> {
  const saved = await readSavedDeployment(options.config ?? CONFIG_FILE);
  const id = principal ?? saved?.principalId ?? "";
  if (!GUID.test(id)) {
    throw new RunledgerError(
      "USAGE",
      principal
        ? `--principal is "${principal}", which is not an object id.`
        : "There is no deployment to grant roles to.",
      {
        hint: 'Run "runledger setup" after deploying, or name a user, group or identity with --principal OBJECT_ID.',
      },
    );
  }
  const isTheApp = id.toLowerCase() === saved?.principalId.toLowerCase();
  const { context, exitCode } = await openWithPreview(options);
  const names = context.config.sources.map(({ name }) => name);
  const only = await selectSources(
    context,
    { sources: options.source, labels: parseLabels(options.label) },
    () => names,
  );
  const chosen = only && chooseSources(names, only);
  // "discover" would grant on whole subscriptions.
  const config = chosen
    ? {
        ...context.config,
        discover: undefined,
        sources: context.config.sources.filter(({ name }) => chosen.includes(name)),
      }
    : context.config;
  await print(isTheApp ? grantsScript(config, saved.principalId, saved) : grantsScript(config, id, undefined));
  return exitCode;
}

function describe({ ok, checks, unlisted, notes }: Checkup): string[] {
  const subjects = [...new Set(checks.map(({ subject }) => subject))].flatMap((subject) => {
    const own = checks.filter((check) => check.subject === subject);
    const failed = own.filter((check) => !check.ok);
    if (failed.length === 0) return `${styled("green", "ok  ")} ${subject}: ${own.map(({ call }) => call).join(", ")}`;
    const fixes = [...new Set(failed.flatMap(({ fix }) => fix ?? []))];
    return [
      ...failed.map(
        ({ blocker, problem }) =>
          `${styled("red", "FAIL")} ${subject}${blocker ? ` (${blocker})` : ""}: ${plain(problem ?? "")}`,
      ),
      ...fixes.map((fix) => `     Fix: ${plain(fix)}`),
    ];
  });
  return [
    ...subjects,
    ...unlisted.map(
      ({ name, type }) =>
        `${styled("yellow", "note")} The ${serviceOf({ type }).noun} ${plain(name)} is not listed, so its history is not kept. "runledger init" adds it.`,
    ),
    ...notes.map((note) => `${styled("yellow", "note")} ${plain(note)}`),
    ok
      ? `Every call ${notes.length > 0 ? "that collecting runs needs " : ""}works for you. A deployed app has its own identity, and logs these checks when a source fails.`
      : "Some calls fail.",
  ];
}
