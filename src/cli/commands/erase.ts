import { byteSize, count, digits } from "../../base/words.ts";
import { type Erased, erase as eraseText, prune as pruneDays, type Removal } from "../../commands/erase.ts";
import type { PrunePlan } from "../../erasure/prune.ts";
import type { HeldFile } from "../../erasure/retire.ts";
import type { Lake } from "../../lake/store.ts";
import { withProgress } from "../progress.ts";
import { type Command, open, tellProblems } from "../shared.ts";
import { plain, printJson, printLines } from "../terminal.ts";
import { textOf } from "./find.ts";

const PATHS_SHOWN = 20;
const PLURALS: Record<string, string> = { activity: "activities", "log's name": "logs' names" };

export const erase: Command<{ reason?: string; yes?: boolean }> = async (options, operand) => {
  const text = await textOf(operand);
  const { lake, result } = await withProgress(async (onProgress) => {
    const context = await open(options, onProgress);
    return { lake: context.lake, result: await eraseText(context, text, { ...options, sources: options.source }) };
  });
  const plans = result.sources.filter(({ holders }) => Object.keys(holders).length > 0);
  const lines = plans.flatMap((plan) => erasureLines(plan, result.done));
  if (plans.length === 0) lines.push("No record in the archive holds the text.");
  if (options.json) await printJson(result);
  else
    await printLines(
      ...[...lines, ...unreachableLines(result, lake), ...closingLines(result, lake, plans.length)].map(plain),
    );
  const hasForeignFile = result.done && result.otherFiles.some(({ what }) => what === "foreign file");
  return Math.max(exitCodeOf(result), Number(hasForeignFile));
};

export const prune: Command<{ olderThan?: string; reason?: string; yes?: boolean }> = async (options) => {
  const { lake, result } = await withProgress(async (onProgress) => {
    const context = await open(options, onProgress);
    return { lake: context.lake, result: await pruneDays(context, { ...options, sources: options.source }) };
  });
  const plans = result.sources.filter(({ files }) => files > 0);
  const lines = result.sources.flatMap((plan) => pruneLines(plan, result.done));
  const head = `${plans.length > 0 ? "Days" : "There is nothing to prune"} before ${result.before} (UTC)${plans.length > 0 ? ":" : "."}`;
  if (options.json) await printJson(result);
  else await printLines(...[head, ...lines, ...closingLines(result, lake, plans.length)].map(plain));
  return exitCodeOf(result);
};

function exitCodeOf({ sources, failures, held }: Removal<{ source: string; problems: string[] }>): number {
  const outcomes = sources.map(({ source, problems }) => ({
    source,
    problems,
    finished: true,
    exitCode: Math.min(1, problems.length),
  }));
  return Math.max(tellProblems([...outcomes, ...failures]), Math.min(1, held.length));
}

function recorded({ recordedIn }: { recordedIn: number[] }): string {
  return recordedIn.length > 0
    ? ` It is on record in ${recordedIn.length > 1 ? "commits" : "commit"} ${recordedIn.join(", ")}.`
    : "";
}

function erasureLines(plan: Erased["sources"][number], done: boolean): string[] {
  const { source, holders, occurrences, withinWords, unfitLines } = plan;
  const what = Object.entries(holders).map(([name, number]) => count(number, name, PLURALS[name]));
  const verb = !done
    ? "would erase"
    : plan.recordedIn.length > 0 || plan.problems.length === 0
      ? "erased"
      : "did not erase";
  return [
    `${source}: ${verb} the text from ${what.join(", ")}${occurrences > 0 ? ` (${count(occurrences, "time")} in ${count(plan.files, "file")})` : ""}.${recorded(plan)}`,
    withinWords > 0 &&
      `  ${count(withinWords, "time")}, the text is part of a longer word or number, which may be someone else's.`,
    unfitLines > 0 && `  ${count(unfitLines, "line")} then no longer fit their format, and move to rejected_lines.`,
  ].filter((line) => line !== false);
}

