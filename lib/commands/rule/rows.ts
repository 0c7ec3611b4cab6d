// Rules as a table. On a terminal, a value that all rows share is shown once, to save width.
import type { Screen } from "../../cli/screen.ts";
import type { Cell } from "../../cli/table.ts";
import type { AnyRule } from "../../model/rule_file.ts";
import { counted } from "../../util/text.ts";
import { ruleOpening } from "../common/phrases.ts";
import { summarizeCheck } from "../../rules/describe.ts";

/** A rule, and its state in words. */
export interface Row {
  rule: AnyRule;
  state: string;
}

const COLUMNS: Record<string, (row: Row) => Cell> = {
  id: ({ rule }) => rule.id,
  when: ({ rule }) => summarizeCheck(rule),
  layer: ({ rule }) => rule.layer,
  pri: ({ rule }) => rule.priority,
  state: ({ state }) => state,
  author: ({ rule }) => rule.author,
};

/** Shows rules. On a terminal those from rule files may be listed separately, under their files' names. */
export function showRows(screen: Screen, rows: Row[], fromFiles: "apart" | "in order"): void {
  if (!screen.columns) return showPlain(screen, rows);
  const { own = [], filed = [] } = Object.groupBy(
    rows,
    ({ rule }) => rule.source && fromFiles === "apart" ? "filed" : "own",
  );
  if (own.length > 0) showColumns(screen, own, screen.columns);
  if (filed.length > 0) showByFile(screen, filed, screen.columns);
}

/** Scripts read these columns by position, so add new ones at the end. */
function showPlain(screen: Screen, rows: Row[]): void {
  const follows = rows.some(({ rule }) => rule.layer === "file");
  const sourceOf = (rule: AnyRule): string =>
    rule.layer === "file" ? `${rule.source}:${rule.line}` : rule.source ?? "";
  screen.table({
    head: [...Object.keys(COLUMNS), "text", ...follows ? ["source"] : []],
    rows: rows.map((row) => [
      ...Object.values(COLUMNS).map((cell) => cell(row)),
      row.rule.text,
      ...follows ? [sourceOf(row.rule)] : [],
    ]),
  });
}

function showColumns(screen: Screen, rows: Row[], columns: number): void {
  const valueOf = (name: string): Cell => COLUMNS[name](rows[0]);
  const same = ["layer", "pri", "state", "author"]
    .filter((name) => rows.every((row) => COLUMNS[name](row) === valueOf(name)));
  const shown = Object.keys(COLUMNS).filter((name) => !same.includes(name));
  screen.table({
    head: [...shown, "text"],
    // The state of a rule from a file can be a whole sentence, so it may be dropped. `rule show`
    // prints it.
    optional: ["author", "pri", "layer", ...rows.some(({ rule }) => rule.source) ? ["state"] : []]
      .filter((name) => shown.includes(name)),
    wide: "when",
    rows: rows.map((row) => [
      ...shown.map((name) => COLUMNS[name](row)),
      ruleOpening(row.rule, columns),
    ]),
  });
  const facts = same.filter(valueOf).map((name) => `${name}: ${valueOf(name)}`);
  screen.say([counted(rows.length, "rule"), ...facts].join(" · "), "dim");
}

function showByFile(screen: Screen, rows: Row[], columns: number): void {
  const groups = Map.groupBy(rows, ({ rule, state }) =>
    [
      rule.source,
      rule.layer !== "file" && `imported (${rule.layer})`,
      rule.priority && `pri: ${rule.priority}`,
      summarizeCheck(rule),
      state,
    ].filter(Boolean).join(" · "));
  const follows = rows.some(({ rule }) => rule.layer === "file");
  screen.table({
    head: ["id", ...follows ? ["line"] : [], "text"],
    rows: [...groups].flatMap(([heading, own]) => [
      [heading],
      ...own.map(({ rule }) => [
        rule.id,
        ...follows ? [rule.layer === "file" ? rule.line : ""] : [],
        ruleOpening(rule, columns),
      ]),
    ]),
  });
}
