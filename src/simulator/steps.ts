// Activities with the inputs and outputs that the services give them.
import { MINUTE, SECOND } from "../base/time.ts";
import type { Failure } from "./model.ts";
import type { Random } from "./random.ts";
import { exactNumber } from "./records.ts";
import type { Step } from "./run-builder.ts";

function onRuntime(
  activityType: string,
  unit: string,
  durationInMs: number,
  units: number = 1,
  queueInSeconds: number = 0,
): Record<string, unknown> {
  const billableDuration = [{ meterType: "AzureIR", duration: (Math.ceil(durationInMs / MINUTE) * units) / 60, unit }];
  return {
    effectiveIntegrationRuntime: "AutoResolveIntegrationRuntime (West Europe)",
    durationInQueue: { integrationRuntimeQueue: queueInSeconds },
    billingReference: { activityType, billableDuration, totalBillableDuration: billableDuration },
  };
}

export function copy(random: Random, name: string, typicalRows: number, failure?: Failure): Step {
  const rows = random.around(typicalRows);
  const queuingDuration = random.between(2, 14);
  const durationInMs = (queuingDuration + 5) * SECOND + random.around(rows / 6);
  const runtime = onRuntime(
    "DataMovement",
    "DIUHours",
    durationInMs,
    4,
    random.chance(0.1) ? random.between(1, 40) : 0,
  );
  if (random.chance(0.01))
    runtime.billingReference = JSON.stringify({
      activityType: "DataMovement",
      billableDuration: [{ Managed: 0.0667 }],
    });
  const counters = {
    dataRead: rows * 212,
    dataWritten: rows * 61,
    filesWritten: 1,
    rowsRead: rows,
    rowsCopied: rows,
    usedDataIntegrationUnits: 4,
  };
  const executionDetails = [
    { source: { type: "AzureSqlDatabase" }, sink: { type: "AzureBlobFS" }, detailedDurations: { queuingDuration } },
  ];
  return {
    name,
    type: "Copy",
    durationInMs,
    failure,
    input: { source: { type: "AzureSqlSource" }, sink: { type: "ParquetSink" }, enableStaging: false },
    output: {
      ...(failure ? {} : counters),
      errors: failure ? [{ Code: 11000, Message: failure.message }] : [],
      executionDetails,
      ...runtime,
    },
  };
}

/** Its rows hold numbers that JavaScript would change and text that is not ASCII. */
export function lookup(random: Random, name: string, rows: number): Step {
  const durationInMs = random.around(9 * SECOND);
  const row = (index: number): object => ({
    id: exactNumber(`90071992547${40993 + index}`),
    rate: exactNumber("1.0"),
    city: "Zürich 東京",
  });
  const value = Array.from({ length: rows }, (_, index) => row(index));
  return {
    name,
    type: "Lookup",
    durationInMs,
    output: { count: rows, value, ...onRuntime("PipelineActivity", "Hours", durationInMs) },
  };
}

export function procedure(random: Random, name: string, typicalInMs: number, failure?: Failure): Step {
  const durationInMs = random.around(typicalInMs);
  const input = { storedProcedureName: `[etl].[${name.replaceAll(" ", "")}]` };
  return {
    name,
    type: "SqlServerStoredProcedure",
    durationInMs,
    failure,
    input,
    output: onRuntime("ExternalActivity", "Hours", durationInMs),
  };
}

/** The remote answer is merged into the output, where its "rowsRead" is no counter. It has no billing reference. */
export function web(random: Random, name: string, url: string, failure?: Failure): Step {
  const output = {
    rowsRead: 7,
    ADFHttpStatusCodeInResponse: "200",
    effectiveIntegrationRuntime: "AutoResolveIntegrationRuntime (West Europe)",
  };
  return {
    name,
    type: "WebActivity",
    durationInMs: random.around(3 * SECOND),
    failure,
    input: { url, method: "POST" },
    output,
  };
}

export function secureWeb(random: Random, name: string): Step {
  return { name, type: "WebActivity", durationInMs: random.around(2 * SECOND), output: { SecureOutput: "**********" } };
}

export function dataFlow(random: Random, name: string, typicalInMs: number, typicalRows: number): Step {
  const durationInMs = random.around(typicalInMs);
  const rowsRead = random.around(typicalRows);
  const metrics = { sink: { rowsWritten: Math.round(rowsRead * 0.4), sources: { source: { rowsRead } }, stages: [] } };
  const runtime = onRuntime("executedataflow", "coreHour", durationInMs, 8);
  return {
    name,
    type: "ExecuteDataFlow",
    durationInMs,
    output: { runStatus: { computeAcquisitionDuration: 140_000, metrics }, ...runtime },
  };
}

export function notebook(random: Random, name: string, typicalInMs: number, failure?: Failure): Step {
  const durationInMs = Number.isFinite(typicalInMs) ? random.around(typicalInMs) : typicalInMs;
  const input = { notebook: { type: "NotebookReference", referenceName: name } };
  const runtime = onRuntime("ExternalActivity", "Hours", Math.min(durationInMs, 1e9));
  return {
    name,
    type: "SynapseNotebook",
    durationInMs,
    failure,
    input,
    output: { status: { state: "success" }, ...runtime },
  };
}
