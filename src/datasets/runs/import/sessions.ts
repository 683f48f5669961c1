import type { Deadline } from "../../../base/deadline.ts";
import { RunledgerError } from "../../../base/errors.ts";
import { pauseIfDue } from "../../../base/pause.ts";
import type { ImportedFile } from "../../../intake/imported.ts";
import type { RouteContext } from "../../../intake/intake.ts";
import { ImportSession } from "../../../intake/with-importer.ts";
import { MIXED } from "../../../services/run-kinds.ts";
import { LOGS } from "../../logs/archived-files.ts";
import type { SourcesConfig } from "./destinations.ts";
import { MIXED_SOURCE } from "./mixed-files.ts";
import {
  compareSaved,
  isKnown,
  type KnownFiles,
  rememberCommit,
  rememberSaved,
  SavedImporter,
  type Upload,
  type Uploaded,
} from "./saved-importer.ts";
import type { SplitFile } from "./split-file.ts";

/** A file that has been read, and is not archived yet. */
export interface Pending extends Pick<SplitFile, "uploads"> {
  result: ImportedFile;
}

/** The sources that one import writes to. */
export class Sessions {
  private readonly open = new Map<string, ImportSession<KnownFiles, SavedImporter>>();
  private readonly heldBy = new Map<string, KnownFiles>();

  constructor(
    private readonly context: RouteContext<SourcesConfig>,
    private readonly deadline: Deadline,
    private readonly isDryRun: boolean,
  ) {}

  async commit(batch: Pending[]): Promise<ImportedFile[]> {
    const bySource = new Map<string, [ImportedFile, Upload][]>([[MIXED_SOURCE, []]]);
    for (const { result, uploads } of batch)
      for (const [source, upload] of uploads)
        if (!bySource.get(source)?.push([result, upload])) bySource.set(source, [[result, upload]]);
    for (const [source, all] of bySource) {
      const due = all.filter(([{ problem }]) => !problem);
      if (due.length === 0) continue;
      const outcomes = await this.upload(
        source,
        due.map(([, upload]) => upload),
      );
      for (const [at, [result]] of due.entries()) addOutcome(result, outcomes[at] as Uploaded);
    }
    return batch.map(({ result }) => result);
  }

  /** The first of these sources whose ledger has a file with this hash. */
  async holderOf(hash: string, sources: string[]): Promise<string | undefined> {
    for (const source of sources) {
      const known = this.heldBy.get(source) ?? (await this.start(source, false).currentIndex()).files;
      this.heldBy.set(source, known);
      if (isKnown(known, hash)) return source;
    }
    return undefined;
  }

  async close(): Promise<void> {
    if (!this.isDryRun) for (const session of this.open.values()) await session.saveIndex();
  }

  private async upload(source: string, uploads: Upload[]): Promise<Uploaded[]> {
    const session = this.open.get(source) ?? this.start(source, uploads[0]?.kind === MIXED);
    this.open.set(source, session);
    if (this.isDryRun) {
      const { files: known } = await session.currentIndex();
      return uploads.map((upload) => {
        const { entry, ...outcome } = compareSaved(known, upload);
        if (entry) rememberSaved(known, entry);
        return outcome;
      });
    }
    return session.run(this.deadline, async (importer) => {
      const outcomes: Uploaded[] = [];
      for (const upload of uploads) {
        const bound = importer.origin;
        // Another process can have bound the source since this import began.
        if (bound && upload.origin && bound.id !== upload.origin.id) throw taken(source);
        outcomes.push(await importer.add(upload));
        // The threads that examine the next files get their work from this one.
        await pauseIfDue();
      }
      return outcomes;
    });
  }

  private start(source: string, isForMixed: boolean): ImportSession<KnownFiles, SavedImporter> {
    const { archive, clock } = this.context;
    return new ImportSession<KnownFiles, SavedImporter>(this.context, {
      dataset: "runs",
      source,
      job: {
        remember: rememberCommit,
        importer: (head, known) => new SavedImporter(archive, source, head, known, clock),
      },
      check: (head) => {
        const type = (head?.commit.origin ?? this.context.configuredOrigin(source))?.type;
        if (type && (type === LOGS || (type === MIXED) !== isForMixed)) throw taken(source);
      },
    });
  }
}

function taken(source: string): RunledgerError {
  return new RunledgerError("USAGE", `The source "${source}" holds something else, so these records cannot go there.`);
}

const OUTCOMES: ImportedFile["outcome"][] = ["unchanged", "grown", "new", "refused"];

/** A file that goes to several sources has the outcome that says most. */
function addOutcome(result: Omit<ImportedFile, "name">, { outcome, newBytes, problem }: Uploaded): void {
  if (OUTCOMES.indexOf(outcome) > OUTCOMES.indexOf(result.outcome)) result.outcome = outcome;
  result.newBytes += newBytes;
  if (problem) result.problem = problem;
}
