// The blobs that a diagnostic setting writes:
// https://learn.microsoft.com/azure/azure-monitor/platform/resource-logs#send-to-azure-storage
import { unescape as percentDecode } from "node:querystring";
import type { TokenCredential } from "@azure/identity";
import type { BlobClient, BlobServiceClient, ContainerClient } from "@azure/storage-blob";
import { codeOf, RunledgerError } from "../../../base/errors.ts";
import { fingerprint } from "../../../base/hash.ts";
import { isEndpoint, isLoopback } from "../../../base/loopback.ts";
import type { InputFile } from "../../../intake/intake.ts";
import { blobService } from "../../../lake/azure.ts";
import { storageError } from "../../../lake/azure-errors.ts";
import { isRunCategory } from "../diagnostics/record.ts";
import { resourceInPath } from "../diagnostics/resource.ts";
import type { Imported, Piece, Remote } from "./remote.ts";

const CONTAINER_PREFIX = "insights-logs-";

/**
 * One token opens every storage account, so it is sent to no other host.
 * https://learn.microsoft.com/azure/storage/common/storage-account-overview#storage-account-endpoints
 */
export const STORAGE_HOST =
  /^[a-z\d-]+\.((blob|dfs)\.core\.(windows\.net|usgovcloudapi\.net|chinacloudapi\.cn)|z\d+\.(blob|dfs)\.storage\.azure\.net)$/;

/** @param address An account's URL. A container, a path in it and a shared access signature can follow. */
export function storageAccount(address: string, credential: TokenCredential): Remote {
  const url = isEndpoint(address) ? new URL(address) : undefined;
  if (!url || !(isLoopback(url) || STORAGE_HOST.test(url.hostname)))
    throw new RunledgerError("USAGE", "That address is not a storage account's.", {
      hint: "Use https://ACCOUNT.blob.core.windows.net. Download any other file, and import it from the disk.",
    });
  const parts = url.pathname.split("/").filter(Boolean).map(percentDecode);
  // Azurite has the account's name in the path.
  url.pathname = isLoopback(url) ? `/${parts.shift() ?? ""}` : "/";
  const [container, ...path] = parts;
  const service = blobService(url, url.search ? undefined : credential);
  const location = withoutSignature(service.url).replace(/\/$/, "");

  async function newPieces(imported: Imported): Promise<Piece[]> {
    const pieces: Piece[] = [];
    let found = 0;
    try {
      for (const name of container ? [container] : await runContainers(service))
        for await (const piece of piecesIn(service.getContainerClient(name), path.join("/"))) {
          found++;
          if (Object.entries(piece.imports).some(([key, version]) => imported[key] !== version)) pieces.push(piece);
        }
    } catch (cause) {
      const { message, blocker, hint } = storageError("list", [location, ...parts].join("/"), cause);
      const isForLake = hint?.includes("lake");
      throw new RunledgerError("SERVICE", message, {
        cause,
        blocker,
        hint: isForLake ? "Check the URL and the network." : hint,
      });
    }
    if (found > 0) return pieces;
    throw new RunledgerError(
      "USAGE",
      `${[location, ...parts].join("/")} has no logs of pipeline, activity or trigger runs.`,
      {
        hint: "They are in containers such as insights-logs-pipelineruns. A factory's Diagnostic settings name the account.",
      },
    );
  }
  return { location, newPieces };
}

/** Other services write their logs to containers with the same prefix. */
async function runContainers(service: BlobServiceClient): Promise<string[]> {
  const names: string[] = [];
  for await (const { name } of service.listContainers({ prefix: CONTAINER_PREFIX }))
    if (isRunCategory(name.slice(CONTAINER_PREFIX.length))) names.push(name);
  return names;
}

/** @param path is one blob's, a folder's, or empty. */
async function* piecesIn(container: ContainerClient, path: string): AsyncGenerator<Piece> {
  for await (const { name: blob, properties } of container.listBlobsFlat({ prefix: path || undefined })) {
    const { contentLength: size = 0, etag } = properties;
    const isBelow = !path || `${blob}/`.startsWith(`${path}/`);
    const resource = resourceInPath(blob);
    // With a hierarchical namespace, folders are listed as empty blobs.
    if (!isBelow || size === 0 || (resource && !resource.origin)) continue;
    const name = `${withoutSignature(container.url)}/${blob}`;
    const file: InputFile = { name, size, isLanded: false, open: async () => download(container.getBlobClient(blob)) };
    yield { name, weight: size, imports: { [fingerprint(name)]: etag }, files: () => [{ ...file, weight: size }] };
  }
}

/** A blob that cannot be read, such as one in the archive tier, is refused by itself and stops no other. */
async function* download(blob: BlobClient): AsyncGenerator<Uint8Array> {
  try {
    yield* (await blob.download()).readableStreamBody as AsyncIterable<Buffer>;
  } catch (cause) {
    const code = codeOf(cause) ?? "no answer";
    const advice = code === "BlobArchived" ? "Rehydrate it from the archive tier, and import again" : "Import again";
    throw new RunledgerError("USAGE", `it could not be downloaded (${code}). ${advice}`, { cause });
  }
}

function withoutSignature(url: string): string {
  return url.replace(/\?.*/s, "");
}
