// Ways to hide a change behind an erasure. The erasure is the newest commit, so its forger can make every hash fit.
import { createHash } from "node:crypto";
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { commitPath } from "../../src/archive/paths.ts";
import { responsesHashOf, splitResponses } from "../../src/archive/raw-file.ts";
import { DAY, HOUR } from "../../src/base/time.ts";
import { erasureWorld, KARI, runOf } from "./erasure.ts";
import { T0 } from "./world.ts";

const sha256 = (bytes: string | Buffer) => createHash("sha256").update(bytes).digest("hex");

/** A prune, and then an erasure of one of the three responses of a file of activities. `receipt` is from before both. */
export async function prunedAndErased() {
  const w = erasureWorld({ settings: { definitions: false } as object });
  const people = ["ann@example.com", KARI, "bøb@example.com"];
  const runs = people.map((email, at) => runOf(`run-${at}`, email, T0 - 3 * HOUR, T0 - 2 * HOUR));
  w.adf().add({ runs: [...runs, runOf("old", "old@example.com", T0 - 20 * DAY, T0 - 20 * DAY + HOUR)] });
  await w.collect();
  const head = await (await w.context()).archive.head("sales");
  const receipt = `${head?.sha256}  ${commitPath("sales", Number(head?.sequence))}\n`;
  await w.prune("10d");
  const [{ recordedIn }] = (await w.erase(KARI)).sources;
  return { w, receipt, sequence: recordedIn[0] };
}

export function forger(archive: string, sequence: number) {
  const path = join(archive, commitPath("sales", sequence));
  const commit = JSON.parse(readFileSync(path, "utf8"));
  const retired = commit.retirement.files.find((file) => file.path.includes("activity_runs"));
  const rewrite = (change: (text: string) => string) => {
    const file = join(archive, retired.by.path);
    const bytes = Buffer.from(change(readFileSync(file, "utf8")));
    writeFileSync(file, bytes);
    Object.assign(retired.by, { sha256: sha256(bytes), size: bytes.length });
    return bytes;
  };
  const remove = (relative: string) => rmSync(join(archive, relative));
  const rename = (entry: { path: string }, to: string) => {
    renameSync(join(archive, entry.path), join(archive, to));
    entry.path = to;
  };
  return { commit, retired, rewrite, remove, rename, save: () => writeFileSync(path, JSON.stringify(commit)) };
}

const ofAnn = (text: string) =>
  String(splitResponses(Buffer.from(text)).find(({ bytes }) => bytes.includes("ann@"))?.bytes);

/** Changes a body, and its hash with it. */
const alter = (text: string) =>
  text.replace(ofAnn(text), (response) =>
    response.replace(/"bodySha256":"\w+","body":(.*)\}$/s, (_, body) => {
      const changed = body.replaceAll("ann@", "eve@");
      return `"bodySha256":"${sha256(changed)}","body":${changed}}`;
    }),
  );

export const FORGERIES: [name: string, forge: (tools: ReturnType<typeof forger>) => unknown][] = [
  ["a deleted replacement", ({ remove, retired }) => remove(retired.by.path)],
  ["an altered response without a mark", ({ rewrite }) => rewrite(alter)],
  [
    "an altered time of a response",
    ({ rewrite }) => rewrite((text) => text.replace(ofAnn(text), (line) => line.replace('"2026', '"2025'))),
  ],
  [
    "a dropped response",
    ({ rewrite }) => rewrite((text) => text.replace(`${ofAnn(text)},\n`, "").replace(`,\n${ofAnn(text)}`, "")),
  ],
  ["something after the responses", ({ rewrite }) => rewrite((text) => `${text}{}`)],
  [
    "an altered response with a new hash over all",
    ({ rewrite, retired }) => {
      const responsesSha256 = responsesHashOf(splitResponses(rewrite(alter)));
      Object.assign(retired.by, { responsesSha256 });
    },
  ],
  [
    "a mark that the commit does not count",
    ({ rewrite }) =>
      rewrite((text) =>
        text.replace(ofAnn(text), (line) => line.replace('"bodyLength"', `"replaces":"${sha256(line)}","bodyLength"`)),
      ),
  ],
  [
    "a file that is retired without a replacement",
    ({ retired, remove }) => {
      remove(retired.by.path);
      retired.by = undefined;
    },
  ],
  [
    "a prune of a file of a later day",
    ({ commit, retired, remove }) => {
      remove(retired.by.path);
      retired.by = undefined;
      Object.assign(commit, { action: "prune", retirement: { ...commit.retirement, before: "2026-10-04" } });
    },
  ],
  [
    "an erasure that poses as a prune",
    ({ commit, rename }) => {
      Object.assign(commit, { action: "prune", retirement: { ...commit.retirement, before: "2026-10-04" } });
      rename(commit.files[0], commit.files[0].path.replace("-erase-", "-prune-"));
    },
  ],
  ["a file that is retired twice", ({ commit, retired }) => commit.retirement.files.push(retired)],
  [
    "a deletion that the erasure leaves out",
    ({ commit, retired }) => commit.retirement.files.splice(commit.retirement.files.indexOf(retired), 1),
  ],
  ["an erasure that calls time pruned", ({ commit }) => Object.assign(commit.retirement, { before: "2026-10-10" })],
  ["an erasure that hides a log", ({ commit }) => Object.assign(commit.retirement, { logFiles: ["0123456789abcdef"] })],
  ["an erasure without a reason", ({ commit }) => Object.assign(commit.retirement, { reason: undefined })],
  ["an erasure without a signpost", ({ commit }) => Object.assign(commit, { files: [] })],
  [
    "a retired file that was never listed",
    ({ commit, retired }) => commit.retirement.files.push({ ...retired, path: retired.path.replace(/-\w+\./, "-00.") }),
  ],
];
