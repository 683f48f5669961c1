import { existsSync } from "node:fs";
import { relative } from "node:path";
import { count } from "../../base/words.ts";
import { openContext } from "../../config/context.ts";
import { CONFIG_FILE } from "../../config/file.ts";
import { parseConfig } from "../../config/load.ts";
import { idSettingOf } from "../../services/lookup.ts";
import { init as initialise } from "../../setup/init.ts";
import { type Command, open, tellProblems } from "../shared.ts";
import { plain, printJson, printLines, tell } from "../terminal.ts";

export const init: Command<{ subscription: string[]; endpoint?: string }> = async (options) => {
  const file = options.config ?? CONFIG_FILE;
  const context = await (existsSync(file) ? open(options) : openContext(parseConfig("{}", file)));
  const { added, moved, turnedOnActivityLog, notes, outcomes, parametersFile } = await initialise(
    context,
    file,
    options.subscription,
    options.endpoint,
  );
  if (options.json) await printJson({ added, moved, parametersFile });
  else {
    await printLines(
      ...added.map((source) => plain(`${source.name}: ${idSettingOf(source)}`)),
      ...moved.map((name) => `${name} has moved. It has its new id now, and the old one under "formerly".`),
      added.length > 0
        ? `Added ${count(added.length, "source")} to ${file}. A source keeps its name once it is in an archive, so rename or remove any now.`
        : "Found nothing to add.",
      ...(parametersFile
        ? [
            `Wrote ${relative(".", parametersFile)}.`,
            'Next: "azd up" to deploy, or "runledger doctor" and "runledger sync" to collect on this machine.',
          ]
        : []),
    );
  }
  if (turnedOnActivityLog)
    tell(
      `${file} now has "activityLog": true, to show who started and changed what. That stores people's names and network addresses in the archive. If it should not, set it to false before the first sync.`,
    );
  for (const note of notes) tell(note);
  return tellProblems(outcomes);
};
