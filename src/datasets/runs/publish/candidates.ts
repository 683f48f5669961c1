// The rows that have text in which a secret of their tree could be.
import type { Row } from "../../../sql/table.ts";
import { CUT } from "../../../tables/keyed/long-rows.ts";
import { type RecordKind, TABLE_OF } from "../decode/decoder.ts";
import { ownerOf, placeOf, type Tree } from "./run-trees.ts";

export const KINDS = Object.keys(TABLE_OF) as RecordKind[];

/** The columns that hold users' text. Names and ids are not masked, and `usage` has only meters. */
export const MASKED_COLUMNS = Object.fromEntries(
  KINDS.map((kind) => [
    kind,
    Object.entries(TABLE_OF[kind].columns).flatMap(([name, [type]]) =>
      name === "error_target" || (["text", "json"].includes(type) && name !== "usage") ? name : [],
    ),
  ]),
) as Record<RecordKind, string[]>;

/** Whether a row could change when it is masked with all of its tree's secrets. */
export function mayHoldMore(kind: RecordKind, row: Row, tree: Tree): boolean {
  return MASKED_COLUMNS[kind].some((column) => {
    const text = row[column];
    // A text that was cut can end in part of a secret. One of two characters is "{}" or "[]".
    return typeof text === "string" && text.length > 2 && (text.includes(CUT) || tree.masker.mayChange(text));
  });
}

/** Tells a row from the others that its raw response gave. */
export function identityOf(kind: RecordKind, row: Row): string {
  return JSON.stringify([kind, ownerOf(kind, row), row.activity_run_id, placeOf(row)]);
}
