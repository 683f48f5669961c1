import { dirname, join } from "node:path";
import { systemClock } from "../../base/clock.ts";
import { azureCredential } from "../../config/credential.ts";
import { CONFIG_FILE } from "../../config/file.ts";
import { ManagementClient } from "../../services/http/management.ts";
import { warningAboutAz } from "../../setup/az-version.ts";
import { checkSubscriptionIds, resourceManagerOrigin } from "../../setup/init.ts";
import { readParameters } from "../../setup/parameters.ts";
import { preflight as checkSubscription } from "../../setup/preflight.ts";
import type { Command } from "../shared.ts";
import { printLines, tell } from "../terminal.ts";

export const preflight: Command<{ subscription: string; endpoint?: string }> = async (
  { subscription, endpoint, config = CONFIG_FILE },
  file = join(dirname(config), "infra", "main.bicepparam"),
) => {
  checkSubscriptionIds([subscription]);
  const clock = systemClock;
  const resourceManager = new ManagementClient(
    { clock, credential: azureCredential() },
    resourceManagerOrigin(endpoint),
  );
  await checkSubscription({ resourceManager, subscription, clock }, await readParameters(file), tell);
  const warning = await warningAboutAz();
  if (warning) tell(warning);
  await printLines("The subscription is ready for the deployment.");
  return 0;
};
