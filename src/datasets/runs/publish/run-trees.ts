// A run, its parents, its children and its reruns form a tree, and a secret in any of their records is masked in all of them.
// To do that for records that arrive later, the publisher keeps which runs belong together, and in which raw responses
// their secrets are. It keeps neither the secrets nor hashes of them.
import { Masker, NO_SECRETS } from "../../../masking/masker.ts";
import type { ResultRow } from "../../../sql/duckdb.ts";
import { type KeyedTable, type Row, SOURCE } from "../../../sql/table.ts";
import type { Batch } from "../../../tables/keyed/batch.ts";
import { type RecordKind, rowDecoder } from "../decode/decoder.ts";
import { secretsOf } from "../decode/secrets.ts";
import { type Place, type RawFiles, readAgain } from "./read-again.ts";

/** Its name starts with "_", so it is the publisher's own, and has no view. */
export const runLinks: KeyedTable = {
  name: "_run_links",
  description: "What one batch of records said of a run or trigger run that has relatives or secrets.",
  columns: {
    source: SOURCE,
    id: ["id", "The run or trigger run."],
    run_date: ["date", "The day under which the row is filed."],
    relatives: ["json", "The ids of its parent, its children, its reruns and its trigger run."],
    secret_places: ["json", "The raw responses in which it has a secret."],
  },
  key: ["id", "run_date", "relatives", "secret_places"],
  preference: [],
  order: ["run_date", "id", "relatives", "secret_places"],
};

/** What earlier batches left: their rows of `runLinks`, and the raw files that those name. */
interface Earlier {
  linksOf(ids: string[]): Promise<ResultRow[]>;
  archive: RawFiles;
  source: string;
}

/** What a batch says of one run, for later batches. */
interface Links {
  day: string;
  relatives: string[];
  secretPlaces: Place[];
}

/** Runs that are known to belong together. */
export class Tree {
  readonly secrets: Set<string> = new Set();
  private last: { secrets: number; masker: Masker } | undefined;

  constructor(readonly ids: string[]) {}

  /** Secrets are only ever added, so their number tells whether they have changed. */
  get masker(): Masker {
    if (this.last?.secrets !== this.secrets.size)
      this.last = { secrets: this.secrets.size, masker: new Masker(this.secrets) };
    return this.last.masker;
  }
}

/** The run or trigger run that a row belongs to. */
export function ownerOf(kind: RecordKind, row: Row): string {
  return String(kind === "trigger_runs" ? row.trigger_run_id : row.run_id);
}

export function placeOf(row: Row): Place {
  return [String(row.raw_path), Number(row.raw_response)];
}

/** What one record says of its tree. */
export interface TreeFact {
  id: string;
  day: string;
  relatives: string[];
  secrets: string[];
  place: Place;
}

/** Undefined for a record without relatives or secrets. */
export function treeFactOf(kind: RecordKind, row: Row, secrets: string[]): TreeFact | undefined {
  const relatives = relativesOf(kind, row, secrets);
  if (relatives.length === 0 && secrets.length === 0) return undefined;
  return { id: ownerOf(kind, row), day: row.run_date as string, relatives, secrets, place: placeOf(row) };
}

/** The runs of one batch. */
export class RunTrees {
  /** A run without relatives or secrets is in none. */
  private readonly trees = new Map<string, Tree>();

  treeOf(id: string): Tree | undefined {
    return this.trees.get(id);
  }

  /** Joins the trees of relatives, and gives them the secrets. */
  add({ id, relatives, secrets }: Omit<TreeFact, "day" | "place">): void {
    for (const relative of relatives) this.join(relative, id);
    for (const secret of secrets) this.join(id, id).secrets.add(secret);
  }

