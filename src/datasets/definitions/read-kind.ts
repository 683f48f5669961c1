// Reads one kind of definition, and keeps the responses that hold something new.
import type { RawFileBatcher, RawResponse } from "../../archive/raw-file.ts";
import type { Deadline } from "../../base/deadline.ts";
import { dayOf } from "../../base/time.ts";
import type {
  Definition,
  DefinitionKind,
  DefinitionsApi,
  DefinitionsDecoder,
  DefinitionsPart,
} from "../../services/definitions-api.ts";
import { keyOf } from "./archived.ts";
import { isSame, type KnownDefinitions } from "./known.ts";
import { rawKindOf } from "./raw-kind.ts";

export interface Reader {
  api: DefinitionsApi;
  decode: DefinitionsDecoder;
  files: RawFileBatcher;
  /** The response as it would be archived, if an erasure takes values out of it. */
  erasedFrom(response: RawResponse): RawResponse | undefined;
  deadline: Deadline;
  /** The number of the commit that will list the files. */
  sequence: number;
}

/** What it has found stays valid when `read` throws, and can be committed. */
export class KindReading {
  readonly added: string[] = [];
  readonly changed: string[] = [];
  readonly deleted: string[] = [];
  /** The definitions that are as they were. */
  readonly unchanged: Definition[] = [];
  /** The pipelines that the service refused. */
  readonly skipped: string[] = [];
  /** The archived definitions by the part that they were read through, less those of the parts that have been read. */
  private readonly unread = new Map<string | undefined, Definition[]>();

  /** @param after is the last part that has been read. */
  constructor(
    private readonly reader: Reader,
    private readonly kind: DefinitionKind,
    readonly known: KnownDefinitions,
    public after: string | undefined,
  ) {
    for (const definition of known.definitions) {
      const part = definition.part && keyOf(definition.part);
      if (after !== undefined && part !== undefined && part <= after) continue;
      if (!this.unread.get(part)?.push(definition)) this.unread.set(part, [definition]);
    }
  }

  /**
   * @param mayBeEmpty believes a service that lists nothing, although definitions are archived.
   * @returns false when it was not believed. @throws ServiceError and OutOfTime.
   */
  async read(mayBeEmpty: boolean): Promise<boolean> {
    const { api, decode, deadline } = this.reader;
    let isBelieved = mayBeEmpty || this.unread.size === 0 || this.after !== undefined;
    for await (const part of api.read(this.kind, this.after, deadline)) {
      isBelieved ||=
        part.name !== undefined || (part.replies ?? []).some((reply) => decode(this.kind, reply).length > 0);
      if (!isBelieved) return false;
      if (part.replies) await this.takeConfirmed(part);
      else if (part.name) this.skipped.push(part.name);
      // Parts come in order, so one that was passed over is gone.
      for (const name of this.unread.keys())
        if (name !== undefined && part.name !== undefined && name < part.name) this.finish(name, new Set());
      this.unread.delete(part.name);
      this.after = part.name;
    }
    if (isBelieved) for (const name of this.unread.keys()) this.finish(name, new Set());
    return isBelieved;
  }

  /** A list that changes between its pages, or ends early, skips definitions. So one is gone only if two lists lack it. */
  private async takeConfirmed(part: DefinitionsPart): Promise<void> {
    const { api, decode, deadline } = this.reader;
    const { name, replies = [] } = part;
    if (name !== undefined) return this.take(part);
    const listed = new Set(replies.flatMap((reply) => decode(this.kind, reply).map((each) => keyOf(each.name))));
    if ((this.unread.get(name) ?? []).every((each) => listed.has(keyOf(each.name)))) return this.take(part);
    for await (const again of api.read(this.kind, undefined, deadline)) this.take(again, listed);
  }

  /** @param seenBefore are keys that are not deleted, whether or not this part has them. */
  private take({ name, replies = [] }: DefinitionsPart, seenBefore: Iterable<string> = []): void {
    const { decode, files, sequence } = this.reader;
    const listed = new Set<string>();
    for (const reply of replies) {
      const definitions = decode(this.kind, reply);
      const erased = this.reader.erasedFrom(reply);
      const asArchived = erased ? decode(this.kind, erased) : [];
      const news = definitions.filter(
        (each, at) =>
          ![each, asArchived[at] ?? each].some(({ properties }) =>
            isSame(this.known.get(each.name)?.properties, properties),
          ),
      );
      for (const each of news.filter((definition) => !listed.has(keyOf(definition.name))))
        (this.known.get(each.name) ? this.changed : this.added).push(each.name);
      this.unchanged.push(...definitions.filter((each) => !news.includes(each)));
      for (const each of definitions) listed.add(keyOf(each.name));
      if (news.length === 0) continue;
      files.add(rawKindOf(this.kind), dayOf(Date.parse(reply.receivedAt)), reply, definitions.length);
      for (const each of definitions) this.known.set(each, sequence);
    }
    this.finish(name, new Set([...listed, ...seenBefore]));
  }

  private finish(part: string | undefined, listed: Set<string>): void {
    for (const { name } of this.unread.get(part) ?? []) {
      if (listed.has(keyOf(name))) continue;
      this.deleted.push(name);
      this.known.delete(name, this.reader.sequence);
    }
    this.unread.delete(part);
  }
}
