// Every command with its options and examples. A command's code is loaded only when it runs.
import { Option } from "commander";
import {
  database,
  json,
  list,
  period,
  pipeline,
  readers,
  repeatable,
  source,
  sqlServer,
  timezone,
  wholeNumber,
} from "./options.ts";
import type { Command } from "./shared.ts";

export interface Entry {
  /** The name, followed by its operands. */
  usage: string;
  summary: string;
  options: Option[];
  examples: string[];
  /** More help, below the examples. */
  more?: string;
  load(): Promise<Command<never>>;
}

const CONFIG_EXAMPLE = `runledger.json:
  { "lake": "./lake",
    "sources": [
      { "name": "sales", "type": "adf",
        "resourceId": "/subscriptions/ID/resourceGroups/GROUP/providers/Microsoft.DataFactory/factories/sales" },
      { "name": "dw", "type": "synapse", "endpoint": "https://dw.dev.azuresynapse.net" } ] }`;

/** Commands that only group others. */
export const PARENTS: Record<string, string> = { sql: "put the views on Synapse serverless SQL or Fabric" };

export const CATALOGUE: Record<string, Entry[]> = {
  "Collect:": [
    {
      usage: "demo",
      summary: "the whole job against a simulator, into ./demo-lake",
      options: [json()],
      examples: ["demo", "demo --lake /tmp/lake"],
      load: async () => (await import("./commands/demo.ts")).demo,
    },
    {
      usage: "sync",
      summary: "archive all that is new at the sources, then publish",
      options: [source(), json()],
      examples: ["sync", "sync --source sales --config prod.json"],
      more: `${CONFIG_EXAMPLE}\n\nSign in first with "az login". Stopping a sync is safe: the next one goes on from there.`,
      load: async () => (await import("./commands/sync.ts")).sync,
    },
    {
      usage: "reconcile",
      summary: "ask again about recent days and archive what differs",
      options: [wholeNumber("--days <n>", "how many days back to compare", 45).default(3), source(), json()],
      examples: ["reconcile", "reconcile --days 45 --source sales"],
      load: async () => (await import("./commands/sync.ts")).reconcile,
    },
    {
      usage: "import <paths...>",
      summary: "archive log files, folders or wildcards, then publish",
      options: [
        list("--source <name>", "the source to put them in; a new name makes a new one").makeOptionMandatory(),
        new Option("--format <name>", "w3c, php, windows or one of your own (default: recognised)"),
        new Option("--timezone <zone>", "the zone of times that name none, such as Europe/Oslo"),
        new Option("--date-order <order>", "for dates that could be either").choices(["dmy", "mdy"]),
        new Option("--server <name>", "the server (default: from a path such as Logs/<server>/IIS)"),
        new Option("--encoding <name>", "such as windows-1252 (default: detected)"),
        json(),
      ],
      examples: [
        "import Logs --source web",
        'import "php_errors.log*" --source shop --server web1',
        "import System.csv --source hosts --timezone Europe/Oslo --date-order dmy",
      ],
      more: "Importing again is safe: it adds only what is new, and corrects the options.",
      load: async () => (await import("./commands/import.ts")).importFiles,
    },
    {
      usage: "rebuild",
      summary: "make the tables again from the archive",
      options: [source(), json()],
      examples: ["rebuild", "rebuild --source sales"],
      load: async () => (await import("./commands/rebuild.ts")).rebuild,
    },
  ],
  "Set up:": [
    {
      usage: "init",
      summary: "find factories and workspaces, and write the configuration",
      options: [
        new Option("--subscription <ids...>", "the subscriptions to search").makeOptionMandatory(),
        new Option(
          "--endpoint <url>",
          "Resource Manager in a sovereign cloud, such as https://management.usgovcloudapi.net",
        ),
        json(),
      ],
      examples: ["init --subscription 00000000-0000-0000-0000-000000000001 00000000-0000-0000-0000-000000000002"],
      more: "It writes runledger.json and infra/main.bicepparam. Run it again to add factories that are new.",
      load: async () => (await import("./commands/init.ts")).init,
    },
    {
      usage: "doctor",
      summary: "try every call, and say how to fix those that fail",
      options: [
        new Option("--grants", "print a script with which an administrator grants the roles"),
        new Option(
          "--principal <id>",
          "with --grants: let this object id read the sources, in place of the deployed app",
        ),
        source(),
        json(),
      ],
      examples: ["doctor", "doctor --grants > grants.sh"],
      load: async () => (await import("./commands/doctor.ts")).doctor,
    },
    {
      usage: "setup [result]",
      summary: "finish a deployment: Synapse roles and the SQL views",
      options: [],
      examples: ["setup result.json"],
      more: 'The result is what "az deployment sub create" printed. "azd up" runs this by itself.',
      load: async () => (await import("./commands/setup.ts")).setup,
    },
  ],
  "Read:": [
    {
      usage: "status",
      summary: "what is covered, pending, unconfirmed and lost",
      options: [source(), timezone(), json()],
      examples: ["status", "status --json"],
      load: async () => (await import("./commands/status.ts")).status,
    },
    {
      usage: "runs",
      summary: "Monitor's grid of pipeline runs, newest first",
      options: [
        ...period(),
        list("--status <status>", "Succeeded, Failed, Cancelled, InProgress or Queued; commas for several"),
        pipeline(),
        repeatable("--annotation <text>", "only runs with this annotation; repeatable"),
        repeatable("--trigger <name>", "only runs that this trigger started, or Manual; repeatable"),
        repeatable("--parameter <name=value>", "only runs with this parameter value; repeatable"),
        new Option("--latest", "leave out runs that a rerun has replaced"),
        source(),
        wholeNumber("--limit <n>", "at most this many (default: 40 in a table, otherwise all)"),
        new Option("--format <format>", "how to print them").choices(["table", "json", "csv"]).default("table"),
        json(),
      ],
      examples: [
        "runs --status Failed --from 7d",
        'runs --pipeline "nightly*" --latest',
        "runs --from 2026-10-01 --to 2026-12-31 --parameter table=orders --format csv",
      ],
      load: async () => (await import("./commands/runs.ts")).runs,
    },
    {
      usage: "show <id>",
      summary: "one run with its activities, or its exact bytes",
      options: [
        new Option("--raw", "print the service's responses, unaltered and so unmasked, with a line break between them"),
        new Option("--no-activities", "only the run itself"),
        source(),
        timezone(),
        json(),
      ],
      examples: ["show 6420602e", "show 6420602e --raw --no-activities > response.json"],
      more: "The id is that of a pipeline run, an activity run, a trigger run or a log file, or its first six or more characters.",
      load: async () => (await import("./commands/show.ts")).show,
    },
    {
      usage: "query [query] [value]",
      summary: "a ready question, a view, SQL, or a .sql file",
      options: [
        new Option("--format <format>", "how to write the result (default: by the file's extension, or table)").choices(
          ["table", "json", "csv", "parquet"],
        ),
        new Option("--output <file>", "write to this file"),
        ...period(),
        source(),
        new Option("--engine <engine>", "where to run it").choices(["duckdb", "synapse"]).default("duckdb"),
        ...sqlServer(),
        json(),
      ],
      examples: [
        "query",
        "query what-failed nightly_load --from 30d",
        'query "select status, count(*) as runs from pipeline_runs group by status"',
        'query "describe activity_runs"',
        "query report.sql --output report.csv",
      ],
      more: "Without a query it lists the questions and views. A value, --from, --to and --source narrow a question.",
      load: async () => (await import("./commands/query.ts")).query,
    },
  ],
  "Share:": [
    {
      usage: "sql print",
      summary: "print the T-SQL that creates the views",
      options: [
        new Option("--engine <engine>", "serverless SQL, or a Fabric Warehouse")
          .choices(["synapse", "fabric"])
          .default("synapse"),
        database(),
        readers(),
      ],
      examples: ["sql print > views.sql", "sql print --engine fabric --lake https://acme.dfs.core.windows.net"],
      load: async () => (await import("./commands/sql.ts")).sqlPrint,
    },
    {
      usage: "sql prepare",
      summary: "give each empty table a file, which a printed script's views need",
      options: [],
      examples: ["sql prepare"],
      load: async () => (await import("./commands/sql.ts")).sqlPrepare,
    },
    {
      usage: "sql deploy",
      summary: "create or update the views on Synapse serverless SQL, and check them",
      options: [...sqlServer(), readers(), json()],
      examples: ['sql deploy --server acme-ondemand.sql.azuresynapse.net --reader "Data analysts"'],
      load: async () => (await import("./commands/sql.ts")).sqlDeploy,
    },
  ],
  "Prove:": [
    {
      usage: "verify",
      summary: "check the chain, every file's hash and the coverage",
      options: [
        new Option("--receipt <file>", "also check that the commits in this receipt are still there"),
        new Option("--tables", "also compare every row of the tables with the archive"),
        ...period(),
        source(),
        json(),
      ],
      examples: ["verify", "verify --receipt receipt.sha256 --tables", "verify --from 2026-10-01 --to 2026-12-31"],
      load: async () => (await import("./commands/verify.ts")).verify,
    },
    {
      usage: "receipt",
      summary: "print the hashes to keep outside the lake",
      options: [source(), json()],
      examples: ["receipt > receipt.sha256"],
      load: async () => (await import("./commands/receipt.ts")).receipt,
    },
    {
      usage: "export <folder>",
      summary: "write an evidence bundle for one source and period",
      options: [
        source(),
        ...period(),
        pipeline(),
        new Option("--no-raw", "leave out the raw files, which can hold secrets and other pipelines' runs"),
        json(),
      ],
      examples: [
        "export q4 --source sales --from 2026-10-01 --to 2026-12-31 --timezone Europe/Oslo",
        "export nightly --source sales --pipeline nightly_load --no-raw",
      ],
      load: async () => (await import("./commands/export.ts")).exportEvidence,
    },
    {
      usage: "repair",
      summary: "chain over junk that blocks the end of a ledger",
      options: [source().makeOptionMandatory(), new Option("--yes", "write the repair; without this, only show it")],
      examples: ["repair --source sales", "repair --source sales --yes"],
      load: async () => (await import("./commands/repair.ts")).repair,
    },
  ],
};
