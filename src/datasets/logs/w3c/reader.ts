// The W3C extended log format, as IIS, HTTP.sys, Exchange, CloudFront and others really write it:
// https://www.w3.org/TR/WD-logfile.html

import { timeOfDay, Zone } from "../../../base/clock-time.ts";
import { type RegionalTime, readRegionalTime } from "../../../base/regional-time.ts";
import { DAY, floorTo, HOUR } from "../../../base/time.ts";
import { DateOrders } from "../parse/date-orders.ts";
import { QuotedLines } from "../parse/delimited.ts";
import {
  type LogReader,
  MAX_RECORD,
  needsTimezone,
  type ParseOptions,
  type RunReceiver,
  type Sink,
  TOO_LONG,
} from "../parse/reader.ts";
import { type Header, type Layout, layoutOf, MAX_FIELDS, valuesOf } from "./layout.ts";

/**
 * A new header, or a row's time stamp, ends a quoted value that a crash left open. Any other line can be part of one,
 * even if it starts with #.
 */
const STARTS_ANEW = /^(?:#(?:Software|Version|Log-type|Date|Fields): |\d{4}-\d\d-\d\dT[\d:.]{8,16}Z,)/i;

interface State extends Header {
  /** The wall time of the last #Date or row, for rows that have no date. */
  clock: number | undefined;
  /** The time of the last row, which decides the hour that is repeated when daylight saving ends. */
  previous: number;
}

export class W3cReader implements LogReader {
  readonly state: State;
  /** The standard's dates are year first, but a spreadsheet rewrites them. */
  readonly orders: DateOrders;
  /** For logs with commas between their values, as Exchange's are. A quoted value can hold line breaks. */
  private readonly csvRows: QuotedLines;
  private layout: Layout | undefined;
  /** The date and the time of the first line of the run. */
  private first: { date?: string; time?: string; usualTime?: string } = {};
  private day = { text: "", wall: Number.NaN };

  constructor(
    private readonly options: ParseOptions,
    private readonly sink: Sink,
    state?: object,
  ) {
    this.state = { fields: "", software: "", logType: "", isLocal: false, clock: undefined, previous: 0, ...state };
    this.orders = new DateOrders(options.dateOrder);
    this.csvRows = new QuotedLines(
      sink,
      () => ",",
      (values, line, count) => this.takeValues(values, line, count),
    );
  }

  get pendingFrom(): number | undefined {
    return this.csvRows.pendingFrom;
  }

  line(text: string, number: number): void {
    if (this.pendingFrom !== undefined) {
      if (!STARTS_ANEW.test(text)) return this.csvRows.add(text, number);
      this.csvRows.end();
    }
    if (text.length > MAX_RECORD) return this.sink.reject(number, text, TOO_LONG);
    if (text[0] === "#") return this.directive(text);
    if (/^[\s,]*$/.test(text)) return this.sink.pass("blanks");
    // Above the header stands a title, or Exchange's bare list of names.
    if (!this.state.fields)
      return /\d:\d\d/.test(text)
        ? this.sink.reject(number, text, "no #Fields line comes before it")
        : this.sink.pass("directives");
    this.layout ??= layoutOf(this.state);
    if (this.layout.count > MAX_FIELDS)
      return this.sink.reject(number, text, `#Fields names more than ${MAX_FIELDS} fields`);
    if (this.layout.delimiter === ",") return this.csvRows.add(text, number);
    const reason = this.takeValues(valuesOf(text, this.layout), number, 1);
    if (reason) this.sink.reject(number, text, reason);
  }

  readonly runs: RunReceiver = {
    endOf: (text, from) => {
      const pattern = this.layout?.run?.pattern;
      if (!pattern) return from;
      pattern.lastIndex = from;
      const match = pattern.exec(text);
      this.first = match?.groups ?? {};
      return match ? pattern.lastIndex : from;
    },
    take: (values, number, runLength) => {
      const { layout } = (this.layout as Required<Layout>).run;
      if (layout.timeOfDay && !this.first.usualTime) return false;
      const time = this.timeOf(this.first.date, layout.timeOfDay ? undefined : this.first.time, number);
      if (Number.isNaN(time)) return false;
      this.sink.record(number, 1, time, { kind: "row", layout, values, runLength });
      return true;
    },
  };

  end(): void {
    this.csvRows.end();
  }

  /** @returns why it refuses a record, or undefined. */
  private takeValues(values: string[], line: number, lines: number): string | undefined {
    const { count, dateAt, timeAt, recordOf } = this.layout as Layout;
    if (lines === 1 && values.every((value) => value.trim() === "")) return void this.sink.pass("blanks");
    if (values.length !== count) return `it has ${values.length} values, and #Fields names ${count}`;
    const time = this.timeOf(values[dateAt], values[timeAt], line);
    if (Number.isNaN(time)) return "it has no date and time that can be read";
    return void this.sink.record(line, lines, time, recordOf(values));
  }

  private directive(text: string): void {
    const { state } = this;
    const colon = text.indexOf(":");
    const [name, value] = [text.slice(1, colon).trim().toLowerCase(), text.slice(colon + 1).trim()];
    if (name === "fields") state.fields = value;
    else if (name === "software") state.software = value.slice(0, 100);
    else if (name === "log-type") state.logType = value.slice(0, 100);
    else if (name === "time format") state.isLocal = /local/i.test(value);
    else if (name === "date" || name === "start-date")
      state.clock = readRegionalTime(/:/.test(value) ? value : `${value} 00:00`)?.dmy || state.clock;
    this.layout = undefined;
    this.sink.pass("directives");
  }

  private timeOf(date: string | undefined, time: string | undefined, line: number): number {
    const { state } = this;
    const { dateAt, timeAt, isLocal } = this.layout as Layout;
    let wall = Number.NaN;
    if (date !== undefined && dateAt === timeAt) {
      const both = readRegionalTime(date);
      wall = this.inOrder(both, date, line);
      if (both?.offset !== undefined) return wall - both.offset;
    } else if (date !== undefined) {
      if (date !== this.day.text)
        this.day = { text: date, wall: this.inOrder(readRegionalTime(`${date} 00:00`), date, line) };
      wall = this.day.wall + timeOfDay(time ?? "00:00");
    } else if (state.clock !== undefined) {
      wall = floorTo(DAY, state.clock) + timeOfDay(time ?? "");
      // A small step back is disorder; a large one is midnight.
      if (wall < state.clock - 12 * HOUR) wall += DAY;
      else if (wall > state.clock + 23 * HOUR) wall -= DAY;
      if (wall > state.clock) state.clock = wall;
    }
    if (!isLocal || Number.isNaN(wall)) return wall;
    const zone = this.options.timezone && Zone.named(this.options.timezone);
    if (!zone) throw needsTimezone(line, `${date ?? ""} ${time}, local time`);
    state.previous = zone.instant(wall, state.previous);
    return state.previous;
  }

  private inOrder(time: RegionalTime | undefined, text: string, line: number): number {
    return time ? this.orders.wall(time, text, line) : Number.NaN;
  }
}
