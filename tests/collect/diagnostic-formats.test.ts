// Every way in which diagnostic records reach a file gives the rows that a blob gives.
import { stringify } from "csv-stringify/sync";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { rowDecoder } from "../../src/datasets/runs/decode/decoder.ts";
import { loadFile } from "../../src/datasets/runs/import/load-file.ts";
import { Masker } from "../../src/masking/masker.ts";
import { logTables, queryReply } from "../../src/simulator/diagnostic-destinations.ts";
import { lines, logged, resourceId } from "../support/diagnostics.ts";

const read = (content, options = {}) => loadFile("file", Buffer.from(content), options);
const rowsOf = (content, options = {}) =>
  read(content, options).records.map(({ kind, record, log }) =>
    rowDecoder([])(kind, record, { url: "", date: "", provenance: {} as any, isImported: true, log }, new Masker()),
  );

const records = [logged("a", "InProgress"), logged("a", "Failed")];
const table = logTables(records).get("ADFPipelineRun");
const inUs = (time) =>
  new Date(time)
    .toLocaleString("en-US", { timeZone: "UTC" })
    .replace(/\s(?=[AP]M)/, `${time.slice(19, 23).replace("Z", "")} `);
const inGermany = (time) =>
  new Date(time).toLocaleString("de-DE", { timeZone: "Europe/Berlin" }) + time.slice(19, 23).replace("Z", "");

function portalCsv(rows, spell = inUs, zone = "UTC", options = {}) {
  const shown = rows.map((row) =>
    Object.fromEntries(
      Object.entries(row).map(([name, value]) =>
        /^(TimeGenerated|Start|End)$/.test(name) ? [`${name} [${zone}]`, spell(value)] : [name, value],
      ),
    ),
  );
  return stringify(shown, { header: true, bom: true, record_delimiter: "windows", quoted_match: "\n", ...options });
}

test("a CSV that is cut inside its last resource id is refused", () => {
  const rows = table.map(({ _ResourceId, ...row }) => ({ ...row, _ResourceId }));
  expect(rowsOf(portalCsv(rows))).toHaveLength(2);
  expect(() => read(portalCsv(rows).slice(0, -20))).toThrow("may be cut short");
});

test.for([
  ["a log", (zone) => lines(...records).replaceAll('Z"', `${zone}"`)],
  ["a saved run", (zone) => JSON.stringify({ run_id: "a", status: "Failed", run_start: `2025-03-14T10:00:00${zone}` })],
] as const)("--timezone is not passed over for %s in JSON whose times have no zone", ([, contentIn]) => {
  expect(() => read(contentIn(""), { timezone: "Europe/Oslo" })).toThrow("import it without --timezone");
  expect(rowsOf(contentIn(""), { timezone: "UTC" })).toEqual(rowsOf(contentIn("Z")));
  expect(rowsOf(contentIn("+00:00"), { timezone: "Europe/Oslo" })).toEqual(rowsOf(contentIn("Z")));
});

test("a blob's records have the API's columns, and an open one has an unknown outcome", () => {
  expect(rowsOf(lines(...records))).toMatchObject([
    { status: "Unknown", is_final: 0, ended_at: undefined, updated_at: undefined, origin: "diagnostic", is_debug: 0 },
    {
      status: "Failed",
      started_at: "2025-03-14T10:00:00.123000Z",
      updated_at: "2025-03-14T10:05:00.000000Z",
      duration_ms: 299877,
      parameters: '{"region":"north"}',
      triggered_by: "nightly",
      trigger_run_id: "t1",
      error_message: 'The "sink", is\nmissing.',
    },
  ]);
});

test.for<[string, any]>(
  Object.entries({
    "lines with CRLF and a byte order mark": `\uFEFF${lines(...records).replaceAll("\n", "\r\n")}`,
    "one indented document": JSON.stringify({ records }, null, 2),
    "an event hub's documents, joined": records.map((each) => JSON.stringify({ records: [each] })).join(""),
    "a data export": lines(...table.map((row) => Object.fromEntries(Object.entries(row).filter(([, cell]) => cell)))),
    "the query API": JSON.stringify(queryReply(table)),
    "az in Windows PowerShell": iconv.encode(
      JSON.stringify(
        table.map((row) => ({
          ...row,
          Input: "None",
          ErrorMessage: row.ErrorMessage || "None",
          TableName: "PrimaryResult",
        })),
        null,
        2,
      ),
      "utf-16le",
      { addBOM: true },
    ),
    "the portal": portalCsv(table),
    "the portal, with a line of spaces at the end": `${portalCsv(table)}  \r\n`,
    "the portal, with its header in lower case": portalCsv(table).replace(/.*/, (header) => header.toLowerCase()),
    "the portal, with its header in upper case": portalCsv(table).replace(/.*/, (header) => header.toUpperCase()),
    "two of the portal's exports, joined": portalCsv(table.slice(0, 1)) + portalCsv(table.slice(1)),
    "the portal in Germany, saved again by Excel": portalCsv(table, inGermany, "Local Time", { delimiter: ";" }),
    AzureDiagnostics: JSON.stringify(
      records.map(({ time, status, start, end, properties }) => ({
        TimeGenerated: time,
        ResourceId: resourceId("sales"),
        Category: "PipelineRuns",
        Type: "AzureDiagnostics",
        runId_g: "a",
        pipelineName_s: "Rückbuchung",
        status_s: status,
        start_t: start,
        end_t: end,
        Message: properties.Message,
        Annotations_s: "[]",
        Parameters_other_s: "",
        AdditionalFields: JSON.stringify({
          Parameters_region_s: "north",
          Predecessors_s: JSON.stringify(properties.Predecessors),
        }),
      })),
    ),
  }),
)("%s gives the same rows", ([, content]) => {
  expect(rowsOf(content, { timezone: "Europe/Berlin" })).toEqual(rowsOf(lines(...records)));
});

