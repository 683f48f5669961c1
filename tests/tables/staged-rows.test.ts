// The quick ways of decoding and staging a row agree with the plain ones.
import fc from "fast-check";
import { expect, test } from "vitest";
import { asTime } from "../../src/base/json-fields.ts";
import { NO_SECRETS } from "../../src/masking/masker.ts";
import { readPage } from "../../src/services/http/page.ts";
import type { KeyedTable } from "../../src/sql/table.ts";
import { Batch } from "../../src/tables/keyed/batch.ts";
import { idHash } from "../../src/tables/keyed/key-index.ts";

const notes: KeyedTable = {
  name: "notes",
  description: "",
  columns: { id: ["id", ""], first: ["text", ""], second: ["text", ""], run_date: ["date", ""] },
  key: ["id"],
  preference: [],
  order: [],
};

test("a batch finds its rows as they were added, also those that another thread made", () => {
  const text = fc.option(fc.string({ unit: fc.constantFrom(..."\x1f\x1e\n\r\0a1é😀") }), { nil: undefined });
  const cells = fc.record({ first: text, second: text, run_date: fc.constantFrom("2026-01-01", "2026-01-02") });
  fc.assert(
    fc.property(fc.array(cells, { maxLength: 12 }), fc.nat(12), (all, split) => {
      const rows = all.map((row, at) => ({ ...row, id: `row${at}` }));
      const [batch, other] = [new Batch(), new Batch()];
      for (const [at, row] of rows.entries()) (at % 3 ? other : batch).add(notes, row, at);
      batch.addRows(other.takeRows(), [notes]);
      const found = [...batch.find(notes, (id, mark) => mark >= split || id === idHash("row0"))];
      found.sort((a, b) => String(a.id).localeCompare(String(b.id), "en", { numeric: true }));
      expect(found).toEqual(rows.filter((_, at) => at >= split || at === 0));
    }),
  );
});

test("an integer of sixteen digits is kept exact wherever in the body it stands", () => {
  for (let padding = 0; padding < 30; padding++)
    for (const before of ["", " ", "-", "\n\t"]) {
      const body = Buffer.from(`{"runId":"${"7".repeat(padding)}","rows":${before}9007199254740993}`);
      expect(readPage(body, ({ rows }) => rows).items).toEqual([`${before.trim()}9007199254740993`]);
    }
});

test("such an integer is also kept in a list, and in JSON text that has a secret", () => {
  const long = "1234567890123456789";
  for (const list of [`[${long}]`, `[1,${long},2]`, `[\n${long} ]`])
    expect(readPage(Buffer.from(`{"runId":"a","ids":${list}}`), ({ ids }) => ids).items[0]).toContain(long);
  expect(NO_SECRETS.value(`{"password":"Zq8x9wKv7","id":${long}}`)).toBe(`{"password":"***","id":"${long}"}`);
});

test("a day that its month lacks is no time", () => {
  const two = (number: number) => String(number).padStart(2, "0");
  for (const year of [2024, 2026])
    for (let month = 1; month <= 12; month++)
      for (let day = 28; day <= 32; day++) {
        const exists = new Date(Date.UTC(year, month - 1, day)).getUTCDate() === day;
        const time = `${year}-${two(month)}-${two(day)}T10:00:00.123456`;
        expect(asTime(`${time}7Z`)).toBe(exists ? `${time}Z` : undefined);
      }
});
