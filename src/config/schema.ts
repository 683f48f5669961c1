// Each message says how to fix the value. load.ts puts the key and the value in front of it.
import * as z from "zod";
import { isSourceName, SOURCE_NAME_RULE } from "../archive/paths.ts";
import { formatSchema, logSourceSchema, logsSchema } from "../datasets/logs/config.ts";
import { customFieldsSchema, fieldSchema } from "../datasets/runs/config.ts";
import {
  expectationSchema,
  labelsSchema,
  priceChangeSchema,
  pricesSchema,
  retiredTableSchema,
} from "../datasets/settings/config.ts";
import { SERVICES } from "../services/index.ts";
import type { Service, SourceSettings } from "../services/service.ts";
import { discoverSchema } from "./discovery/settings.ts";
import { notifySchema } from "./notify.ts";
import { omitRuleSchema, omitSchema } from "./omit.ts";
import { powerBiSchema } from "./power-bi.ts";
import { sqlSchema } from "./sql.ts";

function sourceSchema({ type, settings, idSetting, nameAcrossMoves, defaultQueriesPerMinute }: Service) {
  const formerly = z.array(Reflect.get(settings, idSetting), "Use a list of the ids that it had before.").optional();
  const rateFix = `Use a whole number from 1 up. The default is ${defaultQueriesPerMinute}.`;
  return z.strictObject({
    name: z.string(SOURCE_NAME_RULE).refine(isSourceName, SOURCE_NAME_RULE),
    queriesPerMinute: z.int(rateFix).min(1, rateFix).default(defaultQueriesPerMinute),
    labels: labelsSchema,
    type: z.literal(type),
    ...settings,
    ...((nameAcrossMoves ? { formerly } : {}) as object),
  });
}

type SourceSchema = ReturnType<typeof sourceSchema>;

const sourceSchemas = SERVICES.map(sourceSchema) as [SourceSchema, ...SourceSchema[]];
const types = SERVICES.map(({ type }) => `"${type}"`);
export const anySourceSchema = z.discriminatedUnion(
  "type",
  sourceSchemas,
  `Use an object whose "type" is ${types.slice(0, -1).join(", ")} or ${types.at(-1)}.`,
);

const LAKE_FIX = "Use a folder, such as ./lake, or a storage account's URL, such as https://NAME.dfs.core.windows.net.";

export const configSchema = z.strictObject(
  {
    $schema: z.string().optional(),
    lake: z.string(LAKE_FIX).trim().min(1, LAKE_FIX).default("./lake"),
    prices: pricesSchema,
    expectations: z.array(expectationSchema, "Use a list.").default([]),
    retiredTables: z
      .array(retiredTableSchema, 'Use a list, such as [{ "source": "sales", "table": "dbo.Old", "on": "2027-01-31" }].')
      .default([]),
    views: z.string("Use a folder with one NAME.sql for each view.").optional(),
    customFields: customFieldsSchema,
    definitions: z.boolean("Use true or false.").optional(),
    activityLog: z.boolean("Use true or false.").optional(),
    omit: omitSchema,
    logs: logsSchema,
    formats: z.array(formatSchema, "Use a list.").default([]),
    notify: z.array(notifySchema, 'Use a list, such as [{ "type": "teams", "url": "env:TEAMS_URL" }].').default([]),
    sql: sqlSchema.prefault({}),
    powerBi: powerBiSchema.prefault({}),
    receipts: z.string(LAKE_FIX).trim().min(1, LAKE_FIX).optional(),
    discover: discoverSchema.optional(),
    seenByInit: z.array(z.string(), 'Use a list of ids, or remove it: "runledger init" writes it.').default([]),
    sources: z
      .array(
        anySourceSchema,
        'Use a list, such as [{ "name": "dw", "type": "synapse", "endpoint": "https://dw.dev.azuresynapse.net" }].',
      )
      .default([]),
  },
  'Use an object with "lake" and "sources".',
);

export type SourceConfig = SourceSettings & { labels: Record<string, string> };

/** In a `Context`, `sources` also has those that were discovered. */
export type Config = Omit<z.infer<typeof configSchema>, "sources"> & {
  sources: SourceConfig[];
  /** Tells it from other configurations of the same lake, and stays when it is edited. Undefined for an object. */
  id?: string;
};

/** Every key of the configuration, from which a misspelt one gets its suggestion. */
export const KNOWN_KEYS: readonly string[] = [
  ...new Set(
    [
      configSchema,
      ...sourceSchemas,
      discoverSchema,
      expectationSchema,
      retiredTableSchema,
      pricesSchema.unwrap(),
      priceChangeSchema,
      fieldSchema,
      omitRuleSchema,
      notifySchema,
      sqlSchema,
      powerBiSchema,
      formatSchema,
      logSourceSchema,
    ].flatMap(({ shape }) => Object.keys(shape)),
  ),
];
