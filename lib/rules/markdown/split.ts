// Splits the blocks under one heading into pieces that each keep their lead-in. Text that is too long
// for one rule is split at list items, and failing that at lines, sentences or words.
import type { MarkdownBlock } from "./blocks.ts";

/** Some text, and its lines in the file. */
export interface Piece {
  text: string;
  line: number;
  endLine: number;
  /** The piece's length, not counting text that is repeated from an earlier piece. */
  size: number;
}

/** A section up to this size stays one rule, so that an ordinary file fits the caps. */
export const TARGET_LENGTH = 1500;
const MIN_LAST_PIECE = 300;

/** Whether a block is a lead-in: a paragraph that ends in a colon. */
export function isLeadIn(block?: MarkdownBlock): boolean {
  return block?.type === "paragraph" && /:\**$/.test(block.text);
}

/** Splits a section's own blocks into pieces of about `TARGET_LENGTH` characters, and never more than `room`. */
export function splitBody(blocks: readonly MarkdownBlock[], room: number): Piece[] {
  // A paragraph keeps the lists, tables and code that follow it.
  const groups: MarkdownBlock[][] = [];
  for (const block of blocks) {
    const group = groups.at(-1);
    if (group && (block.type !== "paragraph" || isLeadIn(group.at(-1)))) group.push(block);
    else groups.push([block]);
  }
  const bodies = pack(
    groups.flatMap((group) => splitGroup(group, room)),
    Math.min(TARGET_LENGTH, room),
  );
  // A short last piece makes little sense alone, so it joins the one before it.
  const endsShort = (bodies.at(-1)?.text.length ?? 0) < MIN_LAST_PIECE;
  return endsShort ? [...bodies.slice(0, -2), ...pack(bodies.slice(-2), room)] : bodies;
}

function splitGroup(group: MarkdownBlock[], room: number): Piece[] {
  const whole = join(group.map(pieceOf));
  // Only a list splits well; code and tables stay whole as long as a rule can hold them.
  const longList = group.some(({ type, text }) => type === "list" && text.length > TARGET_LENGTH);
  if (!longList && whole.text.length <= room) return [whole];
  // The leading paragraphs are the lead-in for the rest of the group. The last block never is.
  const start = group.findIndex(({ type }, at) => type !== "paragraph" || at === group.length - 1);
  const opening = splitLeadIn(group.slice(0, start), room);
  const repeated = opening.pop();
  const leadIn = repeated ? `${repeated.text}\n` : "";
  const left = room - leadIn.length;
  const pieces = group.slice(start).flatMap((block) => splitBlock(block, left));
  const parts = pack(pieces, longList ? Math.min(TARGET_LENGTH, left) : left).map((part, at) =>
    repeated && at === 0 ? join([repeated, part]) : { ...part, text: leadIn + part.text }
  );
  return [...opening, ...parts];
}

/**
 * Splits a lead-in. The last piece, such as "Never do these:", is kept short, because it is
 * repeated above each piece that follows.
 */
function splitLeadIn(paragraphs: MarkdownBlock[], room: number): Piece[] {
  if (paragraphs.length === 0) return [];
  const text = paragraphs.map(({ text }) => text).join("\n");
  const end = splitText(text, room / 4).at(-1)!;
  const before = text.slice(0, text.length - end.length).trimEnd();
  const parts = [...before ? splitText(before, room) : [], end];
  return locateCuts(
    { text, lines: paragraphs.flatMap(({ lines }) => lines) },
    parts.map((p) => [p]),
  );
}

/** A whole block as a piece. */
export function pieceOf({ text, line, endLine }: MarkdownBlock): Piece {
  return { text, line, endLine, size: text.length };
}

/** Joins adjacent pieces into one. */
export function join(pieces: readonly Piece[]): Piece {
  return {
    text: pieces.map(({ text }) => text).join("\n"),
    line: pieces[0].line,
    endLine: pieces.at(-1)!.endLine,
    size: pieces.reduce((sum, { size }) => sum + size + 1, -1),
  };
}

/** Joins neighbouring pieces as long as they stay within `room`. A longer piece stays whole. */
export function pack(pieces: readonly Piece[], room: number): Piece[] {
  return groupUpTo(pieces, ({ text }) => text.length, room, 1).map(join);
}

function groupUpTo<T>(
  parts: readonly T[],
  lengthOf: (part: T) => number,
  room: number,
  gap: number,
): T[][] {
  const found: T[][] = [];
  let length = Infinity;
  for (const part of parts) {
    length += gap + lengthOf(part);
    if (length <= room) found.at(-1)!.push(part);
    else {
      found.push([part]);
      length = lengthOf(part);
    }
  }
  return found;
}

/** Part of a block's text, and the same part with a repeated table header or code fence around it. */
type Cut = [own: string, framed?: string];

/** Splits a block into pieces of at most `room` characters. A list is always split into its items. */
function splitBlock(block: MarkdownBlock, room: number): Piece[] {
  const { type, text, items } = block;
  if (items) return locateCuts(block, items.flatMap((item) => splitFramed(item, 1, 0, room)));
  const head = type === "code" ? 1 : type === "table" ? 2 : 0;
  return locateCuts(block, splitFramed(text, head, type === "code" ? 1 : 0, room));
}

/** Splits text by lines, and repeats its first `head` and last `tail` lines around every piece. */
function splitFramed(text: string, head: number, tail: number, room: number): Cut[] {
  if (text.length <= room) return [[text]];
  const lines = text.split("\n");
  const [before, after] = [lines.slice(0, head), lines.slice(lines.length - tail)];
  const frame = [...before, ...after].join("\n").length + 2;
  if (head === 0 || frame > room / 2) return splitText(text, room).map((part) => [part]);
  const parts = splitText(lines.slice(head, lines.length - tail).join("\n"), room - frame);
  return parts.map((part, at) => [
    [...at === 0 ? before : [], part, ...at === parts.length - 1 ? after : []].join("\n"),
    [...before, part, ...after].join("\n"),
  ]);
}

/** Finds the line numbers of each cut. The cuts must be in text order. */
function locateCuts(
  { text, lines }: Pick<MarkdownBlock, "text" | "lines">,
  cuts: Cut[],
): Piece[] {
  let [offset, row] = [0, 0];
  const lineAt = (to: number): number => {
    for (; offset < to; offset++) if (text[offset] === "\n") row++;
    return lines[row];
  };
  return cuts.map(([own, framed = own]) => {
    const start = text.indexOf(own.trim(), offset);
    const [line, endLine] = [lineAt(start), lineAt(start + own.trim().length)];
    return { text: framed, line, endLine, size: own.length };
  });
}

const SEPARATORS: readonly [RegExp, string][] = [
  [/\n/, "\n"],
  [/(?<=[.!?。]) /, " "],
  [/ /, " "],
  [/(?:)/u, ""],
];

/** Splits text into parts of at most `room` characters. */
function splitText(text: string, room: number, level = 0): string[] {
  if (text.length <= room) return [text];
  const [separator, joiner] = SEPARATORS[level];
  const parts = text.split(separator).flatMap((part) => splitText(part, room, level + 1));
  return groupUpTo(parts, ({ length }) => length, room, joiner.length).map((run) =>
    run.join(joiner)
  );
}
