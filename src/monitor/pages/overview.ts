import { html } from "hono/html";
import { digits } from "../../base/words.ts";
import type { ResultRow } from "../../sql/duckdb.ts";
import { Address } from "../address.ts";
import { runsInScope } from "../listed-runs.ts";
import type { Html } from "../markup.ts";
import { ALL_TIME, type Page, type PageRequest, samePeriod } from "../page-request.ts";
import { card, empty, heading, type Tile, tiles } from "../parts/blocks.ts";
import { percent } from "../parts/cells.ts";
import { filterForm, periodPicker, sourceFields } from "../parts/forms.ts";
import { type History, historyOf, OUTCOMES, outcomesCard } from "../run-history.ts";
import { healthLink, healthNotices, healthOf, verificationNotice } from "../source-health.ts";
import {
  type AttentionList,
  FAILING,
  HUNG,
  MISSED,
  NEW_ERRORS,
  type Panel,
  panelOf,
  STOPPED_TRIGGERS,
  UNUSUAL_LOADS,
} from "./attention.ts";
import { events } from "./events.ts";

export const overview: Page = {
  filters: ["from", "to"],
  defaultFrom: "7d",
  async render(request) {
    const { address, snapshot, inSources } = request;
    const sources = await healthOf(request);
    const notices = [verificationNotice(request), ...healthNotices(request, sources)].filter(Boolean);
    const has = async (kept: string): Promise<boolean> =>
      (await snapshot.rows(`select 1 from ${kept} where ${inSources} limit 1`)).length > 0;
    const sourceForm = snapshot.sources.length > 0 && filterForm(request, sourceFields(request));

    if (sources.some(({ checked_at }) => checked_at) || (await has("kept_days"))) {
      const top = heading("Overview", [sourceForm, periodPicker(request)]);
      const isInDoubt = notices.length > 0 || snapshot.isInDoubt;
      return { title: "Overview", body: html`${top}${notices}${await runsOverview(request, sources, isInDoubt)}` };
    }
    if (await has("kept_daily_events")) {
      // These sources have logs and no runs.
      const { title, body } = await events.render({
        ...request,
        address: new Address(new URL(address.to("/events"), "http://localhost"), events.filters, address.site),
      });
      return { title, body: html`${notices}${body}` };
    }
    return { title: "Overview", body: html`${heading("Overview", sourceForm)}${notices}${firstSteps(request)}` };
  },
};

async function runsOverview(request: PageRequest, sources: ResultRow[], isInDoubt: boolean): Promise<Html> {
  const { address, snapshot, inSources } = request;
  const historyOfRuns = async (): Promise<History> => {
    const sql = `select run_at, is_counted, success from run_facts where ${await runsInScope(request)}`;
    return historyOf(request, { sql, parameters: {} }, OUTCOMES);
  };
  const panel = (list: AttentionList): Promise<Panel> => panelOf(request, list, isInDoubt);
  const [failing, newErrors, hung, missed, rarer, history, { open }] = await Promise.all([
    panel(FAILING),
    panel(NEW_ERRORS),
    panel(HUNG),
    panel(MISSED),
    Promise.all([UNUSUAL_LOADS, STOPPED_TRIGGERS].map(panel)),
    historyOfRuns(),
    snapshot.row(`select count(*) as open from kept_open_runs where ${inSources}`),
  ]);
  const all = history.total;
  const failed = Number(all.failed);
  const runs = (status?: string): string => address.to("/runs", { ...samePeriod(request), status });
  const tileOf = (label: string, { total, href }: Panel): Tile => ({
    label,
    value: digits(total),
    href,
    tone: total > 0 && "warn",
  });
  const figures = tiles([
    { label: "Runs", value: digits(Number(all.runs)), href: runs() },
    { label: "Failed", value: digits(failed), href: runs("Failed"), tone: failed > 0 && "bad" },
    { label: "Success rate", value: percent(all.success_rate), href: address.to("/pipelines", samePeriod(request)) },
    { label: "Running now", value: digits(Number(open)), href: address.to("/runs", { from: ALL_TIME, state: "open" }) },
    tileOf("Hung", hung),
    tileOf("Missed runs", missed),
  ]);
  const freshness =
    sources.length > 0
      ? html`<div class="sources">${sources.map((row) => healthLink(request, row))}</div>`
      : empty("None of these sources is polled.");
  return html`${figures}${outcomesCard(request, history)}
<div class="pair">${failing.card}${newErrors.card}${hung.card}${missed.card}${rarer.map((each) => each.total > 0 && each.card)}</div>${card("Freshness", freshness)}`;
}

function firstSteps({ context }: PageRequest): Html {
  return card(
    "Nothing to show yet",
    html`<div class="text"><p>The tables in <code>${context.lake.location}</code> have no runs or log events of these sources. Do one of these, and then reload this page.</p><ul>
<li><code>runledger sync</code> collects runs from the sources in runledger.json. <code>runledger init</code> writes that file.</li>
<li><code>runledger import</code> adds server logs or saved runs.</li>
<li><code>runledger rebuild</code> makes the tables, if the lake already has an archive.</li>
</ul><p>If this is not the lake that you meant, start again with <code>runledger serve --lake</code>. To look around with made-up data, run <code>runledger demo</code>.</p></div>`,
  );
}
