// Cuts a file's blocks into rules that each make sense alone.
import { MAX_TEXT } from "../model/item.ts";
import type { Block } from "./markdown.ts";
import { pack, splitBlock, splitText } from "./split.ts";

/** The text of one rule, and the headings that it stands under. */
export interface Passage {
  title: string;
  text: string;
  line: number;
}

interface Section {
  heading?: Block;
  blocks: Block[];
  children: Section[];
}

/** A section up to this size stays one rule, so that an ordinary file fits the caps. */
const SHORT = 1500;
const REMARK = 300;
const MAX_TITLE = 300;

/** The rules in a file's blocks, in order. */
export function passages(blocks: readonly Block[]): Passage[] {
  const root: Section = { blocks: [], children: [] };
  const open = [root];
  for (const block of blocks) {
    if (block.type !== "heading" || block.text.length > MAX_TITLE) {
      open.at(-1)!.blocks.push(block);
      continue;
    }
    while ((open.at(-1)!.heading?.depth ?? 0) >= block.depth!) open.pop();
    const section: Section = { heading: block, blocks: [], children: [] };
    open.at(-1)!.children.push(section);
    open.push(section);
  }
  return sectionPassages(withLeadIns(root), []);
}

/** Whether a block announces what follows it. */
export function leadsIn(block?: Block): boolean {
  return block?.type === "paragraph" && /:\**$/.test(block.text);
}

/** A line such as "Never do these:" just before the subsections becomes a heading over them. */
function withLeadIns({ heading, blocks, children }: Section): Section {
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

function sectionPassages(section: Section, above: string[]): Passage[] {
  const { heading, blocks, children } = section;
  const trail = heading ? [...above, heading.text] : above;
  const title = trail.join(" > ").replaceAll(": > ", " > ");
  const line = heading?.line ?? blocks[0]?.line ?? 1;
  const titled = (body: string): Passage => ({
    title,
    line,
    text: [title && label(title), body].filter(Boolean).join("\n"),
  });
  // A heading with nothing under it may be the rule itself.
  if (blocks.length + children.length === 0) return heading ? [{ title, line, text: title }] : [];

  const own = splitBody(blocks, MAX_TEXT - title.length - 2);
  // The main sections stay apart, so that editing one leaves the others' rules alone.
  if ((heading?.depth ?? 0) < 2) {
    return [...own.map(titled), ...children.flatMap((child) => sectionPassages(child, trail))];
  }
  // Short subsections, such as "Example", stay with what stands before them.
  const found: Passage[] = [];
  let run = own;
  const endRun = (): void => {
    const bodies = pack(run, Math.min(SHORT, MAX_TEXT - title.length - 2));
    for (const body of bodies) found.push(titled(body));
    run = [];
  };
  for (const child of children) {
    const text = flatten(child);
    if (text.length <= SHORT) run.push(text);
    else {
      endRun();
      for (const passage of sectionPassages(child, trail)) found.push(passage);
    }
  }
  endRun();
  return found;
}

function label(heading: string): string {
  return /[:.?!]\**$/.test(heading) ? heading : `${heading}:`;
}

function flatten({ heading, blocks, children }: Section): string {
  const inner = [...blocks.map(({ text }) => text), ...children.map(flatten)];
  return [inner.length > 0 ? label(heading!.text) : heading!.text, ...inner].join("\n");
}

/** A section's own blocks as bodies of about `SHORT` characters, and never more than `room`. */
function splitBody(blocks: readonly Block[], room: number): string[] {
  // A paragraph keeps the lists, tables and code that follow it.
  const groups: Block[][] = [];
  for (const block of blocks) {
    const group = groups.at(-1);
    if (group && (block.type !== "paragraph" || leadsIn(group.at(-1)))) group.push(block);
    else groups.push([block]);
  }
  const bodies = pack(groups.flatMap((group) => splitGroup(group, room)), SHORT);
  // A closing remark means little by itself.
  const remark = (bodies.at(-1)?.length ?? 0) < REMARK;
  return remark ? [...bodies.slice(0, -2), ...pack(bodies.slice(-2), room)] : bodies;
}

function splitGroup(group: Block[], room: number): string[] {
  const whole = group.map(({ text }) => text).join("\n");
  // Only a list splits well; code and tables stay whole as long as a rule can hold them.
  const longList = group.some(({ type, text }) => type === "list" && text.length > SHORT);
  if (whole.length <= (longList ? SHORT : room)) return [whole];
  // Every paragraph but the last block leads in to what follows.
  const start = group.findIndex(({ type }, at) => type !== "paragraph" || at === group.length - 1);
  const opening = group.slice(0, start).map(({ text }) => text).join("\n");
  // Of a long opening, the end is repeated: that is where "never" would stand.
  const repeated = splitText(opening, room / 4).at(-1)!;
  const before = opening.slice(0, opening.length - repeated.length).trimEnd();
  const leadIn = repeated && `${repeated}\n`;
  const left = room - leadIn.length;
  const pieces = group.slice(start).flatMap((block) => splitBlock(block, left));
  const parts = pack(pieces, longList ? Math.min(SHORT, left) : left);
  return [...before ? splitText(before, room) : [], ...parts.map((part) => leadIn + part)];
}
