import type { Archive } from "../../archive/archive.ts";
import { codeOf } from "../../base/errors.ts";
import { isObject } from "../../base/json-fields.ts";
import type { Definition, DefinitionKind } from "../../services/definitions-api.ts";
import { definitionsIn, keyOf } from "./archived.ts";
import { kindIn } from "./raw-kind.ts";

/** Whether two JSON values are the same, whatever the order of their members. */
export function isSame(a: unknown, b: unknown): boolean {
  const pairs = [[a, b]];
  // A loop, since a definition can be nested more deeply than the stack allows.
  for (let pair = pairs.pop(); pair; pair = pairs.pop()) {
    const [left, right] = pair;
    if (Array.isArray(left) && Array.isArray(right) ? false : !isObject(left) || !isObject(right)) {
      if (left !== right) return false;
      continue;
    }
    const names = Object.keys(left as object);
    if (names.length !== Object.keys(right as object).length) return false;
    for (const name of names) pairs.push([Reflect.get(left as object, name), Reflect.get(right as object, name)]);
  }
  return true;
}

/**
 * The archive's newest version of each definition of one kind. It is read from the raw files, so that no commit and no
 * working file needs to hold a definition's text or a hash of it.
 */
export class KnownDefinitions {
  /** A deletion stays here while an older commit that is still needed has the definition. */
  private readonly byKey = new Map<string, { commit: number; definition?: Definition }>();

  /** What a damaged file held is not known, and so is archived again. @param commits are those that `commits` gave. */
  static async load(
    archive: Archive,
    source: string,
    kind: DefinitionKind,
    commits: number[],
  ): Promise<KnownDefinitions> {
    const known = new KnownDefinitions();
    for (const sequence of commits) {
      try {
        const { commit } = await archive.commitAt(source, sequence);
        for (const name of commit.definitions?.reads.find((read) => read.kind === kind)?.deleted ?? [])
          known.delete(name, sequence);
        for (const entry of commit.files.filter(({ path }) => kindIn(path) === kind))
          for (const definition of definitionsIn(commit.origin.type, entry.path, await archive.readFile(entry)))
            known.set(definition, sequence);
      } catch (error) {
        if (codeOf(error) !== "DAMAGE" && !(error instanceof SyntaxError)) throw error;
      }
    }
    return known;
  }

  /** The commits from which all of this can be loaded again, in order. */
  get commits(): number[] {
    return [...new Set([...this.byKey.values()].map(({ commit }) => commit))].sort((a, b) => a - b);
  }

  get definitions(): Definition[] {
    return [...this.byKey.values()].flatMap(({ definition }) => definition ?? []);
  }

  get(name: string): Definition | undefined {
    return this.byKey.get(keyOf(name))?.definition;
  }

  set(definition: Definition, commit: number): void {
    this.byKey.set(keyOf(definition.name), { commit, definition });
  }

  delete(name: string, commit: number): void {
    if (this.byKey.has(keyOf(name))) this.byKey.set(keyOf(name), { commit });
  }
}
