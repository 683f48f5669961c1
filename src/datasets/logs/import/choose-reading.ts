import { encodingOf } from "../../../base/text-file.ts";
import { packedRefusal } from "../../../intake/packed.ts";
import type { LogFile } from "../archived-files.ts";
import { createReader, recognise } from "../formats.ts";
import { LineSplitter, lineEndOf } from "../parse/lines.ts";
import {
  type CustomFormat,
  type DateOrder,
  type Format,
  type LogReader,
  NeedsOption,
  type ParseOptions,
  type Sink,
} from "../parse/reader.ts";
import { withEventBreaks } from "../windows/event-breaks.ts";
import { markupOf } from "../windows/format.ts";
import { unknownFormat } from "./refusals.ts";
import { contentOf, type LogInput, type Survey } from "./survey.ts";

/** What the user says about the files. Anything left out is taken from an earlier import of the file, or worked out. */
export interface LogOptions {
  format?: Format;
  encoding?: string;
  timezone?: string;
  dateOrder?: DateOrder;
  /** The user's own formats, for recognising a file. */
  formats: CustomFormat[];
}

/** Options under which any file can be looked through. */
const ANY = { dateOrder: "dmy", timezone: "UTC" } as const;
const NOWHERE: Sink = { record: () => {}, reject: () => {}, pass: () => {} };

/** How to read a file, and what keeps it from being read, if anything does. */
export async function chooseReading(
  input: LogInput,
  surveyed: Survey,
  options: LogOptions,
  before: LogFile | undefined,
): Promise<{ reading?: ParseOptions; problem?: string }> {
  const problem = input.asIs ?? packedRefusal(surveyed.head);
  if (problem) return { problem };
  const earlier = before?.reading as ParseOptions | undefined;
  const encoding = encodingOf(surveyed.head, options.encoding ?? earlier?.encoding);
  const lines: string[] = [];
  const lineEnd = lineEndOf(surveyed.opening.bytes);
  const splitter = new LineSplitter({ encoding, lineEnd }, { line: (text) => lines.push(text) });
  splitter.push(surveyed.opening.bytes);
  // XML and JSON can be one long line. Otherwise a line that is cut off could only mislead.
  if (surveyed.opening.whole || lines.length < 2) splitter.end();

  const earlierName = typeof earlier?.format === "object" ? earlier.format.name : undefined;
  const format =
    options.format ??
    options.formats.find(({ name }) => name === earlierName) ??
    earlier?.format ??
    recognise(lines, options.formats);
  if (!format) return { problem: unknownFormat(lines, options.formats) };
  const reading: ParseOptions = {
    // Members that this version does not know stay, so that the same options make no new commit.
    ...earlier,
    format,
    encoding,
    lineEnd,
    markup: format === "windows" ? markupOf(lines) : undefined,
    timezone: options.timezone ?? earlier?.timezone,
    dateOrder: options.dateOrder ?? earlier?.dateOrder,
  };
  const isAsBefore = before?.to === surveyed.size && JSON.stringify(reading) === JSON.stringify(earlier);
  if (isAsBefore && !before.problem) return { reading };
  try {
    const tryHead = (how: ParseOptions): LogReader => {
      const reader = createReader(how, NOWHERE);
      for (const [index, text] of lines.entries()) reader.line(text, index + 1);
      reader.end();
      return reader;
    };
    const { dmy = 0, mdy = 0, either = 0 } = tryHead({ ...reading, ...ANY }).orders?.seen ?? {};
    if ((format === "windows" && !reading.markup) || dmy + mdy + either > 0)
      reading.dateOrder = (await orderIn(input, reading, options.dateOrder)) ?? reading.dateOrder;
    tryHead(reading);
    return { reading };
  } catch (error) {
    if (!(error instanceof NeedsOption)) throw error;
    return { reading, problem: error.message };
  }
}

/** Whether any record can be read from an archived file. */
export async function givesRecords({ reading, problem }: LogFile, chunks: AsyncIterable<Buffer>): Promise<boolean> {
  if (!reading || problem) return false;
  let records = 0;
  const reader = createReader({ ...(reading as ParseOptions), ...ANY }, { ...NOWHERE, record: () => records++ });
  const splitter = new LineSplitter(reading as ParseOptions, reader);
  for await (const chunk of chunks) {
    splitter.push(chunk);
    if (records > 0) return true;
  }
  splitter.end();
  reader.end();
  return records > 0;
}

/** The order that the file's own dates show, by a day above 12. It is decided once for the whole file. */
async function orderIn(
  input: LogInput,
  reading: ParseOptions,
  given: DateOrder | undefined,
): Promise<DateOrder | undefined> {
  const reader = createReader({ ...reading, ...ANY }, NOWHERE);
  const splitter = withEventBreaks(new LineSplitter(reading, reader), reading);
  for await (const chunk of contentOf(input)) {
    splitter.push(chunk);
    // Once a date bears out what the user said, no later one can change the answer.
    if (given && given !== "ymd" && reader.orders?.seen[given]) return given;
  }
  splitter.end();
  reader.end();
  const { dmy = 0, mdy = 0, yearLast = 0 } = reader.orders?.seen ?? {};
  // The 26 in 26-03-14 is a day only if the year is known to be last.
  if (yearLast === 0 && (given ?? "ymd") === "ymd") return given;
  if (dmy > 0 && mdy > 0 && !given)
    throw new NeedsOption(
      "some of its dates have the day first and some the month. Choose one with --date-order dmy or mdy. Lines with a date that does not fit it are then rejected",
    );
  // What a file shows goes before what was said of a whole folder.
  return dmy > 0 === mdy > 0 ? given : dmy > 0 ? "dmy" : "mdy";
}
