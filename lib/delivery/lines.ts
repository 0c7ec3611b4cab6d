// The words of a block. Only bee's own lines start without `- ` or `  |`, so no stored text can pass
// for a heading or an overflow line.
import { escapeControls, listed, safeLines } from "../base/text.ts";
import type { Surface } from "../model/config.ts";
import { type Collection, type Layer, NOUN } from "../model/item.ts";
import { estimateTokens } from "../tokens/estimate.ts";

/** What a line of a block is, for `budget`. */
export type Component = "heading" | `${Layer} rules` | "notes" | "overflow line" | "damage line";

/** One entry of a block; an item's text may span several lines. */
export interface Line {
  component: Component;
  text: string;
  id?: string;
}

/** What a heading announces: a surface, a file that may be changed later, or a refusal. */
export type Purpose = Surface | "early" | "refusal";

const NAMED_IDS = 10;

/** The line above the rules or the notes. */
export function heading(collection: Collection, purpose: Purpose, files: string[]): Line {
  const title = collection === "rules" ? "Rules" : "Notes";
  const text = {
    session: `${title} for this session:`,
    prompt: `${title} for this prompt:`,
    write: `${title} for ${fileList(files)}:`,
    early: `${title} for changing ${fileList(files)}:`,
    refusal: `Nothing was written yet. Read these rules for ${fileList(files)}, then write again:`,
  }[purpose];
  return { component: "heading", text: `[bee] ${text}` };
}

/** An item's text as it stands in a block. */
export function itemText(text: string): string {
  return `- ${safeLines(text).join("\n  | ")}`;
}

/** The line that names what was held back. */
export function overflowLine(collection: Collection, ids: string[]): Line {
  const what = `${ids.length} more ${NOUN[collection]}(s)`;
  const text = `… ${what} over the per-turn budget: ${listed(ids, NAMED_IDS)}`;
  return { component: "overflow line", text };
}

/** The line that says that some files could not be read. */
export function damageLine(files: string[]): Line {
  const text = `[bee] Damaged and not fully read: ${fileList(files)}. Run \`bee doctor\`.`;
  return { component: "damage line", text };
}

/** The text of some lines. */
export function textOf(lines: readonly Line[]): string {
  return lines.map((line) => line.text).join("\n");
}

/** The estimated tokens of some lines, each with its line break. */
export function tokensOf(lines: readonly Line[]): number {
  return lines.reduce((sum, line) => sum + estimateTokens(`${line.text}\n`), 0);
}

function fileList(files: string[]): string {
  const shorten = (file: string): string => file.length > 200 ? `…${file.slice(-200)}` : file;
  return escapeControls(listed(files.map(shorten), 5));
}
