// A secret that one definition gives away is masked in every version of every definition of its source. The publisher
// keeps which raw files have secrets, but no secret and no hash of one.
import { codeOf } from "../../base/errors.ts";
import { jsonOrUndefined } from "../../base/json.ts";
import { Masker } from "../../masking/masker.ts";
import type { Row } from "../../sql/table.ts";
import { jsonCell, nameCell } from "../../tables/cells.ts";
import type { PublishJob } from "../../tables/publish-job.ts";
import { type ArchivedDefinition, decodeFile } from "./archived.ts";
import { secretsOfDefinition } from "./own-secrets.ts";
import { definitionEvents } from "./tables.ts";

const STATE_PATH = "_definitions/secret-files.json";

type RawFile = [sequence: number, path: string];

export class SharedSecrets {
  private readonly secrets = new Set<string>();
  /** The files that were the first to show a secret, by path. Undefined until a definition is met. */
  private files: Map<string, RawFile> | undefined;
  private masker = new Masker();
  /** The files of definition_events that have rows from before the newest secret was known. */
  private outdated: string[] = [];
  private lastRead: { path: string; definitions: ArchivedDefinition[] } | undefined;

  constructor(private readonly job: PublishJob<unknown>) {}

  async learn(sequence: number, definitions: ArchivedDefinition[]): Promise<void> {
    if (definitions.length === 0) return;
    this.files ??= await this.load();
    const count = this.secrets.size;
    for (const definition of definitions)
      if (this.add(definition)) this.files.set(definition.rawPath, [sequence, definition.rawPath]);
    if (this.secrets.size === count) return;
    this.masker = new Masker(this.secrets);
    this.outdated = this.job.writer.pathsOf(definitionEvents);
  }

  /** Rows of definition_events, with all the secrets that are known so far masked. */
  async mask(rows: Row[]): Promise<Row[]> {
    const masked: Row[] = [];
    for (const row of rows) masked.push({ ...row, definition: await this.definitionOf(row) });
    return masked;
  }

  /** Masks the rows that were written before a secret was known. */
  async finish(): Promise<void> {
    const { writer } = this.job;
    for (const path of this.outdated) {
      const rows = await writer.withScratch(async (scratch) =>
        scratch.engine.rows(await writer.rowsOf(scratch, definitionEvents, [path])),
      );
      const masked = await this.mask(rows as Row[]);
      if (masked.some((row, at) => row.definition !== rows[at]?.definition))
        await writer.writeRows(definitionEvents, path, masked);
    }
    if (this.files) await writer.put(STATE_PATH, Buffer.from(JSON.stringify([...this.files.values()])));
  }

  /** It is masked from its raw file again, since one mask can hide a part of another secret. */
  private async definitionOf({ definition, name, commit_sequence, raw_path, raw_response }: Row) {
    if (typeof definition !== "string" || !this.masker.mayChange(definition)) return definition;
    const raw = (await this.read([Number(commit_sequence), String(raw_path)])).findLast(
      (each) => each.rawResponse === Number(raw_response) && nameCell(each.name) === name,
    );
    return jsonCell(raw?.properties ?? jsonOrUndefined(definition), this.masker);
  }

  private async load(): Promise<Map<string, RawFile>> {
    const files = (jsonOrUndefined(await this.job.writer.read(STATE_PATH)) ?? []) as RawFile[];
    for (const file of files) for (const definition of await this.read(file)) this.add(definition);
    this.masker = new Masker(this.secrets);
    return new Map(files.map((file) => [file[1], file]));
  }

  /** @returns whether it has a secret that was not known. */
  private add({ properties }: ArchivedDefinition): boolean {
    const count = this.secrets.size;
    for (const secret of secretsOfDefinition(properties)) this.secrets.add(secret);
    return this.secrets.size > count;
  }

  private async read([sequence, path]: RawFile): Promise<ArchivedDefinition[]> {
    const { job } = this;
    if (this.lastRead?.path === path) return this.lastRead.definitions;
    const stored = await job.commitAt(job.source, sequence).catch((error: unknown) => {
      if (codeOf(error) !== "DAMAGE") throw error;
    });
    const entry = stored?.commit.files.find((file) => file.path === path);
    if (!stored || !entry) return [];
    const definitions = await decodeFile(job, stored.commit.origin.type, { path, read: () => job.readFile(entry) });
    this.lastRead = { path, definitions };
    return definitions;
  }
}
