import type { ColumnType } from "../schema/table.ts";

/** The DuckDB types that table files are written with. Only a TIMESTAMPTZ reads as a time on serverless SQL. */
export const PARQUET_TYPES: Record<ColumnType, string> = {
  id: "varchar",
  name: "varchar",
  text: "varchar",
  json: "varchar",
  time: "timestamptz",
  date: "date",
  integer: "integer",
  bigint: "bigint",
  double: "double",
  flag: "integer",
};
