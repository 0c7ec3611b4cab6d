// Reads the text of one file, for following and for import alike.
import { type MarkdownBlock, readBlocks, refuseConflict, withoutMemoryLog } from "./blocks.ts";
import { leadsIn } from "./body.ts";
import { type CheckComment, takeComments } from "./comments.ts";
import { type FrontMatter, readFrontMatter, scalar } from "./front_matter.ts";
import { type Passage, passages } from "./sections.ts";

/** Notes something that is left out, and why. */
export type Skip = (line: number, reason: string) => void;

/** Handles one `@file`, and says whether it means a file. `alone` is true if its block has no other text. */
type Follow = (reference: string, line: number, alone: boolean) => boolean;

const REFERENCE = /(?<=^|[\s(])@([^\s`()<>"',;]{1,500})/g;
/** After this many in one file, `@name` stays text. `Follow` gets one more, to report the limit. */
export const MAX_REFERENCES = 500;

/** What one file says, without the files that it pulls in. */
export interface Document {
  /** The whole text. */
  content: string;
  frontMatter: FrontMatter;
  /** What the passages were cut from. */
  blocks: MarkdownBlock[];
  passages: Passage[];
  comments: CheckComment[];
}

/** Reads a file's text. Throws if it is not fit to be rules. */
export function readMarkdown(name: string, text: string, follow: Follow, skip: Skip): Document {
  refuseConflict(name, text);
  const frontMatter = readFrontMatter(text);
  const followed = new Map<string, boolean>();
  const { comments, rest } = takeComments(
    name,
    withoutMemoryLog(frontMatter.body, (line) => skip(line, "claude-mem's log is not a rule.")),
  );
  const body = readBlocks(name, rest).filter((block, at, all) => {
    if (block.type === "comment") skip(block.line, "An HTML comment is not for the model.");
    // A block of only `@file` references is dropped, unless a lead-in introduces it.
    return block.type !== "comment" &&
      (!followAll(block, followed, follow) || leadsIn(all[at - 1]));
  });
  const blocks = described(body, frontMatter);
  const kept = passages(blocks, name).filter(({ isTag, line }) => {
    if (isTag) skip(line, "A lone tag is not a rule.");
    return !isTag;
  });
  return { content: text, frontMatter, blocks, passages: kept, comments };
}

/** The description says when a file applies, so it opens the first rule. */
function described(blocks: MarkdownBlock[], frontMatter: FrontMatter): MarkdownBlock[] {
  const text = scalar(frontMatter, "description");
  if (text === "") return blocks;
  const first = blocks.findIndex(({ type }) => type !== "heading");
  const at = first < 0 ? blocks.length : first;
  const line = blocks[at - 1]?.endLine ?? frontMatter.fields.get("description")!.line;
  const place = { line, endLine: line, lines: [line] };
  return blocks.toSpliced(at, 0, { type: "paragraph", text, prose: "", ...place });
}

/**
 * Follows each `@file` of a block, and says whether the block holds nothing else. `followed` keeps
 * the answers of `follow`.
 */
function followAll(
  block: MarkdownBlock,
  followed: Map<string, boolean>,
  follow: Follow,
): boolean {
  const alone = block.prose !== "" && /^[\s-]*$/.test(block.text.replace(REFERENCE, ""));
  let allFiles = true;
  for (const [, written] of block.prose.matchAll(REFERENCE)) {
    if (!followed.has(written) && followed.size <= MAX_REFERENCES) {
      const before = block.text.slice(0, Math.max(0, block.text.indexOf(`@${written}`)));
      const line = block.lines[before.split("\n").length - 1];
      followed.set(written, follow(written.replace(/[.:!?]+$/, ""), line, alone));
    }
    allFiles &&= followed.get(written) ?? false;
  }
  return alone && allFiles;
}
