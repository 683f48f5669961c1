import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { type FileHandle, link, open, readdir, readFile, rename, rm, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { codeOf, fileProblem, RunledgerError } from "../base/errors.ts";
import { fileChunks } from "../base/file-chunks.ts";
import { pauseIfDue } from "../base/pause.ts";
import { HOUR, SECOND } from "../base/time.ts";
import { correctPermissions, makeFolder, PRIVATE_FILE, setPermissions } from "./permissions.ts";
import { type GroupAccess, sharingOfLake, sharingOfRawFiles, statIfPossible } from "./sharing.ts";
import { byPath, type Lake, type ListedFile, type Lock, type MutableStore, prefixOf } from "./store.ts";

const HINTS: Record<string, string> = {
  ENOSPC: "The disk is full. Nothing was harmed: free some space and run the command again.",
  EDQUOT: "The disk quota is used up. Nothing was harmed: free some space and run the command again.",
  EACCES:
    "A local lake belongs to one user. Run the command as that user, or share the lake with a group: see docs/permissions.md.",
  EROFS: "The disk is read-only.",
  ENOTDIR: "Part of that path is a file, where a folder is needed.",
  EXDEV: "Keep the whole lake on one disk.",
  ENOTSUP: "The lake needs a file system with hard links, such as ext4, APFS or NTFS.",
};

const STAGING = ".staging";
const SMALL_FILE_BYTES = 1 << 18;

/** A lake in a local folder. Nothing is created until something is written. */
export function folderLake(path: string): Lake {
  const root = resolve(path);
  const store = (name: string): FolderStore => new FolderStore(root, name);
  return {
    location: root,
    archive: store("archive"),
    tables: store("tables"),
    landing: store("landing"),
    receipts: store("receipts"),
  };
}

/**
 * Closes an existing lake to other users, or opens it to the group that its folder is shared with. It never changes
 * the lake's folder itself, which may be a home or a project, nor landing/, which other users may have to write to.
 */
export async function correctLakePermissions(path: string): Promise<void> {
  const root = resolve(path);
  const namesIn = (folder: string): Promise<string[]> => readdir(join(root, folder)).catch(() => []);
  // A folder that only happens to be called "archive", "tables" or "receipts" is not runledger's to change.
  const [hasLedger, receipts] = await Promise.all([statIfPossible(join(root, "archive/ledger")), namesIn("receipts")]);
  const names = hasLedger ? ["archive", "tables", STAGING] : [];
  if (receipts.length > 0 && receipts.every((name) => name.endsWith(".sha256"))) names.push("receipts");
  for (const name of names)
    await correctPermissions(join(root, name), await groupOf(root, name)).catch((cause) => {
      const message = `Could not set the permissions of ${join(root, name)}: ${fileProblem(cause)}.`;
      throw new RunledgerError("LAKE", message, { cause });
    });
}

async function groupOf(root: string, name: string): Promise<GroupAccess | undefined> {
  const ofLake = await sharingOfLake(root);
  return name === "archive" || name === "landing" ? sharingOfRawFiles(join(root, name), ofLake) : ofLake;
}

/** Files are written in full in a staging folder, and then given their name in one step. */
class FolderStore implements MutableStore {
  readonly localFolder: string;
  private group: Promise<GroupAccess | undefined> | undefined;
  private stagingCleaned: Promise<void> | undefined;

  constructor(
    private readonly root: string,
    private readonly name: string,
  ) {
    this.localFolder = join(root, name);
  }

  read(path: string): Promise<Buffer | undefined> {
    return this.attempt("read", path, (file) => readWhole(file).catch(ifMissing(undefined)));
  }

  async stream(path: string): Promise<AsyncIterable<Uint8Array> | undefined> {
    const handle = await this.attempt("read", path, (file) => openFile(file).catch(ifMissing(undefined)));
    return handle && this.chunks(path, handle);
  }

  list(folder: string): Promise<ListedFile[]> {
    return this.attempt("list", folder, async (root) => {
      const files: ListedFile[] = [];
      const visit = async (prefix: string): Promise<void> => {
        for (const entry of unlessMissing(() => readdirSync(join(root, prefix), { withFileTypes: true })) ?? []) {
          const name = prefix + entry.name;
          const info = entry.isDirectory() ? undefined : unlessMissing(() => statSync(`${root}/${name}`));
          if (info) files.push({ path: prefixOf(folder) + name, size: info.size, version: versionOf(info) });
          await (entry.isDirectory() ? visit(`${name}/`) : pauseIfDue());
        }
      };
      await visit("");
      return files.sort(byPath);
    });
  }

  children(folder: string): Promise<string[]> {
    return this.attempt("list", folder, async (root) => (await readdir(root).catch(ifMissing([]))).sort());
  }

  create(path: string, parts: readonly Uint8Array[]): Promise<"created" | "exists"> {
    // Unlike a rename, a hard link refuses a name that is taken.
    return this.write(path, parts, (staged, file) =>
      link(staged, file).then(
        () => "created",
        (error) => (codeOf(error) === "EEXIST" ? "exists" : Promise.reject(error)),
      ),
    );
  }

  replace(path: string, bytes: Uint8Array): Promise<void> {
    return this.write(path, [bytes], rename);
  }

  move(from: string, to: string): Promise<string> {
    return this.attempt("write", to, async (file) => {
      await this.makeFolderFor(file);
      await rename(join(this.localFolder, from), file);
      return versionOf(await stat(file));
    });
  }

  remove(path: string): Promise<void> {
    return this.attempt("remove", path, (file) => rm(file, { force: true }));
  }

  tryLock(name: string): Promise<Lock | undefined> {
    return this.attempt("lock", `_locks/${name}`, async (file) => {
      const { default: lockfile } = await import("proper-lockfile");
      await this.makeFolderFor(file);
      const lock = { held: true, release: async (): Promise<void> => {} };
      const onCompromised = (): void => {
        lock.held = false;
      };
      try {
        const release = await lockfile.lock(file, {
          realpath: false,
          stale: 8 * SECOND,
          update: SECOND,
          onCompromised,
        });
        // A lock that cannot be released goes stale by itself.
        lock.release = () => release().catch(() => {});
        return lock;
      } catch (error) {
        if (codeOf(error) === "ELOCKED") return undefined;
        throw error;
      }
    });
  }

  private async *chunks(path: string, handle: FileHandle): AsyncGenerator<Uint8Array> {
    try {
      yield* fileChunks(handle);
    } catch (error) {
      await this.attempt("read", path, () => Promise.reject(error));
    }
  }

  private write<T>(
    path: string,
    parts: readonly Uint8Array[],
    giveName: (staged: string, file: string) => Promise<T>,
  ): Promise<T> {
    return this.attempt("write", path, async (file) => {
      const staged = await this.stagingPath();
      try {
        const handle = await open(staged, "wx", PRIVATE_FILE);
        try {
          const group = await this.groupAccess();
          if (group) await setPermissions(staged, await handle.stat(), group);
          for (const part of parts) await handle.writeFile(part);
          await handle.sync();
        } finally {
          await handle.close();
        }
        const firstNew = await this.makeFolderFor(file);
        const result = await giveName(staged, file);
        await flushFolders(dirname(file), dirname(firstNew ?? file));
        return result;
      } finally {
        await rm(staged, { force: true });
      }
    });
  }

  private groupAccess(): Promise<GroupAccess | undefined> {
    this.group ??= groupOf(this.root, this.name);
    return this.group;
  }

  private async makeFolderFor(file: string): Promise<string | undefined> {
    return makeFolder(this.localFolder, dirname(file), await this.groupAccess());
  }

  private async stagingPath(): Promise<string> {
    const staging = join(this.root, STAGING);
    if (!(await statIfPossible(staging))) await makeFolder(staging, staging, await groupOf(this.root, STAGING));
    this.stagingCleaned ??= removeAbandoned(staging);
    await this.stagingCleaned;
    return join(staging, randomUUID());
  }

  private async attempt<T>(verb: string, path: string, work: (file: string) => Promise<T>): Promise<T> {
    const file = join(this.localFolder, path);
    try {
      return await work(file);
    } catch (cause) {
      const reason = fileProblem(cause);
      throw new RunledgerError("LAKE", `Could not ${verb} ${file}: ${reason}.`, {
        cause,
        hint: HINTS[codeOf(cause) ?? ""],
      });
    }
  }
}

/** A file keeps its version when it is renamed or gets a second name. */
export function versionOf({ ino, mtimeMs }: Stats): string {
  return `${ino}-${mtimeMs}`;
}

/** A small file is read at once. Handing it to Node's threads takes several times as long, and a ledger has thousands. */
async function readWhole(file: string): Promise<Buffer> {
  await pauseIfDue();
  return statSync(file).size < SMALL_FILE_BYTES ? readFileSync(file) : readFile(file);
}

/** A folder can be opened too, and would fail only when it is read. */
async function openFile(file: string): Promise<FileHandle | undefined> {
  return statSync(file).isDirectory() ? undefined : open(file);
}

function unlessMissing<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    return ifMissing(undefined)(error);
  }
}

function ifMissing<T>(value: T): (error: unknown) => T {
  return (error) => {
    if (["ENOENT", "EISDIR", "ENOTDIR"].includes(codeOf(error) ?? "")) return value;
    throw error;
  };
}

/** A new name survives a power cut only once its folder is flushed. Windows has no such call. */
async function flushFolders(deepest: string, highest: string): Promise<void> {
  if (process.platform === "win32") return;
  const handle = await open(deepest);
  await handle.sync().finally(() => handle.close());
  if (deepest.length > highest.length) await flushFolders(dirname(deepest), highest);
}

/** Removes what killed writers left in the staging folder. */
async function removeAbandoned(staging: string): Promise<void> {
  for (const name of await readdir(staging)) {
    const info = await stat(join(staging, name)).catch(ifMissing(undefined));
    // In a shared lake, another user's leftovers may be closed to this one.
    const isOwn = info?.uid === (process.geteuid?.() ?? info?.uid);
    if (info && isOwn && info.mtimeMs < Date.now() - HOUR)
      await rm(join(staging, name), { force: true, recursive: true });
  }
}
