// Finds the passwords in command lines, whether they stand on one line, go on over several, or are a list of arguments.

import { jsonOrUndefined } from "../base/json.ts";
import { CONTINUATION, type Found, QUOTE, quotedAt, type Span, wordOrQuotedAt } from "./spans.ts";

/** Stands for the quotes and the comma between two arguments of a list. To a pattern it is a space. */
const BETWEEN_ITEMS = "\v";
const LIST_QUOTE = String.raw`\\{0,15}["']`;
const LIST_PUNCTUATION = new RegExp(
  String.raw`(?:${LIST_QUOTE})?,(?:\s|\\{1,4}[nrt]){0,40}[bu]?${LIST_QUOTE}|${LIST_QUOTE}(?=,|(?:\s|\\{1,4}[nrt]){0,40}[\])])`,
  "g",
);
const CONTINUATIONS = new RegExp(CONTINUATION, "g");
const OPENS_ITEM = new RegExp(`${LIST_QUOTE}$`);

const GAP = String.raw`[^\S\n]{1,64}(?!\s)`;
const OTHER_ARGUMENTS = String.raw`[^\n]{0,600}?\s`;
const ARGUMENT = String.raw`(?=\S)[^\s"]{0,300}(?:"[^"\n]{0,300}")?`;
const USER = String.raw`(?:${LIST_QUOTE})?[^\s:%,]{0,128}`;
/** Windows logs a program as "C:\…\net.exe". */
const END_OF_PROGRAM = String.raw`(?:\.(?:exe|EXE|cmd|CMD|bat|BAT))?(?:${LIST_QUOTE})?`;
/** Where a word of a sentence could stand too, a password is known by its letters with a digit or a sign. */
const MIXED = String.raw`(?=(?:${LIST_QUOTE})?(?![/\\.(])(?=[^\s"']{0,64}[A-Za-z])(?=[^\s"']{0,64}[\d!#$%@+?^~])[^\s"'/\\=]{6})`;

/** Most commands are not looked for in a text without one of their options, however many programs there are. */
const HAS_OPTION = String.raw`(?:[\s"']|\\[nt])-(?:h?p|[a-z]{0,6}u|[aekw][\s"'\\]|-(?:user|proxy-user|cert))`;
/** Oracle's user/password@database. Neither an e-mail address nor abfss://container@account has this. */
const HAS_LOGIN = String.raw`[\w$#]/[^\s/@]*@`;

interface Command {
  /** Text that the command always holds, in any case and in syntax that RE2 accepts too. */
  hint: string;
  /** It ends where the password starts. */
  pattern: RegExp;
  /** The password, where it is only the start of what follows. */
  password?: RegExp;
}

const anyCase = (words: string): string => words.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
const withGaps = (source: string): RegExp => new RegExp(source.replaceAll(" ", GAP), "g");

/** The case of an option matters, as -P is mysql's port. That of a program does not. A space stands for any gap. */
function command(programs: string, upToPassword: string, hint: string = programs): Command {
  const program = anyCase(programs).replaceAll(" ", `${END_OF_PROGRAM} `);
  return { hint, pattern: withGaps(String.raw`(?:\b|(?<=\\[nt]))(?:${program})\b${upToPassword}`) };
}

function option(programs: string, flag: string): Command {
  const upToPassword = String.raw`${OTHER_ARGUMENTS}(?:${flag})(?![\s-])`;
  return command(programs, upToPassword, flag.startsWith("-") ? HAS_OPTION : programs);
}

/** "ASP.NET user" is no command. The letters in the hint are those of an escaped line break, and of Python's u'…'. */
const net = (verb: string, upToPassword: string): Command =>
  command(`(?<!\\.)net1? ${verb}`, upToPassword, String.raw`net1?(?:\.exe)?[\s"'\\][\Wnrtbu]*use`);
const SWITCHES = `(?: /${ARGUMENT}){0,4}`;
const NO_SWITCH = String.raw`(?![\s/*<>&|]|\d>)`;
const NET_PASSWORD = `${SWITCHES} ${NO_SWITCH}(?:(?=${ARGUMENT} /|${QUOTE})|${MIXED})`;

