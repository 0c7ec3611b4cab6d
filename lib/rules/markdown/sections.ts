// Splits a file's blocks into passages that each make sense alone, and turns the passages of a followed
// file into sections, which have ids, keys and byte positions.
import { MAX_TEXT } from "../../model/item.ts";
import type { RuleFile, Section } from "../../model/rule_file.ts";
import { LineError } from "../../util/errors.ts";
import { shortHash } from "../../util/hash.ts";
import type { MarkdownBlock } from "./blocks.ts";
import { scalar } from "./front_matter.ts";
import { lineEndOffsets } from "./read_source.ts";
import type { ParsedFile } from "./reader.ts";
import { isLeadIn, join, pack, type Piece, pieceOf, splitBody, TARGET_LENGTH } from "./split.ts";

/** The text of one rule, which is its title and then its body. */
export interface Passage extends Piece {
  /** The headings above the passage, outermost first. */
  headings: string[];
  /** The headings on one line. */
  title: string;
  body: string;
  /** The passage consists only of a tag such as `<rules>`. */
  isTag: boolean;
}

interface Outline {
  heading?: MarkdownBlock;
  blocks: MarkdownBlock[];
  children: Outline[];
}

const MAX_TITLE_LENGTH = 300;
const MAX_BYTES = 9000;
/** The bytes that indentation and JSON escaping add to each line when it is sent. */
const BYTES_PER_LINE = 4;
const MIN_ROOM = 40;
const TAG = /<\/?[a-z][\w:-]*(\s+[\w-]+=("[^"<]*"|'[^'<]*'))*\s*\/?>/gi;

/** The rules in a file's blocks, in order. */
export function passages(blocks: readonly MarkdownBlock[], name: string): Passage[] {
  const root: Outline = { blocks: [], children: [] };
  const open = [root];
  for (const block of blocks) {
    if (block.type !== "heading" || block.text.length > MAX_TITLE_LENGTH) {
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
function fitsEveryAgent(text: string): boolean {
  const bytes = new TextEncoder().encode(text).length + BYTES_PER_LINE * text.split("\n").length;
  return text.length <= MAX_TEXT && bytes <= MAX_BYTES;
}

/**
 * Turns a lead-in just before the subsections, such as "Never do these:", into a heading over them.
 */
function withLeadIns({ heading, blocks, children }: Outline): Outline {
  const section = { heading, blocks, children: children.map(withLeadIns) };
  const last = blocks.at(-1)!;
  if (children.length === 0 || !isLeadIn(last) || last.text.length > MAX_TITLE_LENGTH) {
    return section;
  }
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
  const titled = (body: string): string =>
    [title && withColon(title), body].filter(Boolean).join("\n");
  const fits = ({ text }: Piece): boolean => fitsEveryAgent(titled(text));
  /** Retries with smaller pieces until all fit, because wide characters and short lines take more bytes. */
  const splitToFit = (cut: (room: number) => Piece[]): Piece[] => {
    for (let room = MAX_TEXT - title.length - 2; room >= MIN_ROOM; room = room * 0.7 | 0) {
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
    const alone = heading ? splitToFit(() => [{ ...pieceOf(heading), text: "" }]) : [];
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
  let run = splitToFit((room) => splitBody(blocks, room));
  // Subsections of a top-level heading are not merged, so that editing one does not change the
  // others' rules.
  const isMain = (heading?.depth ?? 0) < 2;
  const endRun = (): void => {
    (isMain ? run : splitToFit((room) => pack(run, Math.min(TARGET_LENGTH, room)))).forEach(add);
    run = [];
  };
  for (const child of children) {
    // Short subsections, such as "Example", stay with the text before them.
    const flat = isMain ? undefined : flatten(child);
    if (flat && flat.text.length <= TARGET_LENGTH && fits(flat)) run.push(flat);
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

function withColon(heading: string): string {
  return /[:.?!]\**$/.test(heading) ? heading : `${heading}:`;
}

function flatten({ heading, blocks, children }: Outline): Piece {
  const inner = [...blocks.map(pieceOf), ...children.map(flatten)];
  const text = inner.length > 0 ? withColon(heading!.text) : heading!.text;
  return join([{ ...pieceOf(heading!), text }, ...inner]);
}

/** Whether a text is empty but for tags such as `<rules>`. */
export function isOnlyTags(text: string): boolean {
  return text.replace(TAG, "").trim() === "";
}

/** Turns one file's passages into sections. Included files are not covered. */
export function toSections(
  { name: source, chain, content, frontMatter, blocks, passages }: ParsedFile,
  bytes: Uint8Array,
): Section[] {
  const included = chain.length > 0;
  const [description, top] = [scalar(frontMatter, "description"), fileTitle(blocks)];
  const first = blocks.find(({ type }) => type === "heading");
  const endBytes = lineEndOffsets(bytes);
  const places = new Map<string, number>();
  let read = -1;
  const endChars = content.split("\n").map(({ length }) => read += length + 1);
  let counted = 0;
  return passages.map(({ title, text, headings, body, line, endLine, size: own }) => {
    const lower = headings.slice(headings[0] === top ? 1 : 0);
    // The id must not depend on whether some other section has a title of the same depth.
    const name = headings.slice(first?.depth === 1 && headings[0] === first.text ? 1 : 0).join(
      "\n",
    );
    const place = places.get(name) ?? 0;
    places.set(name, place + 1);
    const guidance = body.split("\n").filter((part) => part !== description);
    const keyUnder = (above: string[]): string =>
      shortHash([...above, ...guidance].join("\n").trim() || text, 12);
    // Normalising, such as expanding tabs, can make a text longer than it is in the file.
    const size = Math.max(0, Math.min(own, endChars[endLine - 1] - counted));
    counted += size;
    return {
      id: shortHash([source, place, name].join("\n"), 8),
      key: keyUnder(lower),
      ...lower.length < headings.length && { titledKey: keyUnder(headings) },
      heading: name,
      ...{ text, title, source, included, line, endLine, endByte: endBytes[endLine - 1], size },
    };
  });
}

/** Gives a new id or key to each section that would share one with an earlier section. */
export function withUniqueIds(sections: readonly Section[]): Section[] {
  const repeats = new Map<string, number>();
  const fresh = (value: string): string => {
    const count = repeats.get(value) ?? 0;
    repeats.set(value, count + 1);
    return count === 0 ? value : fresh(shortHash(`${value} ${count}`, value.length));
  };
  return sections.map((section) => ({
    ...section,
    id: fresh(section.id),
    key: fresh(section.key),
  }));
}

/**
 * Gives copies of a section the same key. Keys leave out a file's title, so the copies' keys would
 * otherwise differ when a heading is the title in one file and an ordinary heading in another.
 */
export function withSharedKeys(files: readonly RuleFile[]): RuleFile[] {
  const untitled = new Map(
    files.flatMap(({ sections }) => sections).map(({ titledKey, key }) => [titledKey, key]),
  );
  return files.map((file) => ({
    ...file,
    sections: withUniqueIds(
      file.sections.map(({ titledKey: _, ...one }) => ({
        ...one,
        key: untitled.get(one.key) ?? one.key,
      })),
    ),
  }));
}

/**
 * The file's title: a level 1 heading above all other headings, or a file name such as `CLAUDE.md`.
 */
function fileTitle(blocks: readonly MarkdownBlock[]): string | undefined {
  const [first, ...rest] = blocks.filter(({ type }) => type === "heading");
  if (first?.depth !== 1) return undefined;
  return /^\S+\.md$/.test(first.text) || rest.every(({ depth }) => depth! > 1)
    ? first.text
    : undefined;
}
