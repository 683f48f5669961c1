import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { secretsIn } from "../../src/masking/find-secrets.ts";
import { Masker } from "../../src/masking/masker.ts";
import { MASKING_DIGEST } from "../../src/masking/secret-shapes.ts";

const S = "Zq7hunter2Xw";
const text = (input: string) => new Masker().text(input);

test.for([
  [
    `https://a.blob.core.windows.net/c?sv=2024&sig=${S}%3D&sp=r failed`,
    "https://a.blob.core.windows.net/c?sv=2024&sig=***&sp=r failed",
  ],
  [`sv=2024&amp;sig=${S}`, "sv=2024&amp;sig=***"],
  [`url=https%3A%2F%2Fa%3Fsv%3D1%26sig%3D${S}`, "url=https%3A%2F%2Fa%3Fsv%3D1%26sig%3D***"],
  [`https://f.azurewebsites.net/api/x?code=${S}&name=a`, "https://f.azurewebsites.net/api/x?code=***&name=a"],
  [`https://s3/x?X-Amz-Signature=${S}&a=1`, "https://s3/x?X-Amz-Signature=***&a=1"],
  [`https://x/?access_token=${S}&page=2`, "https://x/?access_token=***&page=2"],
  [`sftp://etl:${S}@host/path`, "sftp://etl:***@host/path"],
  [`postgres://etl:a@${S}@host/db`, "postgres://etl:***@host/db"],
  [`Server=x;Password=my ${S}&more;Encrypt=True`, "Server=x;Password=***;Encrypt=True"],
  [`Driver={ODBC};PWD={a;${S}};UID=me`, "Driver={ODBC};PWD={***};UID=me"],
  [`AccountName=a;AccountKey=${S}==;EndpointSuffix=x`, "AccountName=a;AccountKey=***;EndpointSuffix=x"],
  [
    `Endpoint=sb://x/;SharedAccessKeyName=root;SharedAccessKey=${S}`,
    "Endpoint=sb://x/;SharedAccessKeyName=root;SharedAccessKey=***",
  ],
  [`password=${S} was refused`, "password=*** was refused"],
  [`CREATE LOGIN a WITH PASSWORD = N'${S}''x' GO`, "CREATE LOGIN a WITH PASSWORD = N'***' GO"],
  [`sqlcmd --password ${S} -S x`, "sqlcmd --password *** -S x"],
  [`body {"client_secret": "${S} \\"x", "scope": "a"}`, 'body {"client_secret": "***", "scope": "a"}'],
  [
    String.raw`failed: "{\"password\":\"${S}\",\"user\":\"a\"}"`,
    String.raw`failed: "{\"password\":\"***\",\"user\":\"a\"}"`,
  ],
  [`Authorization: Custom ${S}\nHost: x`, "Authorization: ***\nHost: x"],
  ["AUTH PLAIN AGFubgBTM2NyZXQtOQ== failed", "AUTH PLAIN *** failed"],
  [`sent Bearer ${S} to it`, "sent Bearer *** to it"],
  [`sent Basic ${S}== to it`, "sent Basic *** to it"],
  [`Set-Cookie: a=1; session=${S}; Path=/`, "Set-Cookie: ***"],
  [`saw eyJhbGciOiJSUzI1NiJ9.${S}.c2ln here`, "saw *** here"],
  [`${S}${"A".repeat(74)}==`, "***"],
  [`abc8Q~${S}${"a".repeat(22)}`, "***"],
  [`use dapi${"0123456789abcdef".repeat(2)}`, "use ***"],
  [`-----BEGIN RSA PRIVATE KEY-----\n${S}\n-----END RSA PRIVATE KEY----- end`, "*** end"],
])("masks by shape: %s", ([input, expected]) => expect(text(input as string)).toBe(expected));

test.for([
  "Operation on target Copy failed: ErrorCode=UserErrorFileNotFound,'Type=Microsoft.DataTransfer,Message=x'",
  "Login failed for user 'etl'. The password has expired.",
  "250-AUTH PLAIN GSSAPIPLUS LOGIN. AUTH PLAIN authentication failed.",
  "The bearer token is missing. Basic authentication is not supported.",
  "Violation of PRIMARY KEY constraint. The duplicate key value is (42).",
  "abfss://raw@lake.dfs.core.windows.net/secrets/2027/01/part-0001.parquet",
  "https://example.com:8443/a?country=no&status_code=500",
  "2027-01-01T00:00:00.1234567Z 6420602e-2301-11ef-bff3-c0180363c88e",
])("leaves alone: %s", (input) => expect(text(input)).toBe(input));

