// What exporters call the parts of an event, as columns of CSV or as members of JSON.
import { plainWord } from "./levels.ts";

/** Event Viewer's name for the time, in its display languages. */
const VIEWER_TIME = `date and time, datum und uhrzeit, date et heure, datum och tid, fecha y hora, data e hora, data e ora,
  datum en tijd, data i godzina, дата и время, 日付と時刻, 날짜 및 시간, 日期和时间, 日期和時間`;
const WINDOWS_TIME = `time created, time generated, time created utc, time generated utc, ${VIEWER_TIME}, system time`;
const WINDOWS_ID = `event id, event code, ereignis-id, id de l’événement, händelse-id, id. del evento, identificação do evento,
  id do evento, id evento, gebeurtenis-id, identyfikator zdarzenia, код события, イベント id, 이벤트 id, 事件 id, 事件識別碼`;

/** For each part, the best name comes first. Case, spaces and punctuation do not count. */
const NAMES = {
  time: `${WINDOWS_TIME}, event time, date, time written, timestamp, date time, logged, time`,
  clock: "time",
  level: `level display name, event level name, event type name, level name, entry type, level, type, event type, severity,
    ebene, niveau, nivå, nivel, nível, livello, poziom, уровень, レベル, 수준, 级别, 等級, 層級, keywords, schlüsselwörter,
    mots clés, nyckelord, palabras clave, palavras-chave, parole chiave, trefwoorden, słowa kluczowe, ключевые слова,
    キーワード, 키워드, 关键字, 關鍵字`,
  levelNumber: "level",
  typeNumber: "entry type, event type",
  keywords: "keywords",
  provider: `provider name, source name, provider, event source, source, quelle, källa, origen, fonte, origem, origine, bron,
    źródło, источник, ソース, 원본, 来源, 來源`,
  id: `${WINDOWS_ID}, id, event`,
  instanceId: "instance id, event identifier",
  category: `task display name, task category, event category name, category string, category, aufgabenkategorie,
    catégorie de la tâche, aktivitetskategori, categoría de la tarea, categoria da tarefa, categoria attività, taakcategorie,
    kategoria zadania, категория задачи, タスクのカテゴリ, 작업 범주, 任务类别, 工作類別`,
  user: "user name, user, user id, sid",
  computer: "machine name, computer name, computer, host name",
  log: "log name, channel, event log, log file, log",
  recordId: "event record id, record id, record number, index",
  message: "message, rendered description, description",
  values: "details, payload, strings",
};

export type EventPart = keyof typeof NAMES;

/** An event's parts as an export writes them. */
export type WrittenEvent = Partial<Record<EventPart, string>>;

export interface EventColumns {
  /** The place of each part among the names. */
  at: Partial<Record<EventPart, number>>;
  /** The time's name says so, as in Log Analytics' "TimeGenerated [UTC]". */
  isUtc?: boolean;
}

const listOf = (names: string): string[] => names.split(",").map(plainWord);
const LISTS = Object.entries(NAMES).map(([part, names]) => [part as EventPart, listOf(names)] as const);
const VIEWER_TIMES = listOf(VIEWER_TIME);
const ONLY_IN_EVENTS = listOf(`${WINDOWS_TIME}, ${WINDOWS_ID}, instance id, provider name, event`);

/** Undefined unless the names are those of Windows events. Many other files have a time, an id and a message too. */
export function columnsNamed(written: string[]): EventColumns | undefined {
  const names = written.map(plainWord);
  if (!names.some((name) => ONLY_IN_EVENTS.includes(name))) return undefined;
  const at: EventColumns["at"] = {};
  for (const [part, list] of LISTS) at[part] = list.map((name) => names.indexOf(name)).find((index) => index >= 0);
  if (at.time === undefined || (at.id ?? at.instanceId) === undefined) return undefined;
  if (names[at.time] !== "date") at.clock = undefined;
  return { at, isUtc: names[at.time]?.endsWith("utc") };
}

export function isViewersTime(name: string): boolean {
  return VIEWER_TIMES.includes(plainWord(name));
}

export function partsOf({ at }: EventColumns, valueAt: (index: number) => string | undefined): WrittenEvent {
  const event: WrittenEvent = {};
  for (const part in at) {
    const index = at[part as EventPart];
    if (index !== undefined) event[part as EventPart] = valueAt(index);
  }
  return event;
}
