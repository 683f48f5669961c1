// What a dataset provides so that its files can be imported, from the command line and from landing/.

import type { Origin, StoredCommit } from "../archive/commit.ts";
import type { Deadline } from "../base/deadline.ts";
import type { FileEnd } from "../base/file-chunks.ts";
import type { PublishContext } from "../tables/publish.ts";
import type { TableSet, TablesContext } from "../tables/table-set.ts";
import type { ImportedFile, ImportOptions } from "./imported.ts";

export interface InputFile {
  /** Its absolute path, or "landing/…". */
  name: string;
  size: number;
  /** The folder that the user named, where the file was found below one. */
  root?: string;
  isLanded: boolean;
  /** Its bytes. Each chunk is good until the next is asked for. */
  open(): Promise<AsyncIterable<Uint8Array>>;
  /** All of its bytes, where there is a quicker way to them than `open`. */
  readWhole?(): Buffer;
  /** Its last bytes, where they can be had without the others. */
  readEnd?(): Promise<FileEnd>;
}

/**
 * Lists files. It can be called twice: to see whose records they have, and then to import them.
 * With "names", it may give files that cannot be opened, if their names say whose records they have.
 */
export type InputFiles = (use?: "names") => Iterable<InputFile> | AsyncIterable<InputFile>;

export type RouteContext<Config> = TablesContext & { config: Config } & Pick<IntakeContext<Config>, "configuredOrigin">;

export interface RouteOptions extends ImportOptions {
  /** The source for records that do not say whose they are, or a new one for a factory that has none. */
  source?: string;
  /** Says what would be archived, and writes nothing. */
  dryRun?: boolean;
}

/** Adds files to one source's archive. */
export interface Importer {
  /** The source's newest commit, which changes as the importer commits. */
  readonly head: StoredCommit | undefined;
  /** @throws an error of the file system or of the lake when the file's bytes cannot be had. */
  add(file: InputFile, onBytes: (bytes: number) => void): Promise<Omit<ImportedFile, "name">>;
  /** @throws Conflict when another writer got the commit's number first. */
  commit(): Promise<void>;
}

/** One import into one source. `Known` is what it remembers of each file that the ledger holds. */
export interface ImportJob<Known = unknown> {
  /** When these change, every file in landing/ is looked at again. */
  settings: unknown;
  /** Notes the files of an earlier commit. */
  remember(known: Record<string, Known>, stored: StoredCommit): void;
  /** The importer keeps `known` up to date. */
  importer(head: StoredCommit | undefined, known: Record<string, Known>): Importer;
  /** Adds what only the tables can tell, once they have been published. */
  describe?(files: ImportedFile[]): Promise<ImportedFile[]>;
}

/** How sure a dataset is that some files are its own, the surest first. "named" says that the user named its format. */
export const CLAIMS = ["named", "certain", "likely", "possible", "unlikely"] as const;

export type Claim = (typeof CLAIMS)[number];

export interface Intake<Config = never> {
  claim(config: Config, source: string, format: string | undefined, files: InputFile[]): Promise<Claim>;
  /** The error for a source that cannot hold such files. */
  wrongSource(source: string): Error;
  /** @throws USAGE or CONFIG for options that it cannot work with. */
  start(
    context: TablesContext & { config: Config },
    source: string,
    options: ImportOptions,
    deadline: Deadline,
  ): ImportJob;
  /**
   * For records that can find their own source. `import` then uses this in place of `start`.
   * It gives each file's result in order, once all that is new in the file has been committed.
   */
  route?(
    context: RouteContext<Config>,
    files: InputFiles,
    options: RouteOptions,
    deadline: Deadline,
  ): AsyncIterable<ImportedFile>;
}

/** The part of a dataset that importing knows. */
export interface Importable<Config = never> {
  /** Its files land in landing/NAME/SOURCE/. */
  name: string;
  appliesTo(origin: Origin): boolean;
  /** Loaded only when there is something to import. */
  intake?: () => Promise<Intake<Config>>;
}

export interface IntakeContext<Config> extends PublishContext<Config> {
  datasets: readonly (TableSet<Config> & Importable<Config>)[];
  /** The origin that the configuration gives a source. */
  configuredOrigin(source: string): Origin | undefined;
}
