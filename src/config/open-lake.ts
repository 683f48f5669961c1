import { stat } from "node:fs/promises";
import type { TokenCredential } from "@azure/identity";
import { RunledgerError } from "../base/errors.ts";
import { isEndpoint, isLoopback } from "../base/loopback.ts";
import { correctLakePermissions, folderLake } from "../lake/folder.ts";
import type { Lake } from "../lake/store.ts";
import { isUrl } from "./file.ts";
import { refuseStorageSecret } from "./storage-secret.ts";

const CONTAINERS = ["archive", "tables", "landing", "receipts"];

/**
 * Spark and Synapse write abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH:
 * https://learn.microsoft.com/azure/storage/blobs/data-lake-storage-introduction-abfs-uri
 * Any other container is refused, since the lake would not be where the user said.
 */
const ABFS_START = new RegExp(`^abfss?://((${CONTAINERS.join("|")})@)?`, "i");

/** A lake in a folder or in a storage account. Opening it creates nothing, but corrects a folder's permissions. */
export async function openLake(location: string, credential: TokenCredential): Promise<Lake> {
  refuseStorageSecret("The lake", location);
  if (!isUrl(location) && !/\.(dfs|blob)\.core\./.test(location)) {
    if ((await stat(location).catch(() => undefined))?.isFile())
      throw new RunledgerError("LAKE", `The lake ${location} is a file, and not a folder.`);
    await correctLakePermissions(location);
    return folderLake(location);
  }
  const url = accountUrl(location);
  // The storage libraries take long to load, so a local lake does without them.
  const { azureLake } = await import("../lake/azure.ts");
  return azureLake(url, isLoopback(url) || url.search ? undefined : credential);
}

/** @throws CONFIG unless the address names a whole storage account, or one of the lake's containers in it. */
function accountUrl(location: string): URL {
  const address = location.replace(ABFS_START, "https://");
  const url = isEndpoint(address) ? new URL(address) : undefined;
  if (url && (isLoopback(url) || url.pathname === "/")) return url;
  throw new RunledgerError("CONFIG", `lake is "${location.replace(/\?.*|(?<=\/\/)[^/]*:[^/]*@/g, "")}".`, {
    hint: `Use a folder, or a storage account's URL without a container: https://NAME.dfs.core.windows.net. A lake is the containers ${CONTAINERS.join(", ")} of one account, so abfss://archive@NAME.dfs.core.windows.net names it too.`,
  });
}

/** Stands for the storage account in scripts and templates that are made with a lake in a folder. */
export const ACCOUNT_PLACEHOLDER = "https://ACCOUNT.dfs.core.windows.net";

/** The lake's Data Lake endpoint, or the placeholder if the lake is a folder. */
export function dataLakeUrl(location: string): string {
  return isUrl(location) ? location.replace(".blob.", ".dfs.") : ACCOUNT_PLACEHOLDER;
}
