// One activity's input or output, which only the archive has.
import { RawFileBatcher, readResponses } from "../archive/raw-file.ts";
import { RunledgerError } from "../base/errors.ts";
import { withNumbersMarked, withNumbersRestored } from "../base/exact-numbers.ts";
import { asEpoch, isObject, type JsonObject } from "../base/json-fields.ts";
import type { Context } from "../config/context.ts";
import { readRecords, rowDecoder } from "../datasets/runs/decode/decoder.ts";
import { readsKeyVault, secretsOf } from "../datasets/runs/decode/secrets.ts";
import { readRawFile } from "../datasets/runs/publish/read-again.ts";
import { secretsOfTree } from "../datasets/runs/tree-secrets.ts";
import { Masker, NO_SECRETS } from "../masking/masker.ts";
import { MASK } from "../masking/values.ts";
import type { ResultRow } from "../sql/duckdb.ts";
import type { RawFile } from "../tables/keyed/decode-task.ts";
import type { Reader } from "../tables/reader.ts";
import type { Shown } from "./show.ts";

/** JSON text, masked as the tables are. It is "null" when the service gave none. */
export async function maskedPayload(
  { archive }: Context,
  reader: Reader,
  { run, activities: [activity] }: Shown,
  part: "input" | "output",
): Promise<string> {
  if (run || !activity) {
    throw new RunledgerError("USAGE", `--${part} needs the id of an activity run.`, {
      hint: '"runledger show RUN_ID --json" lists the activities of a run, each with its activity_run_id.',
    });
  }
  const source = String(activity.source);
  const file = await readRawFile(archive, source, String(activity.raw_path));
  const recordIn = (change: (body: Buffer) => Buffer): Promise<JsonObject> =>
    recordOf(activity, onlyResponse(file, Number(activity.raw_response), change));
  const record = await recordIn((body) => body);
  const secrets = await secretsOfTree(reader, archive, source, String(activity.run_id));
  const value = (await recordIn(withNumbersMarked))[part] ?? null;
  const masked = new Masker([...secrets, ...secretsOf("activity_runs", record)]).value(value);
  // A secret that is too short to be looked for in other text is still masked where it is known to be.
  if (part === "output" && readsKeyVault(record.input) && isObject(masked) && typeof masked.value === "string")
    masked.value = MASK;
  return withNumbersRestored(JSON.stringify(masked, undefined, 2));
}

function onlyResponse(file: RawFile, index: number, change: (body: Buffer) => Buffer): RawFile {
  const response = [...readResponses(file.bytes)][index];
  const batcher = new RawFileBatcher();
  if (response) batcher.add("", "", { ...response, body: change(response.body) }, 0);
  return { ...file, bytes: Buffer.concat(batcher.take().flatMap(({ parts }) => parts)) };
}

/** An imported file can hold several states of an activity. This is the one that its row shows. */
async function recordOf(activity: ResultRow, file: RawFile): Promise<JsonObject> {
  const decode = rowDecoder([]);
  let found: JsonObject | undefined;
  await readRecords(file, (kind, record, origin) => {
    if (kind !== "activity_runs") return;
    const row = decode(kind, record, origin, NO_SECRETS);
    const isSame =
      (["run_id", "activity_run_id", "status"] as const).every((name) => (row[name] ?? null) === activity[name]) &&
      (["ended_at", "logged_at"] as const).every((name) => asEpoch(row[name]) === asEpoch(activity[name]));
    // Of two copies of one state, an export may have left the input and output out of one.
    if (isSame && (!found || record.output || record.input)) found = record;
  });
  if (found) return found;
  throw new RunledgerError("DAMAGE", `The tables say that archive/${file.path} holds this activity, but it does not.`, {
    hint: 'Run "runledger verify --tables".',
  });
}
