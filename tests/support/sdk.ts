import { DataFactoryManagementClient } from "@azure/arm-datafactory";
import { NO_CREDENTIAL } from "./world.ts";

/** Microsoft's own client, pointed at a simulator. It sends no token over plain HTTP. */
export function sdkClient(url: string, subscription: string, options: object = {}) {
  const client = new DataFactoryManagementClient(NO_CREDENTIAL, subscription, {
    ...options,
    endpoint: url,
    allowInsecureConnection: true,
  });
  for (const name of ["bearerTokenAuthenticationPolicy", "proxyPolicy"]) client.pipeline.removePolicy({ name });
  return client;
}
