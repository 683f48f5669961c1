import { html } from "hono/html";
import { iso, parseDuration } from "../base/time.ts";
import type { Content, Html } from "./markup.ts";
import { ALL_TIME, type PageRequest } from "./page-request.ts";
import { notice } from "./parts/blocks.ts";
import { CONFIRM_BUTTON, hiddenFields, options } from "./parts/forms.ts";

/** Each section's pages. The first is the one that it opens with. */
const SECTIONS = {
  Overview: ["/", "/failing", "/new-errors", "/hung", "/missed"],
  Runs: ["/runs", "/triggers", "/timeline", "/run"],
  Pipelines: ["/pipelines", "/pipeline"],
  Tables: ["/tables", "/table"],
  Changes: ["/changes", "/definition"],
  "Log events": ["/events"],
  Archive: ["/archive"],
};

export function layout(request: PageRequest, { title, body }: { title: string; body: Html }): Html {
  const { address, context } = request;
  const footer = html`<footer><span>${context.lake.location}</span>
<span class="keys"><kbd>/</kbd> search <kbd>j</kbd> <kbd>k</kbd> rows <kbd>[</kbd> <kbd>]</kbd> pages <kbd>←</kbd> <kbd>→</kbd> within a chart</span></footer>`;
  const menu = menuOf(address.site.base, address.path, (path) => address.to(path));
  return document(
    address.site.base,
    title,
    [menu, zonePicker(request)],
    html`<main id="main">${unfinishedNotice(request)}${outdatedNotice(request)}${body}</main>${footer}`,
  );
}

function unfinishedNotice({ snapshot }: PageRequest): Content {
  const { unfinishedSources } = snapshot.reader.tables;
  return (
    unfinishedSources.length > 0 &&
    notice(
      "warn",
      "Some sources are not shown yet",
      html`<p>The first tables of ${unfinishedSources.join(", ")} are not finished. Reload this page later. If nothing is making them, run <code>runledger rebuild</code>.</p>`,
    )
  );
}

function outdatedNotice({ snapshot }: PageRequest): Content {
  return (
    snapshot.reader.tables.outdatedSources.length > 0 &&
    notice(
      "warn",
      "Another version of runledger made these tables",
      html`<p>For ${snapshot.reader.tables.outdatedSources.join(", ")}, details that are new in this version are missing, such as why a source is failing. The next <code>runledger sync</code> or <code>runledger rebuild</code> makes the tables again.</p>`,
    )
  );
}

export function problemPage(base: string, title: string, reason: string): Html {
  return document(
    base,
    title,
    menuOf(base, "", (path) => base + path),
    html`<main id="main"><section class="card empty"><h1>${title}</h1><p role="alert">${reason}</p></section></main>`,
  );
}

function menuOf(base: string, current: string, href: (path: string) => string): Html {
  const links = Object.entries(SECTIONS).map(
    ([name, paths]) =>
      html`<a href="${href(paths[0] ?? "")}" aria-current="${paths.includes(current) ? "page" : "false"}">${name}</a>`,
  );
  return html`<a class="brand" href="${href("/")}"><img src="${base}/icon.svg" alt="" width="22" height="22">runledger</a>
<nav aria-label="Sections">${links}</nav>`;
}

function zonePicker({ address, timezone, period }: PageRequest): Html {
  // As a rule the browser is on this machine, so this machine's zone comes early.
  const own = new Intl.DateTimeFormat().resolvedOptions().timeZone;
  const zones = new Set(["UTC", own, timezone, ...Intl.supportedValuesOf("timeZone")]);
  // A date or a time of day would mean another moment in another zone, so the form sends the moment itself.
  const moments = (["from", "to"] as const).filter((name) => {
    const value = address.one(name);
    return value !== undefined && value !== ALL_TIME && parseDuration(value) === undefined;
  });
  const fixed = moments.map((name) => html`<input type="hidden" name="${name}" value="${iso(period[name])}">`);
  return html`<form class="zone" action="${address.action}">${hiddenFields(address, ["timezone", ...moments])}${fixed}
<select name="timezone" aria-label="Time zone">${options([...zones], timezone)}</select>${CONFIRM_BUTTON}</form>`;
}

function document(base: string, title: string, header: Content, body: Html): Html {
  return html`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · runledger</title>
<link rel="icon" href="${base}/icon.svg"><link rel="stylesheet" href="${base}/monitor.css"><script src="${base}/monitor.js"></script>
<a class="skip" href="#main">Skip to the content</a>
<header>${header}<button class="theme" type="button" aria-label="Switch between light and dark" title="Light or dark">◐</button></header>
${body}</html>`;
}
