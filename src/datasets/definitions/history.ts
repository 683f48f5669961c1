// Turns the ledger's readings into versions. Everything here depends only on the archive, so a rebuild gives the same.
import type { DefinitionsRead } from "../../archive/commit.ts";
import type { Span } from "../../base/spans.ts";
import { clamp, DAY, dayOf, floorTo, iso, MINUTE } from "../../base/time.ts";
import { Masker } from "../../masking/masker.ts";
import type { DefinitionKind } from "../../services/definitions-api.ts";
import type { Row } from "../../sql/table.ts";
import { jsonCell, nameCell } from "../../tables/cells.ts";
import { type ArchivedDefinition, keyOf } from "./archived.ts";
import { describeChange, type Outline, outlineOf } from "./outline.ts";
import { secretsOfDefinition } from "./own-secrets.ts";
import { endOf, STARTED, type Trigger, triggerOf } from "./schedules/triggers.ts";

/** The time over which one version of a trigger was started. */
export interface StartedPeriod {
  name: string;
  version: number;
  trigger: Trigger;
  from: number;
  /** When it was last seen or, if that is known, when it was replaced. */
  to: number;
  /** Time between a reading and a write, when it may have been stopped or different. Its runs count, but none is missing. */
  gaps?: Span[];
}

interface Current {
  name: string;
  version: number;
  validFrom: number;
  /** When it was first seen or, if later, last published unchanged. */
  sureAt: number;
  part?: string;
  /** Undefined once it has been deleted. */
  outline?: Outline;
  /** Its place in `periods`, while it is a started trigger. */
  period?: number;
  /** When it was last seen, if the newest reading of its kind passed it over. */
  seenAt?: number;
}

/** What the publisher keeps between publishes. It holds nothing that the tables do not show. */
export interface HistoryState {
  /** By kind, then by key. */
  current: Partial<Record<DefinitionKind, [string, Current][]>>;
  readAt: Partial<Record<DefinitionKind, number>>;
  periods: StartedPeriod[];
}

type Read = DefinitionsRead & { kind: DefinitionKind };

function addGap(period: StartedPeriod, gap: Span): void {
  period.gaps = [...(period.gaps ?? []), gap];
}

export class History {
  private readonly current = new Map<DefinitionKind, Map<string, Current>>();
  readonly readAt: HistoryState["readAt"];
  readonly periods: StartedPeriod[];

  constructor({ current, readAt, periods }: HistoryState = { current: {}, readAt: {}, periods: [] }) {
    for (const [kind, entries] of Object.entries(current)) this.current.set(kind as DefinitionKind, new Map(entries));
    this.readAt = readAt;
    this.periods = periods;
  }

  toJSON(): HistoryState {
    const current = Object.fromEntries([...this.current].map(([kind, entries]) => [kind, [...entries]]));
    return { current, readAt: this.readAt, periods: this.periods };
  }

  /** The definitions that the newest reading of their kind passed over, each with when it was last seen. */
  *passedOver(): Generator<{ kind: DefinitionKind; name: string; seenAt: number }> {
    for (const [kind, entries] of this.current)
      for (const { name, seenAt, outline } of entries.values()) if (seenAt && outline) yield { kind, name, seenAt };
  }

  /** @param definitions are those of its kind in the commit's files. The events' definitions are masked only with their own secrets. */
  apply(read: Read, definitions: ArchivedDefinition[]): { events: Row[]; republishes: Row[] } {
    const { kind } = read;
    const entries = this.current.get(kind) ?? new Map<string, Current>();
    this.current.set(kind, entries);
    const byKey = new Map(definitions.map((definition) => [keyOf(definition.name), definition]));
    const changed = new Set(read.changed);
    const events = [
      ...read.deleted.flatMap((name) => this.delete(read, entries.get(keyOf(name)))),
      ...[...read.added, ...changed].flatMap((name) => {
        const definition = byKey.get(keyOf(name));
        if (definition) return this.add(read, entries, definition, changed.has(name));
        // Its raw file is damaged, so nothing is known of it from here on.
        const before = entries.get(keyOf(name));
        return this.delete(read, before).map((row) => ({ ...row, change: "unreadable" }));
      }),
    ];
    const republishes = (read.republished ?? []).flatMap(({ name, at }) =>
      this.republish(kind, entries.get(keyOf(name)), Date.parse(at)),
    );
    if (read.complete) this.confirm(read, entries);
    return { events, republishes };
  }

