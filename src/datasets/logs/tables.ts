import { type Columns, SOURCE, type Table } from "../../sql/table.ts";
import { type Derivation, derivation } from "../../tables/derive.ts";
import { eventCountsOf, SIGNATURE } from "../event-counts.ts";

/** Where in which log file a row came from. */
const PLACE = {
  file_id: ["id", "The log file's id in log_files."],
  log_line: ["bigint", "The line of the log file on which it starts, from 1."],
  raw_path: ["name", "The archived part that holds that line's start, relative to archive/."],
} as const satisfies Columns;

const WHO_AND_WHEN = {
  source: SOURCE,
  server: ["id", "The server: from --server or the file's path, or else as the record names it."],
  occurred_at: ["time", "When it happened."],
} as const satisfies Columns;

/** Rows are left in the order in which they were written, since sorting would double the time of an import. */
function logTable(name: string, description: string, columns: Columns): Table {
  return {
    name,
    description,
    columns: { ...WHO_AND_WHEN, ...columns, ...PLACE },
    key: ["file_id", "log_line"],
    order: [],
  };
}

export const webRequests = logTable("web_requests", "One row for each request in a W3C web log.", {
  site: ["id", "s-sitename, or else the W3SVC folder that the file was in."],
  computer: ["id", "s-computername."],
  server_ip: ["id", "s-ip."],
  server_port: ["bigint", "s-port."],
  method: ["id", "cs-method."],
  uri_stem: ["text", "cs-uri-stem, as written."],
  uri_query: ["text", "cs-uri-query, with secrets masked."],
  username: ["name", "cs-username."],
  client_ip: ["id", "c-ip."],
  protocol_version: ["id", "cs-version."],
  user_agent: ["text", "cs(User-Agent), with spaces for IIS's plus signs."],
  cookie: ["id", "*** when the request had cookies. They are only in the archive."],
  referrer: ["text", "cs(Referer), with secrets masked."],
  host: ["name", "cs-host."],
  status: ["bigint", "sc-status."],
  substatus: ["bigint", "sc-substatus."],
  win32_status: ["bigint", "sc-win32-status."],
  bytes_sent: ["bigint", "sc-bytes."],
  bytes_received: ["bigint", "cs-bytes."],
  time_taken_ms: [
    "bigint",
    "time-taken, in milliseconds. Where the writer's unit is not known, it is in other_fields.",
  ],
  other_fields: ["json", "Every other field, and any value that does not fit its column, as a JSON object."],
});

export const phpErrors = logTable("php_errors", "One row for each record in a PHP error log.", {
  level: [
    "id",
    "Notice, Warning, Deprecated, Fatal error, Parse error and so on. php-fpm's own are DEBUG, NOTICE, WARNING, ERROR and ALERT. Null for text that error_log() was given.",
  ],
  message: ["text", "The message without its location and trace, with secrets masked."],
  file_path: ["name", "The PHP file in which it arose."],
  line_number: ["bigint", "The line in that file."],
  exception_class: ["name", "The class of an uncaught exception. Of a chain, the last."],
  stack_trace: ["text", "The trace, from PHP or Xdebug, with secrets masked."],
  time_zone: ["id", "The zone as written. Null where the record has none, and --timezone was used."],
  signature: SIGNATURE,
});

const EVENT = {
  level: [
    "id",
    "Critical, Error, Warning, Information, Verbose, Audit Success or Audit Failure. A word in a language that is not known stays as written.",
  ],
  provider: ["name", "The event's source."],
  event_id: ["bigint", "The event's id, which means something only together with its provider."],
  category: ["name", "The task category."],
  username: ["name", "The user."],
  computer: ["id", "The computer."],
  log_name: ["name", "System, Application and so on, where the export says."],
  record_id: ["bigint", "The event's number in its log, where the export says."],
  message: ["text", "The message, with secrets masked."],
} as const satisfies Columns;

export const eventSightings = logTable(
  "event_sightings",
  "One row for each row of each Windows event export. Exports overlap, so use windows_events.",
  {
    ...EVENT,
    export_number: ["bigint", "How many CSV headers come before it in its file. Joined exports have several."],
    has_seconds: ["flag", "0 where its time has only minutes, as after Excel has saved the export."],
    other_time: [
      "time",
      "An hour or so later, where it is in the hour that autumn repeats and the export does not show in which pass.",
    ],
    has_text: ["flag", "0 where the export has no message for it, or only the values that would go into one."],
    host_in_path: ["id", "A machine's name in the export's file name or folder, such as web1."],
  },
);

export const windowsEvents: Table = {
  name: "windows_events",
  description: "One row for each Windows event, however many exports hold it.",
  columns: { ...WHO_AND_WHEN, ...EVENT, ...PLACE },
  order: ["occurred_at", "file_id", "log_line"],
};

export const logRecords = logTable(
  "log_records",
  "One row for each record of a format of your own, of a W3C log that is no web log, or that a web server wrote among PHP's errors. Each format has a view of its own.",
  {
    format: ["id", "The name of the format's view."],
    fields: ["json", "Every column as a JSON object, with secrets masked."],
    level: ["id", "The column named level or severity, if there is one."],
    signature: SIGNATURE,
  },
);

export const rejectedLines: Table = {
  name: "rejected_lines",
  description: "One row for each line of a log file that could not be read.",
  columns: {
    source: SOURCE,
    reason: ["name", "Why it was rejected."],
    line_text: ["text", "Its first 1,000 characters, with secrets masked."],
    ...PLACE,
  },
  key: ["file_id", "log_line"],
  order: [],
};

export const logFiles: Table = {
  name: "log_files",
  description:
    "One row for each log file in the archive. records, continuations, directives, blanks and rejected add up to its number of lines.",
  columns: {
    source: SOURCE,
    file_id: ["id", 'Its id. "runledger show ID --raw" gives its bytes back.'],
    file_name: ["text", "Its path when it was first imported."],
    server: ["id", "Its server, from --server or its path."],
    format: ["id", "w3c, php, windows, or the name of a format of your own."],
    encoding: ["id", "Its encoding."],
    time_zone: ["id", "The zone for times that name none."],
    bytes: ["bigint", "Its size, unpacked."],
    sha256: ["id", "The hash of those bytes."],
    records: ["bigint", "Lines that start a record."],
    continuations: ["bigint", "Further lines of records."],
    directives: ["bigint", "Headers, titles and lines that start with #."],
    blanks: ["bigint", "Empty lines."],
    rejected: ["bigint", "Lines in rejected_lines."],
    invalid_lines: ["bigint", "Lines with bytes that are not valid in its encoding. Those bytes are read as U+FFFD."],
    first_invalid_line: ["bigint", "The first of those lines."],
    problem: ["text", "Why it has no rows, if it cannot be read yet."],
  },
  order: ["file_name", "file_id"],
};

export const LOG_TABLES: readonly Table[] = [
  webRequests,
  phpErrors,
  eventSightings,
  logRecords,
  rejectedLines,
  logFiles,
];

export const EVENT_COUNTS: readonly Derivation[] = [webRequests, phpErrors, windowsEvents, logRecords].map(
  eventCountsOf,
);

export const LOG_DERIVATIONS: readonly Derivation[] = [derivation(windowsEvents, [eventSightings], 0), ...EVENT_COUNTS];