test.for([
  "sqlcmd -S h \\\n -U sa \\\n -P §",
  "sqlcmd -S h `\r\n\t-P `\r\n\t§ -b",
  "bcp t in x ^\n-P § ^\n-c",
  "az \\\n  login --password \\\n  § --tenant t",
  'ran [\n  "curl",\n  "-u",\n  "ann:§"\n]',
  'pyodbc.connect(\n    "DSN=a",\n    "ann",\n    "§",\n)',
  "Command '['mysqldump', '-p§', 'db']' returned 2",
  "DECLARE @password nvarchar(50) = N'§';",
  'val password: String = "§"',
  'oracledb.connect("scott", "§", "h/x")',
  "sqlplus hr/§@prod @load.sql",
  'Failed to get token: {"error":"expired","refresh_token":"§"}',
])("masks the secret and nothing else, also inside JSON text, in %j", (template) => {
  for (const written of [template, `Failed: ${JSON.stringify({ message: template })}`])
    expect(text(written.replace("§", S))).toBe(written.replace("§", "***"));
});

test.for([
  ["sqlcmd -S h\nls -P folder", "sqlcmd -S h\nls -P folder"],
  ["/maps?key=6420602e-2301-11ef-bff3-c0180363c88e", "/maps?key=***"],
  ["user=ann pass=4711", "user=ann pass=***"],
  ['password: "the long phrase"', 'password: "***"'],
  ['password: "123"', 'password: "***"'],
  ["password: [sunshine]", "password: [***]"],
  ["pw=windows", "pw=***"],
  ["Invoke-Sqlcmd -Password sunshine", "Invoke-Sqlcmd -Password ***"],
  ["mapsKey=q8Zx1Lk4 vendorKey=Winter26! tableKey=Sales2026", "mapsKey=*** vendorKey=*** tableKey=Sales2026"],
])("tells look-alikes apart: %j", ([input, expected]) => expect(text(input as string)).toBe(expected));

const lines = (name: string) =>
  readFileSync(new URL(name, import.meta.url), "utf8")
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => line.replaceAll("§", S));

test.for(lines("secret-texts.txt"))("masks, also inside JSON text, and learns the secret in: %s", (input) => {
  expect(text(input)).not.toContain(S.slice(2));
  expect(text(`Failed: ${JSON.stringify({ message: input })}`)).not.toContain(S.slice(2));
  expect(JSON.stringify(new Masker().value({ note: input }))).not.toContain(S.slice(2));
  expect(secretsIn(input).join()).toContain(S);
});

test.for(lines("plain-texts.txt"))("leaves alone, and learns nothing from: %s", (input) => {
  expect(text(input)).toBe(input);
  expect(secretsIn(input)).toEqual([]);
});

test("a signature is masked whatever stands around it", () => {
  fc.assert(
    fc.property(
      fc.string(),
      fc.string(),
      (before, after) => !text(`${before} https://h/p?sig=${S}&x=1 ${after}`).includes(S),
    ),
    { seed: 13 },
  );
});

test("the tables' fingerprint follows the masking code", () => {
  const folder = new URL("../../src/masking/", import.meta.url);
  const code = readdirSync(folder)
    .sort()
    .map((name) => readFileSync(new URL(name, folder), "utf8"))
    .join("")
    .replace(/^\s*(?:\/\/|\/\*\*|\*|export const MASKING_DIGEST).*$/gm, "")
    .replace(/\s*\n\s*/g, "");
  expect(MASKING_DIGEST, "Put the new digest in MASKING_DIGEST").toBe(
    createHash("sha256").update(code).digest("hex").slice(0, 16),
  );
});

test.skipIf(!process.env.RUNLEDGER_SHARED)("the cases in RUNLEDGER_SHARED, when that is set", () => {
  const cases = JSON.parse(readFileSync(`${process.env.RUNLEDGER_SHARED}/cases/secrets.json`, "utf8"));
  expect(cases.mustMask.filter((input: string) => text(input).includes(cases.secret))).toEqual([]);
  expect(cases.mustKeepTexts.map(text)).toEqual(cases.mustKeepTexts);
  expect(new Masker().value(cases.mustKeepParameters)).toEqual(cases.mustKeepParameters);
});
