// Cuts what is too long for one rule, at the largest seams that will do.
import type { Block } from "./markdown.ts";

/** Joins neighbouring pieces as long as they stay within `size`. A longer piece stays whole. */
export function pack(pieces: readonly string[], size: number, glue = "\n"): string[] {
  const packed: string[] = [];
  for (const piece of pieces) {
    const last = packed.at(-1);
    if (last === undefined || last.length + glue.length + piece.length > size) packed.push(piece);
    else packed[packed.length - 1] += glue + piece;
  }
  return packed;
}

/** A block as pieces of at most `room` characters: a list by its items, anything else only if need be. */
export function splitBlock({ type, text, items }: Block, room: number): string[] {
  if (items) return items.flatMap((item) => underHead(item, 1, 0, room));
  if (type === "code") return underHead(text, 1, 1, room);
  return type === "table" ? underHead(text, 2, 0, room) : splitText(text, room);
}

/** Splits by lines, and repeats the first `head` and last `tail` of them around every piece. */
function underHead(text: string, head: number, tail: number, room: number): string[] {
  if (text.length <= room) return [text];
  const lines = text.split("\n");
  const [before, after] = [lines.slice(0, head), lines.slice(lines.length - tail)];
  const frame = [...before, ...after].join("\n").length + 2;
  if (frame > room / 2) return splitText(text, room);
  return splitText(lines.slice(head, lines.length - tail).join("\n"), room - frame)
    .map((piece) => [...before, piece, ...after].join("\n"));
}

const SEAMS: readonly [RegExp, string][] = [[/\n/, "\n"], [/(?<=[.!?。]) /, " "], [/ /, " "], [
  /(?:)/u,
  "",
]];

/** Text as pieces of at most `room` characters. */
export function splitText(text: string, room: number, level = 0): string[] {
  if (text.length <= room) return [text];
  const [seam, glue] = SEAMS[level];
  return pack(text.split(seam).flatMap((part) => splitText(part, room, level + 1)), room, glue);
}
