import { expect, test } from "vitest";
import { withQuery } from "../../src/commands/query.ts";
import { IIS, logWorld, PHP } from "../support/logs.ts";

test("a server is one in any letter case, and a level or kind that nothing has is refused", async () => {
  const w = logWorld();
  await w.add("u_ex.log", IIS.replace("WEB1", "web1"));
  await w.add("php.log", PHP);
  const context = await w.context();
  const ask = (question: string, value?: string) =>
    withQuery(context, question, { value }, (reader, sql) => reader.rows(sql));
  expect((await ask("requests-by-server"))[0]).toMatchObject({ server: "WEB1", requests: 3 });
  expect(await ask("error-places", "fatal error")).toMatchObject([{ file_path: "/srv/a.php" }]);
  await expect(ask("error-places", "fatal")).rejects.toThrow('No level of PHP error in the archive matches "fatal"');
  expect(await ask("error-sources", "Web")).toMatchObject([{ errors: 2 }]);
  await expect(ask("error-sources", "iis")).rejects.toThrow('No kind of event in the archive matches "iis"');
  await expect(ask("new-events", "web9")).rejects.toThrow("No origin or signature of an event in the archive matches");
});

test("a server's error is not new when it comes again under another spelling of the server", async () => {
  const w = logWorld();
  const log = (line: string) => `#Fields: date time s-computername cs-uri-stem sc-status\n${line}\n`;
  await w.add("a.log", log("2026-03-01 10:00:00 WEB1 /pay 500"));
  await w.add("b.log", log("2026-09-30 10:00:00 web1 /Pay 500"));
  const rows = await withQuery(await w.context(), "first-seen", { value: "web1" }, (reader, sql) => reader.rows(sql));
  expect(rows).toMatchObject([{ origin: "WEB1", events: 2, first_seen_at: expect.stringMatching(/^2026-03-01/) }]);
});
