import { createHash } from "node:crypto";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import type { FileEnd } from "../../../base/file-chunks.ts";
import { sha256 } from "../../../base/hash.ts";
import type { KnownFile, KnownFiles } from "./known-files.ts";

const HEAD_BYTES = 1 << 18;
const TAIL_BYTES = 16;
/** Event Viewer and wevtutil give each Event a namespace, and App Service does not. */
const APP_SERVICE_EVENTS = /^[^<]*(<\?xml[^<]*)?<Events>\s*<Event>/;
/** Hashes of a file's first bytes at these lengths find the few known files that it could be. */
const HEAD_LENGTHS = [32, 128, 256, 512, 4096];

/** A file on a disk or in landing/. */
export interface LogInput {
  /** Its path, as people know it. */
  name: string;
  server?: string;
  /** The server is the one that the user named, and not one that the path suggests. */
  serverWasGiven?: boolean;
  isLanded: boolean;
  /** All of a small file, once it has been read. */
  content?: Buffer;
  /** Each chunk is good until the next is asked for. It can be called several times, and the file may grow meanwhile. */
  open(): Promise<AsyncIterable<Uint8Array>>;
  /** The last of the bytes that `open` gives. */
  readEnd?(): Promise<FileEnd>;
  /** Why it cannot be unpacked. Its bytes are then taken as they are. */
  asIs?: string;
}

/** The file's content, unpacked if it is gzip. Each chunk is good until the next is asked for. */
export async function* contentOf(input: LogInput, onGzip?: () => void): AsyncGenerator<Buffer> {
  if (input.content) return yield input.content;
  const chunks = (await input.open())[Symbol.asyncIterator]();
  const first = await chunks.next();
  const isGzip = !input.asIs && first.value?.[0] === 0x1f && first.value[1] === 0x8b;
  if (isGzip) onGzip?.();
  async function* all(): AsyncGenerator<Buffer> {
    try {
      for (let next = first; !next.done; next = await chunks.next()) {
        const { buffer, byteOffset, length } = next.value;
        // Unpacking reads ahead, so it gets copies.
        yield isGzip ? Buffer.from(next.value) : Buffer.from(buffer, byteOffset, length);
      }
    } finally {
      await chunks.return?.();
    }
  }
  yield* isGzip ? pipeline(all, createGunzip({ chunkSize: 1 << 20 }), () => {}) : all();
}

/** The bytes from one offset up to another. */
export async function* between(chunks: AsyncIterable<Buffer>, from: number, to: number): AsyncGenerator<Buffer> {
  let position = 0;
  for await (const chunk of chunks) {
    if (position + chunk.length > from) yield chunk.subarray(Math.max(0, from - position), to - position);
    position += chunk.length;
    if (position >= to) return;
  }
}

export function isUtf16(head: Buffer): boolean {
  return head[0] === 0xff || head[0] === 0xfe;
}

export function headsOf(head: Buffer): string[] {
  return HEAD_LENGTHS.filter((length) => length <= head.length).map((length) =>
    sha256(head.subarray(0, length)).slice(0, 8),
  );
}

export interface Survey {
  /** Up to the last byte that is not NUL. IIS extends its file with NULs, and overwrites them later. */
  size: number;
  padding: number;
  head: Buffer;
  /** The first text, after any NULs. `whole` says that no more follows. */
  opening: { bytes: Buffer; whole: boolean };
  /** The closing tag of App Service's eventlog.xml, which `size` leaves out, since new events are written over it. */
  ending: string | undefined;
  /** All of it, if it is small. */
  content: Buffer | undefined;
  /** The known files that this one begins with, all of each. */
  beginsWith: KnownFile[];
}

/**
 * Learns what a file is. It is known by all its bytes, since logs are renamed and many begin alike. Where no known file
 * is left to compare it with, only its end still matters.
 */
export async function survey(input: LogInput, known: KnownFiles): Promise<Survey> {
  let { readEnd } = input;
  const content = contentOf(input, () => (readEnd = undefined));
  const first: Buffer[] = [];
  for (let next = await content.next(); !next.done; next = await content.next())
    if (first.push(Buffer.from(next.value)) && Buffer.concat(first).length >= HEAD_BYTES) break;
  const head = Buffer.concat(first).subarray(0, HEAD_BYTES);
  const heads = headsOf(head.subarray(0, endOfText(head)));
  const sizes = known.sizesToCheck(heads).reverse();

  const hash = createHash("sha256");
  let [position, size] = [0, 0];
  const beginsWith: KnownFile[] = [];
  let tail = "";
  let [opening, openedAt] = [Buffer.alloc(0), 0];
  const take = (chunk: Buffer): void => {
    let hashed = 0;
    for (let to = sizes.at(-1); to && to <= position + chunk.length; to = sizes.at(-1)) {
      hash.update(chunk.subarray(hashed, to - position));
      hashed = to - position;
      for (const file of known.withHash(hash.copy().digest("hex"))) beginsWith.push(file);
      sizes.pop();
    }
    if (sizes.length > 0) hash.update(chunk.subarray(hashed));
    tail = (tail + chunk.toString("latin1", Math.max(0, chunk.length - TAIL_BYTES))).slice(-TAIL_BYTES);
    const end = endOfText(chunk);
    if (end > 0 && size === 0) openedAt = position + chunk.findIndex((byte) => byte !== 0);
    if (end > 0) size = position + end;
    if (size > 0 && opening.length < HEAD_BYTES)
      opening = Buffer.concat([opening, chunk.subarray(Math.max(0, openedAt - position)).subarray(0, HEAD_BYTES)]);
    position += chunk.length;
  };
  first.forEach(take);
  for await (const chunk of content) {
    take(chunk);
    if (!readEnd || sizes.length > 0 || opening.length < HEAD_BYTES) continue;
    const { offset, bytes } = await readEnd();
    readEnd = undefined;
    if (offset < position || endOfText(bytes) === 0) continue;
    position = offset;
    take(bytes);
    break;
  }

  const marked = isUtf16(head);
  // In UTF-16 the last character's own zero is no padding.
  if (marked) size = Math.min(position, size + (size % 2));
  const padding = position - size;
  const isArchivedWhole = beginsWith.some((file) => file.to === size);
  const growsInPlace = !isArchivedWhole && APP_SERVICE_EVENTS.test(head.toString("latin1", 0, 200));
  const ending = growsInPlace ? /<\/Events>[\r\n]*$/.exec(tail)?.[0] : undefined;
  size -= ending?.length ?? 0;
  return {
    size,
    padding,
    ending,
    content: position < HEAD_BYTES ? head : undefined,
    head: head.subarray(0, size),
    opening: {
      bytes: opening.subarray(0, Math.min(HEAD_BYTES, size - openedAt)),
      whole: size - openedAt <= HEAD_BYTES,
    },
    beginsWith: beginsWith.filter((file) => file.to <= size),
  };
}

function endOfText(bytes: Buffer): number {
  return bytes.findLastIndex((byte) => byte !== 0) + 1;
}
