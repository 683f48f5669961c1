import { pauseIfDue } from "../../../base/pause.ts";
import { TIMELESS } from "../../../tables/paths.ts";
import type { LogFile } from "../archived-files.ts";
import { createReader } from "../formats.ts";
import { hostInPath, siteOf } from "../import/server.ts";
import { type LineReceiver, LineSplitter, type LineStart } from "../parse/lines.ts";
import type { LogReader, LogRecord, ParseOptions, Sink } from "../parse/reader.ts";
import { type Splitter, withEventBreaks } from "../windows/event-breaks.ts";
import type { LogBatch } from "./log-batch.ts";
import { rowOf, rowOfRejected } from "./log-rows.ts";
import type { Origin } from "./staged-rows.ts";

const BLOCK_BYTES = 1 << 16;
const NO_TIME = Date.parse(TIMELESS);

/** As in log_files. */
export type LineCounts = Record<"records" | "continuations" | "directives" | "blanks" | "rejected", number> & {
  invalid_lines: number;
  first_invalid_line?: number;
};

export const NO_LINES: LineCounts = {
  records: 0,
  continuations: 0,
  directives: 0,
  blanks: 0,
  rejected: 0,
  invalid_lines: 0,
};

/** Where to go on in a file: at its last record, which is provisional, since the file may grow in the middle of it. */
export interface Resume {
  /** A line at or before `line` whose offset is known. */
  start: LineStart;
  line: number;
  state: object | undefined;
  /** Of the lines before `line`. */
  counts: LineCounts;
}

export const FROM_THE_TOP: Resume = { start: { offset: 0, line: 1 }, line: 1, state: undefined, counts: NO_LINES };

/** Reads one log file's parts into batches. */
export class FileDecoder implements Sink {
  readonly counts: LineCounts;
  private readonly reader: LogReader;
  private readonly splitter: Splitter;
  /** Known starts of lines, from the last that is not after the pending record. */
  private starts: LineStart[];
  /** Lines that are not valid in the encoding. One is counted once it is certain not to be read again. */
  private invalid: number[] = [];
  /** Each part with the first line that starts in it. */
  private readonly origins: [firstLine: number, origin: Origin][] = [];

  constructor(
    private readonly file: LogFile,
    private readonly from: Resume,
    private readonly batch: () => LogBatch,
  ) {
    const options = file.reading as ParseOptions;
    this.counts = { ...from.counts };
    this.reader = createReader(options, this, structuredClone(from.state));
    const { runs } = this.reader;
    // All the lines of a run have one origin.
    const isInLastPart = (number: number): boolean => number >= Math.max(from.line, this.origins.at(-1)?.[0] ?? 0);
    const fromResumeOn: LineReceiver = {
      runs: runs && {
        ...runs,
        endOf: (text, at, number) => (isInLastPart(number) ? runs.endOf(text, at, number) : at),
      },
      line: (text, number) => number >= from.line && this.reader.line(text, number),
      invalid: (number) => number >= from.line && this.invalid.push(number),
    };
    this.splitter = withEventBreaks(new LineSplitter(options, fromResumeOn, from.start), options);
    this.starts = [from.start];
  }

  /** Where a later decoder can go on. */
  resumePoint(): Resume {
    const line = Math.max(this.from.line, this.reader.pendingFrom ?? this.splitter.next.line);
    this.starts = this.starts.slice(
      Math.max(
        0,
        this.starts.findLastIndex((start) => start.line <= line),
      ),
    );
    this.countInvalidBefore(line);
    return {
      start: this.starts[0] as LineStart,
      line,
      state: structuredClone(this.reader.state),
      counts: { ...this.counts },
    };
  }

  /** Says which archived part the next bytes are from. */
  beginPart(raw_path: string): void {
    const { file: file_id, server, name } = this.file;
    const origin = { file_id, raw_path, server, site: siteOf(name), host_in_path: hostInPath(name) };
    this.origins.push([this.splitter.next.line + Number(this.splitter.isInLine), origin]);
  }

  /** Reads bytes until the batch is full. @returns those that are left. @throws NeedsOption */
  async push(bytes: Buffer): Promise<Buffer> {
    for (let at = 0; at < bytes.length; at += BLOCK_BYTES) {
      if (this.batch().isFull) return bytes.subarray(at);
      this.splitter.push(bytes.subarray(at, at + BLOCK_BYTES));
      this.starts.push(this.splitter.next);
      // The batch before is being written, and each of its many steps waits for this thread.
      await pauseIfDue();
    }
    return Buffer.alloc(0);
  }

  /** Reads what is provisional. Call `resumePoint` first. @throws NeedsOption */
  end(): void {
    this.splitter.end();
    this.reader.end();
    this.countInvalidBefore(Number.POSITIVE_INFINITY);
  }

  record(line: number, lines: number, time: number, record: LogRecord): void {
    if (lines > 0) {
      this.counts.records += (record.kind === "row" && record.runLength) || 1;
      this.counts.continuations += lines - 1;
    }
    if (record.kind === "other" && record.types) this.batch().addColumns(record.view, record.types);
    this.batch().add(this.originOf(line), line, time, rowOf(record));
  }

  reject(line: number, text: string, reason: string): void {
    this.counts.rejected++;
    this.batch().add(this.originOf(line), line, NO_TIME, rowOfRejected(text, reason));
  }

  pass(what: "directives" | "blanks"): void {
    this.counts[what]++;
  }

  private countInvalidBefore(line: number): void {
    const settled = this.invalid.filter((number) => number < line);
    this.invalid = this.invalid.slice(settled.length);
    this.counts.invalid_lines += settled.length;
    this.counts.first_invalid_line ??= settled[0];
  }

  private originOf(line: number): Origin {
    while ((this.origins[1]?.[0] ?? Number.POSITIVE_INFINITY) <= line) this.origins.shift();
    return this.origins[0]?.[1] as Origin;
  }
}
