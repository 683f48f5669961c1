import { expect, test } from "vitest";
import { parseExactly } from "../../src/base/long-integers.ts";
import { decodeActivityRun } from "../../src/datasets/runs/decode/activity-run.ts";
import { customFieldsOf } from "../../src/datasets/runs/decode/custom-fields.ts";
import { decodePipelineRun } from "../../src/datasets/runs/decode/pipeline-run.ts";
import { secretsOf } from "../../src/datasets/runs/decode/secrets.ts";
import { Masker } from "../../src/masking/masker.ts";

const origin = { url: "", date: "2026-10-01" };

function messageOf(message: string) {
  const record = { message };
  return decodePipelineRun(record, origin, new Masker(secretsOf("pipeline_runs", record))).error_message;
}

test.for([
  ["cookie: ", "a=1; "],
  ['password="', '\\"'],
])("9 MB after %s is masked", ([start, piece]) =>
  expect(messageOf(`${start}${piece.repeat(9e6 / piece.length)}`)).toBe(`${start}***`),
);

// Were the time to grow with the square of the length, these would take minutes.
test.for([
  "pw={",
  "key={1a1a1a1a1a1a ",
  "key=1a1a1a1a1a1a1,",
  'value="',
  "://a:",
  "eyJ",
  "\\",
  "curl ",
  "<pw>",
  "sk-",
  "a token: {a:",
  "'bcp', ",
  "az \\\n",
  "net use a ",
  " -u a",
  "echo a ",
  "sqlplus a/@ ",
])("a secret is still found before a long run of %j", (piece) =>
  expect(messageOf(`token=abc123; ${piece.repeat(3e5 / piece.length)}`)).toMatch(/^token=\*\*\*; /),
);

test("values nested 100,000 deep, as JSON or as JSON text, give a row", () => {
  const text = `${'{"a":['.repeat(50_000)}1${"]}".repeat(50_000)}`;
  const deep = JSON.parse(text);
  const both = { deep, text, credentials: deep };
  const record = { status: deep, input: both, output: both, error: { message: deep }, userProperties: both };
  const masker = new Masker(["a secret", ...secretsOf("activity_runs", record)]);
  expect(JSON.parse(decodeActivityRun(record, origin, masker).user_properties).credentials).toBe("***");
  expect(customFieldsOf(record, [{ name: "x", path: ["output", "text", "a"] }], masker)).toContain('"***"');
});

test("a long integer is kept exactly beside megabytes of escapes or digits", () => {
  const text = `${"\\".repeat(5e6)}":12345678901234567,${"1".repeat(5e6)}`;
  const parsed = parseExactly(`{"text":${JSON.stringify(text)},"rows": 12345678901234567}`);
  expect([parsed.text === text, parsed.rows]).toEqual([true, "12345678901234567"]);
});