  /**
   * Takes in what earlier batches said of this batch's runs, of their relatives, and of theirs in turn.
   * @param runs are those with a row in this batch of which earlier batches may have said something.
   * @returns the trees that hold a secret.
   * @throws DAMAGE when a raw file that holds one of their secrets is damaged.
   */
  async complete({ linksOf, archive, source }: Earlier, runs: string[]): Promise<Tree[]> {
    const places: Place[] = [];
    const asked = new Set([...runs, ...this.trees.keys()]);
    for (let ids = [...asked]; ids.length > 0; ) {
      const rows = await linksOf(ids);
      ids = [];
      for (const row of rows) {
        const id = String(row.id);
        for (const relative of JSON.parse(String(row.relatives)) as string[]) {
          if (!asked.has(relative)) ids.push(relative);
          asked.add(relative);
          this.join(id, relative);
        }
        for (const place of JSON.parse(String(row.secret_places)) as Place[]) places.push(place);
      }
    }
    const decodeRow = rowDecoder([]);
    await readAgain(archive, source, places, (kind, record, origin) => {
      const secrets = secretsOf(kind, record);
      if (secrets.length === 0) return;
      const id = ownerOf(kind, decodeRow(kind, record, origin, NO_SECRETS));
      if (asked.has(id)) this.add({ id, relatives: [], secrets });
    });
    return [...new Set(this.trees.values())].filter((tree) => tree.secrets.size > 0);
  }

  /** The one tree that both runs are now in. The smaller joins the larger, which keeps the work near to linear. */
  private join(first: string, second: string): Tree {
    const one = this.trees.get(first) ?? (this.trees.set(first, new Tree([first])).get(first) as Tree);
    const other = this.trees.get(second);
    if (!other) {
      one.ids.push(second);
      this.trees.set(second, one);
      return one;
    }
    const [large, small] = one.ids.length < other.ids.length ? [other, one] : [one, other];
    if (large === small) return large;
    for (const id of small.ids) {
      large.ids.push(id);
      this.trees.set(id, large);
    }
    for (const secret of small.secrets) large.secrets.add(secret);
    return large;
  }
}

/** Adds what later batches will need to know: one row for each run that has relatives or secrets. */
export function addLinks(batch: Batch, source: string, facts: TreeFact[]): void {
  const all = new Map<string, Links>();
  const linksOf = (id: string, day: string): Links =>
    all.get(id) ?? (all.set(id, { day, relatives: [], secretPlaces: [] }).get(id) as Links);
  for (const { id, day, relatives, secrets, place } of facts) {
    const own = linksOf(id, day);
    for (const relative of relatives) {
      own.relatives.push(relative);
      linksOf(relative, day).relatives.push(id);
    }
    const [path, response] = own.secretPlaces.at(-1) ?? [];
    if (secrets.length > 0 && (path !== place[0] || response !== place[1])) own.secretPlaces.push(place);
  }
  for (const [id, { day, relatives, secretPlaces }] of all)
    batch.add(runLinks, {
      source,
      id,
      run_date: day,
      relatives: JSON.stringify(relatives.length > 1 ? [...new Set(relatives)] : relatives),
      secret_places: JSON.stringify(secretPlaces),
    });
}

/** The properties of a trigger run that hold only the service's own times. */
const TIME_PROPERTY = /^(TriggerTime|ScheduleTime|window(Start|End)Time)$/;

/** A rerun takes over what its original run found out. Most trigger runs have no text, and need no link to their runs. */
function relativesOf(kind: RecordKind, row: Row, secrets: string[]): string[] {
  if (kind !== "trigger_runs") {
    const trigger = namesItsTrigger(row) ? row.trigger_run_id : undefined;
    const ids = [row.parent_run_id ?? row.child_run_id, row.is_rerun ? row.run_group_id : undefined, trigger];
    return ids.filter((id) => id !== undefined) as string[];
  }
  const properties = Object.keys(JSON.parse(String(row.properties ?? "{}")));
  const hasText = row.message || secrets.length > 0 || !properties.every((name) => TIME_PROPERTY.test(name));
  return hasText ? Object.values(JSON.parse(String(row.triggered_pipelines ?? "{}"))) : [];
}

/**
 * A trigger run from Log Analytics does not list its runs, so a run makes the link wherever the two can share text.
 * A trigger that goes by the clock has no values of users, but a window can repeat the error of its run.
 */
function namesItsTrigger({ is_rerun, triggered_by_type: type, error_message }: Row): boolean {
  // Only the rows of Log Analytics have no is_rerun.
  if (is_rerun === undefined) return true;
  return type === "TumblingWindowTrigger" ? error_message !== undefined : type !== "ScheduleTrigger";
}