const ORACLE_USER = String.raw`(?:userid=|USERID=)?(?:\\{0,15}["']){0,2}[\w$#]{1,128}/`;
const ORACLE_LOGIN = String.raw`${ORACLE_USER}(?=[^\s/@]{1,128}@)`;
const oracle = (programs: string, upToPassword: string, hint?: string): Command => ({
  ...command(programs, upToPassword, hint),
  password: /^\S+(?=@)/,
});

const MYSQL = "mysql(?:dump|admin|import|check|pump|show|binlog|sh)?|mariadb";

const COMMANDS: readonly Command[] = [
  option("sqlcmd|bcp|osql|isql|snowsql", "[-/]P(?!assword[\\s:])(?: )?"),
  command("isql", String.raw`(?: -[a-z]){0,3}(?: [\w.@\\]{1,128}){2} (?!-)${MIXED}`),
  option("tsql|mssql-cli|zip|unzip", "-P "),
  option(MYSQL, "-p(?!ort|assword|rotocol)"),
  option("7z(?:a|z)?|(?:un|win)?rar", "-h?p"),
  option(
    "az (?:login|sql|postgres|mysql|acr)|(?:docker|podman|registry|oc|tabcmd) login|sshpass|psexec(?:64)?|certutil|" +
      "mongo(?:sh|dump|restore|export|import)?|hdbsql|beeline|cqlsh|ncftp(?:get|put)?",
    `-p(?: |=|${MIXED})`,
  ),
  command("sshpass", " -p(?![\\s=])", HAS_OPTION),
  option("schtasks", "/[rR]?[pP] "),
  option("signtool|dtexec", "[-/][pP] "),
  option("redis-cli", "-a "),
  option("ldap(?:search|add|modify|delete|whoami)|vsql", "-w "),
  option("openssl", "-k "),
  // Whatever the program, -p straight after a user is a password or a port. Only mysql has a database there.
  {
    hint: HAS_OPTION,
    pattern: withGaps(
      String.raw`\s(?:-[uU]|--user(?:name)?) (?<!(?:${MYSQL})[^\n]{0,200})(?!-)${ARGUMENT} -[pP] (?![\d.:]{1,40}\W|-)${MIXED}`,
    ),
  },
  // https://learn.microsoft.com/sql/tools/sqlpackage/sqlpackage-publish
  option("sqlpackage", "[-/][tT][pP]:"),
  option("sqlpackage", "[-/][sS][pP]:"),
  // https://learn.microsoft.com/sql/integration-services/packages/dtexec-utility
  option("dtexec|dtutil", "[-/][dD](?:[eE][cC]?|ecrypt|ECRYPT) "),
  command("dtexec", String.raw`[^\n]{0,600}?(?:${anyCase("password|pwd")})[^\s;=]{0,40};(?!\s)`),
  option("curl", `-(?:[a-zA-Z]{0,6}[uU](?: )?|-(?:proxy-)?user(?: |=))${USER}:(?!//)`),
  option("curl", String.raw`-(?:E|-cert) ${USER}\.(?:pem|p12|pfx):`),
  option("lftp", `-u ${USER},`),
  option("smbclient|smbget|rpcclient", `-(?:U(?: )?|-user(?: |=))${USER}%`),
  command("htpasswd", ` -[a-zA-Z]{0,4}b[a-zA-Z]{0,4} (?:${ARGUMENT} ){2}`),
  // A password that is piped to the program that asks for it.
  command(
    "echo",
    String.raw` (?:-n )?(?=${ARGUMENT}\s?\|\s?(?:sudo -S|kinit|(?:sudo )?chpasswd|[^\n|]{0,200}--(?:password-)?stdin))`,
    "echo\\s",
  ),
  net("use", `${OTHER_ARGUMENTS}/[uU](?:ser|SER)?:${ARGUMENT}${SWITCHES} ${NO_SWITCH}`),
  net(
    "use",
    String.raw`${SWITCHES} (?:\S{1,2} )?(?=(?:${LIST_QUOTE})?\\\\|(?:${LIST_QUOTE})?http)${ARGUMENT}${NET_PASSWORD}`,
  ),
  net("user", `${SWITCHES} ${NO_SWITCH}${ARGUMENT}${NET_PASSWORD}`),
  oracle("sqlplus|sqlldr|expdp|impdp", String.raw`${END_OF_PROGRAM}(?: -\w{1,12}){0,4} ${ORACLE_USER}`),
  oracle("sqlplus|sqlldr|expdp|impdp|rman", `${OTHER_ARGUMENTS}${ORACLE_LOGIN}`, HAS_LOGIN),
  oracle("rman", `${OTHER_ARGUMENTS}${anyCase("(?:catalog|auxiliary)")} ${ORACLE_LOGIN}`, HAS_LOGIN),
  oracle("exp|imp|sql", `${END_OF_PROGRAM} ${ORACLE_LOGIN}`, HAS_LOGIN),
  command(
    "convertto-securestring",
    String.raw`(?: -(?:[AaFf]\w{0,10}|[Ss]\w{0,5})){0,3}(?: |:|\()\(?(?:(?=${QUOTE})|(?![\s$(-])(?:(?=\S{1,128} -[AaFf])|(?<=\s-[Ss]\w{0,5}\W{1,9})|${MIXED}))`,
    "securestring",
  ),
];

