// Names the loads in a file of activity_runs. DuckDB reduces them to their distinct facts, which in a loop that runs
// daily are a few hundred, and only those are named in JavaScript.
import { asArray, asObject } from "../../base/json-fields.ts";
import { DAY } from "../../base/time.ts";
import { expand, withoutComments } from "../../sql/macros.ts";
import { wellFormedJson } from "../../tables/cells.ts";
import { derivedQuery } from "../../tables/derive.ts";
import type { ParquetScratch } from "../../tables/parquet-scratch.ts";
import type { PublishJob } from "../../tables/publish-job.ts";
import type { Select, TableWriter } from "../../tables/table-writer.ts";
import { definitionEvents } from "../definitions/tables.ts";
import type { RunsOptions } from "../runs/publish/publish-runs.ts";
import { pipelineRuns } from "../runs/tables.ts";
import { type DatedFile, DatedFiles } from "./dated-files.ts";
import { DefinitionHistory, during, type Version, versionsIn } from "./definition-history.ts";
import { activitiesOf } from "./from-definitions.ts";
import { nameLoads } from "./name-loads.ts";
import { NAMED_BY } from "./names.ts";

/** As far as queries/derived/loading.sql looks back for an activity's run. */
const RUN_DAYS = 8;

const ANSWER_TYPES = {
  ...Object.fromEntries(
    "ids series sink_name table_name from_name to_name name_basis from_basis to_basis name_note names table_place from_place to_place told_apart_by"
      .split(" ")
      .map((name) => [name, "varchar"]),
  ),
  sink_index: "integer",
  is_written: "integer",
  place_varies: "integer",
};

export interface Naming {
  /** Everything that the rows depend on. */
  basis: unknown;
  /** A SELECT of the loads, and whether any of them has a name. */
  name(scratch: ParquetScratch): Promise<{ select: string; hasNames: boolean }>;
}

export class LoadNamer {
  private readonly queries = {
    loading: derivedQuery("loading"),
    facts: derivedQuery("load_facts"),
    named: derivedQuery("named_loads"),
  };

  private constructor(
    private readonly runs: DatedFiles,
    private readonly hasFields: boolean,
    private readonly versions: Version[],
    private readonly events: Select,
  ) {}

  static async open(job: PublishJob<unknown>, runs: TableWriter): Promise<LoadNamer> {
    const definitions = job.writerOf("definitions");
    const paths = definitions?.pathsOf(definitionEvents) ?? [];
    const events: Select = (scratch) => (definitions ?? runs).rowsOf(scratch, definitionEvents, paths);
    const list = (scratch: ParquetScratch, select: string): Promise<unknown[]> =>
      scratch.engine.rows(`select * exclude (definition) from (${versionsIn(select)}) order by commit_sequence, key`);
    const versions = (
      paths.length > 0 ? await runs.withScratch(async (scratch) => list(scratch, await events(scratch))) : []
    ) as Version[];
    const hasFields = (runs.dataset.options as RunsOptions).fields.some(({ name }) =>
      Object.values(NAMED_BY).some(({ field }) => name.startsWith(field)),
    );
    return new LoadNamer(DatedFiles.of(runs, pipelineRuns), hasFields, versions, events);
  }

  /** @param activities has one file. */
  namingOf(activities: DatedFiles): Naming {
    const file = activities.files[0] as DatedFile;
    const span = { from: file.first - RUN_DAYS * DAY, to: file.last + (RUN_DAYS + 1) * DAY };
    const versions = during(this.versions, span);
    const runs = this.runs.upTo(file, RUN_DAYS).where(() => versions.length > 0 || this.hasFields);
    const { loading, facts, named } = this.queries;
    return {
      basis: [
        [loading, facts, named].map(withoutComments),
        [activities.hashes, runs.hashes, this.hasFields],
        versions.map(({ key, hash, from, earliest }) => [key, hash, from, earliest]),
      ],
      name: async (scratch) => {
        const activityRows = await activities.select(scratch);
        const history = new DefinitionHistory(versions, await this.textsOf(scratch, versions, activityRows));
        const changes = [span.from, ...history.changes.filter((time) => time > span.from)];
        const macros = {
          has_fields: () => String(this.hasFields),
          last_change: (time: string) => `if(${time} is null, -1, ${lastOf(changes, time)})`,
        };
        const steps = `activity_runs as not materialized (${activityRows}),
          pipeline_runs as not materialized (${await runs.select(scratch)}),
          needs as (${await needsOf(scratch, history)}),
          loading as (\n${expand(loading, macros)}\n)`;
        const { answers, hasNames } = await answersTo(scratch, `with ${steps}\n${facts}`, history);
        return { select: `with ${steps}, answers as (${answers}) from (\n${named}\n)`, hasNames };
      },
    };
  }

