import { RunledgerError } from "../../base/errors.ts";
import { CONFIG_FILE } from "../../config/file.ts";
import { deploymentFile, readSavedDeployment } from "../../setup/deployment.ts";
import { planRemoval } from "../../setup/removal.ts";
import { type Command, openWithPreview } from "../shared.ts";
import { print, tell } from "../terminal.ts";

export const removal: Command<{ deleteArchive?: boolean }> = async (options) => {
  const config = options.config ?? CONFIG_FILE;
  const deployment = await readSavedDeployment(config);
  if (!deployment) {
    throw new RunledgerError("USAGE", `There is no ${deploymentFile(config)}, which says what was deployed.`, {
      hint: 'Save what "az deployment sub show --name NAME" prints, and give that file to "runledger setup".',
    });
  }
  const { context, exitCode } = await openWithPreview(options);
  const { script, kept, keepsSourceRoles } = await planRemoval(context, deployment, options.deleteArchive ?? false);
  await print(script);
  tell(
    `Nothing is removed until you run this script. It ${options.deleteArchive ? "deletes" : "keeps"} the archive in ${deployment.lake}.`,
  );
  if (kept.length > 0) tell(`It leaves in ${deployment.resourceGroup}: ${kept.join(", ")}.`);
  if (keepsSourceRoles)
    tell("The app's identity is not runledger's own, so it keeps its roles on factories and workspaces.");
  return exitCode;
};
