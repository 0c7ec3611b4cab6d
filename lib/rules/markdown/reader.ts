// Reads a file into its rules and checks, with the files that it includes by `@file`. Following,
// importing and looking for stale imports all use this reader, each with its own `IncludePolicy`.
import type { FrontMatterSpec } from "../../model/formats.ts";
import type { BadCheck, FileCheck, Skipped } from "../../model/rule_file.ts";
import { messageOf } from "../../util/errors.ts";
import {
  applicabilityOf,
  type FrontMatter,
  readFrontMatter,
  scalar,
  type Skip,
} from "./front_matter.ts";
import { type MarkdownBlock, readBlocks, rejectMergeConflict, withoutMemoryLog } from "./blocks.ts";
import { readCheckComments } from "./checks.ts";
import { type CheckComment, extractComments } from "./comments.ts";
import type { Target } from "./inputs.ts";
import { type Passage, passages } from "./sections.ts";
import { isLeadIn } from "./split.ts";

/** Handles one `@name`, and returns whether it refers to a file. `alone` is true if its block has no other text. */
type Follow = (reference: string, line: number, alone: boolean) => boolean;

const REFERENCE = /(?<=^|[\s(])@([^\s`()<>"',;]{1,500})/g;
/**
 * After this many references in one file, `@name` stays text. `Follow` is called once more, to
 * report the limit.
 */
const MAX_REFERENCES = 500;

/** The parsed content of one file, without the files that it includes. */
interface Document {
  /** The whole text. */
  content: string;
  frontMatter: FrontMatter;
  /** The blocks that the passages were made from. */
  blocks: MarkdownBlock[];
  passages: Passage[];
  comments: CheckComment[];
}

/** Which files an `@file` may lead to, and how they are read. Paths are absolute and real. */
export interface IncludePolicy {
  /** A file's name in rules and messages. */
  nameOf(file: string): string;
  locate(reference: string, from: string): Target;
  /** Why a file must not be included, worded to follow its name: "is hidden, …". */
  refusal(file: string): string | undefined;
  /** An included file's text; undefined to leave it out. Throws if it cannot be read. */
  read(file: string, depth: number): string | undefined;
  /**
   * Called when an included file cannot be read. The file is skipped, unless this handler throws.
   */
  onError?(error: unknown, reference: Reference): void;
}

/** An `@file` that may be followed. */
export interface Reference {
  file: string;
  line: number;
  /** The `@file` is in a paragraph or list that has no other text. */
  alone: boolean;
}

/** A rule file or an included file, parsed. */
export interface ParsedFile extends Document {
  file: string;
  name: string;
  /** The chain of files that include this file, outermost first. */
  chain: string[];
  references: Reference[];
  /** The parts of the file's own text that did not become a rule. */
  skipped: Skipped[];
  /** Each `@file` in the file that was not included. */
  notIncluded: Skipped[];
}

/** A rule file whose includes have not been read yet. */
export interface ParsedRuleFile {
  parsed: ParsedFile;
  /** The folder that the file applies to, "" for the root. */
  folder: string;
  /** When its rules apply, according to its front matter. */
  applies: ReturnType<typeof applicabilityOf>;
}

/** A parsed file with its checks, and the files that it includes. */
export interface FileWithChecks extends ParsedFile {
  checks: FileCheck[];
  badChecks: BadCheck[];
  /** The included files, each with the line of its `@file`. */
  includes: { line: number; included: FileWithChecks }[];
}

/**
 * The first step: parses a rule file without reading its includes. Throws if the file is invalid.
 *
 * @param place The file's format and folder. If the file was found through a link, `source` is the
 * link's name.
 */
export function parseRuleFile(
  policy: Omit<IncludePolicy, "read">,
  file: string,
  text: string,
  { spec, folder, source }: { spec: FrontMatterSpec; folder: string; source?: string },
): ParsedRuleFile {
  const parsed = parseFile(policy, file, text, []);
  const { name, frontMatter, skipped } = parsed;
  const skip: Skip = (line, reason) => void skipped.push({ source: name, line, reason });
  return {
    parsed,
    folder,
    applies: applicabilityOf(source ?? name, frontMatter, spec, folder, skip),
  };
}

/**
 * The second step: reads the checks of a rule file, and the files that it includes, depth first.
 * Returns the rule file and then each included file. `work` adds up the cost of their patterns.
 */
export function readRules(
  policy: IncludePolicy,
  { parsed, folder, applies: { applicability: { paths } } }: ParsedRuleFile,
  work = { cost: 0 },
): FileWithChecks[] {
  const files: FileWithChecks[] = [];
  const visit = (parent: ParsedFile): FileWithChecks => {
    const checks = readCheckComments(parent.comments, { source: parent.name, folder, paths }, work);
    const file: FileWithChecks = { ...parent, ...checks, includes: [] };
    files.push(file);
    for (const reference of parent.references) {
      const child = parseIncluded(policy, parent, reference);
      if (child) file.includes.push({ line: reference.line, included: visit(child) });
    }
    return file;
  };
  visit(parsed);
  return files;
}

function parseIncluded(
  policy: IncludePolicy,
  parent: ParsedFile,
  reference: Reference,
): ParsedFile | undefined {
  const chain = [...parent.chain, parent.file];
  try {
    const text = policy.read(reference.file, chain.length);
    return text === undefined ? undefined : parseFile(policy, reference.file, text, chain);
  } catch (error) {
    policy.onError?.(error, reference);
    const reason = messageOf(error);
    parent.notIncluded.push({ source: parent.name, line: reference.line, reason });
    return undefined;
  }
}

function parseFile(
  policy: Omit<IncludePolicy, "read">,
  file: string,
  text: string,
  chain: string[],
): ParsedFile {
  const name = policy.nameOf(file);
  const references: Reference[] = [];
  const [skipped, notIncluded]: Skipped[][] = [[], []];
  const skip: Skip = (line, reason) => void skipped.push({ source: name, line, reason });
  let count = 0;
  const follow = (reference: string, line: number, alone: boolean): boolean => {
    const leaveOut = (cause: string): void =>
      void notIncluded.push({ source: name, line, reason: `@${reference} ${cause}.` });
    if (++count > MAX_REFERENCES) {
      leaveOut(`and those after it were not followed: a file may have ${MAX_REFERENCES}`);
      return false;
    }
    const target = policy.locate(reference, file);
    if ("refusal" in target) {
      if (looksLikeFile(reference)) leaveOut(target.refusal);
      return looksLikeFile(reference);
    }
    if (target.file === file || chain.includes(target.file)) {
      skip(line, `@${reference} makes a loop, so it was not followed again.`);
      return true;
    }
    const refusal = policy.refusal(target.file);
    if (refusal) leaveOut(refusal);
    else references.push({ file: target.file, line, alone });
    return true;
  };
  const document = readMarkdown(name, text, follow, skip);
  return { ...document, file, name, chain, references, skipped, notIncluded };
}

/** Parses a file's text. Throws for a merge conflict, or if the text is over a limit. */
function readMarkdown(name: string, text: string, follow: Follow, skip: Skip): Document {
  rejectMergeConflict(name, text);
  const frontMatter = readFrontMatter(text);
  const followed = new Map<string, boolean>();
  const { comments, rest } = extractComments(
    name,
    withoutMemoryLog(frontMatter.body, (line) => skip(line, "claude-mem's log is not a rule.")),
  );
  const body = readBlocks(name, rest).filter((block, at, all) => {
    if (block.type === "comment") skip(block.line, "HTML comments are not sent to the agent.");
    // A block of only `@file` references is dropped, unless a lead-in introduces it.
    return block.type !== "comment" &&
      (!followReferences(block, followed, follow) || isLeadIn(all[at - 1]));
  });
  const blocks = withDescription(body, frontMatter);
  const kept = passages(blocks, name).filter(({ isTag, line }) => {
    if (isTag) skip(line, "A lone tag is not a rule.");
    return !isTag;
  });
  return { content: text, frontMatter, blocks, passages: kept, comments };
}

/** The description says when a file applies, so it opens the first rule. */
function withDescription(blocks: MarkdownBlock[], frontMatter: FrontMatter): MarkdownBlock[] {
  const text = scalar(frontMatter, "description");
  if (text === "") return blocks;
  const first = blocks.findIndex(({ type }) => type !== "heading");
  const at = first < 0 ? blocks.length : first;
  const line = blocks[at - 1]?.endLine ?? frontMatter.fields.get("description")!.line;
  const place = { line, endLine: line, lines: [line] };
  return blocks.toSpliced(at, 0, { type: "paragraph", text, prose: "", ...place });
}

/**
 * Follows each `@file` in a block, and returns whether the block has no other text. `followed` caches
 * the results of `follow`.
 */
function followReferences(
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

/** Whether an unresolved `@name` looks like a file, rather than a package or a person. */
function looksLikeFile(reference: string): boolean {
  return /^[.~/]|\.(mdc?|mdx|markdown|txt|json|ya?ml|toml)$|\/.*\.(?!js$)\w+$/i.test(reference);
}
