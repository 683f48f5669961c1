import { Command, CommanderError, Help } from "commander";
import { messageOf, RunledgerError } from "../base/errors.ts";
import { packageVersion } from "../base/package-file.ts";
import { CATALOGUE, PARENTS } from "./catalogue/index.ts";
import { SourceOption } from "./options.ts";
import type { CommonOptions } from "./shared.ts";
import { printJson, tell } from "./terminal.ts";

const EPILOGUE = `
Start with "runledger demo". "runledger COMMAND --help" has examples.

A source is one factory, workspace or set of server logs. The lake is the folder
or storage account that holds the archive (what Azure answered, unaltered) and
the tables that are made from it. To publish is to update those tables. Nothing
is ever published to a factory. docs/glossary.md explains the other words.

Exit codes: 0 fine; 1 found a problem, such as damage or a failed source;
2 bad usage, configuration or input; 3 could not reach the lake.`;

function program(onExit: (code: number) => void): Command {
  const root = new Command("runledger")
    .description("Keeps the run history of Data Factory, Synapse and Fabric for years, unaltered, in your own lake.")
    .option("--config <file>", "the configuration file (default: ./runledger.json)")
    .option("--lake <folder|url>", "use this lake instead of the configured one")
    .version(packageVersion())
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    .helpCommand(false)
    .addHelpText("after", EPILOGUE)
    .exitOverride();
  for (const [group, entries] of Object.entries(CATALOGUE)) {
    for (const { usage, summary, options, examples, more, load } of entries) {
      const [first = "", ...rest] = usage.split(" ");
      const about = PARENTS[first];
      const parent =
        about &&
        (root.commands.find((known) => known.name() === first) ??
          root.command(first).description(about).helpGroup(group));
      const command = (parent ? parent.command(rest.join(" ")) : root.command(usage).helpGroup(group)).description(
        summary,
      );
      for (const option of options) command.addOption(option);
      const shown = examples.map((example) => `  runledger ${example}`).join("\n");
      command.addHelpText("after", () => `\nExamples:\n${shown}${more ? `\n\n${wrapped(more)}` : ""}`);
      command.action(async () => {
        const given = command.optsWithGlobals<CommonOptions>();
        const among = options.find((option) => option instanceof SourceOption)?.among;
        if (given.label && among && among !== "searched")
          given.source = await (await import("./by-label.ts")).sourcesByLabel(given, among);
        onExit(await (await load())(given as never, ...command.args));
      });
    }
  }
  return root;
}

/** Runs one command line, and returns its exit code. */
export async function run(args: string[]): Promise<number> {
  let exitCode = 0;
  try {
    await program((code) => {
      exitCode = code;
    }).parseAsync(args, { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) {
      // Commander has printed its message, or the help.
      if (error.exitCode) await printErrorJson(args, "USAGE", error.message.replace(/^error: /, ""));
      return error.exitCode && 2;
    }
    if (error instanceof RunledgerError) {
      tell([error.message, error.hint ?? []].flat().join("\n"));
      await printErrorJson(args, error.code, error.message, error.hint);
      return error.exitCode;
    }
    await printErrorJson(args, "UNEXPECTED", messageOf(error));
    throw error;
  }
}

/** A program that asked for JSON gets JSON, also when the command fails. */
async function printErrorJson(args: string[], code: string, message: string, hint?: string): Promise<void> {
  const wantsJson = args.some(
    (arg, at) => ["--json", "--format=json"].includes(arg) || (arg === "--format" && args[at + 1] === "json"),
  );
  if (wantsJson) await printJson({ error: { code, message, hint } });
}

/** Indented lines are examples, and stay whole. */
function wrapped(text: string): string {
  return text.replace(/^\S.*/gm, (line) => new Help().boxWrap(line, process.stdout.columns || 80));
}
