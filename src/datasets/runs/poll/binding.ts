// A name belongs to one factory or workspace for ever, and that has no other name. Only a move changes its id.
import type { Archive } from "../../../archive/archive.ts";
import { readBindings } from "../../../archive/bindings.ts";
import type { Commit, Origin, StoredCommit } from "../../../archive/commit.ts";
import { RunledgerError } from "../../../base/errors.ts";
import type { Source } from "../../../services/connect.ts";
import { couldHaveMoved, findService } from "../../../services/lookup.ts";
import { SAVED } from "../../../services/run-kinds.ts";

/** A commit's "formerly": the ids that the ledger or the configuration knows, other than the present one. */
export function formerIds(
  origin: Origin,
  configured: string[] | undefined,
  head: StoredCommit | undefined,
): string[] | undefined {
  const ids = new Set([...(head?.commit.formerly ?? []), ...(configured ?? []).map((id) => id.toLowerCase())]);
  ids.delete(origin.id);
  return ids.size > 0 ? [...ids] : undefined;
}

/** Whether the source has an id, present or former, that its newest commit does not record as such. */
export function isNewBinding({ origin, settings }: Source, head: StoredCommit | undefined): boolean {
  const recorded = head?.commit;
  return (
    recorded?.origin.type !== origin.type ||
    recorded.origin.id !== origin.id ||
    formerIds(origin, settings.formerly, head)?.length !== recorded.formerly?.length
  );
}

/** @throws CONFIG unless the name and the source's ids belong to each other, or are new to the archive. */
export async function checkBinding(archive: Archive, source: Source, head: StoredCommit | undefined): Promise<void> {
  if (!isNewBinding(source, head)) return;
  const { name, origin, settings } = source;
  const ids = [origin.id, ...(formerIds(origin, settings.formerly, undefined) ?? [])];
  const bound = head?.commit.origin;
  // A source that so far has only saved responses is bound by its first poll.
  if (head && bound && bound.type !== SAVED && !(bound.type === origin.type && ids.includes(bound.id))) {
    throw new RunledgerError("CONFIG", `In this archive the source "${name}" is ${bound.id}, not ${origin.id}.`, {
      hint: adviceOnOtherId(head.commit, origin),
    });
  }
  for (const other of await readBindings(archive)) {
    const shared = other.name !== name && other.origin.type === origin.type && ids.find((id) => other.ids.includes(id));
    if (!shared) continue;
    throw new RunledgerError(
      "CONFIG",
      `This archive already holds ${shared} as the source "${other.name}", so it cannot also be "${name}".`,
      {
        hint:
          bound?.id === origin.id
            ? 'Two sources cannot be joined: take that id out of "formerly".'
            : `Set "name" to "${other.name}".`,
      },
    );
  }
}

function adviceOnOtherId({ origin: bound, formerly = [] }: Commit, origin: Origin): string {
  const addFormerly = `add "formerly": ["${bound.id}"] to the source`;
  if (formerly.includes(origin.id))
    return `It has moved, so set "${findService(bound.type)?.idSetting}" to its present id. If it has moved back, ${addFormerly}.`;
  if (couldHaveMoved(bound, origin))
    return `If it has moved to another group or subscription, ${addFormerly}. Under a new name, its runs would count twice.`;
  const exception = findService(bound.type)?.nameAcrossMoves ? ' "formerly" is for one that has only moved.' : "";
  return `A source name always means the same factory or workspace, so give the new one another name.${exception}`;
}
