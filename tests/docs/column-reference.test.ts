// Writes the column reference in docs/views.md from the column lists and the views: npm run docs
import { expect, test } from "vitest";
import { Reader } from "../../src/app/reader.ts";
import { packagePath, readPackageFile } from "../../src/base/package-file.ts";
import { TABLES } from "../../src/schema/tables.ts";
import { descriptionOf, shippedQueries, tagsOf, type View } from "../../src/sql/catalog.ts";
import { defaultDays } from "../../src/sql/questions.ts";
import { world } from "../support/world.ts";

const MARK = "<!-- From here on, `npm run docs` writes this page from src/schema and queries. -->\n";
const TYPES = { TIMESTAMP: "time", DATE: "date", VARCHAR: "text", DOUBLE: "number" };
const table = (titles: string[], rows: string[][]) =>
  [titles, titles.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |\n`).join("");

/** A column is described by the nearest "-- @column" line under the view, or else by the first table that has it. */
async function section(reader: Reader, view: View) {
  const under = reader.catalog.inOrder([view]);
  const tags = under.flatMap((inner) => ("sql" in inner ? tagsOf(inner) : [])).reverse();
  const lists = under.flatMap((inner) => ("table" in inner ? inner.table.columns : []));
  const rows = (await reader.rows(`describe ${view.name}`)).map(({ column_name, column_type }) => {
    const name = String(column_name);
    const text = tags.find((each) => each[name])?.[name] ?? lists.find((each) => each[name])?.[name]?.[1];
    expect.soft(text, `${view.name}.${name} needs a description`).toBeDefined();
    return [`\`${name}\``, TYPES[String(column_type)] ?? "integer", text ?? ""];
  });
  return `### ${view.name}\n\n${descriptionOf(view)}\n\n${table(["Column", "Type", "Meaning"], rows)}`;
}

test("docs/views.md lists every question, table and column as it is now", async () => {
  const sections: string[] = [];
  const describe = async (reader: Reader) => {
    for (const view of reader.catalog.views) sections.push(await section(reader, view));
  };
  await Reader.use(await world().context(), describe, { mayBeEmpty: true });
  const questions = shippedQueries("questions").map((each) => [
    `\`${each.name}\``,
    descriptionOf(each),
    defaultDays(each) ? `${defaultDays(each)} days` : "all",
  ]);
  const generated = [
    `## Questions\n\n${table(["Name", "Answers", "Default period"], questions)}`,
    `## Tables\n\n${table(
      ["Folder in `tables/`", "Holds"],
      TABLES.map(({ name, description }) => [`\`${name}\``, description]),
    )}`,
    "## Columns of the views\n",
    ...sections,
  ];
  await expect([readPackageFile("docs/views.md").split(MARK)[0] + MARK, ...generated].join("\n")).toMatchFileSnapshot(
    packagePath("docs/views.md"),
  );
});
