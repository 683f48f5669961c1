// Reads a job's raw files in groups that are worth handing to a thread, and has the next few decoded ahead.
import { pMapIterable } from "p-map";
import type { StoredCommit } from "../../archive/commit.ts";
import { codeOf } from "../../base/errors.ts";
import { inThread, THREADS } from "../../base/threads.ts";
import type { NewCommit } from "../publish-job.ts";
import type { DecodedGroup, DecodeTask, RawFile } from "./decode-task.ts";

/** A group ends with a commit once it has the first size, and inside one at the second. */
const ENOUGH_BYTES = 4_000_000;
const MOST_BYTES = 10_000_000;

interface Group {
  files: RawFile[];
  /** The commit that ends with this group, unless the group ends inside one. */
  completes: StoredCommit | undefined;
}

export async function* decodedGroups<Settings, Notes>(
  commits: AsyncIterable<NewCommit>,
  task: DecodeTask<Settings, Notes>,
  settings: Settings,
): AsyncGenerator<DecodedGroup<Notes> & Pick<Group, "completes">> {
  const decode = async ({ files, completes }: Group, index: number) => {
    const contents = files.map(({ bytes }) => bytes);
    // These are then all of the job's files, and too few to be worth a thread.
    const isSmallJob = index === 0 && contents.reduce((sum, { length }) => sum + length, 0) < ENOUGH_BYTES;
    const input = { files, settings };
    return { ...(await (isSmallJob ? task.run(input) : inThread(task, input, contents))), completes };
  };
  yield* pMapIterable(groupsOf(commits), decode, { concurrency: THREADS + 1, backpressure: THREADS + 2 });
}

export async function* groupsOf(commits: AsyncIterable<NewCommit>): AsyncGenerator<Group> {
  let group: Group = { files: [], completes: undefined };
  let size = 0;
  const take = (): Group => {
    const full = group;
    [group, size] = [{ files: [], completes: undefined }, 0];
    return full;
  };
  for await (const { stored, files } of commits) {
    group.completes = undefined;
    const first = group;
    for (const { path, read } of files) {
      if (size >= MOST_BYTES) yield take();
      // The job has noted the damage.
      const bytes = await read().catch((error) => (codeOf(error) === "DAMAGE" ? undefined : Promise.reject(error)));
      if (bytes) group.files.push({ path, bytes, sourceOrigin: stored.commit.origin });
      size += bytes?.length ?? 0;
    }
    group.completes = stored;
    // A batch can be written only after a group that completes a commit, so a commit that was cut ends its group.
    if (size >= ENOUGH_BYTES || group !== first) yield take();
  }
  if (group.completes) yield group;
}
