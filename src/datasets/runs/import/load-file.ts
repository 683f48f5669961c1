import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { codeOf, RunledgerError } from "../../../base/errors.ts";
import { decodeText } from "../../../base/text-file.ts";
import type { InputFile } from "../../../intake/intake.ts";
import { packedRefusal } from "../../../intake/packed.ts";
import { unreadable } from "../../../intake/with-importer.ts";
import { MAX_BODY_BYTES } from "../../../services/http/body.ts";
import { checkSaved } from "./check-saved.ts";
import { type ReadOptions, readSaved, type SavedFile } from "./read-saved.ts";

const TOO_LARGE = "it is over 256 MB. Save the runs in several files";

export interface LoadedFile extends SavedFile {
  name: string;
  /** The bytes that were read, after any gzip was undone. */
  body: Buffer;
  encoding: string | undefined;
  isUnfinished: boolean;
}

/** A file's bytes, which may be gzipped. */
export async function bytesOf(file: InputFile): Promise<Buffer> {
  if (file.size > MAX_BODY_BYTES) throw new SyntaxError(TOO_LARGE);
  const bytes = file.size > 0 && file.readWhole ? file.readWhole() : await joined(file);
  const isPacked = bytes[0] === 0x1f && bytes[1] === 0x8b;
  return isPacked ? promisify(gunzip)(bytes, { maxOutputLength: MAX_BODY_BYTES }) : bytes;
}

async function joined(file: InputFile): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of await file.open()) chunks.push(Buffer.from(chunk));
  return Buffer.concat(chunks);
}

/** @throws SyntaxError that says why the file cannot be taken. */
export function loadFile(name: string, bytes: Buffer, options: ReadOptions): LoadedFile {
  const packed = packedRefusal(bytes);
  if (packed) throw new SyntaxError(packed);
  const file = readSaved(bytes, options);
  checkSaved(file);
  const body = bytes.subarray(0, file.length);
  return { ...file, name, body, encoding: options.encoding, isUnfinished: file.length < bytes.length };
}

/** Why a file cannot be taken. An error that is not about the file is thrown again. */
export function problemOf(error: unknown): string {
  if (codeOf(error) === "ERR_BUFFER_TOO_LARGE") return TOO_LARGE;
  return error instanceof SyntaxError ? error.message : unreadable(error);
}

export function checkEncoding(encoding: string | undefined): void {
  try {
    decodeText(Buffer.alloc(0), encoding);
  } catch {
    throw new RunledgerError("USAGE", `Run history cannot be read as "${encoding}".`, {
      hint: "Use a name such as utf-8, utf-16le or windows-1252.",
    });
  }
}