test("an activity in AzureDiagnostics gets its output and error back", () => {
  const row = {
    TimeGenerated: "2025-03-14T10:05:00Z",
    Category: "SandboxActivityRuns",
    activityRunId_g: "x",
    pipelineRunId_g: "a",
    status_s: "Failed",
    start_t: "2025-03-14T10:00:00Z",
    Output_rowsRead_d: 120,
    Output_durationInQueue_integrationRuntimeQueue_d: "2",
    Error_errorCode_s: "2200",
    UserProperties_cost_centre_s: "7",
  };
  expect(rowsOf(lines(row))).toMatchObject([
    { rows_read: 120, queue_ms: 2000, error_code: "2200", user_properties: '{"cost_centre":"7"}', is_debug: 1 },
  ]);
});

test("a SecureString that AzureDiagnostics has split into columns is masked", () => {
  const row = {
    runId_g: "a",
    status_s: "Failed",
    start_t: "2025-03-14T10:00:00Z",
    Parameters_my_cfg_value_s: "abc",
    Parameters_my_cfg_type_s: "SecureString",
    Parameters_file_type_s: "csv",
    Parameters_file_value_s: "orders",
  };
  expect(JSON.parse(rowsOf(lines(row))[0].parameters as string)).toEqual({
    my_cfg: '{"value":"***","type":"SecureString"}',
    file_type: "csv",
    file_value: "orders",
  });
});

test("the .NET SDK's names and PowerShell's Export-Csv are saved responses", () => {
  const expected = [
    { origin: "saved", started_at: "2025-03-15T10:00:00.000000Z", ended_at: "2025-03-15T22:05:00.000000Z" },
  ];
  const [start, end] = ["2025-03-15T10:00:00+00:00", "2025-03-15T22:05:00+00:00"];
  const run = {
    RunId: "a",
    PipelineName: "p",
    Status: "Succeeded",
    RunStartOn: start,
    RunEndOn: end,
    LastUpdatedOn: end,
  };
  expect(rowsOf(JSON.stringify([run]))).toMatchObject(expected);
  expect(rowsOf(JSON.stringify({ ActivityRunId: "x", PipelineRunId: "a", StartOn: start, EndOn: end }))).toMatchObject(
    expected,
  );
  const csv = `#TYPE Microsoft.Azure.Commands.DataFactoryV2.Models.PSPipelineRun
"DataFactoryName","RunId","IsLatest","PipelineName","Parameters","RunStart","RunEnd","DurationInMs","Status","Message"
"sales","a","False","p","System.Collections.Generic.Dictionary\`2[System.String,System.String]","3/15/2025 10:00:00 AM","3/15/2025 10:05:00 PM","5","Succeeded",""
`;
  expect(rowsOf(csv)).toMatchObject([{ ...expected[0], parameters: undefined, duration_ms: 5, seen_superseded: 1 }]);
});

describe("a file is refused with the cause", () => {
  const without = (...names) =>
    table.map((row) => Object.fromEntries(Object.entries(row).filter(([name]) => !names.includes(name))));
  const inApril = portalCsv(table).replaceAll("3/14/", "3/4/");
  const vault = "/subscriptions/0/resourceGroups/g/providers/Microsoft.KeyVault/vaults/v";
  test.for([
    [
      "it holds metrics",
      lines({ time: "2025-03-14T10:00:00Z", resourceId: resourceId("sales"), metricName: "PipelineFailedRuns" }),
    ],
    [
      "it holds logs of microsoft.keyvault/vaults",
      lines({ time: "2025-03-14T10:00:00Z", resourceId: vault, category: "AuditEvent" }),
    ],
    [
      "logs of the category SSISPackageEventMessages",
      lines(logged("a", "Failed", { category: "SSISPackageEventMessages" })),
    ],
    ["--date-order", inApril],
    ["--timezone", portalCsv(table, inGermany, "Local Time")],
    ["not a date", portalCsv(table, () => "00:00.1")],
    ["2 records without an id", portalCsv(without("RunId"))],
    ["without an id", portalCsv(without("RunId", "PipelineName"))],
    ["2 records without any time", portalCsv(without("Start", "End"))],
    ["1 record whose Start or End is not", lines(logged("a", "Failed", { end: "3/14/2025 10:05:00 AM" }))],
    ["2 records whose Start or End is not", JSON.stringify(table.map((row) => ({ ...row, Start: 1741946400123 })))],
    ["its original header", "timegenerated,runid_g,status_s,output_rowsread_d\n2025-03-14T10:00:00Z,a,Failed,1\n"],
    ["Unpack it", `PK\x03\x04${lines(...records)}`],
    ["have no Status", portalCsv(without("Status"))],
    ["have no Start", portalCsv(without("Start").slice(1))],
    ["partial", JSON.stringify({ ...queryReply(table), error: { code: "PartialError" } })],
    ["from line 2", `${lines(records[0])}{"time":"20\n${lines(records[1])}`],
    ["not valid CSV", portalCsv(table).slice(0, -200)],
  ])("%s", ([cause, content]) => {
    expect(() => read(content)).toThrow(cause);
  });

  test("until the order of its dates is given", () => {
    expect(rowsOf(inApril, { dateOrder: "dmy" })[0].run_date).toBe("2025-04-03");
  });
});
