import { parseRawPath } from "../archive/paths.ts";
import { readResponses } from "../archive/raw-file.ts";
import { activityRuns, pipelineRuns, triggerRuns } from "../schema/run-tables.ts";
import type { KeyedTable, PROVENANCE, Row, Table } from "../schema/table.ts";
import { asTime, type JsonObject } from "../wire/fields.ts";
import { readPage } from "../wire/page.ts";
import { decodeActivityRun } from "./decode-activity-run.ts";
import { decodePipelineRun } from "./decode-pipeline-run.ts";
import { decodeTriggerRun } from "./decode-trigger-run.ts";

/** Raise this when a decoder or the masking code gives other rows for the same bytes. Tables then rebuild. */
export const DECODER_VERSION = 1;

/** The response that a record came in. */
export interface RecordOrigin {
  url: string;
  /** The raw file's day, for a record without a usable time. */
  date: string;
}

export type DecodedRow<T extends Table> = Omit<Row<T["columns"]>, "source" | keyof typeof PROVENANCE>;

const DECODERS: Record<string, { table: KeyedTable; decode: (record: JsonObject, origin: RecordOrigin) => Row }> = {
  pipeline_runs: { table: pipelineRuns, decode: decodePipelineRun },
  activity_runs: { table: activityRuns, decode: decodeActivityRun },
  trigger_runs: { table: triggerRuns, decode: decodeTriggerRun },
};

export function hasDecoder(path: string): boolean {
  return Object.hasOwn(DECODERS, parseRawPath(path)?.kind ?? "");
}

/** The rows in a raw file. The same bytes always give the same rows. */
export function decodeFile(path: string, bytes: Buffer, onRow: (table: KeyedTable, row: Row) => void): void {
  const place = parseRawPath(path);
  const decoder = place && DECODERS[place.kind];
  if (!decoder) return;
  let index = 0;
  for (const { request, receivedAt, body } of readResponses(bytes)) {
    const origin = { url: request.url, date: place.date };
    const observedAt = asTime(receivedAt);
    readPage(body, (record) => {
      const row = decoder.decode(record, origin);
      row.source = place.source;
      row.commit_sequence = place.sequence;
      row.observed_at = observedAt;
      row.raw_path = path;
      row.raw_response = index;
      onRow(decoder.table, row);
    });
    index++;
  }
}
