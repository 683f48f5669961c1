import type { Expectation, Prices, SourceSettings } from "./settings.ts";

export interface SettingsConfig {
  sources: { name: string; labels: Record<string, string> }[];
  prices: object;
  expectations: (Omit<Expectation, "name" | "deadlineInMs"> & { source: string; name?: string; deadline: number })[];
  retiredTables: { source: string; table: string; on: string }[];
}

/**
 * What the configuration says about a source. One that it does not list keeps its last settings, except that a source
 * that has only imports takes the configuration's prices.
 */
export function settingsOf(
  config: SettingsConfig,
  source: string,
  isImportedOnly: boolean | undefined,
  last: SourceSettings = { labels: {}, prices: {}, expectations: [] },
): SourceSettings {
  const prices = config.prices as Prices;
  const labels = config.sources.find(({ name }) => name === source)?.labels;
  if (!labels) return isImportedOnly && Object.keys(prices).length > 0 ? { ...last, prices } : last;
  const expectations = config.expectations
    .filter((expectation) => expectation.source === source)
    .map(({ source: _, name, deadline, ...rest }) => ({
      ...rest,
      name: name ?? rest.pipeline,
      deadlineInMs: deadline,
    }));
  const retiredTables = config.retiredTables.filter((retired) => retired.source === source);
  return { labels, prices, expectations, retiredTables };
}
