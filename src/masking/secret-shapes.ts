// What a secret looks like in text. The time taken is proportional to the text, however long that is. So a
// pattern repeats without a bound only with * or + on one character: anything else fills V8's stack.

import { COMMAND_HINTS, findInCommands } from "./command-lines.ts";
import { findLabelledValues } from "./labelled-values.ts";
import { findNamedValues } from "./named-values.ts";
import { NAME_STEMS } from "./secret-names.ts";
import { type Found, QUOTE, wordOrQuotedAt } from "./spans.ts";

interface Shape {
  /** Text that the shape always holds, in any case and in syntax that RE2 accepts too. */
  hint: string;
  pattern: RegExp;
  /** Without this, group 1 stays and the rest of the match is the secret. With it, the secret follows the match. */
  follows?: true;
}

const shape = (hint: string, pattern: RegExp): Shape => ({ hint, pattern });
const before = (hint: string, source: string, flags: string = "gi"): Shape => ({
  hint,
  pattern: new RegExp(source, flags),
  follows: true,
});

const SPACE = String.raw`(?:\s|\\[nrt]){0,64}(?!\s|\\[nrt])`;

/** Up to an argument in quotes that follows so many others. */
function afterArguments(others: number): string {
  const other = String.raw`(?:N?'{1,2}(?!')[^'\n]{0,300}'{1,2}|''|\\?"[^"\n]{0,300}"|[^,'"\n]{1,80}) ?,${SPACE}`;
  return `${SPACE}(?:${other}){${others}}(?=N?${QUOTE})`;
}

/** A password in a call, as a stack trace shows it. */
const argument = (functions: string, others: number): Shape =>
  before(`(?:${functions})\\(`, `(?:${functions})\\(${afterArguments(others)}`);
/** The same for SQL Server's procedures, which take no brackets. */
const procedure = (names: string, others: number): Shape =>
  before("sp_[aps]", String.raw`sp_(?:${names})\]?\s${afterArguments(others)}`);

/** https://docs.github.com/code-security/secret-scanning/introduction/supported-secret-scanning-patterns */
const VENDOR_PREFIXES =
  "gh[pousr]_|github_pat_|glpat-|dapi|dose|xox[abprs]-|sk-|[sr]k_live_|whsec_|shpat_|npm_|AKIA|AIza";

/** An e-mail address does not have this. */
const SLASH_THEN_AT = String.raw`/[^\s/@]*@`;

