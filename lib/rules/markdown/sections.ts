// Cuts a file's blocks into rules that each make sense alone.
import { MAX_TEXT } from "../../model/item.ts";
import { LineError } from "../../util/errors.ts";
import type { MarkdownBlock } from "./blocks.ts";
import { leadsIn, SHORT, splitBody } from "./body.ts";
import { join, pack, type Piece, pieceOf } from "./split.ts";

/** The text of one rule, which is its title and then its body. */
export interface Passage extends Piece {
  /** The headings that it stands under, outermost first. */
  headings: string[];
  /** The headings on one line. */
  title: string;
  body: string;
  /** It has nothing to say but a tag such as `<rules>`. */
  isTag: boolean;
}

interface Outline {
  heading?: MarkdownBlock;
  blocks: MarkdownBlock[];
  children: Outline[];
}

const MAX_TITLE = 300;
const MAX_BYTES = 9000;
/** What a block's indent and a JSON string's escape add to a line. */
const BYTES_A_LINE = 4;
const LEAST_ROOM = 40;
const TAG = /<\/?[a-z][\w:-]*(\s+[\w-]+=("[^"<]*"|'[^'<]*'))*\s*\/?>/gi;

/** The rules in a file's blocks, in order. */
export function passages(blocks: readonly MarkdownBlock[], name: string): Passage[] {
  const root: Outline = { blocks: [], children: [] };
  const open = [root];
  for (const block of blocks) {
    if (block.type !== "heading" || block.text.length > MAX_TITLE) {
      open.at(-1)!.blocks.push(block);
      continue;
    }
    while ((open.at(-1)!.heading?.depth ?? 0) >= block.depth!) open.pop();
    const section: Outline = { heading: block, blocks: [], children: [] };
    open.at(-1)!.children.push(section);
    open.push(section);
  }
  return sectionPassages(withLeadIns(root), [], name);
}

/** Whether a text is small enough to be one rule for every agent. */
function fitsAnyBlock(text: string): boolean {
  const bytes = new TextEncoder().encode(text).length + BYTES_A_LINE * text.split("\n").length;
  return text.length <= MAX_TEXT && bytes <= MAX_BYTES;
}

/** A line such as "Never do these:" just before the subsections becomes a heading over them. */
function withLeadIns({ heading, blocks, children }: Outline): Outline {
  const section = { heading, blocks, children: children.map(withLeadIns) };
  const last = blocks.at(-1)!;
  if (children.length === 0 || !leadsIn(last) || last.text.length > MAX_TITLE) return section;
  const over = { ...last, text: last.text.replaceAll("\n", " "), depth: heading?.depth };
  return {
    heading,
    blocks: blocks.slice(0, -1),
    children: [{ ...section, heading: over, blocks: [] }],
  };
}

function sectionPassages(
  { heading, blocks, children }: Outline,
  above: string[],
  fileName: string,
): Passage[] {
  const headings = heading ? [...above, heading.text] : above;
  const title = headings.join(" > ").replaceAll(": > ", " > ");
  const titled = (body: string): string => [title && label(title), body].filter(Boolean).join("\n");
  const fits = ({ text }: Piece): boolean => fitsAnyBlock(titled(text));
  /** Cuts into ever smaller pieces until all fit: wide characters and short lines take more bytes. */
  const fitted = (cut: (room: number) => Piece[]): Piece[] => {
    for (let room = MAX_TEXT - title.length - 2; room >= LEAST_ROOM; room = room * 0.7 | 0) {
      const pieces = cut(room);
      if (pieces.every(fits)) return pieces;
    }
    throw new LineError(
      "limit",
      fileName,
      heading?.line ?? 1,
      "is under headings that are too long. Shorten them.",
    );
  };
  // A heading with nothing under it may be the rule itself.
  if (blocks.length + children.length === 0) {
    const alone = heading ? fitted(() => [{ ...pieceOf(heading), text: "" }]) : [];
    return alone.map((piece) => ({
      ...piece,
      text: title,
      title,
      headings,
      body: "",
      isTag: false,
    }));
  }

  const found: Passage[] = [];
  const add = (piece: Piece): void => {
    // If a heading has only a tag under it, the heading itself may be the rule.
    const isTag = isOnlyTags(piece.text) &&
      !(heading && found.length + children.length === 0);
    found.push({ ...piece, text: titled(piece.text), title, headings, body: piece.text, isTag });
  };
  let run = fitted((room) => splitBody(blocks, room));
  // The main sections stay apart, so that editing one leaves the others' rules alone.
  const isMain = (heading?.depth ?? 0) < 2;
  const endRun = (): void => {
    (isMain ? run : fitted((room) => pack(run, Math.min(SHORT, room)))).forEach(add);
    run = [];
  };
  for (const child of children) {
    // Short subsections, such as "Example", stay with what stands before them.
    const flat = isMain ? undefined : flatten(child);
    if (flat && flat.text.length <= SHORT && fits(flat)) run.push(flat);
    else {
      endRun();
      for (const passage of sectionPassages(child, headings, fileName)) found.push(passage);
    }
  }
  endRun();
  // The heading's own line belongs to the first rule under it.
  const first = found.find(({ isTag }) => !isTag);
  if (heading && first) {
    first.line = heading.line;
    first.size += heading.text.length + 1;
  }
  return found;
}

function label(heading: string): string {
  return /[:.?!]\**$/.test(heading) ? heading : `${heading}:`;
}

function flatten({ heading, blocks, children }: Outline): Piece {
  const inner = [...blocks.map(pieceOf), ...children.map(flatten)];
  const text = inner.length > 0 ? label(heading!.text) : heading!.text;
  return join([{ ...pieceOf(heading!), text }, ...inner]);
}

/** Whether a text is empty but for tags such as `<rules>`. */
export function isOnlyTags(text: string): boolean {
  return text.replace(TAG, "").trim() === "";
}