function pruneLines(plan: Removal<PrunePlan>["sources"][number], done: boolean): string[] {
  const { source, files, bytes, firstDay, lastDay, kept } = plan;
  const verb = !done ? "would prune" : plan.recordedIn.length > 0 ? "pruned" : "did not prune";
  const staying = [
    kept.runs > 0 && `${digits(kept.runs)} with runs that went on after that day`,
    kept.logs > 0 && `${digits(kept.logs)} of logs that have grown since`,
    kept.definitions > 0 && `${digits(kept.definitions)} of definitions`,
  ].filter(Boolean);
  return [
    files > 0 &&
      `${source}: ${verb} ${count(files, "file")} (${byteSize(bytes)}) from ${firstDay} to ${lastDay}, with their rows.${recorded(plan)}`,
    staying.length > 0 && `${source}: some older files stay: ${staying.join(", ")}.`,
  ].filter((line) => line !== false);
}

function listed(lines: string[]): string[] {
  const more = lines.length - PATHS_SHOWN;
  return [...lines.slice(0, PATHS_SHOWN), ...(more > 0 ? [`and ${digits(more)} more, which --json lists`] : [])].map(
    (line) => `    ${line}`,
  );
}

function unreachableLines({ sources, otherFiles, notSearched }: Erased, lake: Lake): string[] {
  const pathsOf = (kind: string): string[] => otherFiles.flatMap(({ what, path }) => (what === kind ? path : []));
  const [landed, foreign] = [pathsOf("landed file"), pathsOf("foreign file")];
  const commits = [...sources.flatMap((plan) => plan.commits), ...pathsOf("notification")];
  const section = (title: string, paths: string[]): string[] =>
    paths.length > 0 ? [`  ${title}`, ...listed(paths)] : [];
  return [
    "",
    "What an erasure cannot reach:",
    ...section("landing/, where these files hold the text. Delete them yourself:", landed),
    ...(landed.length > 0 ? [] : [`  ${notSearched[0] ?? "landing/, where no file holds the text now."}`]),
    ...section("These files, which runledger did not write. Delete them yourself:", foreign),
    ...section("These commits and notes, which hold the text in a name or a message and can never change:", commits),
    lake.tables.localFolder
      ? "  Backups and snapshots of the lake's folder."
      : "  Soft-deleted blobs in archive and tables, until the account's soft delete period is over.",
    "  Bundles already exported, notifications already sent, and what Power BI has imported, until its next refresh.",
    ...(sources.some(({ holders }) => holders["log line"])
      ? [
          "  The logs on your servers. New lines that have the text are archived with it, and so is a copy in another form.",
        ]
      : []),
    '  The service\'s own history. A new run that has the text is archived with it, unless "omit" leaves it out.',
  ];
}

function closingLines({ done, retiredFiles, held }: Removal<object>, lake: Lake, plans: number): string[] {
  if (held.length > 0) return ["", ...heldLines(held, lake)];
  if (done) return retiredFiles > 0 ? ["", `Deleted ${count(retiredFiles, "retired file")}.`] : [];
  const waiting =
    retiredFiles > 0 ? [`An earlier erasure or prune has left ${count(retiredFiles, "file")} to delete.`] : [];
  return plans + retiredFiles > 0
    ? ["", ...waiting, "Nothing was changed. Add --yes to do this, which cannot be undone."]
    : [];
}

function heldLines(held: HeldFile[], { location }: Lake): string[] {
  const container = `--account-name ${/^https:\/\/([a-z0-9]+)\./.exec(location)?.[1] ?? "LAKE"} --container-name archive`;
  const until = ({ by, createdAt, until: end }: HeldFile): string => {
    if (by === "legal hold") return "until the legal hold is cleared";
    return end
      ? `until ${end.slice(0, 10)}`
      : `until the policy's days have passed since ${createdAt?.slice(0, 10) ?? "it was written"}`;
  };
  const advice = {
    policy: [
      "An administrator can see the immutability policy, and its number of days, with:",
      `    az storage container immutability-policy show ${container}`,
      'An unlocked policy can be removed for a moment with "delete" in place of "show", and set again with "create".',
      "A locked one cannot be shortened, so the files stay until then. If the data is a secret, rotate it now.",
    ],
    "legal hold": [
      "An administrator can clear the legal hold, once its reason is over:",
      `    az storage container legal-hold clear ${container} --tags TAG`,
    ],
  };
  return [
    `Not finished: storage refused to delete ${count(held.length, "file")}. The tables no longer have the data, but these still do:`,
    ...listed(held.map((file) => `${file.path}, ${until(file)}`)),
    ...[...new Set(held.map(({ by }) => by))].flatMap((by) => advice[by]),
    "Then run this command again to finish.",
  ];
}
