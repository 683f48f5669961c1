import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { KnownFiles } from "../../src/datasets/logs/import/known-files.ts";
import { survey } from "../../src/datasets/logs/import/survey.ts";
import { findFiles } from "../../src/intake/find-files.ts";
import { logWorld } from "../support/logs.ts";

const TEXT = "a line of a log\n".repeat(250_000);

test.each([
  ["text", TEXT, true],
  ["padding", TEXT + "\0".repeat(70_000), true],
  ["a closing tag", `<Events><Event>${TEXT}</Events>\r\n`, true],
  ["more padding than one chunk", TEXT + "\0".repeat(2_000_000), false],
  ["gzip's trailer", gzipSync(TEXT, { level: 0 }), false],
])("a large file that ends with %s is surveyed as if all of it were read", async (_, content, isSkipped) => {
  const { files } = await findFiles({ location: "lake" } as any, [logWorld().write("a.log", content)]);
  const file = files[0] as (typeof files)[number];
  let read = 0;
  async function* counted() {
    for await (const chunk of await file.open()) {
      read += chunk.length;
      yield chunk;
    }
  }
  const surveyOf = async (input) => {
    const { size, padding, ending, opening } = await survey(input, new KnownFiles({}));
    return { size, padding, ending, isWhole: opening.whole };
  };
  expect(await surveyOf({ ...file, open: async () => counted() })).toEqual(
    await surveyOf({ ...file, readEnd: undefined }),
  );
  expect(read < content.length).toBe(isSkipped);
});
