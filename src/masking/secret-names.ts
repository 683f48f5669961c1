// The one list of names that give a secret away. It serves the members of JSON objects and name=value in text.

/** What a name says about its value. */
export type NameKind =
  /** A person may have chosen it, so it can be a plain word or hold spaces. */
  | "password"
  /** A token, or a key that opens something. */
  | "token"
  /** Usually a secret, but `pass` can also be a count. */
  | "likely"
  /** `auth` or `credential`, which hold a secret or name a way to sign in, such as "Anonymous". */
  | "login"
  /** `Authorization` or `Cookie`, which have ordinary words around the secret. */
  | "header"
  /** A connection string, which has the server and the user around the secret. */
  | "connection"
  /** `sftpKey` can be a secret and `primaryKey` a column, so the value decides. */
  | "key"
  /** The value decides here too. Azure's own session ids are GUIDs, and open nothing. */
  | "session";

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|")})`;

const KEY_OPENS = anyOf(`api access account private storage subscription functions? shared master encryption decryption
  auth app application client signing ssh secret sas licen[cs]e consumer admin host service principal spn
  hmac aes rsa pgp gpg crypto cipher encrypt decrypt jwt oauth security webhook s?ftp`);
/** Digits are dropped from names, so "s" stands for S3. */
const KEY_NAMES_DATA = anyOf(`partition row sort range object blob s file business foreign surrogate natural unique
  duplicate composite cache idempotency correlation date hash merge join lookup record public registry task job run`);
const TOKEN_IS_NO_SECRET = anyOf(`max min num total prompt completion input output continuation page paging next skip
  delta sync cancellation elevated linked unexpected unrecognized expected json`);

/** "Password" in other languages. "Passwort" is among the English spellings. */
const FOREIGN_PASSWORD =
  "kennwort|wachtwoord|contrasena|senha|losenord|passord|adgangskode|salasana|haslo|heslo|jelszo";

/** Each is matched against a name's words, in lower case with spaces between them. The first match counts. */
const NAMES: [kind: NameKind | undefined, words: string][] = [
  // https://learn.microsoft.com/azure/databricks/connect/storage/azure-storage
  ["token", "fs azure (?:account key|sas(?! token provider)|account oauth client secret)(?! ?provider).*"],
  [undefined, `${TOKEN_IS_NO_SECRET} ?tokens?|${KEY_NAMES_DATA} ?keys?$`],
  [
    "password",
    "[a-z]*(?:pass ?(?:word|wd|phrase|code)|pa?ss?w(?:o?r?d|ort)?|pw(?:or)?d)s?(?:value|hash)?|(?:db|sql|s?ftp|smtp|ssh|user|admin|(?:src|dest)?(?:store|key)) ?(?:pass|pw)",
  ],
  ["password", `(?:db|sql|s?ftp|admin)?(?:${FOREIGN_PASSWORD})|mot ?de ?passe`],
  ["token", `[a-z]*(?:secret|token)s?(?: ?key|value)?|[a-z]*api ?key|${KEY_OPENS} ?keys?|shared ?access ?signature`],
  ["token", "phpsessid|jsessionid|aspsessionid[a-z]*|asp net session id"],
  ["connection", "[a-z]*conn(?:ection)? ?str(?:ing)?s?"],
  ["header", "authorization|cookies?|auth(?:entication)? ?(?:header|hdr)s?"],
  ["login", "[a-z]*credentials?|(?:creds?|auth)(?= value$|$)"],
  ["likely", "(?:bearer|pass|pw|sas|pat|sig|signature|jwt)(?= value$|$)"],
  // The key of an Azure function is sent as ?code=, and is often named after that.
  ["key", "(?:[a-z]*key|(?:func(?:tion)?(?: ?app)?|auth|access) ?code)(?= value$|$)"],
  ["session", "sess(?:ion)? ?id$"],
];
const PATTERNS = NAMES.map(([kind, words]) => ({ kind, pattern: new RegExp(`(?:^| )(?:${words})(?= |$)`) }));

/** After a secret's word, one of these makes the name say something about the secret: secretName, tokenUrl. */
const DESCRIBES = new RegExp(
  `(?:^| )${anyOf(`name id identifier url uri endpoint scope type kind version path file folder dir location store vault
    ref reference provider method mode format policy count length size limit usage used expiry expires? expired
    expiration lifetime ttl timeout age date time at days last enabled required changed status state error failed
    column field table audience issuer resource user username server host domain prompt hint elevation level`)}s?(?= |$)`,
);
/** These change nothing: password1, token_value, password_confirmation. */
const ADDS_NOTHING = /^(?: (?:value|string|str|text|plain|confirm|confirmation|new|old|header|prod|dev|test))*$/;

/** Every name above holds one of these. It is a pattern that RE2 accepts too, to be used without regard to case. */
export const NAME_STEMS: string =
  "pass|pw|pa?ss?w|secret|token|key|cred|cookie|authorization|bearer|signature|sess(?:ion)?[_-]?id|conn(?:ection)?[_-]?str|" +
  "(?:func(?:tion)?(?:[_-]?app)?|auth|access)[_.-]?code|auth(?:entication)?[_.-]?h(?:eader|dr)|" +
  `(?:sas|pat|sig|auth|jwt)(?:[^a-z]|value)|${FOREIGN_PASSWORD}`;

export const LONGEST_NAME = 200;
const MAX_REMEMBERED = 20_000;
const remembered = new Map<string, NameKind | null>();

/** What a name says about its value, or undefined for an ordinary name. It goes by whole words: "secretary" is none. */
export function kindOfName(name: string): NameKind | undefined {
  let kind = remembered.get(name);
  if (kind === undefined) {
    kind = classify(name.slice(-LONGEST_NAME)) ?? null;
    if (remembered.size >= MAX_REMEMBERED) remembered.clear();
    if (name.length <= LONGEST_NAME) remembered.set(name, kind);
  }
  return kind ?? undefined;
}

function classify(name: string): NameKind | undefined {
  const words = name
    .replace(/([a-z])(?=[A-Z])|([A-Z])(?=[A-Z][a-z])/g, "$1$2 ")
    .toLowerCase()
    .replace(/[^a-z]+/g, " ")
    .trim();
  for (const { kind, pattern } of PATTERNS) {
    const match = pattern.exec(words);
    if (!match) continue;
    const after = words.slice(match.index + match[0].length);
    // A later word can name a secret after all: password_file_secret.
    if (!kind || DESCRIBES.test(after)) return after === "" ? undefined : classify(after);
    return ADDS_NOTHING.test(after) || kind === "connection" ? kind : "likely";
  }
  return undefined;
}

/** The end of the name of a member that goes with a secret and is none itself, such as a user name. */
export function isDescriptiveName(name: string): boolean {
  return /(?:name|user|login|account|mail|id|server|host|domain|tenant|database|type|ur[il]|scope|version)s?$/i.test(
    name,
  );
}