const HINTED = COMMANDS.map((each) => ({ ...each, hint: new RegExp(each.hint, "i") }));
export const COMMAND_HINTS: string[] = [...new Set(COMMANDS.map(({ hint }) => hint))];
const MAY_HOLD_COMMAND = new RegExp(COMMAND_HINTS.join("|"), "i");

export function findInCommands(text: string, found: Found[]): void {
  if (!MAY_HOLD_COMMAND.test(text)) return;
  // The line is as long as the text, so a place in one is the same place in the other.
  const line = text
    .replace(CONTINUATIONS, (match) => " ".repeat(match.length))
    .replace(LIST_PUNCTUATION, (match) => BETWEEN_ITEMS.repeat(match.length));
  for (const { hint, pattern, password } of HINTED) {
    if (!hint.test(text)) continue;
    pattern.lastIndex = 0;
    for (let match = pattern.exec(line); match; match = pattern.exec(line)) {
      const { start, end } = restOfArgument(text, line, match);
      const length = password?.exec(text.slice(start, end))?.[0].length ?? end - start;
      if (length > 0) found.push({ kind: "password", start, end: start + length });
      pattern.lastIndex = end;
    }
  }
}

/** From the end of the match to the end of the argument, which may have been opened by a quote inside the match. */
function restOfArgument(text: string, line: string, match: RegExpExecArray): Span {
  const start = match.index + match[0].length;
  let first = start;
  while (first > match.index && /\S/.test(line[first - 1] as string)) first--;
  if (line[first - 1] === BETWEEN_ITEMS)
    first -= OPENS_ITEM.exec(text.slice(Math.max(0, first - 16), first))?.[0].length ?? 0;
  const end = first < start ? (quotedAt(text, first)?.end ?? 0) : 0;
  return end >= start ? { start, end } : wordOrQuotedAt(text, start);
}

const passwordsOfLists = new WeakMap<unknown[], Map<number, string>>();

/** The password in one item of a JSON array that is a command, such as ["mysql", "-uroot", "-p…"]. */
export function passwordInList(list: unknown[], index: number): string | undefined {
  if (index === 0 || typeof list[index] !== "string") return undefined;
  // Most lists are a few names, with no option and no "user/password" among them.
  if (list.length <= 16 && !list.some((item) => typeof item === "string" && /^-|\//.test(item))) return undefined;
  let passwords = passwordsOfLists.get(list);
  if (!passwords) {
    passwords = passwordsIn(list.map((item) => (typeof item === "string" ? item : "")));
    passwordsOfLists.set(list, passwords);
  }
  return passwords.get(index);
}

function passwordsIn(items: string[]): Map<number, string> {
  const passwords = new Map<number, string>();
  const text = JSON.stringify(items);
  const found: Found[] = [];
  findInCommands(text, found);
  let index = -1;
  let endOfItem = 0;
  for (const { start, end } of found.sort((a, b) => a.start - b.start)) {
    if (start < endOfItem) continue;
    while (endOfItem <= start && index + 1 < items.length) endOfItem += JSON.stringify(items[++index]).length + 1;
    // An item that is a whole command line is masked as text, which keeps the rest of it.
    const ofItsOwn: Found[] = [];
    findInCommands(items[index] as string, ofItsOwn);
    const password = jsonOrUndefined(`"${text.slice(start, end)}"`);
    if (ofItsOwn.length === 0 && typeof password === "string") passwords.set(index, password);
  }
  return passwords;
}
