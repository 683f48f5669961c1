import { relative } from "node:path";
import { RunledgerError } from "../../base/errors.ts";
import { localTimes } from "../../base/period.ts";
import { byteSize, count, digits } from "../../base/words.ts";
import type { ImportScope } from "../../commands/library-types.ts";
import { isUrl } from "../../config/file.ts";
import type { ImportedFile, ImportedRuns, ImportOptions } from "../../intake/imported.ts";
import { type GridColumn, grid } from "../grid.ts";
import { withProgress } from "../progress.ts";
import { type Command, oneSource, openLibrary, tellProblems } from "../shared.ts";
import { printJson, printLines, tell, terminalWidth } from "../terminal.ts";

const FILES_SHOWN = 40;

type Row = Omit<ImportedFile, "outcome"> & { outcome?: string };

export const importFiles: Command<ImportOptions & Omit<ImportScope, "source">> = async (options, ...paths) => {
  if (paths.length === 0 && options.logAnalytics === undefined)
    throw new RunledgerError("USAGE", "Name the paths to import, a storage account's URL, or --log-analytics.");
  const source = oneSource(options);
  const { format, encoding, dateOrder, timezone, server, dryRun, logAnalytics, endpoint } = options;
  const { files, runs, published } = await withProgress(async (onProgress) =>
    (await openLibrary(options, onProgress)).import(paths, {
      source,
      format,
      encoding,
      dateOrder,
      timezone,
      server,
      dryRun,
      logAnalytics,
      endpoint,
    }),
  );

  const good = files.filter(({ problem, outcome }) => !problem && outcome !== "skipped");
  const distinct = [...new Map(good.map((each) => [each.file ?? each.name, each])).values()];
  const counted = files.some(({ records }) => records) ? "records" : "lines";
  const names = [...new Set(files.flatMap((file) => Object.keys(file[counted] ?? {})))];
  const totals = Object.fromEntries(
    names.map((name) => [name, distinct.reduce((sum, file) => sum + (file[counted]?.[name] ?? 0), 0)]),
  );
  const total = { [counted]: totals, newBytes: good.reduce((sum, file) => sum + file.newBytes, 0) };
  if (options.json) await printJson({ files, runs, ...total });
  else if (good.length > 0)
    await printLines(...table(good, { name: `${count(good.length, "file")} in all`, ...total }, names));
  if (!options.json && (dryRun || runs.some(({ resourceId }) => resourceId)))
    await printLines(...(good.length > 0 ? [""] : []), ...runsTable(runs, localTimes(timezone)));

  if (files.length === 0) tell("Nothing is new since the last import.");
  tellRefusals(files);
  for (const { name, warning } of files) if (warning) tell(`${shortName(name)}: ${warning}.`);
  const leftOut = runs.filter((each) => !each.source);
  for (const { resourceId } of leftOut)
    tell(`No source has the resource id ${resourceId}, so its records are left out.`);
  if (leftOut.length > 0)
    tell(
      'Add a source to the configuration, or name a new one with --source, and import again. For a factory that has moved, add that id to its source\'s "formerly".',
    );
  if (dryRun) tell("This was a dry run: nothing was written.");
  if (totals.rejected)
    tell(`${count(totals.rejected, "line")} could not be read. "runledger query rejected_lines" says why.`);
  return Math.max(tellProblems(published), leftOut.length > 0 || files.some(({ problem }) => problem) ? 2 : 0);
};

/** A folder can hold thousands of files with the same problem. */
function tellRefusals(files: ImportedFile[]): void {
  const counts = new Map<string, number>();
  for (const { name, problem } of files) {
    if (!problem) continue;
    counts.set(problem, (counts.get(problem) ?? 0) + 1);
    if ((counts.get(problem) ?? 0) <= FILES_SHOWN) tell(`${shortName(name)}: ${problem}.`);
  }
  for (const [problem, all] of counts)
    if (all > FILES_SHOWN) tell(`Each of ${count(all - FILES_SHOWN, "more file")}, which --json lists: ${problem}.`);
}

function runsTable(runs: ImportedRuns[], local: (time: string) => string): string[] {
  const columns: GridColumn<ImportedRuns>[] = [
    { title: "Source", text: ({ source }) => source ?? "(left out)", least: 12 },
    { title: "Resource", text: ({ resourceId = "" }) => resourceId.split("/").slice(-2).join("/"), least: 12 },
    { title: "First run", text: ({ from }) => (from ? local(from) : "") },
    { title: "Last run", text: ({ to }) => (to ? local(to) : "") },
    {
      title: "Records",
      right: true,
      text: ({ records }) => digits(Object.values(records).reduce((sum, each) => sum + each, 0)),
    },
  ];
  return runs.length > 0 ? grid(columns, runs, terminalWidth(200)) : [];
}

function shortName(path: string): string {
  const short = relative(".", path);
  return short.startsWith("..") || isUrl(path) ? path : short;
}

function table(files: Row[], total: Row, counts: string[]): string[] {
  const width = terminalWidth(200);
  // The end of a path says most.
  const name = (row: Row): string =>
    shortName(row.name).replace(new RegExp(`^.{2,}(.{${Math.max(16, width - 76)}})$`), "…$1");
  const columns: GridColumn<Row>[] = [
    { title: "File", text: name, least: 17 },
    { title: "Result", text: ({ outcome }) => outcome ?? "" },
    { title: "Archived", right: true, text: ({ newBytes }) => byteSize(newBytes), optional: 1 },
    ...counts.map((kind) => ({
      title: kind
        .replace("_runs", " records")
        .replace("_", " ")
        .replace(/^./, (first) => first.toUpperCase()),
      right: true,
      text: ({ lines, records }: Row) => digits((lines ?? records)?.[kind] ?? 0),
    })),
  ];
  return grid(columns, files.length === 1 ? files : [...(files.length > FILES_SHOWN ? [] : files), total], width);
}
