import { Option } from "commander";
import { json, period, pipeline, source } from "../options.ts";
import type { CommandSpec } from "./command-spec.ts";

export const PROVE: CommandSpec[] = [
  {
    usage: "verify",
    summary: "check that nothing in the archive was changed, and list its gaps",
    options: [
      new Option(
        "--receipt <file>",
        "also check that the archive still holds everything that it held when this receipt was made",
      ),
      new Option("--tables", "also compare every row of the tables with the archive"),
      ...period(),
      source(),
      json(),
    ],
    examples: ["verify", "verify --receipt receipt.sha256 --tables", "verify --from 2026-10-01 --to 2026-12-31"],
    more: 'It exits with 1 if a file is missing or was changed. A gap is a period for which the archive may lack runs, and leaves the exit code at 0. A receipt comes from "runledger receipt".',
    load: async () => (await import("../commands/verify.ts")).verify,
  },
  {
    usage: "receipt",
    summary: "print hashes to keep, to show later that the archive is unchanged",
    options: [source(), json()],
    examples: ["receipt > receipt.sha256"],
    more: 'Keep the receipt where those who can write to the lake cannot change it. "runledger verify --receipt FILE" checks it.',
    load: async () => (await import("../commands/receipt.ts")).receipt,
  },
  {
    usage: "export <folder>",
    summary: "write evidence that an auditor can check without runledger",
    options: [
      source("searched"),
      ...period(),
      pipeline(),
      new Option("--no-raw", "leave out the raw files, which can hold secrets and other runs or records"),
      json(),
    ],
    examples: [
      "export q4 --source sales --from 2026-10-01 --to 2026-12-31 --timezone Europe/Oslo",
      "export q4-prod --label env=prod --from 2026-10-01 --to 2026-12-31",
      "export nightly --source sales --pipeline nightly_load --no-raw",
    ],
    load: async () => (await import("../commands/export.ts")).exportEvidence,
  },
  {
    usage: "repair",
    summary: "let collecting go on past a damaged last commit",
    options: [source(), new Option("--yes", "write the repair; without this, only show it")],
    examples: ["repair --source sales", "repair --source sales --yes"],
    more: 'A commit is one entry in the ledger, which lists the archive\'s files. Use this only when "runledger verify" advises it.',
    load: async () => (await import("../commands/repair.ts")).repair,
  },
];
