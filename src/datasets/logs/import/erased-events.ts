// Exports of Windows events overlap, and each is archived whole. So the next one would bring back what was erased.
import { codeOf } from "../../../base/errors.ts";
import { floorTo, HOUR, MINUTE, SECOND } from "../../../base/time.ts";
import { createReader } from "../formats.ts";
import { LineSplitter } from "../parse/lines.ts";
import { type Fields, NeedsOption, type ParseOptions, type Sink } from "../parse/reader.ts";
import { withEventBreaks } from "../windows/event-breaks.ts";
import { windows } from "../windows/format.ts";
import { FEWEST_STARS, starsIn, uncoversWording, wordingOf } from "./erased-wording.ts";
import type { KnownFile } from "./known-files.ts";
import type { Archived, NewFileFacts } from "./overlap.ts";
import { mayBeSameServer } from "./server.ts";
import { between, contentOf } from "./survey.ts";

/** Every zone's offset is a multiple of the first, and no two are further apart than the second. */
const [ZONE_STEP, ZONES_APART] = [15 * MINUTE, 26 * HOUR];

interface Event {
  time: number;
  id: unknown;
  recordId: unknown;
  stars: number;
  text: string;
  /** What tells it from the other events of its minute and id. Undefined where its export does not say. */
  facts: unknown[];
}

/** The events of an archived export that a new one has too, and without the stars. */
export interface ReturningEvents {
  file: KnownFile;
  count: number;
  lastTime: number;
}

export class ErasedEvents {
  private readonly exports: KnownFile[];
  private readonly byFile = new Map<KnownFile, Map<string, Event[]>>();

  constructor(
    private readonly archived: Pick<Archived, "bytesOf">,
    files: KnownFile[],
  ) {
    this.exports = files.filter(({ isErased, reading }) => isErased && isExport(reading as ParseOptions));
  }

  async returningIn({ input, surveyed, before, reading }: NewFileFacts): Promise<ReturningEvents | undefined> {
    const files = this.exports.filter((file) => mayBeSameServer(file, input));
    if (!reading || !isExport(reading) || files.length === 0) return undefined;
    for (const file of files) if (!this.byFile.has(file)) this.byFile.set(file, await this.eventsOf(file));

    const { archived } = this;
    async function* upTo(end: number): AsyncGenerator<Buffer> {
      if (before) yield* archived.bytesOf(before);
      if (end > (before?.to ?? 0)) yield* between(contentOf(input), before?.to ?? 0, end);
    }
    // The events that a file had before it grew are in the archive already.
    let known = 0;
    await readEvents(upTo(0), reading, () => known++);
    let found: ReturningEvents | undefined;
    await readEvents(upTo(surveyed.size), reading, (event) => {
      const hasIt = (file: KnownFile) =>
        keysOf(event).some((key) =>
          this.byFile
            .get(file)
            ?.get(key)
            ?.some((erased) => uncovers(event, erased)),
        );
      const file = known-- > 0 ? undefined : files.find(hasIt);
      if (file) found = { file, count: (found?.count ?? 0) + 1, lastTime: Math.max(event.time, found?.lastTime ?? 0) };
    });
    return found;
  }

  private async eventsOf(file: KnownFile): Promise<Map<string, Event[]>> {
    const events = new Map<string, Event[]>();
    await readEvents(this.archived.bytesOf(file), file.reading as ParseOptions, (event) => {
      if (event.stars < FEWEST_STARS) return;
      for (const key of keysOf(event)) if (!events.get(key)?.push(event)) events.set(key, [event]);
    });
    return events;
  }
}

function isExport(reading: ParseOptions | undefined): boolean {
  return reading?.format === windows.name;
}

/** Two exports of one event share a key, also when one was written or read in another zone. */
function keysOf({ time, id, recordId }: Event): string[] {
  const keys = [`${id} in ${floorTo(MINUTE, time)}`, `${id} at ${floorTo(SECOND, time) % ZONE_STEP}`];
  return recordId === undefined ? keys : [...keys, `${id} in ${floorTo(MINUTE, time) % ZONE_STEP} as ${recordId}`];
}

/** Exports word an event differently, so its text is compared only when nothing else is left. A mistake only refuses a file. */
function uncovers(event: Event, erased: Event): boolean {
  const agrees = (fact: unknown, at: number): boolean => fact === (erased.facts[at] ?? fact) || fact === undefined;
  if (event.stars >= erased.stars || !event.facts.every(agrees)) return false;
  const apart = Math.abs(floorTo(MINUTE, event.time) - floorTo(MINUTE, erased.time));
  if (apart === 0 || (event.recordId !== undefined && erased.recordId !== undefined)) return true;
  return apart <= ZONES_APART && uncoversWording(wordingOf(event.text), wordingOf(erased.text));
}

function eventOf(time: number, fields: Fields): Event {
  const machine = fields.computer?.toString().toLowerCase().split(".")[0];
  return {
    time,
    id: fields.event_id,
    recordId: fields.record_id,
    stars: starsIn(Object.values(fields).join()),
    text: [fields.username, fields.computer, fields.message].join("/"),
    facts: [
      fields.has_seconds ? floorTo(SECOND, time) % MINUTE : undefined,
      fields.record_id,
      machine?.includes("*") ? undefined : machine,
    ],
  };
}

/** It stops where a file is damaged, or cannot be read without an option. */
async function readEvents(
  chunks: AsyncIterable<Buffer>,
  reading: ParseOptions,
  visit: (event: Event) => void,
): Promise<void> {
  const record: Sink["record"] = (_line, _lines, time, written) => {
    if (written.kind === "windows") visit(eventOf(time, written.fields));
  };
  const reader = createReader(reading, { record, reject() {}, pass() {} });
  const splitter = withEventBreaks(new LineSplitter(reading, reader), reading);
  try {
    for await (const chunk of chunks) splitter.push(chunk);
    splitter.end();
    reader.end();
  } catch (error) {
    if (!(error instanceof NeedsOption) && codeOf(error) !== "DAMAGE") throw error;
  }
}