  private republish(kind: DefinitionKind, entry: Current | undefined, at: number): Row[] {
    if (!entry?.outline) return [];
    const from = Math.max(this.readAt[kind] ?? 0, entry.sureAt);
    if (at <= from) return [];
    entry.sureAt = at;
    const period = this.periods[entry.period ?? -1];
    if (period) addGap(period, { from, to: at });
    const rows: Row[] = [];
    for (let day = floorTo(DAY, from); kind === "pipeline" && day < at; day += DAY)
      rows.push({ name: nameCell(entry.name), run_date: dayOf(day), prior_read_at: iso(from), published_at: iso(at) });
    return rows;
  }

  private add(read: Read, entries: Map<string, Current>, definition: ArchivedDefinition, isChanged: boolean): Row[] {
    const { kind } = read;
    const { name, properties, written, part } = definition;
    const before = entries.get(keyOf(name));
    const masker = new Masker(secretsOfDefinition(properties));
    const json = jsonCell(properties, masker) ?? "{}";
    const outline = outlineOf(JSON.parse(json));
    const summary = before?.outline && describeChange(before.outline, outline);
    // A collector that has lost its state archives everything again.
    if (before?.outline && !summary && !isChanged) return [];
    const seenAt = Date.parse(read.to);
    const priorReadAt = before?.seenAt ?? this.readAt[kind];
    const earliest = Math.min(seenAt, Math.max(priorReadAt ?? 0, before?.validFrom ?? 0));
    // Stopping a trigger may leave its etag as it was. The service's Date header lags by a second or two.
    const isTimeKnown = written && written.at >= earliest - 1000 && written.at <= seenAt + MINUTE;
    const validFrom = isTimeKnown ? clamp(written.at, earliest, seenAt) : seenAt;
    const version = (before?.version ?? 0) + 1;
    const trigger = triggerOf(kind, { ...definition, properties: JSON.parse(json) });
    const ended = this.periods[before?.period ?? -1];
    if (ended && isTimeKnown && ended.to < validFrom) {
      addGap(ended, { from: ended.to, to: validFrom });
      ended.to = validFrom;
    }
    const from = !ended && priorReadAt === undefined ? seenAt : validFrom;
    const started = trigger?.state === STARTED ? { name, version, trigger, from, to: from } : undefined;
    // The etag of a trigger that used to be stopped may not show when it was started.
    if (started && !ended && from < seenAt) addGap(started, { from, to: seenAt });
    const period = started && this.periods.push(started) - 1;
    entries.set(keyOf(name), { name, version, validFrom, sureAt: seenAt, outline, period, part: part && keyOf(part) });
    const endsAt = trigger && endOf(trigger);
    const row = {
      ...this.event(read, name, version, priorReadAt),
      change: before?.outline ? "changed" : priorReadAt === undefined ? "first seen" : "added",
      summary: before?.outline && (summary || "changed a masked value"),
      valid_from: iso(validFrom),
      time_basis: isTimeKnown ? written.basis : "seen",
      state: trigger?.state,
      trigger_type: trigger?.type,
      pipelines: trigger?.pipelines.join(", "),
      ends_at: endsAt && iso(endsAt),
      definition: json,
      raw_path: definition.rawPath,
      raw_response: definition.rawResponse,
    };
    return [row];
  }

  private delete(read: Read, entry: Current | undefined): Row[] {
    if (!entry?.outline) return [];
    const row = this.event(read, entry.name, entry.version, entry.seenAt ?? this.readAt[read.kind]);
    Object.assign(entry, { outline: undefined, period: undefined, seenAt: undefined, validFrom: Date.parse(read.to) });
    return [{ ...row, change: "deleted", valid_from: read.to, time_basis: "seen" }];
  }

  private event({ kind, to }: Read, name: string, version: number, priorReadAt: number | undefined): Row {
    return { kind, name: nameCell(name), version, first_seen_at: to, prior_read_at: priorReadAt && iso(priorReadAt) };
  }

  private confirm({ kind, from, skipped }: Read, entries: Map<string, Current>): void {
    const [readAt, passedOver] = [Date.parse(from), new Set(skipped)];
    for (const entry of entries.values()) {
      const period = this.periods[entry.period ?? -1];
      if (passedOver.has(entry.part ?? "")) entry.seenAt ??= this.readAt[kind] ?? entry.validFrom;
      else {
        entry.seenAt = undefined;
        if (period) period.to = Math.max(period.to, readAt);
      }
    }
    this.readAt[kind] = readAt;
  }
}
