import { Option } from "commander";
import { database, json, readers, sqlServer } from "../options.ts";
import type { CommandSpec } from "./command-spec.ts";

export const SHARE: CommandSpec[] = [
  {
    usage: "powerbi <folder>",
    summary: "write a Power BI project that reads this lake",
    options: [
      ...sqlServer(),
      new Option("--parquet", "read Parquet files, and not a SQL server; the default if no server is named").conflicts([
        "server",
        "database",
        "incremental",
      ]),
      new Option("--incremental", "with a server: refresh only the last three months"),
      json(),
    ],
    examples: [
      "powerbi report --lake demo-lake",
      "powerbi report --server acme-ondemand.sql.azuresynapse.net --incremental",
    ],
    more: "The server can also be a Fabric Warehouse's SQL endpoint.",
    load: async () => (await import("../commands/power-bi.ts")).powerBi,
  },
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
    load: async () => (await import("../commands/sql.ts")).sqlPrint,
  },
  {
    usage: "sql prepare",
    summary: 'write a placeholder file for each empty table, which the script from "sql print" needs',
    options: [],
    examples: ["sql prepare"],
    load: async () => (await import("../commands/sql.ts")).sqlPrepare,
  },
  {
    usage: "sql deploy",
    summary: "create or update the views on Synapse serverless SQL, and check them",
    options: [...sqlServer(), readers(), json()],
    examples: ['sql deploy --server acme-ondemand.sql.azuresynapse.net --reader "Data analysts"'],
    load: async () => (await import("../commands/sql.ts")).sqlDeploy,
  },
];
