export const RUNTIMES = ["azure", "managed_vnet", "self_hosted"] as const;
export type Runtime = (typeof RUNTIMES)[number];

export const METERS = [
  "Orchestration",
  "DataMovement",
  "PipelineActivity",
  "ExternalActivity",
  "DataFlow",
  "DataFlowMemoryOptimized",
  "DataFlowComputeOptimized",
] as const;
export type Meter = (typeof METERS)[number];

/** By meter and runtime. Null says that the price is not known. */
export type PriceList = Partial<Record<Meter, Partial<Record<Runtime, number | null>>>>;

/** The configuration's "prices": a list that has always applied, and changes to it from given UTC days on. */
export interface Prices extends PriceList {
  currency?: string;
  changes?: (PriceList & { from: string })[];
}

export const DEFAULT_CURRENCY = "USD";

/**
 * Data Factory's list prices, August 2024. They vary by region and contract.
 * https://azure.microsoft.com/pricing/details/data-factory/data-pipeline/
 */
export const DEFAULT_PRICES: Required<PriceList> = {
  Orchestration: { azure: 1, managed_vnet: 1, self_hosted: 1.5 },
  DataMovement: { azure: 0.25, managed_vnet: 0.25, self_hosted: 0.1 },
  PipelineActivity: { azure: 0.005, managed_vnet: 1, self_hosted: 0.002 },
  ExternalActivity: { azure: 0.00025, managed_vnet: 1, self_hosted: 0.0001 },
  DataFlow: { azure: 0.274, managed_vnet: 0.274 },
  DataFlowMemoryOptimized: { azure: 0.34275, managed_vnet: 0.34275 },
  DataFlowComputeOptimized: { azure: 0.19225, managed_vnet: 0.19225 },
};

export interface Expectation {
  name: string;
  pipeline: string;
  /** Cron, in five fields. */
  schedule: string;
  timezone: string;
  deadlineInMs: number;
  /** Days in that time zone, as YYYY-MM-DD. */
  skip: string[];
  from?: string;
  until?: string;
}

/** The parts of a source's configuration that the views use. */
export interface SourceSettings {
  labels: Record<string, string>;
  /** Only those that differ from the defaults. */
  prices: Prices;
  expectations: Expectation[];
  /** Tables that are no longer loaded on purpose, each with the UTC day on which that began. */
  retiredTables?: { table: string; on: string }[];
}