const SHAPES: readonly Shape[] = [
  shape("key", /()-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,6}-----[\s\S]*?(?:-----END [A-Z ]{0,50}-----|$)/g),
  shape("bearer", /(\bBearer(?:\s{1,3}|%20))(?![a-z_]{1,20}(?![\w+/~-]|\.\w))[\w.+/=~%-]+/gi),
  shape("basic", /(\bBasic\s{1,3})(?!(?:[A-Z]?[a-z]{2,20}(?![a-z])){1,3}\b(?!=))[A-Za-z0-9+/]{8}[A-Za-z0-9+/]*={0,2}/g),
  // Signing in to a mail server: https://www.rfc-editor.org/rfc/rfc4954#section-4
  shape(
    "auth(?:enticate)? [px]",
    /(\bAUTH(?:ENTICATE)? (?:PLAIN|XOAUTH2) )(?![A-Z]?[a-z]{1,20}\b)(?=[A-Z\d+/]{0,64}[a-z])[A-Za-z\d+/]{8}[A-Za-z\d+/]*={0,2}/g,
  ),

  // URLs: a function's key, a password or token before the host, and webhooks, whose address is their secret.
  shape("code(?:=|%3D)", /((?:[?&]|&amp;|\\u0026|%26|%3F)code(?:=|%3D))(?=[^&\s"'<>\\]{8})[^&\s"'<>\\]+/gi),
  shape(SLASH_THEN_AT, /(:\\?\/\\?\/[^\s:/?;"[]{0,256}:)(?!\d{1,5}[/?;,\\])(?:[^\s/"]{1,256}|[^\s@"]{1,256})(?=@)/g),
  shape(SLASH_THEN_AT, /(https?:\/\/)(?=[\w.~%-]{0,256}\d[a-z])[\w.~%-]{12,256}(?=@[\w.-]{1,256}(?![\w.:-]))/gi),
  shape("@tcp", /((?<![\w@.-])[\w@.-]{1,128}:)\S{1,128}(?=@tcp\()/g),
  shape("hooks", /(hooks\.slack\.com\\?\/(?:services|workflows|triggers)\\?\/\w{1,40}\\?\/\w{1,40}\\?\/)[\w/]+/gi),
  shape("hook", /(\/IncomingWebhook\\?\/|discord(?:app)?\.com\/api\/webhooks\/\d{1,30}\/)[\w/-]+/gi),
  shape("telegram", /(api\.telegram\.org\/bot\d{1,20}:)[\w-]+/gi),

  // Oracle's user/password@database
  shape(
    SLASH_THEN_AT,
    /(\b(?:conn(?:ect(?:ion)?)?|dsn)(?: | ?[(=] ?(?:\\{0,15}["'])?)[\w$#]{1,128}\/|(?<![^\s"'=])[\w$#]{1,128}\/(?=[^\s@]{1,128}@(?:\/\/|\()))[^\s@]{1,128}(?=@)/gi,
  ),
  shape("jdbc:oracle", /(jdbc:oracle:\w{1,8}:[\w$#]{1,128}\/)\S{1,256}(?=@)/gi),
  shape("oracle(?:db)?\\.connect", /(oracle(?:db)?\.connect\(\\?["'][\w$#]{1,128}\/)[^\s@"'\\]{1,128}(?=\\?["'])/gi),

  // SQL
  before(
    "identified",
    String.raw`\b(?:(?:create|alter) (?:user|role)|grant|connect to)\b[^\n]{0,200}?\sidentified(?: with \w{1,40})? by\s{1,8}(?:(?:password|values) )?`,
  ),
  before(
    "identified",
    String.raw`IDENTIFIED BY\s{1,8}(?=${QUOTE})|[Ii]dentified by (?=['"]?[A-Za-z]{1,30}\d{1,8}[A-Za-z!#$])`,
    "g",
  ),
  before("openrowset", String.raw`openrowset ?\( ?N?'[^']{1,100}' ?, ?N?'[^']{0,300}' ?; ?N?'[^']{0,128}' ?; ?`),

  before("password for", String.raw`\bset password for \S{1,200} ?= ?(?:password\()?`),
  before("identified", String.raw`\bidentified (?:by \S{1,128} replace |with \w{1,40} as (?=${QUOTE}))`),
  procedure("addlogin|password|setapprole|addapprole", 1),
  procedure("addlinkedsrvlogin", 4),
  argument("ByPassPhrase", 0),
  before("crypt\\(", String.raw`(?:aes|pgp_sym)_(?:en|de)crypt\(${afterArguments(1)}`),
  // Db2 and Teradata
  before(
    "connect to",
    String.raw`\bconnect to \w{1,18} user \w{1,30} using (?!(?:the|a|an|password)\b)(?=[^\s;]{0,64}\d|${QUOTE})`,
  ),
  shape("\\.logon", /((?<=^|[\s"';]|\\n)\.logon [^\s,]{1,200} ?, ?)[^\s;,"\\]{1,128}/gi),

  // PowerShell's "…" | ConvertTo-SecureString
  shape("securestring", /(["'])[^"'\n]{1,256}(?=\\?["'] ?\| ?ConvertTo-SecureString)/gi),
  before(
    "cred",
    String.raw`NetworkCredential(?:\]::new\(|(?: -ArgumentList)? @?\(?(?=[$]|${QUOTE}))${afterArguments(1)}`,
  ),

  // Calls in PHP, Java, .NET and Python
  argument("password_verify|password_hash|Redis->auth", 0),
  argument("oci_p?connect|NetworkCredential|BasicAuth|auth=|login|authenticate|wp_signon|wpdb|wpdb->__construct", 1),
  argument("PDO|PDO->__construct|PDO::connect|mysqli|mysqli->__construct|mysqli?_p?connect|>real_connect", 2),
  argument("odbc_connect|ldap_bind|ftp_login|ssh2_auth_password|getConnection|ClientSecretCredential", 2),
  argument("createPdoConnection|PDOConnection->__construct", 2),
  argument("mysqli_real_connect", 3),
  // Python's drivers take a server, a user and a password. Only Oracle's take the user first.
  argument(String.raw`oracle(?:db)?\.(?:connect|Connection|SessionPool)`, 1),
  argument(String.raw`(?:odbc|mssql|mysql(?:db)?|ibm_db(?:_dbi)?)\.p?connect|DBI->connect`, 2),

  // Secrets that announce themselves: JSON web tokens, storage keys, Entra client secrets, vendors' prefixes
  shape("eyJ", /()(?<![\w-])eyJ[\w-]{8}[\w-]*\.[\w-]{4}[\w-]*\.[\w-]*/g),
  shape("[a-z0-9]=(?:[^\\w%/]|$)", /()(?<![A-Za-z0-9+/])(?:[A-Za-z0-9+/]{86}==|[A-Za-z0-9+/]{43}=)(?![\w%/])/g),
  shape("Q~", /()(?<![\w.~-])[\w.~-]{3}\dQ~[\w.~-]{31,34}/g),
  shape(
    `\\b(?:${VENDOR_PREFIXES})`,
    new RegExp(
      String.raw`()\b(?:${VENDOR_PREFIXES})(?=[\w-]{0,64}\d)(?=[\w-]{0,64}[A-Za-z\d]{12})[\w-]{16}[\w-]*`,
      "g",
    ),
  ),
];

const HINTED = SHAPES.map((each) => ({ ...each, hint: new RegExp(each.hint, "i") }));

/** Text that does not match this holds no shape, so most text is passed after one look. RE2 accepts it too. */
export const MAY_HOLD_SHAPE: RegExp = new RegExp(
  [NAME_STEMS, ...new Set([...COMMAND_HINTS, ...SHAPES.map(({ hint }) => hint)])].join("|"),
  "i",
);

const LONGEST_REMEMBERED = 80;
const MOST_REMEMBERED = 4000;

/** Records repeat the same few short texts, such as names and types, and looking one up is quicker than the test. */
const harmless = new Set<string>();

/** For a text out of parsed JSON. A part of a longer text would keep all of that in memory. */
export function mayHoldShape(text: string): boolean {
  if (text.length > LONGEST_REMEMBERED) return MAY_HOLD_SHAPE.test(text);
  if (harmless.has(text)) return false;
  if (MAY_HOLD_SHAPE.test(text)) return true;
  if (harmless.size >= MOST_REMEMBERED) harmless.clear();
  harmless.add(text);
  return false;
}

/** The secrets that a text gives away by itself. They may overlap. */
export function findShapes(text: string): Found[] {
  const found: Found[] = [];
  if (!MAY_HOLD_SHAPE.test(text)) return found;
  findNamedValues(text, found);
  findLabelledValues(text, found);
  findInCommands(text, found);
  for (const { hint, pattern, follows } of HINTED) {
    if (!hint.test(text)) continue;
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const at = pattern.lastIndex;
      const { start, end } = follows
        ? wordOrQuotedAt(text, at)
        : { start: match.index + (match[1]?.length ?? 0), end: at };
      if (end > start) found.push({ kind: "password", start, end });
      pattern.lastIndex = end;
    }
  }
  return found;
}

/** A digest of the code in this folder, which a test keeps up to date. When it changes, the tables are rebuilt. */
export const MASKING_DIGEST: string = "301dc5a8bb01a381";
