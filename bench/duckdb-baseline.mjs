// Runs one statement on a plain DuckDB, as a whole process: duckdb-baseline.mjs SQL
import { createRequire } from "node:module";
import { tmpdir } from "node:os";

const { DuckDBInstance } = createRequire(import.meta.url)("@duckdb/node-api");
const database = await DuckDBInstance.create(":memory:", {
  autoinstall_known_extensions: "false",
  temp_directory: tmpdir(),
});
console.log(String((await (await database.connect()).runAndReadAll(process.argv[2])).getRows()[0]));
