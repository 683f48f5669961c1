import { buffer } from "node:stream/consumers";
import { decodeText } from "../../base/text-file.ts";
import { count } from "../../base/words.ts";
import type { Found } from "../../erasure/search.ts";
import { startSifting } from "../../erasure/sift.ts";
import { withProgress } from "../progress.ts";
import type { Command } from "../shared.ts";
import { plain, print, printLines, styled, tell, withControlsEscaped } from "../terminal.ts";

/** The operand, or for "-" what standard input has before its last line end. */
export async function textOf(operand: string): Promise<string> {
  if (operand !== "-") return operand;
  if (process.stdin.isTTY) tell("Type the text, then Enter, and then Ctrl+D (on Windows, Ctrl+Z and Enter).");
  return decodeText(await buffer(process.stdin)).replace(/[\r\n]+$/, "");
}

/** Each result is printed as it is found, so that memory does not grow with their number. */
export const find: Command = async (options, operand) => {
  const text = await textOf(operand);
  startSifting();
  const [{ openArchive }, { find: findText }] = await Promise.all([
    import("../../config/open-archive.ts"),
    import("../../erasure/find.ts"),
  ]);
  let total = 0;
  const show = (found: Found): Promise<void> =>
    options.json
      ? print(`${total++ === 0 ? "[" : ","}\n  ${withControlsEscaped(JSON.stringify(found))}`)
      : printLines(lineOf(found)).then(() => void total++);
  const problems = await withProgress(async (onProgress) =>
    findText(
      await openArchive(options, process.stdout.isTTY ? undefined : onProgress),
      { text, sources: options.source },
      show,
    ),
  );
  if (options.json) await printLines(total === 0 ? "[]" : "\n]");
  else await printLines(total === 0 ? "The text was not found." : `The text is in ${count(total, "place")}.`);
  for (const problem of problems) tell(`Not all could be searched: ${problem}`);
  return Math.min(1, problems.length);
};

function lineOf({ source, what, id, name, runId, where, path, response }: Found): string {
  const isLog = what === "log line";
  const words = [what, !isLog && id, name && (isLog ? name : `(${name})`), runId && `of run ${runId}`];
  const head = `${source ? `${source}: ` : ""}${words.filter(Boolean).join(" ")}${where ? `: ${where}` : ""}`;
  return `${plain(head)}\n  ${styled("dim", plain(response === undefined ? path : `${path}, response ${response}`))}`;
}
