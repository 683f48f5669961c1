import { pMapIterable } from "p-map";
import type { Archive } from "../archive/archive.ts";
import type { Comparison, StoredCommit } from "../archive/commit.ts";
import { numbers } from "../archive/ledger-walk.ts";
import { parseRawPath } from "../archive/paths.ts";
import { readResponses } from "../archive/raw-file.ts";
import { OutOfTime } from "../base/deadline.ts";
import { each } from "../base/each.ts";
import { cutAtMidnights, type Span } from "../base/spans.ts";
import { DAY, dayOf, iso } from "../base/time.ts";
import type { Sighting } from "../services/run-service.ts";
import { keyOf, LISTED_KINDS, type ListedKind, versionOf } from "../wire/kinds.ts";
import { readPage } from "../wire/page.ts";
import { listWindow } from "./list-window.ts";
import { observe } from "./observe.ts";
import type { Session } from "./session.ts";
import { SETTLING_LAG } from "./timeline.ts";

/** The newest archived version of each record, by its key. */
type Versions = Record<ListedKind, Map<string, string>>;

/**
 * Lists the last days again and takes in whatever differs from the archive's own raw files. The
 * ledger records the comparison, also one that the deadline cut short.
 */
export async function reconcile(session: Session, archive: Archive, days: number): Promise<Comparison[]> {
  const { journal, service } = session;
  const now = service.now();
  const period = { from: Math.max(now - days * DAY, session.horizon, journal.timeline.since), to: now - SETTLING_LAG };
  if (journal.hasNews || !journal.head) await journal.commit();
  const archived = await archivedVersions(archive, journal.head as StoredCommit, period);
  const comparisons: Comparison[] = [];
  for (const kind of LISTED_KINDS) comparisons.push(await compare(session, kind, period, archived[kind]));
  await journal.commit({ comparisons });
  return comparisons;
}

async function compare(
  session: Session,
  kind: ListedKind,
  period: Span,
  archived: Map<string, string>,
): Promise<Comparison> {
  const result = { kind, from: iso(period.from), to: iso(period.to), complete: true, listed: 0, added: 0, changed: 0 };
  const counted = new Set<string>();
  const isArchived = ({ key, version }: Sighting): boolean => {
    const known = archived.get(key);
    if (known !== version && !counted.has(key)) result[known ? "changed" : "added"]++;
    result.listed = counted.add(key).size;
    archived.set(key, version);
    return known === version;
  };
  const compareWindow = (window: Span): Promise<void> =>
    listWindow(session, kind, window, {
      onPage: (piece, page) => observe(session, kind, piece, page, isArchived),
      onListed: (_, doubt) => {
        if (doubt) result.complete = false;
      },
      onUnsettled: () => {
        result.complete = false;
      },
    });
  const windows = cutAtMidnights(period);
  let done = 0;
  try {
    await each(windows, session.service.concurrency, async (window) => {
      if (!(await session.attempt(kind, () => compareWindow(window)))) result.complete = false;
      session.report(`comparing ${kind.replace("_", " ")}`, ++done, windows.length);
    });
  } catch (error) {
    if (!(error instanceof OutOfTime)) throw error;
    result.complete = false;
  }
  return result;
}

/** Reads the ledger backwards, only as far as commits can hold something of the period. */
async function archivedVersions(archive: Archive, head: StoredCommit, period: Span): Promise<Versions> {
  const versions: Versions = { pipeline_runs: new Map(), trigger_runs: new Map() };
  const read = (sequence: number): ReturnType<Archive["ledgerFile"]> => archive.ledgerFile(head.source, sequence);
  let skipped: number[] = [];
  for await (const file of pMapIterable(numbers(head.sequence, 1, -1), read, { concurrency: 16 })) {
    if (!file?.commit || skipped.includes(file.sequence)) continue;
    skipped = file.commit.skipped?.map(({ sequence }) => sequence) ?? [];
    // Coverage ends at the service's time of the commit, which no wrong clock here can shift.
    if (Date.parse(file.commit.coverage.at(-1)?.to ?? "") < period.from - DAY) break;
    for (const entry of file.commit.files.toReversed()) {
      const place = parseRawPath(entry.path);
      const kind = LISTED_KINDS.find((listed) => listed === place?.kind);
      if (!kind || !place || place.date < dayOf(period.from)) continue;
      for (const { body } of [...readResponses(await archive.readFile(entry))].reverse()) {
        for (const [key, version] of readPage(body, (record) => [keyOf(kind, record), versionOf(record)] as const)
          .items) {
          if (!versions[kind].has(key)) versions[kind].set(key, version);
        }
      }
    }
  }
  return versions;
}
