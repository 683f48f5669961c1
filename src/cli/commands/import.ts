import { relative } from "node:path";
import type { LogSettings } from "../../app/config-logs.ts";
import { type ImportedFile, importLogs } from "../../app/import.ts";
import { checkTimezone } from "../../app/period.ts";
import { RunledgerError } from "../../base/errors.ts";
import { byteSize, count, digits } from "../../base/words.ts";
import { type GridColumn, grid } from "../grid.ts";
import { withProgress } from "../progress.ts";
import { type Command, open, tellProblems } from "../shared.ts";
import { printJson, printLines, tell, terminalWidth } from "../terminal.ts";

const FILES_SHOWN = 40;
const COUNTS = ["records", "continuations", "directives", "blanks", "rejected"] as const;

export const importFiles: Command<LogSettings & { server?: string }> = async (options, ...paths) => {
  const [source = "", another] = options.source ?? [];
  if (another) throw new RunledgerError("USAGE", "An import goes into one source.");
  const { format, encoding, dateOrder, server } = options;
  const timezone = options.timezone && checkTimezone(options.timezone);
  const { files, published } = await withProgress(async (onProgress) =>
    importLogs(await open(options, onProgress), source, paths, { format, encoding, dateOrder, timezone, server }),
  );

  const good = files.filter(({ problem }) => !problem);
  // A file that was named twice, such as packed and unpacked, counts once.
  const distinct = [...new Map(good.map((file) => [file.file, file])).values()];
  const lines = Object.fromEntries(
    COUNTS.map((name) => [name, distinct.reduce((sum, file) => sum + (file.lines?.[name] ?? 0), 0)]),
  ) as NonNullable<ImportedFile["lines"]>;
  const newBytes = good.reduce((sum, file) => sum + file.newBytes, 0);
  if (options.json) await printJson({ files, lines, newBytes });
  else if (good.length > 0)
    await printLines(...table(good, { name: `${count(good.length, "file")} in all`, lines, newBytes }));

  for (const { name, problem } of files.filter((file) => file.problem)) tell(`${shortName(name)}: ${problem}.`);
  if (lines.rejected > 0)
    tell(`${count(lines.rejected, "line")} could not be read. "runledger query rejected_lines" says why.`);
  return Math.max(tellProblems(published), good.length < files.length ? 2 : 0);
};

function shortName(path: string): string {
  const short = relative(".", path);
  return short.startsWith("..") ? path : short;
}

type Row = Pick<ImportedFile, "name" | "lines" | "newBytes"> & { outcome?: string };

function table(files: Row[], total: Row): string[] {
  const width = terminalWidth(200);
  // The end of a path says most.
  const name = (row: Row): string =>
    shortName(row.name).replace(new RegExp(`^.{2,}(.{${Math.max(16, width - 76)}})$`), "…$1");
  const columns: GridColumn<Row>[] = [
    { title: "File", text: name, least: 17 },
    { title: "Result", text: ({ outcome }) => outcome ?? "" },
    { title: "Archived", right: true, text: ({ newBytes }) => byteSize(newBytes), optional: 1 },
    ...COUNTS.map((kind) => ({
      title: kind.replace(/^./, (first) => first.toUpperCase()),
      right: true,
      text: ({ lines }: Row) => digits(lines?.[kind] ?? 0),
    })),
  ];
  return grid(columns, files.length === 1 ? files : [...(files.length > FILES_SHOWN ? [] : files), total], width);
}
