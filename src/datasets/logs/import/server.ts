// Which server wrote a log file, going by its path, and whether an archived file is the same server's.
import { dirname, sep } from "node:path";
import type { InputFile } from "../../../intake/intake.ts";
import type { LogFile } from "../archived-files.ts";
import { fitsErased } from "./erased-lines.ts";
import type { LogInput } from "./survey.ts";

/** Folders that say what kind of log they hold. The folder above them is named for the server. */
const KIND =
  /^(iis|(w3|ftp|smtp)svc\d+|httperr|logfiles|inetpub|logs?|php|exchange|messagetracking|event-?logs?|events)$/i;

/** A name such as web1, dc01 or sql-02.corp. Numbered programs and periods are no servers. */
const NUMBERED_HOST =
  /^(?!(php|apache|httpd|nginx|iis|(w3|ftp|smtp)svc|tomcat|logs?|old|archive|backup|export|part|day|week|month|[qvw])[-_]?\d)[a-z][a-z-]*\d{1,3}[a-z]?(\.[a-z.]+)?$/i;
/** Elsewhere in a path it must plainly be a machine's name. App2.csv, try2/ and the rotated server-2.log name none. */
const PLAIN_HOST =
  /(?<![a-z\d])[a-z]*(?:web|www|srv|svr|server|host|node|dc|sql|db|vm|exch)(?:(?:-\d)?\d{1,3}[a-z]?|-[a-z])(?![a-z\d]|-\d)/gi;
const LOGS = /^logs?$/i;

export function serverOf({ name, root, isLanded }: InputFile): string | undefined {
  if (isLanded) {
    // landing/logs/SOURCE/SERVER/…
    const [server = "", ...below] = name.split("/").slice(3);
    return below.length > 0 && !/^(\d|date=|W3SVC\d)/i.test(server) ? server : undefined;
  }
  // Logs/SERVER/IIS/file, or ROOT/SERVER/IIS/file when that root was named.
  const folders = dirname(name).split(sep);
  const at = folders.findLastIndex((folder) => !KIND.test(folder));
  const isUnderLogs = LOGS.test(folders[at - 1] ?? "") || folders.slice(0, at).join(sep) === root;
  if (at < folders.length - 1 && isUnderLogs) return folders[at];
  // Logs/web1/file, with any folders between.
  return folders.findLast((folder, index) => LOGS.test(folders[index - 1] ?? "") && NUMBERED_HOST.test(folder));
}

/** The folder of an IIS site, such as W3SVC1, that a file is in. */
export function siteOf(name: string): string | undefined {
  return /[\\/]((?:W3|FTP|SMTP)SVC\d+)[\\/]/i.exec(`/${name}`)?.[1];
}

/** The machine that a file's name or its nearest folders suggest, as web1-System.csv and exports/web1/events/a.csv do. */
export function hostInPath(name: string): string | undefined {
  const nearest = name.split(/[\\/]/).filter((part) => !KIND.test(part));
  return nearest.slice(-2).join("/").match(PLAIN_HOST)?.at(-1)?.toLowerCase();
}

/**
 * The servers that an archived file and a new one may be from. Where one has none, two paths can still suggest
 * two servers, as Logs/alpha/error.log and Logs/beta/error.log do, or web1.log and web2.log.
 */
export function likelyServers(file: LogFile, input: LogInput): [archived?: string, added?: string] {
  const [old, fresh] = [file.name.split(/[\\/]/), input.name.split(/[\\/]/)];
  const [at = -1, ...more] = old.flatMap((folder, index) => (folder === fresh[index] ? [] : [index]));
  const differInOneFolder = old.length === fresh.length && at >= 0 && at < old.length - 1 && more.length === 0;
  const canBeServer = (folder: string = ""): boolean =>
    LOGS.test(old[at - 1] ?? "") ? !KIND.test(folder) && !/^\d/.test(folder) : NUMBERED_HOST.test(folder);
  const [archived, added] =
    differInOneFolder && canBeServer(old[at]) && canBeServer(fresh[at])
      ? [old[at], fresh[at]]
      : [hostInPath(file.name), hostInPath(input.name)];
  return archived && added && archived !== added
    ? [file.server ?? archived, input.server ?? added]
    : [file.server, input.server];
}

/** Whether both paths name a machine, and not the same one. Logs/old/ and Logs/backup/ name none. */
export function areTwoHosts(file: LogFile, input: LogInput): boolean {
  return whoseFile(file, input) !== "own" && likelyServers(file, input).every((name = "") => NUMBERED_HOST.test(name));
}

export function mayBeSameServer(file: LogFile, input: LogInput): boolean {
  return whoseFile(file, input) !== "other" && !areTwoHosts(file, input);
}

/**
 * A folder's name only suggests a server, since files are also moved to folders such as Logs/old/php/.
 * IIS names its sites' folders itself, so those are believed.
 */
export function whoseFile(file: LogFile, input: LogInput): "own" | "unsure" | "other" {
  if (hasName(file, input)) return "own";
  const [oldSite, newSite] = [file, input].map(({ name }) => siteOf(name)?.toLowerCase());
  if (oldSite && newSite && oldSite !== newSite) return "other";
  const [archived, added] = likelyServers(file, input);
  if (!archived || !added || isSameName(archived.toLowerCase(), added.toLowerCase())) return "own";
  return input.serverWasGiven ? "other" : "unsure";
}

/** Of the archived files that a file begins with, the longest that is its own server's. */
export function ownFileAmong<File extends LogFile>(files: File[], input: LogInput): File | undefined {
  const likeness = (file: File): number => 2 * Number(hasName(file, input)) + Number(isSameServer(file, input));
  return files
    .filter((file) => whoseFile(file, input) === "own")
    .sort((a, b) => b.to - a.to || likeness(b) - likeness(a))[0];
}

/** Once --server has said whose a moved file is, its new path is noted, so that the next import need not ask. */
export function serverFacts(input: LogInput, before: LogFile | undefined): Pick<LogFile, "server" | "otherNames"> {
  const otherNames = before?.otherNames;
  if (!before) return { server: input.server };
  if (otherNames?.some((name) => isSameName(name, input.name)) && !input.serverWasGiven)
    return { server: before.server, otherNames };
  const isMoved = input.serverWasGiven && !hasName(before, input);
  const wasErased = before.server?.includes("*") && isSameServer(before, input);
  return {
    server: wasErased ? before.server : (input.server ?? before.server),
    otherNames: isMoved ? [...(otherNames ?? []), input.name] : otherNames,
  };
}

function isSameServer(file: LogFile, input: LogInput): boolean {
  return isSameName(file.server?.toLowerCase(), input.server?.toLowerCase());
}

function hasName({ name, otherNames = [] }: LogFile, input: LogInput): boolean {
  return [name, ...otherNames].some((each) => isSameName(each, input.name));
}

/** An erasure leaves a star for each byte of its text in an archived name. */
function isSameName(archived: string = "", given: string = ""): boolean {
  const bytesOf = (name: string): string => Buffer.from(name).toString("latin1");
  return archived.includes("*") ? fitsErased(bytesOf(archived), bytesOf(given)) : archived === given;
}
