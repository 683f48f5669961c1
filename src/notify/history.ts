// tables/ may be deleted at any time, and an outbox with it. So the archive has a small note of when each target began
// to watch, and of each message that it took. From those and the runs, a lost outbox is made again.
import { randomUUID } from "node:crypto";
import pMap from "p-map";
import { NOTIFICATIONS } from "../archive/paths.ts";
import { jsonOrUndefined } from "../base/json.ts";
import { DAY, dayOf, iso } from "../base/time.ts";
import type { NotifyKind } from "../config/notify.ts";
import type { Store } from "../lake/store.ts";
import { type Incident, isSummary } from "./message.ts";
import { canRecover, emptyOutbox, LONGEST_MEMORY_IN_MS, type Outbox, type Owed, track, watchOf } from "./outbox.ts";
import { forget } from "./watching.ts";

const STARTS = "started";

interface Note {
  time: string;
  /** The kinds that are watched from this time on, for each source. */
  started?: Record<string, NotifyKind[]>;
  sent?: Pick<Incident, "id" | "kind" | "state" | "source" | "subject" | "at" | "recovers">[];
  keys?: string[];
}

export class History {
  private readonly folder: string;

  constructor(
    private readonly archive: Store,
    target: string,
  ) {
    this.folder = `${NOTIFICATIONS}/${target}`;
  }

  noteStart(time: number, started: Record<string, NotifyKind[]>): Promise<void> {
    return this.write(STARTS, { time: iso(time), started });
  }

  noteSent(time: number, { message, keys }: Owed): Promise<void> {
    // A note cannot be erased, and the name of a table or file can come from a run's data. So only pipelines are named.
    const sent = (isSummary(message) ? message.incidents : [message]).map(
      ({ id, kind, state, source, subject, at, recovers }) => ({
        id,
        kind,
        state,
        source,
        subject: canRecover({ kind }) ? subject : "",
        at,
        recovers,
      }),
    );
    return this.write(dayOf(time), { time: iso(time), sent, keys });
  }

  /** The outbox as it was after the last message that was sent. What it was still owed is found again in the tables. */
  async restore(now: number): Promise<Outbox> {
    const firstDay = dayOf(now - LONGEST_MEMORY_IN_MS - DAY);
    const folders = (await this.archive.children(this.folder)).filter((name) => name === STARTS || name >= firstDay);
    const files = await pMap(folders, (name) => this.archive.list(`${this.folder}/${name}`), { concurrency: 8 });
    const read = async ({ path }: { path: string }): Promise<Partial<Note>> =>
      Object(jsonOrUndefined(await this.archive.read(path)));
    const outbox = emptyOutbox();
    const notes = await pMap(files.flat(), read, { concurrency: 16 });
    // A start comes before the messages of its own sync, also within one millisecond.
    const order = ({ time = "", started }: Partial<Note>): number => (Date.parse(time) || 0) - (started ? 0.5 : 0);
    for (const { time = "", started = {}, sent = [], keys = [] } of notes.sort((a, b) => order(a) - order(b))) {
      for (const [source, kinds] of Object.entries(started))
        for (const kind of kinds) {
          forget(outbox, source, kind);
          watchOf(outbox, source).since[kind] = Date.parse(time);
        }
      for (const incident of sent) track(watchOf(outbox, incident.source), incident);
      for (const source of new Set(sent.map((incident) => incident.source)))
        for (const key of keys) watchOf(outbox, source).known[key] = Date.parse(time);
    }
    return outbox;
  }

  private written = 0;

  private async write(folder: string, note: Note): Promise<void> {
    // The names sort in the order of writing, also within one millisecond.
    const name = `${note.time.replace(/[:.]/g, "-")}-${String(this.written++).padStart(3, "0")}-${randomUUID().slice(0, 8)}`;
    await this.archive.create(`${this.folder}/${folder}/${name}.json`, [Buffer.from(JSON.stringify(note))]);
  }
}
