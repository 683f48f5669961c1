import { expect, test } from "vitest";
import { DAY, HOUR, iso, MINUTE } from "../../src/base/time.ts";
import { estate, steadyLoad } from "../../src/simulator/estate.ts";
import { hasEnded } from "../../src/simulator/model.ts";
import { serveSimulator } from "../../src/simulator/server.ts";
import { sdkClient } from "../support/sdk.ts";
import { simpleRun, T0, world } from "../support/world.ts";

const EVER = { lastUpdatedAfter: "0001-01-01T00:00:00Z", lastUpdatedBefore: "9999-01-01T00:00:00+00:00" };

function asking(options = {}) {
  const w = world(options);
  const factory = w.adf();
  const ask = (path: string, body: object, headers = {}, version = "2018-06-01") => {
    const answer = w.simulator.handle({
      method: "POST",
      url: `${factory.resourceId}/${path}?api-version=${version}`,
      headers,
      body: JSON.stringify(body),
    });
    return { ...answer, json: JSON.parse(String(answer.body)) };
  };
  return { w, factory, ask, runs: (body: object = EVER) => ask("queryPipelineRuns", body).json.value };
}

test("the real @azure/arm-datafactory client pages through runs, activities and trigger runs", async () => {
  const w = world();
  const history = estate("finance", { seed: 1, from: T0 - 8 * DAY, to: T0 - DAY, present: T0 });
  const factory = w
    .adf()
    .add(history)
    .add(steadyLoad({ seed: 1, from: T0 - 3 * DAY, to: T0 - DAY, runs: 250 }));
  const server = await serveSimulator(w.simulator);
  const client = sdkClient(server.url, factory.subscription);
  const window = { lastUpdatedAfter: new Date(T0 - 45 * DAY), lastUpdatedBefore: new Date(T0) };
  const pages = async (query: (filter: any) => Promise<any>) => {
    const all = [await query(window)];
    while (all.at(-1).continuationToken)
      all.push(await query({ ...window, continuationToken: all.at(-1).continuationToken }));
    return all.map(({ value }) => value);
  };

  const runs = await pages((filter) => client.pipelineRuns.queryByFactory("data", "sales", filter));
  expect(runs.map((page) => page.length)).toEqual([100, 100, factory.runs.size - 200]);
  expect(
    runs
      .flat()
      .map(({ runId }) => runId)
      .sort(),
  ).toEqual([...factory.runs.keys()].sort());
  const loop = history.runs.find(({ activities }) => activities.length > 200);
  const activities = await pages((filter) =>
    client.activityRuns.queryByPipelineRun("data", "sales", loop?.id ?? "", filter),
  );
  expect(activities.map((page) => page.length)).toEqual([100, 100, 32]);
  expect((await pages((filter) => client.triggerRuns.queryByFactory("data", "sales", filter))).flat()).toHaveLength(
    history.triggerRuns.length,
  );
  expect(await client.pipelineRuns.get("data", "sales", loop?.id ?? "")).toMatchObject({
    status: "Succeeded",
    runStart: new Date(loop?.changes[0]?.at ?? 0),
  });
  factory.denied.add("queryPipelineRuns");
  await expect(client.pipelineRuns.queryByFactory("data", "sales", window)).rejects.toMatchObject({
    statusCode: 403,
    code: "AuthorizationFailed",
  });
  expect((await client.factories.list().next()).value.name).toBe("sales");
  await server.close();
});

test("windows include both ends to 100 ns, and a missing bound, an unknown run or expired history is an empty 200", () => {
  const { w, factory, ask, runs } = asking();
  factory.add({ runs: [simpleRun(T0 - 2 * HOUR, T0 - HOUR + 1)] });
  const { lastUpdated } = runs()[0];
  const tickLater = lastUpdated.replace(
    /\.(\d+)Z/,
    (_, digits) => `.${String(Number(digits.padEnd(7, "0")) + 1).padStart(7, "0")}Z`,
  );
  expect(runs({ lastUpdatedAfter: lastUpdated, lastUpdatedBefore: lastUpdated })).toHaveLength(1);
  expect(runs({ ...EVER, lastUpdatedAfter: tickLater })).toEqual([]);
  expect(runs({ lastUpdatedAfter: iso(0) })).toEqual([]);
  expect(ask("pipelineruns/unknown/queryActivityruns", EVER)).toMatchObject({ status: 200, json: { value: [] } });
  w.pass(45 * DAY);
  expect(runs()).toEqual([]);
});

test("lastUpdated moves only with the status, and isLatest flips without it", () => {
  const { w, factory, runs } = asking();
  factory.add({ runs: [simpleRun(T0 - MINUTE, T0 + HOUR, { supersededAt: T0 + 3 * HOUR })] });
  const seen = [0, 30 * MINUTE, HOUR, 2 * HOUR].map((wait) => {
    w.pass(wait);
    return runs()[0];
  });
  expect(seen.map(({ status, isLatest }) => `${status} ${isLatest}`)).toEqual([
    "InProgress true",
    "InProgress true",
    "Succeeded true",
    "Succeeded false",
  ]);
  expect(new Set(seen.map(({ lastUpdated }) => lastUpdated)).size).toBe(2);
  expect(
    ["true", true].map(
      (value) => runs({ ...EVER, filters: [{ operand: "LatestOnly", operator: "Equals", values: [value] }] }).length,
    ),
  ).toEqual([1, 0]);
});

test("a wrong api-version, another service's token and too many queries are refused", () => {
  const { ask } = asking({ queriesPerMinute: 3 });
  const bearer = (aud: string) => ({
    authorization: `Bearer x.${Buffer.from(JSON.stringify({ aud })).toString("base64url")}.x`,
  });
  expect(ask("queryPipelineRuns", EVER, {}, "2020-12-01").status).toBe(400);
  expect(ask("queryPipelineRuns", EVER, bearer("https://dev.azuresynapse.net")).status).toBe(401);
  const answers = [1, 2, 3, 4].map(() => ask("queryPipelineRuns", EVER, bearer("https://management.azure.com/")));
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 429]);
  expect(answers[3]?.headers["retry-after"]).toBe("60");
});

test("the estate is the same for a seed, and has children, failures, reruns, one hung run and a pipeline that slows", () => {
  const make = () => estate("sampler", { seed: 1, from: T0 - 45 * DAY, to: T0, present: T0 }).runs;
  const runs = make();
  expect(runs.map(({ id }) => id)).toEqual(make().map(({ id }) => id));
  for (const has of ["parent", "message", "groupId"] as const) expect(runs.some((run) => run[has])).toBe(true);
  expect(runs.filter(({ changes }) => !changes.some(hasEnded))).toHaveLength(1);
  const closings = runs
    .filter(({ pipeline }) => pipeline === "close_ledger")
    .map(({ changes }) => (changes.at(-1)?.at ?? 0) - (changes[0]?.at ?? 0));
  expect(closings.at(-1)).toBeGreaterThan(2 * (closings[0] ?? 0));
});
