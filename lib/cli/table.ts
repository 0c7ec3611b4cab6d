import { truncate, widthOf, wrap } from "./width.ts";

/** A cell; numbers are aligned to the right. */
export type Cell = string | number;

/** A table. Its last column is narrowed first when it is too wide. */
export interface Table {
  head: string[];
  /** In a table of several columns, a row of one cell is a heading across all of them. */
  rows: Cell[][];
  /** The columns to leave out, in this order, rather than squeeze the last one to nothing. */
  optional?: string[];
  /** A column that is as important as the last one. The two share the remaining width. */
  wide?: string;
}

const MIN_LAST = 20;
const MIN_WIDTH = 4;
/** An inner column stays this wide, enough for an id, while an optional column can still be dropped. */
const MIN_READABLE_WIDTH = 10;
const MAX_INNER = 24;
/**
 * Optional columns are dropped until the `wide` column and the last one have this width together.
 */
const MIN_SHARED = 48;

/** The lines of a box table that fits `columns`. Cells must be single, escaped lines. */
export function boxTable(table: Table, columns: number, bold: (text: string) => string): string[] {
  const { head, rows } = table;
  const isHeading = (row?: Cell[]): boolean => row?.length === 1 && head.length > 1;
  const widths = fitWidths({ ...table, rows: rows.filter((row) => !isHeading(row)) }, columns);
  if (rows.some(isHeading)) {
    const last = head.length - 1;
    widths.set(last, widths.get(last)! + Math.max(0, columns - boxWidth(widths)));
  }
  const rule = (left: string, joint: string, right: string): string =>
    left + [...widths.values()].map((width) => "─".repeat(width + 2)).join(joint) + right;
  const line = (row: Cell[], paint = (text: string): string => text): string =>
    `│ ${[...widths].map(([index, width]) => pad(row[index], width, paint)).join(" │ ")} │`;
  const inner = boxWidth(widths) - 4;
  const heading = (text: Cell): string[] =>
    wrap(String(text), inner).map((part) => `│ ${pad(part, inner, bold)} │`);
  return [
    rule("┌", "┬", "┐"),
    line(head, bold),
    ...isHeading(rows[0]) ? [] : [rule("├", "┼", "┤")],
    ...rows.flatMap((row) =>
      isHeading(row) ? [rule("├", "┴", "┤"), ...heading(row[0])] : line(row)
    ),
    rule("└", "┴", "┘"),
  ];
}

function pad(cell: Cell, width: number, paint: (text: string) => string): string {
  const text = truncate(String(cell), width);
  const gap = " ".repeat(width - widthOf(text));
  return typeof cell === "number" ? gap + text : paint(text) + gap;
}

function boxWidth(widths: Map<number, number>): number {
  return [...widths.values()].reduce((sum, width) => sum + width + 3, 1);
}

/** The width of each column that is shown, by its index. */
function fitWidths(
  { head, rows, optional = [], wide }: Table,
  columns: number,
): Map<number, number> {
  const last = head.length - 1;
  const widths = new Map(head.map((title, index) => {
    const widest = rows.reduce(
      (most, row) => Math.max(most, widthOf(String(row[index]).slice(0, 4 * columns))),
      widthOf(title),
    );
    return [index, widest];
  }));
  const excess = (): number => boxWidth(widths) - columns;
  const squeeze = (index: number, minimum: number): void => {
    const width = widths.get(index)!;
    widths.set(index, Math.min(width, Math.max(minimum, width - excess())));
  };
  const crowded = (): boolean => excess() > Math.max(0, widths.get(last)! - MIN_LAST);
  const narrowInner = (minimum: number, needed: () => boolean): void => {
    for (let widest = MAX_INNER; widest >= minimum && needed(); widest--) {
      for (const index of widths.keys()) if (index < last) squeeze(index, widest);
    }
  };
  if (wide === undefined) {
    narrowInner(MAX_INNER, () => excess() > 0);
    for (const title of optional) {
      if (crowded()) widths.delete(head.indexOf(title));
      narrowInner(MIN_READABLE_WIDTH, crowded);
    }
  } else {
    const at = head.indexOf(wide);
    for (const index of widths.keys()) {
      if (index < last && index !== at) squeeze(index, MAX_INNER);
    }
    const room = (): number => widths.get(at)! + widths.get(last)! - excess();
    for (const title of optional) {
      if (excess() > 0 && room() < MIN_SHARED) widths.delete(head.indexOf(title));
    }
    squeeze(at, Math.max(MIN_READABLE_WIDTH, Math.floor(room() * 0.45)));
  }
  squeeze(last, MIN_WIDTH);
  narrowInner(MIN_WIDTH, () => excess() > 0);
  return widths;
}
