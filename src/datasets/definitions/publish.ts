import { jsonOrUndefined } from "../../base/json.ts";
import { iso } from "../../base/time.ts";
import type { Row, Table } from "../../sql/table.ts";
import { nameCell } from "../../tables/cells.ts";
import { TIMELESS, tableFilePath } from "../../tables/paths.ts";
import type { PublishJob } from "../../tables/publish-job.ts";
import type { TableWriter } from "../../tables/table-writer.ts";
import { type SettingsConfig, settingsOf } from "../settings/of-source.ts";
import type { SourceSettings } from "../settings/settings.ts";
import { type ArchivedDefinition, decodeFile, keyOf, knownReads } from "./archived.ts";
import { History, type HistoryState } from "./history.ts";
import { publishOccurrences } from "./publish-occurrences.ts";
import { kindIn } from "./raw-kind.ts";
import { SharedSecrets } from "./shared-secrets.ts";
import { definitionEvents, definitionReads, pipelineRepublishes } from "./tables.ts";

const STATE_PATH = "_definitions/state.json";

/** @returns false when the deadline came first. */
export async function publishDefinitions(job: PublishJob<SettingsConfig>): Promise<boolean> {
  const { writer } = job;
  const history = new History(jsonOrUndefined(await writer.read(STATE_PATH)) as HistoryState | undefined);
  const secrets = new SharedSecrets(job);
  let waiting = { month: "", events: [] as Row[], republishes: [] as Row[] };
  const write = async ({ month, events, republishes }: typeof waiting): Promise<void> => {
    await append(writer, definitionEvents, month, await secrets.mask(events));
    await append(writer, pipelineRepublishes, month, republishes);
  };
  let hasRead = false;
  for await (const { stored, files } of job.commits((path) => kindIn(path) !== undefined)) {
    for (const read of knownReads(stored.commit.definitions?.reads)) {
      const definitions: ArchivedDefinition[] = [];
      for (const file of files.filter(({ path }) => kindIn(path) === read.kind))
        definitions.push(...(await decodeFile(job, stored.commit.origin.type, file)));
      const month = read.to.slice(0, 7);
      if (month !== waiting.month) {
        await write(waiting);
        waiting = { month, events: [], republishes: [] };
      }
      await secrets.learn(stored.sequence, definitions);
      const { events, republishes } = history.apply(read, definitions);
      for (const row of events) waiting.events.push({ ...row, commit_sequence: stored.sequence });
      for (const row of republishes) waiting.republishes.push(row);
      hasRead = true;
    }
  }
  await write(waiting);
  await secrets.finish();
  if (hasRead) {
    await writer.put(STATE_PATH, Buffer.from(JSON.stringify(history)));
    await writer.writeRows(
      definitionReads,
      tableFilePath(definitionReads.name, job.source, TIMELESS),
      readRows(history),
    );
  }
  // A command that runs without the configuration goes on with the last settings.
  const last = writer.dataset.summary as { settings?: SourceSettings } | undefined;
  const settings = settingsOf(job.config, job.source, false, last?.settings);
  writer.dataset.summary = { settings };
  const configured = new Set(settings.expectations.map(({ pipeline }) => keyOf(pipeline)));
  return !job.ranOutOfTime && publishOccurrences(job, history.periods, configured);
}

async function append(writer: TableWriter, table: Table, month: string, rows: Row[]): Promise<void> {
  if (rows.length === 0) return;
  const path = tableFilePath(table.name, writer.source, `${month}-01`);
  const lines = rows.map((row) => `${JSON.stringify({ source: writer.source, ...row })}\n`);
  await writer.withScratch(async (scratch) => {
    const [older, newer] = [await writer.rowsOf(scratch, table, [path]), await scratch.fromLines(table, lines)];
    await writer.putRows(path, await scratch.toParquet(table, `(${older}) union all by name (${newer})`));
  });
}

function readRows(history: History): Row[] {
  return [
    ...Object.entries(history.readAt).map(([kind, readAt]) => ({ kind, read_at: iso(readAt) })),
    ...[...history.passedOver()].map(({ kind, name, seenAt }) => ({
      kind,
      name: nameCell(name),
      read_at: iso(seenAt),
    })),
  ];
}
