// Events as JSON: what ConvertTo-Json makes of Get-WinEvent and Get-EventLog, or one object on each line.
import { jsonOrUndefined } from "../../../base/json.ts";
import { isObject } from "../../../base/json-fields.ts";
import { columnsNamed, type EventColumns, partsOf } from "./columns.ts";
import type { EventSyntax } from "./marked-up-events.ts";

/** An object's indentation, its brace, and its first name if that is on the same line. */
const OPENING = /^\s*\{\s*("[^"]*"|$)/;

export class JsonSyntax implements EventSyntax {
  private text = "";
  private depth = 0;
  private isInString = false;
  private opening: string | undefined;
  /** The events of a file nearly always have the same members. */
  private last: { names: string; columns: EventColumns | undefined } | undefined;

  startIn(text: string, isOpen: boolean): number {
    const opening = OPENING.exec(text.replace(/^\[/, ""))?.[0];
    // Objects inside an event open differently from the event itself.
    if (isOpen && (opening === undefined || opening !== this.opening)) return -1;
    this.opening = opening;
    return /^[\s,[\]]*(?=\{)/.exec(text)?.[0].length ?? -1;
  }

  add(text: string, isFirst: boolean): boolean {
    if (isFirst) [this.text, this.depth, this.isInString] = ["", 0, false];
    for (let at = 0; at < text.length; at++) {
      const character = text[at];
      if (character === '"') this.isInString = !this.isInString;
      else if (this.isInString) at += Number(character === "\\");
      else if (character === "{") this.depth++;
      else if (character === "}" && --this.depth === 0) {
        this.text += text.slice(0, at + 1);
        return true;
      }
    }
    this.text += text;
    return false;
  }

  isWrapping(text: string): boolean {
    return /^[\s,[\]]*$/.test(text);
  }

  read(): ReturnType<EventSyntax["read"]> {
    const object = jsonOrUndefined(this.text);
    if (!isObject(object)) return "the event is not valid JSON";
    const [names, values] = [Object.keys(object), Object.values(object)];
    if (names.join() !== this.last?.names) this.last = { names: names.join(), columns: columnsNamed(names) };
    const { columns } = this.last;
    if (!columns) return "it has no members for an event's time and id, such as TimeCreated and Id";
    const event = partsOf(columns, (index) => textOf(values[index]));
    // Where the event's provider is not installed, there are only the values that its message would have held.
    const inserts = object.Properties ?? object.ReplacementStrings;
    if (!event.message && Array.isArray(inserts))
      event.values = inserts.flatMap((each) => textOf(each) ?? []).join("\n");
    return { event, isUtc: columns.isUtc };
  }
}

/** PowerShell wraps a user's id, an inserted value and sometimes a time in an object. */
function textOf(member: unknown): string | undefined {
  const value = isObject(member) ? (member.Value ?? member.value) : member;
  // Keywords has 64 bits, and String() would round it to other bits.
  if (typeof value === "number") return String(Number.isInteger(value) ? BigInt(value) : value);
  return typeof value === "string" ? value.toWellFormed() : undefined;
}

/** Whether some JSON begins with a Windows event. Its end is not needed. */
export function startsWithJsonEvent(text: string): boolean {
  if (!/^\s*(\[\s*)?\{/.test(text)) return false;
  const names: string[] = [];
  let depth = 0;
  for (const [token, name, colon] of text.slice(0, 1 << 16).matchAll(/"((?:[^"\\]|\\.)*)(?:"(\s*:)?|\\?$)|[{}]/gs)) {
    if (token === "{") depth++;
    else if (token === "}" && --depth === 0) break;
    else if (colon && depth === 1) names.push(name ?? "");
  }
  return columnsNamed(names) !== undefined;
}
