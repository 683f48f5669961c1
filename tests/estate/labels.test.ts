import { beforeAll, expect, onTestFinished, test } from "vitest";
import { HOUR } from "../../src/base/time.ts";
import { CATALOGUE } from "../../src/cli/catalogue/index.ts";
import { SourceOption } from "../../src/cli/options.ts";
import { Library } from "../../src/commands/library.ts";
import { parseLabels, selectSources } from "../../src/config/labels.ts";
import { startMonitor } from "../../src/monitor/server.ts";
import { runledger } from "../support/in-process.ts";
import { liveSimulator } from "../support/live.ts";
import { pageUrl } from "../support/monitor.ts";
import { project, scratch } from "../support/processes.ts";
import { simpleRun } from "../support/world.ts";

const SUBSCRIPTION = "00000000-0000-0000-0000-000000000000";
const TAGS = {
  sales: { env: "prod", team: "sales" },
  books: { Env: "Prod", team: "R&D, a=b" },
  trial: { env: "dev", team: "sales" },
  bare: {},
};

let folder: string;
let library: Library;

beforeAll(async () => {
  const { simulator, url } = await liveSimulator();
  const end = Date.now() - HOUR;
  for (const [name, tags] of Object.entries(TAGS))
    simulator.addFactory({ type: "adf", name }).add({ runs: [simpleRun(end - HOUR, end)] }).tags = tags;
  folder = project({ discover: { subscriptions: [SUBSCRIPTION], endpoint: url, labelsFromTags: ["env", "team"] } });
  library = await Library.open({ config: `${folder}/runledger.json` });
  // The first sync has to find the sources before it can choose among them.
  const { collected } = await library.sync({ labels: { env: "prod" } });
  expect(collected.map(({ source }) => source)).toEqual(["books", "sales"]);
});

const select = (texts: string[], sources?: string[]) =>
  selectSources(library.context, { labels: parseLabels(texts), sources }, () => Object.keys(TAGS));

test("labels must all fit, with any of their values, in any case", async () => {
  expect(await select(["ENV=PROD"])).toEqual(["sales", "books"]);
  expect(await select(["env=prod", "team=sales"])).toEqual(["sales"]);
  expect(await select(["env=dev", "Env=(none)"])).toEqual(["trial", "bare"]);
  expect(await select(["team = R&D, a=b", "type=adf"])).toEqual(["books"]);
  expect(await select(["env=prod"], ["books", "trial"])).toEqual(["books"]);
});

test("a label that chooses nothing is an error that says what there is", async () => {
  await expect(select(["stage=prod"])).rejects.toMatchObject({
    code: "USAGE",
    hint: "The labels are: env, team, type.",
  });
  await expect(select(["env=prod", "env=prd"])).rejects.toThrow("No source has the label env=prd.");
  await expect(select(["env=prod"], ["trial"])).rejects.toThrow("No source among trial has env=prod.");
  for (const text of ["prod", "env=", "=prod"]) expect(() => parseLabels([text])).toThrow("The label is");
});

test("the library's query and verify choose among the sources that have been collected", async () => {
  const labels = { team: "sales" };
  expect(await library.query("cost-by-pipeline", { labels })).toMatchObject([{ source: "sales" }]);
  expect((await library.verify({ labels })).sources).toMatchObject([{ source: "sales" }]);
});

test("the command line takes --label wherever --source narrows, also with only the lake", async () => {
  const without = Object.values(CATALOGUE)
    .flat()
    .filter(({ options }) => options.some((each) => each.long === "--source" && !(each instanceof SourceOption)));
  expect(without.map(({ usage }) => usage.split(" ")[0])).toEqual(["import"]);

  const [status, runs] = await Promise.all([
    runledger(folder, "status", "--label", "team=sales", "--json"),
    runledger(scratch(), "runs", "--lake", `${folder}/lake`, "--label", "team=sales", "--json"),
  ]);
  expect(status.json.map(({ source }) => source)).toEqual(["sales", "trial"]);
  expect(runs.json).toMatchObject([{ source: "sales" }]);
});

test("the monitor narrows its pages and its CSV by label, and carries the label along", async () => {
  const monitor = await startMonitor(library.context, { port: 0 });
  onTestFinished(() => monitor.close());
  const get = (path: string) => fetch(pageUrl(monitor.url, path));
  const label = new URLSearchParams({ label: "team=R&D, a=b" });
  const csv = await (await get(`/runs.csv?${label}`)).text();
  expect([csv.includes("books"), csv.includes("sales")]).toEqual([true, false]);
  for (const path of ["/runs", "/pipelines", "/archive"]) {
    const page = await (await get(`${path}?${label}`)).text();
    expect(page).toMatch(/<option value="team=R&[#\w]+;D, a=b" selected>/);
    expect(page).toContain(`href="/?${label}"`);
    const shown = page.replace(/<select.*?<\/select>/gs, "");
    expect([shown.includes("books"), shown.includes("sales")], path).toEqual([true, false]);
  }
  const refused = await get("/?label=env=prd");
  expect([refused.status, await refused.text()]).toEqual([400, expect.stringContaining("No source has the label")]);
});
