// A raw file is {"responses":[{…,"body":<the service's bytes>},…]}. docs/format.md is the specification.
import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { sha256 } from "../base/hash.ts";
import { jsonOrUndefined } from "../base/json.ts";
import { outline } from "../base/json-outline.ts";

const BATCH_BYTES = 8_000_000;
const MAX_DEPTH = 100;
const [OPENING, BETWEEN, CLOSING] = [Buffer.from('{"responses":[\n'), Buffer.from(",\n"), Buffer.from("\n]}\n")];

/** Said of a file that has the hash in the ledger, and is still not what its kind should be. */
export const NOT_A_RAW_FILE = "is not a raw file that runledger can read";

export interface RawResponse {
  /** These three are for a response that runledger asked for. */
  request?: { method: string; url: string; json?: object };
  status?: number;
  requestId?: string | null;
  /** The name of the pipeline that was asked about, where the service gives only its id. */
  pipeline?: string;
  /** These two are for a file that a user saved: its path, and its encoding if that was given. */
  file?: string;
  encoding?: string;
  /** For such a file: where in it the body starts, if the bytes before were archived earlier. */
  from?: number;
  /** For such a file: what its local times mean. */
  timezone?: string;
  dateOrder?: "dmy" | "mdy" | "ymd";
  /** When the body is one source's records of a larger file: that file's hash. */
  excerptOf?: string;
  receivedAt: string;
  /** These three are for a body from which values were erased or omitted. They describe it as it came. */
  altered?: "erased" | "omitted";
  originalLength?: number;
  originalSha256?: string;
  /** In a replacement: the hash of this whole response as it was first archived. */
  replaces?: string;
  /** Unless it is `altered`, exactly as the service sent it or the user saved it, after any gzip was undone. */
  body: Buffer;
}

export interface NewFile {
  kind: string;
  date: string;
  extension?: "gz";
  parts: Buffer[];
  records: number;
  responsesSha256?: string;
}

interface Batch extends NewFile {
  size: number;
  hashes: string[];
}

/** Gathers responses into files, one kind and day to a file, until a commit takes them. */
export class RawFileBatcher {
  private batches: Batch[] = [];
  private readonly filling = new Map<string, Batch>();

  get size(): number {
    return this.batches.reduce((sum, batch) => sum + batch.size, 0);
  }

  add(kind: string, date: string, response: RawResponse, records: number): void {
    const parts = encodeResponse(response);
    const size = parts.reduce((sum, part) => sum + part.length, 0);
    let batch = this.filling.get(`${kind}/${date}`);
    if (!batch || batch.size + size > BATCH_BYTES) {
      batch = { kind, date, parts: [], records: 0, size: 0, hashes: [] };
      this.batches.push(batch);
      this.filling.set(`${kind}/${date}`, batch);
    }
    batch.parts.push(batch.size === 0 ? OPENING : BETWEEN, ...parts);
    batch.hashes.push(parts.reduce((state, part) => state.update(part), createHash("sha256")).digest("hex"));
    batch.size += size;
    batch.records += records;
  }

  take(): NewFile[] {
    const files = this.batches.map(({ size, parts, hashes, ...file }) => {
      parts.push(CLOSING);
      // A body that gets a file of its own can be hundreds of megabytes, so it is not copied.
      return {
        ...file,
        responsesSha256: hashOfLines(hashes),
        parts: size > BATCH_BYTES ? parts : [Buffer.concat(parts)],
      };
    });
    this.batches = [];
    this.filling.clear();
    return files;
  }
}

function encodeResponse(response: RawResponse): Buffer[] {
  const { request, pipeline, file, from, encoding, timezone, dateOrder, excerptOf, body } = response;
  const { status, receivedAt, requestId } = response;
  const facts = {
    request,
    pipeline,
    file,
    from,
    encoding,
    timezone,
    dateOrder,
    excerptOf,
    status,
    receivedAt,
    requestId,
  };
  return encode(facts, body);
}

function encode(facts: Omit<RawResponse, "body">, body: Buffer): Buffer[] {
  const { bodySha256, isEmbedded } = knownFacts.get(body) ?? factsOfBody(body, facts.file !== undefined);
  const start = JSON.stringify({ ...facts, bodyLength: body.length, bodySha256 }).slice(0, -1);
  if (isEmbedded) return [Buffer.from(`${start},"body":`), body, Buffer.from("}")];
  return [Buffer.from(`${start},"bodyBase64":"`), Buffer.from(body.toString("base64"), "latin1"), Buffer.from('"}')];
}

/** What takes time to find out about a body, so that another thread may do it. */
export interface BodyFacts {
  bodySha256: string;
  isEmbedded: boolean;
}

