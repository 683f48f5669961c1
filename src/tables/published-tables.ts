import pMap from "p-map";
import { each } from "../base/each.ts";
import { RunledgerError } from "../base/errors.ts";
import type { ListedFile } from "../lake/store.ts";
import { Catalog } from "../sql/catalog.ts";
import type { Table } from "../sql/table.ts";
import { type ListedTableFile, LocalCopies } from "./local-copies.ts";
import { filesOf, isContentOf, type Manifest, NO_MANIFEST, placesOf } from "./manifest.ts";
import { isPrivate, parseTableFilePath, type TableFilePlace, TIMELESS } from "./paths.ts";
import { manifestForReading, notesOf, publishedSources, REBUILD_HINT, readManifest } from "./read-manifest.ts";
import { columnsFingerprint, type TablesContext, tablesOf } from "./table-set.ts";

const MOST_ATTEMPTS = 20;

/** A publish replaced files before the reader had got to them. Nothing wrong was read, and a new reader will succeed. */
class TablesChanged extends RunledgerError {
  constructor() {
    super("LOCKED", "The tables kept changing while they were being read.", { hint: "Try again." });
  }
}

/** Runs work that opens the tables, again if a publish got in its way. It must not show anything before its last query. */
export async function untilUnchanged<T>(work: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof TablesChanged) || attempt === MOST_ATTEMPTS) throw error;
    }
  }
}

/** One source's files, of some months or of all. */
export interface Slice {
  source: string;
  fromMonth?: string;
  toMonth?: string;
}

export type PlacedFile = ListedTableFile & TableFilePlace;

/** The tables as the sources' manifests listed them at one moment. */
export class PublishedTables {
  /** The sources whose tables another version of runledger made, with other columns. */
  readonly outdatedSources: string[];
  private readonly files: PlacedFile[];
  private readonly copies: LocalCopies;
  private readonly fetched = new Map<PlacedFile, Promise<string | undefined>>();

  private constructor(
    private readonly context: TablesContext,
    readonly manifests: ReadonlyMap<string, Manifest>,
    private readonly slice: Slice | undefined,
    /** The sources that are left out, because their first publish has begun and not ended. */
    readonly unfinishedSources: string[],
    private readonly isDraft = false,
  ) {
    const columns = columnsFingerprint(context.datasets);
    this.outdatedSources = [...manifests].flatMap(([source, manifest]) => (manifest.columns === columns ? [] : source));
    this.copies = new LocalCopies(context.lake, !slice);
    this.files = [...manifests].flatMap(([source, manifest]) =>
      filesOf(manifest).flatMap(([path, file]) => {
        const place = parseTableFilePath(path);
        return place && !isPrivate(path) ? { ...place, source, path, file } : [];
      }),
    );
  }

  /** A slice is for a function app, which has little disk, so its downloads are not kept. */
  static async open(context: TablesContext, slice?: Slice): Promise<PublishedTables> {
    const { tables } = context.lake;
    let listing: Promise<ListedFile[]> | undefined;
    const listAll = (): Promise<ListedFile[]> => {
      listing ??= tables.list("");
      return listing;
    };
    const read = async (source: string): Promise<[string, Manifest][]> => {
      const manifest = await manifestForReading(tables, source, listAll);
      if (!manifest) context.onNotice?.(`The first tables of "${source}" are not finished, so this leaves it out.`);
      return manifest ? [[source, manifest]] : [];
    };
    const sources = (await publishedSources(tables)).filter((source) => !slice || source === slice.source);
    const manifests = new Map((await pMap(sources, read, { concurrency: 16 })).flat());
    const unfinished = sources.filter((source) => !manifests.has(source));
    return new PublishedTables(context, manifests, slice, unfinished);
  }

  /** One source's tables as its next publish will leave them. They can be read until that, or a newer draft, is made. */
  static ofDraft(context: TablesContext, draft: Manifest, slice: Slice): PublishedTables {
    return new PublishedTables(context, new Map([[slice.source, draft]]), slice, [], true);
  }

  /** @param folder holds the user's own views. */
  catalog(folder?: string): Promise<Catalog> {
    const { datasets } = this.context;
    const summaries = (name: string): unknown[] =>
      [...this.manifests.values()].map((each) => notesOf(each, name).summary);
    const views = datasets.flatMap((dataset) => dataset.views?.(summaries(dataset.name)) ?? []);
    return Catalog.load(tablesOf(datasets), folder, views);
  }

  filesOf({ name, isSingleFile, isReadWhole }: Table, slice: Slice | undefined = this.slice): PlacedFile[] {
    const isInSlice = (
      { source, month }: PlacedFile,
      { source: wanted, fromMonth = month, toMonth = month }: Slice,
    ): boolean =>
      source === wanted &&
      (isSingleFile || isReadWhole || TIMELESS.startsWith(month) || (month >= fromMonth && month <= toMonth));
    return this.files
      .filter((file) => file.table === name && (!slice || isInSlice(file, slice)))
      .sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  /** The files on this machine. @throws ENGINE when one is damaged, since the others are then only part of a table. */
  async wholePaths(files: PlacedFile[]): Promise<string[]> {
    const paths = await this.localPaths(files);
    const missing = files[paths.indexOf(undefined)];
    if (missing) throw damaged(missing);
    return paths as string[];
  }

  /** A file's content, of which no copy is kept. Work that calls this belongs in `untilUnchanged`. */
  async read(listed: PlacedFile): Promise<Buffer> {
    const { source, path, file } = listed;
    for (const place of placesOf(source, path, file)) {
      const bytes = await this.context.lake.tables.read(place);
      if (isContentOf(file, bytes)) return bytes;
    }
    await this.checkUnchanged(source);
    throw damaged(listed);
  }

  /** A file's path is undefined when the file is damaged. Work that calls this belongs in `untilUnchanged`. */
  async localPaths(files: PlacedFile[]): Promise<(string | undefined)[]> {
    await each(files, 16, async (file) => {
      if (!this.fetched.has(file)) this.fetched.set(file, this.copies.get(file));
      await this.fetched.get(file);
    });
    const paths = await Promise.all(files.map((file) => this.fetched.get(file)));
    // The files of version 0.1.0 have no hashes, so only the lack of a manifest shows that they are still the same.
    const doubtful = files.filter(({ file }, index) => !paths[index] || !file.hash);
    for (const source of new Set(doubtful.map((file) => file.source))) await this.checkUnchanged(source);
    return paths;
  }

  close(): Promise<void> {
    return this.copies.close(this.files);
  }

  private async checkUnchanged(source: string): Promise<void> {
    // A newer draft removes this one's files, and leaves the manifest as it is.
    if (this.isDraft) throw new TablesChanged();
    const now = await readManifest(this.context.lake.tables, source, async () => []);
    if ((now?.id ?? NO_MANIFEST) !== this.manifests.get(source)?.id) throw new TablesChanged();
  }
}

function damaged({ path }: PlacedFile): RunledgerError {
  return new RunledgerError("ENGINE", `tables/${path} is missing or was changed.`, { hint: REBUILD_HINT });
}
