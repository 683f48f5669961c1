import { RunledgerError } from "../base/errors.ts";
import { byPath, type Lake, type ListedFile, type Lock, type MutableStore, prefixOf } from "./store.ts";

interface StoredFile {
  bytes: Buffer;
  version: string;
}

/** A store that lasts as long as the process. */
export class MemoryStore implements MutableStore {
  private readonly files = new Map<string, StoredFile>();
  /** By a folder's prefix, how many files each name in it stands for. */
  private readonly folders = new Map<string, Map<string, number>>();
  private readonly locks = new Set<string>();
  private writes = 0;

  async read(path: string): Promise<Buffer | undefined> {
    const bytes = this.files.get(path)?.bytes;
    return bytes && Buffer.from(bytes);
  }

  async stream(path: string): Promise<AsyncIterable<Uint8Array> | undefined> {
    const bytes = await this.read(path);
    async function* chunks(whole: Buffer): AsyncGenerator<Uint8Array> {
      yield whole;
    }
    return bytes && chunks(bytes);
  }

  async list(folder: string): Promise<ListedFile[]> {
    const entries: ListedFile[] = [];
    const prefix = prefixOf(folder);
    for (const [path, { bytes, version }] of this.files) {
      if (path.startsWith(prefix)) entries.push({ path, size: bytes.length, version });
    }
    return entries.sort(byPath);
  }

  async children(folder: string): Promise<string[]> {
    return [...(this.folders.get(prefixOf(folder))?.keys() ?? [])].sort();
  }

  async create(path: string, parts: readonly Uint8Array[]): Promise<"created" | "exists"> {
    if (this.files.has(path)) return "exists";
    this.put(path, { bytes: Buffer.concat(parts), version: String(++this.writes) });
    return "created";
  }

  async replace(path: string, bytes: Uint8Array): Promise<void> {
    this.put(path, { bytes: Buffer.from(bytes), version: String(++this.writes) });
  }

  async move(from: string, to: string): Promise<string> {
    const file = this.files.get(from);
    if (!file) throw new RunledgerError("LAKE", `Could not move ${from}: there is no such file.`);
    this.put(from, undefined);
    this.put(to, file);
    return file.version;
  }

  async remove(path: string): Promise<void> {
    this.put(path, undefined);
  }

  async tryLock(name: string): Promise<Lock | undefined> {
    if (this.locks.has(name)) return undefined;
    this.locks.add(name);
    return { held: true, release: async () => void this.locks.delete(name) };
  }

  private put(path: string, file: StoredFile | undefined): void {
    const change = Number(file !== undefined) - Number(this.files.delete(path));
    if (file) this.files.set(path, file);
    let prefix = "";
    for (const name of path.split("/")) {
      const names = this.folders.get(prefix) ?? new Map<string, number>();
      const count = (names.get(name) ?? 0) + change;
      if (count > 0) this.folders.set(prefix, names.set(name, count));
      else names.delete(name);
      prefix += `${name}/`;
    }
  }
}

export function memoryLake(): Lake & { archive: MemoryStore } {
  return {
    location: "memory",
    archive: new MemoryStore(),
    tables: new MemoryStore(),
    landing: new MemoryStore(),
    receipts: new MemoryStore(),
  };
}
