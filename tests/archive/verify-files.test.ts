import { expect, test } from "vitest";
import { checkFiles } from "../../src/archive/verify-files.ts";
import { sha256 } from "../../src/base/hash.ts";
import { openArchive } from "../../src/config/open-archive.ts";
import { folderLake } from "../../src/lake/folder.ts";
import { put } from "../support/diagnostics.ts";
import { scratch } from "../support/processes.ts";

test("threads give each file its own verdict, in order", async () => {
  const lake = scratch();
  const textOf = (at: number) => String(at).repeat(at % 300 ? 1 : 200_000);
  const entries = Array.from({ length: 620 }, (_, at) => {
    if (at === 8) put(lake, "archive/8/in-a-folder", "8");
    else if (at !== 7) put(lake, `archive/${at}`, at === 600 ? `${textOf(at).slice(0, -1)}x` : textOf(at));
    return { path: String(at), size: textOf(at).length, sha256: sha256(textOf(at)), records: 0 };
  });
  async function* listed() {
    yield* entries;
  }
  const verdicts: [string, string | undefined][] = [];
  for await (const [{ path }, problem] of checkFiles(folderLake(lake).archive, listed(), 1e9))
    verdicts.push([path, problem]);
  expect(verdicts.map(([path]) => path)).toEqual(entries.map(({ path }) => path));
  expect(verdicts.filter(([, problem]) => problem)).toEqual([
    ["7", "is missing"],
    ["8", "is missing"],
    ["600", expect.stringContaining("was changed")],
  ]);
});

test("reading the archive takes the configured lake, and never the default for a misspelt key", async () => {
  const folder = scratch();
  const open = (config: string) => openArchive({ config: put(folder, "runledger.json", config) }, undefined);
  expect((await open('{ "lake": "data", }')).lake.location).toBe(folderLake(`${folder}/data`).location);
  await expect(open('{ "lakes": "data" }')).rejects.toThrow("no such setting");
});
