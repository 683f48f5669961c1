import { Zone } from "../../../base/clock-time.ts";
import type { RegionalTime } from "../../../base/regional-time.ts";
import { iso } from "../../../base/time.ts";
import { DateOrders } from "../parse/date-orders.ts";
import { needsTimezone, type ParseOptions } from "../parse/reader.ts";
import type { WrittenEvent } from "./columns.ts";
import { readEventTime } from "./event-time.ts";
import { levelOf } from "./levels.ts";
import type { RepeatedHour } from "./repeated-hour.ts";

/** What exports write where there is nothing, and PowerShell for a value that it cannot write. */
const NOTHING =
  /^(None|N\/A|Keine|Aucun|Ingen|Saknas|Ninguno|Nenhum|Nessuna|Geen|Brak|Отсутствует|なし|없음|无|無|System\.(\w+\[\]|Collections\..*))$/;

/** What Windows writes in a message's place where the event's provider is not installed. */
const NO_DESCRIPTION = /^The description for Event ID/;

/** What a CSV export's header says of its events. */
interface Export {
  isUtc?: boolean;
  exportNumber?: number;
}

/** Makes a record of each event, whether it was written as CSV, XML or JSON. */
export class EventRecords {
  readonly orders: DateOrders;

  constructor(
    private readonly options: ParseOptions,
    private readonly sink: Pick<RepeatedHour, "record">,
  ) {
    this.orders = new DateOrders(options.dateOrder);
  }

  /** @returns why the event is rejected, or undefined. @throws NeedsOption */
  add(
    event: WrittenEvent,
    line: number,
    lines: number,
    { isUtc = false, exportNumber = 0 }: Export = {},
  ): string | undefined {
    const written = [textOf(event.time), textOf(event.clock)].filter(Boolean).join(" ");
    const regional = readEventTime(written);
    const [time, later = time] = this.instants(regional, written, line, isUtc);
    if (Number.isNaN(time)) return "it has no date and time that can be read";
    const instance = numberOf(event.instanceId);
    const message = event.message?.trim();
    const fields = {
      level: levelOf({
        level: textOf(event.level),
        levelNumber: textOf(event.levelNumber),
        typeNumber: textOf(event.typeNumber),
        keywords: textOf(event.keywords),
      }),
      provider: textOf(event.provider),
      // An instance id has the event's id in its low 16 bits.
      event_id: numberOf(event.id) ?? (instance && instance % 65536),
      category: textOf(event.category),
      username: textOf(event.user),
      computer: textOf(event.computer),
      log_name: textOf(event.log),
      record_id: numberOf(event.recordId),
      export_number: exportNumber,
      has_seconds: regional?.lacksSeconds ? 0 : 1,
      other_time: later === time ? undefined : iso(later),
      has_text: message && !NO_DESCRIPTION.test(message) ? 1 : 0,
      message: message || event.values?.trim() || undefined,
    };
    this.sink.record(line, lines, time, { kind: "windows", fields }, later);
    return undefined;
  }

  /** A local time in autumn's repeated hour has two. */
  private instants(
    time: RegionalTime | undefined,
    written: string,
    line: number,
    isUtc: boolean,
  ): [earlier: number, later?: number] {
    const wall = time ? this.orders.wall(time, written, line) : Number.NaN;
    if (time?.offset !== undefined || isUtc || Number.isNaN(wall)) return [wall - (time?.offset ?? 0)];
    const zone = this.options.timezone && Zone.named(this.options.timezone);
    if (!zone) throw needsTimezone(line, written);
    return zone.instants(wall);
  }
}

function textOf(written: string | undefined): string | undefined {
  const text = written?.trim();
  return !text || NOTHING.test(text) ? undefined : text;
}

/** A spreadsheet can write a whole number as 7000.0, or with its thousands apart, as 7,000 or 7.000. */
function numberOf(written: string | undefined): number | undefined {
  const digits = written?.trim().replace(/[,.'’\s](?=\d{3}(?!\d))/g, "");
  return digits && /^\d{1,15}([.,]0+)?$/.test(digits) ? Number.parseInt(digits, 10) : undefined;
}