  /** The JSON of these versions, but for pipelines that loaded nothing. */
  private async textsOf(
    scratch: ParquetScratch,
    versions: Version[],
    activities: string,
  ): Promise<Map<string, string>> {
    if (versions.length === 0) return new Map();
    const lines = versions.map(({ hash }) => `${JSON.stringify({ hash })}\n`).join("");
    const rows =
      await scratch.engine.rows(`select distinct hash, definition from (${versionsIn(await this.events(scratch))})
      where hash in (${await scratch.fromJson({ hash: "varchar" }, [lines])}) and (not starts_with(key, 'pipeline/')
        or key in (select distinct 'pipeline/' || lower(pipeline_name) from (${activities}) where activity_type in ('Copy', 'ExecuteDataFlow')))`);
    return new Map(rows.map(({ hash, definition }) => [String(hash), String(definition)]));
  }
}

/** A SELECT of the parameters and user properties that each activity's definition mentions. The others cannot matter. */
function needsOf(scratch: ParquetScratch, history: DefinitionHistory): Promise<string> {
  const needs = new Map<
    string,
    { pipeline_key: string; activity_key: string; parameters: string[]; properties: string[] }
  >();
  for (const [pipeline_key, pipeline] of history.pipelines()) {
    for (const [activity_key, activity] of activitiesOf(pipeline)) {
      if (activity.type !== "Copy" && activity.type !== "ExecuteDataFlow") continue;
      const id = JSON.stringify([pipeline_key, activity_key]);
      const need = needs.get(id) ?? { pipeline_key, activity_key, parameters: [], properties: [] };
      const mentions = JSON.stringify(activity).matchAll(
        /\bparameters\s*\??(?:\.\s*([\p{L}\p{N}_$-]+)|\['([^']*)'\])/giu,
      );
      need.parameters.push(...[...mentions].map(([, plain, quoted]) => String(plain ?? quoted).toLowerCase()));
      need.properties.push(
        ...asArray(activity.userProperties).map((each) => String(asObject(each).name).toLowerCase()),
      );
      needs.set(id, need);
    }
  }
  const types = { pipeline_key: "varchar", activity_key: "varchar", parameters: "varchar[]", properties: "varchar[]" };
  return scratch.fromJson(
    types,
    [...needs.values()].map((need) => `${wellFormedJson(JSON.stringify(need))}\n`),
  );
}

/** SQL for the last of these times that is not after `time`. It searches by halves, which is quicker than an ASOF join. */
function lastOf(times: number[], time: string): string {
  if (times.length === 1) return String(times[0]);
  const [earlier, later] = [times.slice(0, times.length >> 1), times.slice(times.length >> 1)];
  return `if(${time} < ${later[0]}, ${lastOf(earlier, time)}, ${lastOf(later, time)})`;
}

/** A SELECT of the names for each row of queries/derived/load_facts.sql. */
async function answersTo(
  scratch: ParquetScratch,
  query: string,
  history: DefinitionHistory,
): Promise<{ answers: string; hasNames: boolean }> {
  const chunks: Buffer[] = [];
  let hasNames = false;
  for await (const rows of (await scratch.engine.stream(query)).chunks) {
    const lines = rows.flatMap(([json]) => {
      const { ids, pipeline_name, activity_name, input, properties, parameters, fields, times } = JSON.parse(
        String(json),
      );
      const facts = {
        pipeline: String(pipeline_name),
        activity: String(activity_name),
        input: asObject(input),
        properties: asObject(properties),
        parameters: asObject(parameters),
        fields: fields.map(asObject),
      };
      const candidates = [...new Set<number>(times)].flatMap((time) => history.at(time));
      const loads = nameLoads(facts, candidates);
      hasNames ||= loads.some(({ series }) => series);
      return loads.map((row) => `${JSON.stringify(Object.assign(row, { ids }))}\n`);
    });
    chunks.push(Buffer.from(wellFormedJson(lines.join(""))));
  }
  return { answers: await scratch.fromJson(ANSWER_TYPES, chunks), hasNames };
}
