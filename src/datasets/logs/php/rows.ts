// Makes rows of php_errors.
import { errorSignature } from "../../../tables/error-signature.ts";
import { masked } from "../parse/masking.ts";
import { copyOf, Memo } from "../parse/memo.ts";
import { joinValues, NO_VALUE, type Row, rowLayout, SharedValues } from "../parse/row.ts";
import { phpErrors } from "../tables.ts";
import { cutAtLocation, type Located, lineAtEnd, type PhpMessage, readMessage } from "./message.ts";

const layout = rowLayout({
  table: phpErrors,
  valueCount: 1,
  columns: { line_number: "v0" },
  shared: {
    valueCount: 7,
    columns: {
      level: "v0",
      message: "v1",
      exception_class: "v2",
      stack_trace: "v3",
      // The line is left out, since an edit above an error moves it.
      signature: "if(v5 is null or contains(v1, v5), v4, v4 || ' in ' || v5)",
      file_path: "v5",
      time_zone: "v6",
    },
  },
});

/** Masking and signatures are slow, and most errors recur. They are remembered without their line numbers. */
const errors = new Memo<SharedValues>();
/** One message also comes from many files. */
const messages = new Memo<string>();

/** The row for something that PHP logged. */
export function phpRow(record: string, zone: string | undefined): Row {
  const line = lineAtEnd(record) ?? "";
  const error = record.slice(0, record.length - line.length);
  const known = line && errors.get(error, zone);
  if (known) return { kind: "row", layout, values: line, shared: known };
  const located = cutAtLocation(record);
  const shared = new SharedValues(`${messageValuesOf(located)} ${joinValues([located.file, zone])}`);
  // Otherwise the number at its end is part of a message or a trace.
  if (located.line === line && located.after === undefined)
    errors.offer(error, () => new SharedValues(copyOf(shared.values)));
  return { kind: "row", layout, values: located.line ?? NO_VALUE, shared };
}

/** The row for something that php-fpm says of itself. */
export function fpmRow(level: string | undefined, message: string): Row {
  const shared = new SharedValues(`${valuesOf({ level, message: message.trimEnd() })} ${NO_VALUE} ${NO_VALUE}`);
  return { kind: "row", layout, values: NO_VALUE, shared };
}

function messageValuesOf(located: Located): string {
  if (located.after !== undefined) return valuesOf(readMessage(located));
  const known = messages.get(located.before);
  if (known !== undefined) return known;
  const values = valuesOf(readMessage(located));
  messages.offer(located.before, () => copyOf(values));
  return values;
}

function valuesOf({ level, message, exceptionClass, trace }: PhpMessage): string {
  const shown = masked(message);
  const signature = errorSignature(level, shown?.split("\n", 1)[0]) ?? "No message";
  return joinValues([level, shown, exceptionClass, masked(trace), signature]);
}
