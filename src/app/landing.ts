import { isSourceName, SOURCE_NAME_RULE } from "../archive/paths.ts";
import { type Deadline, OutOfTime } from "../base/deadline.ts";
import { codeOf, RunledgerError } from "../base/errors.ts";
import { fingerprint } from "../base/hash.ts";
import type { Context } from "./context.ts";
import { unreadable } from "./import.ts";
import { logOptions, withImporter } from "./log-source.ts";

export interface Landed {
  finished: boolean;
  problems: string[];
  /** How many files had something new, and how many bytes that was. */
  landed: { files: number; bytes: number };
}

/** Archives what is new in landing/logs/<source>/[<server>/…]. A file that cannot be read yet is archived too. Nothing is deleted. */
export async function collectLanding(context: Context, source: string, deadline: Deadline): Promise<Landed> {
  if (!isSourceName(source))
    throw new RunledgerError("USAGE", `landing/logs/${source} is not named as a source can be.`, {
      hint: SOURCE_NAME_RULE,
    });
  const { landing } = context.lake;
  const options = logOptions(context, source);
  const stamp = (version: string): string => fingerprint(version + JSON.stringify(options));
  const entries = (await landing.list(`logs/${source}`)).filter(({ path }) => !path.includes("/."));

  return withImporter(context, source, deadline, async (importer, landed) => {
    const result: Landed = { finished: true, problems: [], landed: { files: 0, bytes: 0 } };
    const present = new Set(entries.map(({ path }) => path));
    for (const path of Object.keys(landed)) if (!present.has(path)) delete landed[path];
    for (const { path, version } of entries.filter((entry) => landed[entry.path] !== stamp(entry.version))) {
      const [, , server, ...below] = path.split("/");
      const open = async (): Promise<AsyncIterable<Uint8Array>> =>
        (await landing.stream(path)) ?? Promise.reject(new RunledgerError("USAGE", "it was removed"));
      const input = {
        name: `landing/${path}`,
        server: below.length > 0 && !/^(\d|date=|W3SVC\d)/i.test(server ?? "") ? server : undefined,
        open,
      };
      try {
        if (deadline.passed) throw new OutOfTime();
        const { newBytes } = await importer
          .add(input, options, true)
          .catch((error) =>
            codeOf(error)?.startsWith("Z_")
              ? importer.add({ ...input, asIs: unreadable(error) }, options, true)
              : Promise.reject(error),
          );
        result.landed.files += Math.sign(newBytes);
        result.landed.bytes += newBytes;
        landed[path] = stamp(version);
      } catch (error) {
        if (error instanceof OutOfTime) return { ...result, finished: false };
        result.problems.push(`landing/${path}: ${unreadable(error)}.`);
      }
    }
    return result;
  });
}
