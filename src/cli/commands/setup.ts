import { writeFile } from "node:fs/promises";
import { readTextFile } from "../../base/text-file.ts";
import { setUp } from "../../commands/setup.ts";
import { editConfig } from "../../config/edit.ts";
import { CONFIG_FILE } from "../../config/file.ts";
import { cannotWrite } from "../../config/output-file.ts";
import { type Deployment, deploymentFile, parseDeployment, readSavedDeployment } from "../../setup/deployment.ts";
import { withProgress } from "../progress.ts";
import { type Command, openWithPreview, tellProblems } from "../shared.ts";
import { plain, printLines } from "../terminal.ts";

export const setup: Command = async (options, result) => {
  const config = options.config ?? CONFIG_FILE;
  const savedFile = deploymentFile(config);
  // azd hands each output to its hooks as an environment variable.
  const fromAzd = result === undefined ? process.env.runledger : undefined;
  const deployment = parseDeployment(
    fromAzd ?? (await readTextFile(result ?? savedFile, "the deployment's result")),
    result ?? savedFile,
  );
  // A damaged file is about to be replaced, so it must not stop this.
  const previous = await readSavedDeployment(config).catch(() => undefined);
  await writeFile(savedFile, `${JSON.stringify(deployment, null, 2)}\n`).catch((cause) =>
    Promise.reject(cannotWrite(savedFile, cause)),
  );
  await editConfig(config, [[["lake"], deployment.lake]]);
  if (deployment.sql) await editConfig(config, [[["sql", "server"], deployment.sql.server]]);
  // This comes first, since the rest can take minutes and the passcodes expire.
  await printPasscodeNotice(deployment, previous);

  const { outcomes, exitCode } = await withProgress(async (onProgress) => {
    const { context, exitCode } = await openWithPreview(options, onProgress);
    return { outcomes: await setUp(context, deployment), exitCode };
  });
  const views = deployment.sql ? ', and then "runledger sql deploy"' : "";
  await printLines(
    `${config} now names the lake ${deployment.lake}${previous && previous.lake !== deployment.lake ? `, in place of ${previous.lake}` : ""}.`,
    ...outcomes
      .filter(({ exitCode }) => exitCode === 0)
      .map(({ source }) =>
        source === "sql" ? "The SQL views are in place." : `${source}: the app may read its runs.`,
      ),
    ...(deployment.rolesAssigned
      ? []
      : [
          `No role was assigned. Have an administrator run what "runledger doctor --grants" prints, then deploy the code${views}.`,
        ]),
  );
  return Math.max(exitCode, tellProblems(outcomes));
};

/** https://learn.microsoft.com/azure/azure-monitor/alerts/action-groups#notification-types */
async function printPasscodeNotice(deployment: Deployment, previous: Deployment | undefined): Promise<void> {
  const added = deployment.alertEmails.filter((address) => !previous?.alertEmails.includes(address));
  if (added.length === 0) return;
  await printLines(
    plain(`Verify within 30 minutes, or these addresses get no alerts: ${added.join(", ")}.`),
    "Azure has sent each a passcode, unless it was verified in this tenant before.",
    `If one has expired, open the action group runledger in ${deployment.resourceGroup} and select Resend.`,
  );
}
