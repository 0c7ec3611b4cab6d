import { truncate, widthOf } from "./width.ts";

/** A cell; numbers are aligned to the right. */
export type Cell = string | number;

/** A table. Its last column gives way first when it is too wide. */
export interface Table {
  head: string[];
  rows: Cell[][];
  /** The columns to leave out, in this order, rather than squeeze the last one to nothing. */
  optional?: string[];
}

const LEAST_LAST = 20;
const LEAST = 4;
/** An inner column keeps this much while any other can still be left out. An id fits. */
const READABLE = 10;
const WIDEST_INNER = 24;

/** The lines of a box table that fits `columns`. Cells must be single, escaped lines. */
export function boxTable(table: Table, columns: number, bold: (text: string) => string): string[] {
  const { head, rows, optional = [] } = table;
  const last = head.length - 1;
  const widths = new Map(head.map((title, index) => {
    const widest = rows.reduce(
      (most, row) => Math.max(most, widthOf(String(row[index]).slice(0, 4 * columns))),
      widthOf(title),
    );
    return [index, widest];
  }));
  const excess = (): number => [...widths.values()].reduce((sum, w) => sum + w + 3, 1) - columns;
  const squeeze = (index: number, least: number): void => {
    const width = widths.get(index)!;
    widths.set(index, Math.min(width, Math.max(least, width - excess())));
  };
  const crowded = (): boolean => excess() > Math.max(0, widths.get(last)! - LEAST_LAST);
  const narrowInner = (least: number, needed: () => boolean): void => {
    for (let widest = WIDEST_INNER; widest >= least && needed(); widest--) {
      for (const index of widths.keys()) if (index < last) squeeze(index, widest);
    }
  };
  narrowInner(WIDEST_INNER, () => excess() > 0);
  for (const title of optional) {
    if (crowded()) widths.delete(head.indexOf(title));
    narrowInner(READABLE, crowded);
  }
  squeeze(last, LEAST);
  narrowInner(LEAST, () => excess() > 0);

  const rule = (left: string, joint: string, right: string): string =>
    left + [...widths.values()].map((width) => "─".repeat(width + 2)).join(joint) + right;
  const line = (row: Cell[], paint = (text: string): string => text): string => {
    const cells = [...widths].map(([index, width]) => {
      const text = truncate(String(row[index]), width);
      const gap = " ".repeat(width - widthOf(text));
      return typeof row[index] === "number" ? gap + text : paint(text) + gap;
    });
    return `│ ${cells.join(" │ ")} │`;
  };
  return [
    rule("┌", "┬", "┐"),
    line(head, bold),
    rule("├", "┼", "┤"),
    ...rows.map((row) => line(row)),
    rule("└", "┴", "┘"),
  ];
}