/** They go by the Buffer itself, so a part or a changed copy of a body never gets the facts of the whole. */
const knownFacts = new WeakMap<Buffer, BodyFacts>();

export function factsOfBody(body: Buffer, isSavedFile: boolean): BodyFacts {
  return { bodySha256: sha256(body), isEmbedded: isSafeToEmbed(body, isSavedFile) };
}

export function rememberFacts(body: Buffer, facts: BodyFacts): void {
  knownFacts.set(body, facts);
}

export function hashOfBody(body: Buffer): string {
  return knownFacts.get(body)?.bodySha256 ?? sha256(body);
}

/** Whether jq, DuckDB and OPENJSON could still read a file with these bytes inside it. */
function isSafeToEmbed(body: Buffer, isSavedFile: boolean): boolean {
  if (body[0] === 0xef || !isUtf8(body)) return false;
  // A saved file can hold several JSON documents, or CSV. JSON lines are told without parsing them.
  if (isSavedFile && (body.includes("}\n{") || !jsonOrUndefined(body))) return false;
  const { depth, loneSurrogate } = outline(body);
  return depth <= MAX_DEPTH && !loneSurrogate;
}

const HASH_MEMBER = Buffer.from('"bodySha256":"');
const COLON = 0x3a;

/** The responses in a raw file whose hash has been checked. Each body is cut out by its length, so it is exact. */
export function* readResponses(file: Buffer): Generator<RawResponse> {
  for (const { response } of storedResponses(file)) yield response;
}

/** A response, with the bytes that it has in its file. */
export interface StoredResponse {
  response: RawResponse;
  bytes: Buffer;
}

function* storedResponses(file: Buffer): Generator<StoredResponse> {
  for (let start = file.indexOf("[") + 1; ; ) {
    const hashAt = file.indexOf(HASH_MEMBER, start);
    if (hashAt < 0) return;
    const factsEnd = hashAt + HASH_MEMBER.length + 65;
    const facts = JSON.parse(`${file.toString("utf8", start, factsEnd)}}`);
    const valueAt = file.indexOf(COLON, factsEnd) + 1;
    const embedded = valueAt - factsEnd === ',"body":'.length;
    const valueEnd = embedded ? valueAt + facts.bodyLength : file.indexOf('"', valueAt + 1) + 1;
    const body = embedded
      ? file.subarray(valueAt, valueEnd)
      : Buffer.from(file.toString("latin1", valueAt + 1, valueEnd - 1), "base64");
    facts.body = body;
    yield { response: facts, bytes: file.subarray(start + 1, valueEnd + 1) };
    if (!(valueEnd > start)) throw new SyntaxError("a response has no length");
    start = valueEnd + "},".length;
  }
}

/** @throws SyntaxError unless the file is exactly these responses, with nothing else around or between them. */
export function splitResponses(file: Buffer): StoredResponse[] {
  const responses = [...storedResponses(file)];
  let end = 0;
  const isNext = (piece: Buffer): boolean => {
    end += piece.length;
    return file.subarray(end - piece.length, end).equals(piece);
  };
  if (!piecesOf(responses).every(isNext) || end !== file.length) throw new SyntaxError(`it ${NOT_A_RAW_FILE}`);
  return responses;
}

export function joinResponses(responses: StoredResponse[]): Buffer {
  return Buffer.concat(piecesOf(responses));
}

function piecesOf(responses: StoredResponse[]): Buffer[] {
  return [...responses.flatMap(({ bytes }, index) => [index ? BETWEEN : OPENING, bytes]), CLOSING];
}

/** It stays the same when responses are erased from, since each of those keeps the hash that it had. */
export function responsesHashOf(responses: StoredResponse[]): string {
  return hashOfLines(responses.map(({ response, bytes }) => response.replaces ?? sha256(bytes)));
}

function hashOfLines(hashes: string[]): string {
  return sha256(hashes.map((hash) => `${hash}\n`).join(""));
}

/** A response with other facts or another body, and the mark that says so. */
export function alteredResponse(
  { response: old }: StoredResponse,
  altered: NonNullable<RawResponse["altered"]>,
  changes: Partial<RawResponse>,
): StoredResponse {
  const { originalLength = old.body.length, originalSha256 = sha256(old.body) } = old;
  const { body, replaces, ...rest } = { ...old, ...changes };
  const others = Object.entries(rest).filter(([name]) => name !== "bodyLength" && name !== "bodySha256");
  // The checkers expect "replaces" just before "bodyLength".
  const facts = { ...(Object.fromEntries(others) as typeof rest), altered, originalLength, originalSha256, replaces };
  return { response: { ...facts, body }, bytes: Buffer.concat(encode(facts, body)) };
}
