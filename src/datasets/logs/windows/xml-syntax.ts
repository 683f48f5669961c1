// Events as XML. https://learn.microsoft.com/windows/win32/wes/eventschema-schema
import { SaxesParser } from "saxes";
import type { EventPart, WrittenEvent } from "./columns.ts";
import type { EventSyntax } from "./marked-up-events.ts";

export const EVENT_START = /<Event(?:[\s>]|$)/;
const EVENT_END = /<\/Event\s*>/;

/** Where each part stands below Event. RenderingInfo has the words that Event Viewer would show. */
const PLACES = new Map<string, EventPart>([
  ["System/Provider@Name", "provider"],
  ["System/EventID", "id"],
  ["System/Level", "levelNumber"],
  ["System/Keywords", "keywords"],
  ["System/TimeCreated@SystemTime", "time"],
  ["System/EventRecordID", "recordId"],
  ["System/Channel", "log"],
  ["System/Computer", "computer"],
  ["System/Security@UserID", "user"],
  ["RenderingInfo/Level", "level"],
  ["RenderingInfo/Task", "category"],
  ["RenderingInfo/Message", "message"],
]);

/** Windows copies control characters from an event's data into the XML, where they are not allowed. */
const HARMLESS = /disallowed character\.|malformed character entity/;

export class XmlSyntax implements EventSyntax {
  private text = "";

  startIn(text: string): number {
    return text.search(EVENT_START);
  }

  add(text: string, isFirst: boolean): boolean {
    const end = EVENT_END.exec(text);
    const own = end ? text.slice(0, end.index + end[0].length) : text;
    this.text = isFirst ? own : `${this.text}\n${own}`;
    return end !== null;
  }

  isWrapping(text: string): boolean {
    return text.replace(/<[^<>]*>/g, "").trim() === "";
  }

  read(): ReturnType<EventSyntax["read"]> {
    const event: WrittenEvent = {};
    const data: string[] = [];
    const open: { path: string; text: string }[] = [];
    let fault: string | undefined;
    const put = (place: string, value: string): void => {
      const part = PLACES.get(place);
      if (part && value.trim() !== "") event[part] = value;
    };
    const addText = (text: string): void => {
      const element = open.at(-1);
      if (element) element.text += text;
    };

    const parser = new SaxesParser({ position: false });
    parser.on("error", ({ message }) => {
      if (!HARMLESS.test(message)) fault ??= "the event is not well-formed XML";
    });
    parser.on("text", addText);
    parser.on("cdata", addText);
    parser.on("opentag", ({ name, attributes }) => {
      const path = open.length > 1 ? `${open[1]?.path}/${name}` : name;
      open.push({ path, text: "" });
      for (const [attribute, value] of Object.entries(attributes)) put(`${path}@${attribute}`, value);
    });
    parser.on("closetag", ({ name, attributes }) => {
      const { path = "", text = "" } = open.pop() ?? {};
      if (open.length === 2) put(path, text);
      if (!/^(EventData|UserData)\//.test(path) || name === "Binary" || text.trim() === "") return;
      const label = name === "Data" ? attributes.Name : name;
      data.push(label ? `${label}=${text.trim()}` : text.trim());
    });
    parser.write(this.text).close();

    // Without RenderingInfo there is no message, only the values that Windows would have put into one.
    return fault ?? { event: { level: event.levelNumber, values: data.join("\n"), ...event }, isUtc: true };
  }
}
