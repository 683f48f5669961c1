import { NOTIFICATIONS } from "../archive/paths.ts";
import { explain } from "../base/errors.ts";
import type { ArchiveContext } from "../config/open-archive.ts";
import { surveyWithMixedFiles } from "./inventory.ts";
import { Pattern } from "./pattern.ts";
import { type Found, fileHolds, searchSource } from "./search.ts";

/**
 * Tells of each record, log line and other file in the archive and in landing/ that holds a text.
 * @returns what could not be searched.
 */
export async function find(
  context: ArchiveContext,
  { text, sources }: { text: string; sources?: string[] },
  onFound: (found: Found) => void | Promise<void>,
): Promise<string[]> {
  const pattern = new Pattern(text);
  const survey = await surveyWithMixedFiles(context, sources);
  const problems: string[] = [];
  for (const [source, present] of survey.sources) {
    const { damage, unreadable } = await searchSource(context, { source, present }, pattern, (found) => onFound(found));
    problems.push(...damage, ...unreadable);
  }
  const others = await searchOtherFiles(context, survey.foreign, sources, pattern);
  for (const found of others.found) await onFound(found);
  return [...problems, ...others.problems];
}

/** Files that belong to no ledger: those in landing/, notes of notifications, and any that someone put into the archive. */
export async function searchOtherFiles(
  { lake }: Pick<ArchiveContext, "lake">,
  foreign: string[],
  sources: string[] | undefined,
  pattern: Pattern,
): Promise<{ found: Found[]; problems: string[] }> {
  const [found, problems]: [Found[], string[]] = [[], []];
  const holds = (area: "archive" | "landing", path: string): Promise<boolean> =>
    fileHolds(lake[area], path, pattern, (problem) => problems.push(`${area}/${problem}`));
  for (const path of foreign) {
    const what = path.startsWith(`${NOTIFICATIONS}/`) ? "notification" : "foreign file";
    if (await holds("archive", path)) found.push({ source: "", what, path: `archive/${path}`, occurrences: 1 });
  }
  try {
    for (const { path } of await lake.landing.list("")) {
      const source = path.split("/")[1] ?? "";
      if ((!sources || sources.includes(source)) && (await holds("landing", path)))
        found.push({ source, what: "landed file", path: `landing/${path}`, occurrences: 1 });
    }
  } catch (error) {
    problems.push(`landing/ was not searched. ${explain(error)}`);
  }
  return { found, problems };
}
