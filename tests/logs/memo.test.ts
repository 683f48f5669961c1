import { expect, test } from "vitest";
import { Memo } from "../../src/datasets/logs/parse/memo.ts";

function repeat(memo: Memo<string>, text: string) {
  for (let times = 0; times < 10; times++) if (!memo.get(text)) memo.offer(text, () => text.toUpperCase());
}

test("a text that recurs is remembered, until so many others have come that it starts again", () => {
  const memo = new Memo<string>();
  repeat(memo, "größe");
  expect(memo.get("größe")).toBe("GRÖSSE");
  expect([memo.get("größe", "UTC"), memo.get("größe")]).toEqual([undefined, "GRÖSSE"]);
  const texts = Array.from({ length: 2500 }, (_, index) => String(index).padEnd(3900, "x"));
  for (const text of texts) repeat(memo, text);
  expect(memo.get("größe")).toBeUndefined();
  expect(memo.get(texts.at(-1) as string)).toMatch(/^2499X/);
});
