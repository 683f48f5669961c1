import pMap from "p-map";
import type { Deadline } from "../base/deadline.ts";
import type { OnProgress } from "../base/progress.ts";
import type { Span } from "../base/spans.ts";
import type { Store } from "../lake/store.ts";
import type { Archive } from "./archive.ts";
import { commitPath, isSourceName, NOTIFICATIONS } from "./paths.ts";
import type { ReceiptLine } from "./receipt.ts";
import { foreign, RESTORE, type Remark, type SourceReport, verifySource } from "./verify-source.ts";

export interface VerifyOptions {
  /** Checks only these sources. */
  sources?: string[];
  /** Checks only the files of these days, and the chain from before them to its end. */
  period?: Span;
  receipt?: ReceiptLine[];
  /** Verifying throws OutOfTime when this has passed. */
  deadline?: Deadline;
  onProgress?: OnProgress;
}

export interface VerifyReport {
  sources: Omit<SourceReport, "faults" | "notes">[];
  /** Damage. */
  faults: Remark[];
  /** Worth knowing, but no damage. */
  notes: Remark[];
  /** For each source in the receipt, the newest commit that the receipt names. Undefined without a receipt. */
  pinned: Record<string, number> | undefined;
}

export async function verify(
  archive: Archive,
  { sources: only, period, receipt, deadline, onProgress }: VerifyOptions = {},
): Promise<VerifyReport> {
  const layout = await survey(archive.store);
  const isWanted = (source: string): boolean => !only || only.includes(source);
  const sharedFiles = new Set<string>();
  const checks = [...layout.rawFolders].filter(([source]) => isWanted(source)).sort();
  const reports = await pMap(
    checks,
    ([source, rawFolders]) => verifySource(archive, { source, rawFolders, period, sharedFiles, deadline, onProgress }),
    {
      concurrency: 2,
    },
  );
  const lines = receipt?.filter(({ source }) => isWanted(source)).sort((a, b) => a.sequence - b.sequence);
  const receiptFaults = await pMap(lines ?? [], (line) => checkReceiptLine(archive, line), { concurrency: 8 });
  const strays = only || period ? [] : layout.others.filter((path) => !sharedFiles.has(path));
  const faults = [...reports.flatMap((report) => report.faults), ...receiptFaults.flat()];
  return {
    sources: reports.filter((report) => report.newestCommit > 0).map(({ faults: _, notes: __, ...summary }) => summary),
    // Sources share the format's files, so one fault can be found several times.
    faults: [...new Map(faults.map((fault) => [fault.path + fault.problem, fault])).values()],
    notes: [...reports.flatMap((report) => report.notes), ...strays.map(foreign)],
    pinned: lines && Object.fromEntries(lines.map(({ source, sequence }) => [source, sequence])),
  };
}

async function checkReceiptLine(archive: Archive, { source, sequence, sha256 }: ReceiptLine): Promise<Remark[]> {
  const file = await archive.ledgerFile(source, sequence);
  if (file?.sha256 === sha256) return [];
  const problem = file
    ? "is not the commit in the receipt: it was changed, or the ledger was rewritten"
    : "is in the receipt, but is missing from the archive";
  return [
    { path: commitPath(source, sequence), problem, advice: `${RESTORE} Check too that the receipt is this archive's.` },
  ];
}

/** Finds each source's folders, and the files that belong to no source, without listing the sources' own. */
async function survey(store: Store): Promise<{ rawFolders: Map<string, string[]>; others: string[] }> {
  const rawFolders = new Map<string, string[]>();
  const others: string[] = [];
  const visit = async (path: string): Promise<void> => {
    if (path === NOTIFICATIONS) return;
    const [, ledgerOf, rawOf] = /^(?:ledger\/([^/]+)|raw\/[a-z_]+\/source=([^/]+))$/.exec(path) ?? [];
    const source = ledgerOf ?? rawOf ?? "";
    const children = await store.children(path);
    if (children.length === 0) {
      if (path !== "" && (await store.read(path))) others.push(path);
    } else if (isSourceName(source))
      rawFolders.set(source, [...(rawFolders.get(source) ?? []), ...(rawOf ? [path] : [])]);
    else await pMap(children, (name) => visit(path ? `${path}/${name}` : name), { concurrency: 8 });
  };
  await visit("");
  return { rawFolders, others: others.sort() };
}
