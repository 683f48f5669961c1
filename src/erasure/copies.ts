// Copies of erased or pruned data outside the archive and the tables.
import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { Deadline } from "../base/deadline.ts";
import { jsonOrUndefined } from "../base/json.ts";
import type { Context } from "../config/context.ts";
import { versionOf } from "../lake/folder.ts";
import { withLock } from "../lake/lock.ts";
import type { Lake } from "../lake/store.ts";
import { cacheOf } from "../tables/local-copies.ts";
import { LOCKS } from "../tables/working-files.ts";
import { blank } from "./blank.ts";
import type { Pattern } from "./pattern.ts";

/** These hold only ids and names from the configuration, or are made again by a publish. */
const WITHOUT_DATA = /^_(manifests|drafts|staged|locks|discovered)$/;
/** These know files by their names and hashes, so stars could make a file look new. They are deleted, and made again. */
const IMPORT_NOTES = /^_(remote_)?imports$/;

/** Working files can quote a run, as a notification that is still to be sent does. */
export async function eraseFromWorkingFiles({ lake: { tables }, clock }: Context, pattern: Pattern): Promise<void> {
  for (const folder of await tables.children("")) {
    for (const { path } of folder.startsWith("_") && !WITHOUT_DATA.test(folder) ? await tables.list(folder) : []) {
      const target = /^_outboxes\/(.+)\.json$/.exec(path)?.[1];
      const rewrite = async (): Promise<void> => {
        const before = (await tables.read(path)) ?? Buffer.alloc(0);
        const { bytes: whole } = blank(before, pattern);
        const bytes = target ? withCutsBlanked(whole, pattern) : whole;
        if (!bytes.equals(before))
          await (IMPORT_NOTES.test(folder) ? tables.remove(path) : tables.replace(path, bytes));
      };
      await (target ? withLock(tables, LOCKS.outbox(target), { deadline: new Deadline(clock) }, rewrite) : rewrite());
    }
  }
}

/** A long message is cut short for a notification, and the cut can fall within the text. */
function withCutsBlanked(outbox: Buffer, pattern: Pattern): Buffer {
  let isChanged = false;
  const blanked = JSON.stringify(jsonOrUndefined(outbox), (_, value) => {
    const start =
      typeof value === "string" && value.endsWith("…") ? pattern.beginningAtEndOf(value.slice(0, -1)) : undefined;
    if (start === undefined) return value;
    isChanged = true;
    return `${value.slice(0, start).padEnd(value.length - 1, "*")}…`;
  });
  return isChanged ? Buffer.from(blanked) : outbox;
}

/**
 * Removes this user's downloads of the lake's tables. In a local lake it also removes what killed writers left half
 * written, and readers' links to table files that are no longer live.
 * @param since is a time by this machine's own clock. Files that are being written are newer.
 */
export async function removeLocalCopies({ location, tables }: Lake, since: number): Promise<void> {
  await rm(cacheOf(location), { recursive: true, force: true });
  if (!tables.localFolder) return;
  const live = new Set((await tables.list("")).map(({ version }) => version));
  const staging = join(location, ".staging");
  for (const name of await readdir(staging, { recursive: true }).catch(() => [])) {
    const info = await stat(join(staging, name)).catch(() => undefined);
    if (info?.isFile() && info.mtimeMs < since && !live.has(versionOf(info)))
      await rm(join(staging, name), { force: true });
  }
}
