// DuckDB takes as long to plan a statement as to run it on thousands of rows, so one statement makes several small files.

export const FEW_ROWS = 30_000;
const MOST_FILES = 50;

export interface Statement<File> {
  files: File[];
  /** How many it reads. */
  rows: number;
}

/** Shares out the files of one table. A file with more than a few rows gets a statement of its own. */
export function inStatements<File>(files: File[], rowsOf: (file: File) => number): Statement<File>[] {
  const statements: Statement<File>[] = [];
  for (const file of files) {
    const rows = rowsOf(file);
    const open = statements.find((each) => each.rows + rows <= FEW_ROWS && each.files.length < MOST_FILES);
    if (open) Object.assign(open, { files: [...open.files, file], rows: open.rows + rows });
    else statements.push({ files: [file], rows });
  }
  return statements;
}
