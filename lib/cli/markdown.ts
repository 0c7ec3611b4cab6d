// Markdown in which stored text stays text, as GitHub renders it.
import { escapeControls, grouped } from "../util/text.ts";
import type { Cell } from "./table.ts";

/** Characters that start emphasis, code, a link, HTML, a cell, a formula or, at the start, a block. */
const MARKUP = /[\\`*_~[\]<>&|#$]|^[-+=]|(?<=^\d+)[.)]|:(?=\/\/)|(?<=www)\.|@/gi;

/** Escapes a text for one line or cell of Markdown. */
export function markdownText(text: string): string {
  return escapeControls(text).trim().replace(MARKUP, "\\$&");
}

/** The lines of a table. A column of numbers is aligned to the right. */
export function markdownTable(head: readonly string[], rows: readonly Cell[][]): string[] {
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |`;
  const shown = (cell: Cell): string =>
    typeof cell === "number" ? grouped(cell) : markdownText(cell);
  return [
    line(head.map(shown)),
    line(head.map((_, column) => typeof rows[0]?.[column] === "number" ? "---:" : "---")),
    ...rows.map((row) => line(row.map(shown))),
  ];
}
