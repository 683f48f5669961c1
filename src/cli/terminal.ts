import { once } from "node:events";
import { styleText } from "node:util";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

/** Text from a service or a user, without the control characters that could drive or scramble a terminal. */
export function plain(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu, (character) =>
    character === "\r" ? "" : "\uFFFD",
  );
}

export function styled(style: Style | undefined, text: string): string {
  return style && process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

/** The terminal's width. Without a terminal it is COLUMNS, or else the fallback. */
export function terminalWidth(fallback: number): number {
  return process.stdout.columns || Number(process.env.COLUMNS) || fallback;
}

/** Results go to standard output. */
export async function print(content: string | Uint8Array): Promise<void> {
  if (!process.stdout.write(content)) await once(process.stdout, "drain");
}

export function printLines(...lines: string[]): Promise<void> {
  return print(`${lines.join("\n")}\n`);
}

/** Messages go to standard error. */
export function tell(message: string): void {
  process.stderr.write(`${plain(message)}\n`);
}

export function printJson(value: unknown): Promise<void> {
  return printLines(JSON.stringify(value, (_, item) => (typeof item === "bigint" ? String(item) : item), 2));
}
