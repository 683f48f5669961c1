import { expect, test } from "vitest";
import { readCsvRows } from "../../src/datasets/runs/import/csv-rows.ts";

test("a run through autumn's repeated hour ends after it starts, whichever column comes first", () => {
  const csv = `RunId,End [Local Time],Start [Local Time]
through,26.10.2025 02:10:00,26.10.2025 02:50:00
within,26.10.2025 02:55:00,26.10.2025 02:50:00
`;
  const { rows } = readCsvRows(csv, { timezone: "Europe/Oslo" });
  expect(rows.map(({ Start, End }) => [Start, End].map((time) => new Date(time).toISOString().slice(11, 16)))).toEqual([
    ["00:50", "01:10"],
    ["00:50", "00:55"],
  ]);
});

test("the name of a .NET type is a value in a table of logs, and stands for a lost object in Export-Csv", () => {
  const errorsOf = (time: string) =>
    readCsvRows(`RunId,${time},Error\na,2025-03-13T10:00:00Z,System.TimeoutException`, {}).rows[0]?.Error;
  expect([errorsOf("Start"), errorsOf("RunStart")]).toEqual(["System.TimeoutException", undefined]);
});
