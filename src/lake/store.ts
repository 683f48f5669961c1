import { RunledgerError } from "../base/errors.ts";

/** Paths are relative to the store, with "/" between their parts. */
export interface ListedFile {
  path: string;
  size: number;
  /** Changes whenever the file is replaced. */
  version: string;
}

/**
 * A store to which files are only ever added. A missing file or folder is no error; any other failure
 * throws a RunledgerError with the code LAKE.
 */
export interface Store {
  /** The whole file, in memory that is the caller's own, or undefined when there is none. */
  read(path: string): Promise<Buffer | undefined>;
  /** The file in chunks, each valid until the next is asked for, or undefined when there is none. */
  stream(path: string): Promise<AsyncIterable<Uint8Array> | undefined>;
  /** Every file at any depth below a folder ("" for the whole store), sorted by path. */
  list(folder: string): Promise<ListedFile[]>;
  /** The names of the files and folders directly inside a folder, sorted. A folder may be empty. */
  children(folder: string): Promise<string[]>;
  /** Writes all the parts, flushed, or nothing. Never replaces: of two racing callers, one gets "exists". */
  create(path: string, parts: readonly Uint8Array[]): Promise<"created" | "exists">;
  /** The folder on this machine that holds the files, where there is one. */
  readonly localFolder?: string;
}

export interface Lock {
  /** False once the lock may have passed to someone else. */
  readonly held: boolean;
  release(): Promise<void>;
}

/** A store whose files can change. Archive code is never given one. */
export interface MutableStore extends Store {
  /** Writes the file atomically: a reader gets the old bytes or the new. */
  replace(path: string, bytes: Uint8Array): Promise<void>;
  /**
   * Gives a file another name, in place of any file that has that name. A reader of `to` gets the old bytes or the new.
   * After a crash, the file can have both names.
   * @returns its version under the new name.
   */
  move(from: string, to: string): Promise<string>;
  /** Removing a file that is not there is no error. */
  remove(path: string): Promise<void>;
  /** Undefined while someone else holds the lock. A dead holder's lock is free within 15 seconds. */
  tryLock(name: string): Promise<Lock | undefined>;
}

/** Why storage keeps a file. Times are in ISO 8601, where storage tells them. */
export interface Hold {
  by: "policy" | "legal hold";
  createdAt?: string;
  until?: string;
}

/** What `remove` throws under an immutability policy or a legal hold. */
export class Held extends RunledgerError {
  constructor(
    url: string,
    readonly hold: Hold,
  ) {
    super(
      "LAKE",
      `Could not remove ${url}: ${hold.by === "policy" ? "an immutability policy" : "a legal hold"} keeps it.`,
    );
  }
}

export interface Lake {
  /** Where the lake is, fit to print: it holds no credential. */
  readonly location: string;
  /** Only `erase` and `prune` remove from it, and only what a commit has retired or none lists. */
  readonly archive: Store & Pick<MutableStore, "remove">;
  readonly tables: MutableStore;
  /** Where servers drop their logs. runledger only reads it. */
  readonly landing: Store;
  /** The receipts of another lake. A receipt proves something only when it is kept outside its own lake. */
  readonly receipts: Store;
}

export function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : Number(a.path > b.path);
}

/** The prefix that the paths below a folder share. */
export function prefixOf(folder: string): string {
  return folder === "" ? "" : `${folder}/`;
}
