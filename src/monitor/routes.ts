import { Hono } from "hono";
import { codeOf, explain, RunledgerError } from "../base/errors.ts";
import { readPackageFile } from "../base/package-file.ts";
import { BYTE_ORDER_MARK, toCsv } from "../sql/csv.ts";
import { Address } from "./address.ts";
import { guard } from "./guard.ts";
import { layout, problemPage } from "./layout.ts";
import { type Monitor, type Page, type PageRequest, pageRequestOf } from "./page-request.ts";
import { archive } from "./pages/archive.ts";
import { ATTENTION_LISTS, listPage } from "./pages/attention.ts";
import { changes, definition } from "./pages/definitions.ts";
import { events } from "./pages/events.ts";
import { overview } from "./pages/overview.ts";
import { pipeline } from "./pages/pipeline.ts";
import { pipelines } from "./pages/pipelines.ts";
import { run } from "./pages/run.ts";
import { runs, runsToDownload } from "./pages/runs.ts";
import { oneTable } from "./pages/table.ts";
import { tables } from "./pages/tables.ts";
import { timeline } from "./pages/timeline.ts";
import { triggers } from "./pages/triggers.ts";
import { verificationPanel } from "./pages/verification-panel.ts";
import type { Site } from "./site.ts";
import type { Snapshot } from "./snapshot.ts";
import type { Snapshots } from "./snapshots.ts";
import { requireToken, withoutToken } from "./token.ts";

const PAGES: Record<string, Page> = {
  "/": overview,
  ...Object.fromEntries(ATTENTION_LISTS.map((list) => [list.path, listPage(list)])),
  "/runs": runs,
  "/triggers": triggers,
  "/timeline": timeline,
  "/run": run,
  "/pipelines": pipelines,
  "/pipeline": pipeline,
  "/changes": changes,
  "/definition": definition,
  "/tables": tables,
  "/table": oneTable,
  "/events": events,
  "/archive": archive,
};

const ASSETS = { "monitor.js": "text/javascript", "monitor.css": "text/css", "icon.svg": "image/svg+xml" };

export function routes(monitor: Monitor, snapshots: Snapshots, token: string, site: Site): Hono {
  const withPageRequest = <T>(page: Page, url: string, work: (request: PageRequest) => Promise<T>): Promise<T> => {
    const address = new Address(withoutToken(url), page.filters, site);
    return snapshots.use(async (snapshot) => work(await pageRequestOf(monitor, page, address, snapshot)));
  };
  const app = new Hono({ getPath: ({ url }) => site.pathOf(url) }).use(guard(site));
  // These hold no data, and the page that asks for the token needs them.
  for (const [name, type] of Object.entries(ASSETS))
    app.get(`/${name}`, (c) => c.body(readPackageFile(`dist/monitor/${name}`), 200, { "Content-Type": type }));

  app.use(requireToken(token, site));
  for (const [path, page] of Object.entries(PAGES))
    app.get(path, (c) =>
      withPageRequest(page, c.req.url, async (request) => c.html(layout(request, await page.render(request)))),
    );

  app.get("/runs.csv", async (c) => {
    // A bad filter must be refused before the download begins.
    const { sql, parameters } = await withPageRequest(runs, c.req.url, runsToDownload);
    c.header("Content-Type", "text/csv; charset=utf-8");
    c.header("Content-Disposition", 'attachment; filename="runs.csv"');
    const { readable, writable } = new TransformStream<Uint8Array>();
    const out = writable.getWriter();
    const write = async (snapshot: Snapshot): Promise<void> => {
      // This can run again after a publish, so nothing is written before the query has begun.
      const rows = await snapshot.stream(sql, parameters);
      await out.write(Buffer.from(BYTE_ORDER_MARK));
      for await (const text of toCsv(rows)) await out.write(Buffer.from(text));
      await out.close();
    };
    // A failure breaks the connection, so that a part of the file cannot pass for all of it.
    snapshots.use(write).catch((error) => out.abort(error));
    return c.body(readable);
  });
  app.get("/verification", (c) => c.html(verificationPanel(monitor)));
  app.post("/archive", (c) => {
    monitor.verification.start();
    return c.redirect(site.locationOf(withoutToken(c.req.url)), 303);
  });

  if (site.base) app.get(site.base, (c) => c.redirect(`${site.base}/${withoutToken(c.req.url).search}`));
  app.notFound((c) => c.html(problemPage(site.base, "There is no such page", "Choose one of those above."), 404));
  app.onError((error, c) => {
    if (!(error instanceof RunledgerError)) console.error(error);
    // The command line shares these messages, and there each filter is an option that starts with "--".
    if (codeOf(error) === "USAGE")
      return c.html(
        problemPage(site.base, "This address cannot be shown", explain(error).replace(/(?<=^|\s)--(?=\w)/g, "")),
        400,
      );
    return c.html(problemPage(site.base, "The lake could not be read", explain(error)), 500);
  });
  return app;
}
