import type { DuckDBValue } from "@duckdb/node-api";

/** A value in a result. Times are UTC text, and an integer that a number would round is a bigint. */
export type Cell = string | number | bigint | boolean | null | Cell[] | { [name: string]: Cell };

export function toCell(value: DuckDBValue): Cell {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (typeof value !== "object" || value === null) return value;
  if ("micros" in value && "isFinite" in value && value.isFinite) return timeText(value.micros);
  if ("toDouble" in value) return value.toDouble();
  if ("items" in value) return value.items.map(toCell);
  if ("entries" in value && !Array.isArray(value.entries)) {
    return Object.fromEntries(Object.entries(value.entries).map(([name, item]) => [name, toCell(item)]));
  }
  return String(value);
}

function timeText(micros: bigint): string {
  const fraction = ((micros % 1000n) + 1000n) % 1000n;
  return new Date(Number((micros - fraction) / 1000n))
    .toISOString()
    .replace("Z", `${String(fraction).padStart(3, "0")}Z`);
}

/** JSON in which a large integer keeps every digit. */
export function cellJson(cell: Cell): string {
  if (typeof cell === "bigint") return String(cell);
  if (Array.isArray(cell)) return `[${cell.map(cellJson).join(",")}]`;
  if (typeof cell !== "object" || cell === null) return JSON.stringify(cell);
  return `{${Object.entries(cell)
    .map(([name, item]) => `${JSON.stringify(name)}:${cellJson(item)}`)
    .join(",")}}`;
}

export function cellText(cell: Cell | undefined): string {
  if (cell === null || cell === undefined) return "";
  return typeof cell === "object" ? cellJson(cell) : String(cell);
}
