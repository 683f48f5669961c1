// An event's level, from the word or the number that an export gives.

/**
 * The words of Windows' display languages, and of other exporters. In order: English, German, French, Spanish,
 * Portuguese, Italian, Dutch, the Nordic languages, Polish, Czech, Hungarian, Turkish, Russian, Japanese, Korean, Chinese.
 */
const WORDS = {
  Critical: `kritisch, critique, crítico, crítica, critico, kritiek, kritisk, kritiskt, kriittinen, krytyczne, krytyczny,
    kritická, kritické, kritikus, kritik, критический, критическая ошибка, 重大, 위험, 关键, 严重, 嚴重`,
  Error: `error event, fehler, erreur, erro, errore, fout, fel, feil, fejl, virhe, błąd, błędy, chyba, hiba, hata, ошибка,
    エラー, 오류, 错误, 錯誤`,
  Warning: `warning event, warn, warnung, avertissement, advertencia, aviso, avviso, waarschuwing, varning, advarsel,
    varoitus, ostrzeżenie, ostrzeżenia, upozornění, figyelmeztetés, uyarı, предупреждение, 警告, 경고`,
  Information: `information event, success event, informational, info, informationen, informations, información, informação,
    informações, informazioni, informatie, informasjon, oplysninger, tiedot, tietoja, informacje, informace, információ,
    bilgi, сведения, информация, 情報, 정보, 信息, 資訊`,
  Verbose: `ausführlich, commentaires, détaillé, detallado, detalhado, modo detalhado, dettagliato, uitgebreid, utförlig,
    detaljert, detaljeret, pełne, podrobnosti, részletes, ayrıntılı, подробно, подробные сведения, 詳細, 자세한 정보 표시,
    详细, 詳細資訊`,
  "Audit Success": `success audit, success audit event, überwachung erfolgreich, erfolgsüberwachung, succès de l’audit,
    auditoría correcta, sucesso da auditoria, êxito de auditoria, controllo riuscito, controle geslaagd, granskning lyckades,
    sukces inspekcji, úspěšný audit, denetim başarısı, аудит успеха, 成功の監査, 감사 성공, 审核成功, 稽核成功`,
  "Audit Failure": `failure audit, failure audit event, überwachung gescheitert, überwachung fehlgeschlagen,
    fehlerüberwachung, échec de l’audit, error de auditoría, falha de auditoria, falha da auditoria, controllo non riuscito,
    controle mislukt, granskning misslyckades, niepowodzenie inspekcji, neúspěšný audit, denetim hatası, аудит отказа,
    失敗の監査, 감사 실패, 审核失败, 稽核失敗`,
};

type Level = keyof typeof WORDS;

export const LEVELS = Object.keys(WORDS) as Level[];

/** "Audit Success", "AUDIT_SUCCESS" and "AuditSuccess" are one word. So are "Event ID" and "EventId". */
export function plainWord(text: string): string {
  return text === "" ? "" : text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

const BY_WORD = new Map(
  LEVELS.flatMap((level) => [level, ...WORDS[level].split(",")].map((word) => [plainWord(word), level] as const)),
);

/** https://learn.microsoft.com/dotnet/api/system.diagnostics.eventing.reader.standardeventlevel */
const BY_LEVEL: Record<string, Level> = { 1: "Critical", 2: "Error", 3: "Warning", 4: "Information", 5: "Verbose" };

/**
 * The older event types, which Get-EventLog and Log Parser give, are numbered differently:
 * https://learn.microsoft.com/dotnet/api/system.diagnostics.eventlogentrytype
 */
const BY_TYPE: Record<string, Level> = {
  1: "Error",
  2: "Warning",
  4: "Information",
  8: "Audit Success",
  16: "Audit Failure",
};

export interface WrittenLevel {
  /** The best column for a word. It can hold one of the numbers too. */
  level?: string;
  levelNumber?: string;
  typeNumber?: string;
  keywords?: string;
}

/** A level in English. A word that is not known stays as it is, and is never taken for Information. */
export function levelOf({ level, levelNumber = "", typeNumber = "", keywords = "" }: WrittenLevel): string | undefined {
  const hasBits = /^(-?\d{1,20}|0x[\da-f]{1,16})$/i.test(keywords);
  // https://learn.microsoft.com/dotnet/api/system.diagnostics.eventing.reader.standardeventkeywords
  const audit = hasBits ? (BigInt(keywords) >> 52n) & 3n : 0n;
  if (audit) return audit & 1n ? "Audit Failure" : "Audit Success";
  const byNumber = (levels: Record<string, Level>, text: string): Level | undefined => levels[Number(text)];
  return (
    BY_WORD.get(plainWord(keywords)) ??
    byNumber(BY_LEVEL, levelNumber) ??
    BY_WORD.get(plainWord(level ?? "")) ??
    byNumber(BY_TYPE, typeNumber) ??
    // Level 0 is "log always". Where it is no audit, Event Viewer shows it as Information.
    (hasBits && /^(0|LogAlways)$/.test(levelNumber) ? "Information" : level)
  );
}
