// Checks that a source's retiring commits retire only what was listed, and that replacements change only what they mark.
import { count } from "../base/words.ts";
import type { Store } from "../lake/store.ts";
import type { FileEntry, RetiredFile } from "./commit.ts";
import { parseRawPath, parseSignpostPath } from "./paths.ts";
import { NOT_A_RAW_FILE, responsesHashOf, splitResponses } from "./raw-file.ts";
import type { Retirements, RetiringCommit } from "./retirements.ts";
import type { Remark } from "./verify-source.ts";

const ASK =
  "Ask the operator what happened. Restore the original from a backup or from soft delete if it still exists.";

export class RetirementCheck {
  readonly faults: Remark[] = [];
  readonly notes: Remark[] = [];
  private readonly replacements = new Set<FileEntry>();
  private readonly met = new Set<RetiredFile>();

  constructor(private readonly retirements: Retirements) {}

  /** The file that must be there for a listed one: itself, its replacement, or none. */
  follow(listed: FileEntry, listedAt: number): FileEntry | undefined {
    const retired = this.retirements.of(listed.path);
    if (!retired || retired.by.sequence <= listedAt) return listed;
    const { file, by } = retired;
    this.met.add(file);
    const problem = problemOf(listed, file, by);
    if (problem) this.fault(listed.path, `is recorded as removed in commit ${by.sequence}, but ${problem}`);
    else if (file.by?.responsesSha256 && !listed.responsesSha256)
      this.notes.push({
        path: file.by.path,
        problem: "replaces a file that was archived by version 0.1.0, which recorded no hash of its responses",
        advice: `Nothing can confirm that the erasure in commit ${by.sequence} changed only the responses that it marks.`,
      });
    if (file.by) this.replacements.add(file.by);
    return file.by && this.follow(file.by, by.sequence);
  }

  /** Call it for each retiring commit of the chain, after `follow` for all the files before it. */
  checkCommit(stored: RetiringCommit, path: string, shouldBeMet: (path: string) => boolean): void {
    const { files, action } = stored.commit;
    const known = this.retirements.commits.find(({ sequence }) => sequence === stored.sequence);
    const hasSignpost = files.some((file) => {
      const signpost = parseSignpostPath(file.path);
      return signpost?.source === stored.source && signpost.sequence === stored.sequence && signpost.action === action;
    });
    if (!hasSignpost) this.fault(path, "records an erasure or a prune, but does not list its file under retirements/");
    for (const file of known?.commit.retirement.files ?? [])
      if (!this.met.has(file) && shouldBeMet(file.path))
        this.fault(
          file.path,
          `is recorded as removed in commit ${stored.sequence}, but was not in the archive at that time`,
        );
  }

  /** Why a replacement whose hash is right is still not what its commit says. Any other file has no such problem. */
  async problemWithReplacement(store: Store, entry: FileEntry): Promise<string | undefined> {
    if (!this.replacements.has(entry) || !entry.path.endsWith(".json")) return undefined;
    return problemWithResponses((await store.read(entry.path)) ?? Buffer.alloc(0), entry);
  }

  private fault(path: string, problem: string): void {
    this.faults.push({ path, problem, advice: ASK });
  }
}

function problemOf(listed: FileEntry, { sha256, by }: RetiredFile, { commit }: RetiringCommit): string | undefined {
  const date = parseRawPath(listed.path)?.date;
  if (!date) return "only files under raw/ may be removed";
  if (sha256 !== listed.sha256) return "with another hash than it was archived with";
  const { before } = commit.retirement;
  if (before && by) return "that prune also replaces it, which only an erasure may do";
  if (before) return date < before ? undefined : `that prune may only remove days before ${before}`;
  if (!by) return "that erasure puts no file in its place";
  const withoutHash = (path: string): string => path.replace(/-[0-9a-f]+\./, ".");
  if (withoutHash(by.path) !== withoutHash(listed.path))
    return "the file in its place is of another kind, day or commit";
  if (!listed.path.endsWith(".json")) return undefined;
  const isSame = by.responsesSha256 && by.responsesSha256 === (listed.responsesSha256 ?? by.responsesSha256);
  return isSame ? undefined : "the file in its place has other responses";
}

function problemWithResponses(bytes: Buffer, { responsesSha256, marked }: FileEntry): string | undefined {
  try {
    const responses = splitResponses(bytes);
    if (responsesHashOf(responses) !== responsesSha256)
      return "was written by an erasure, but changes, adds or drops a response without marking it as erased from";
    const found = responses.filter(({ response }) => response.replaces).length;
    return found === marked
      ? undefined
      : `has ${count(found, "response")} marked as erased from, but its erasure records ${marked ?? "no number"}`;
  } catch {
    return NOT_A_RAW_FILE;
  }
}
