// Finds the paths and commands that the text of a rule mentions as things that exist.
import { fenceAfter, withoutCodeSpans } from "../../../rules/markdown/blocks.ts";

/** A path or a shell line in a text. */
export interface Mention {
  kind: "path" | "command";
  text: string;
  /** Counted from 1. */
  line: number;
}

/** A longer line is data, not guidance. */
const MAX_LINE = 2000;
/** The maximum number of characters on each side of a name that count as its sentence. */
const MAX_SENTENCE_CONTEXT = 300;
const SENTENCE_END = /(?<!e\.g|i\.e)\.\s/;
const STARTS_BLOCK = /^[\s>]*(?:$|[-*+|] |\d+[.)] |#+ )/;
const SHELL_FENCE = /[`~]\s*(?:(?:ba|z)?sh|shell|console)?\s*$/;
/** A whole word, without a line number or an anchor. `dir/*` and `dir/**` name the folder. */
const PATH = new RegExp(
  String.raw`(?<=^|[\s\x60("'[|]|(?<!/)\*\*|mdc:)@?([\p{L}\w./-]*[\p{L}\w/])` +
    String.raw`(?=(?:(?<=/)\*+)?(?:$|[\s\x60)"'\],;|#]|\*\*(?![/.])|[.:](?![a-z<{*])))`,
  "giu",
);

/** Words which show that a name is an example, is generated, is yet to be made, or is known to be gone. */
const NOT_A_CLAIM = new RegExp(
  String.raw`\b(?:${
    [
      String.raw`examples?|e\.g|eg|such as|for instance|hypothetical|imagine|suppose`,
      "(?:specific|single|one) (?:test|file|spec)s?",
      "(?:auto-?)?generate[ds]|outputs?|artifacts?|produces?|emits?|(?:git-?)?ignored|untracked",
      "written to|writes to|saved? (?:to|in|as)|(?:re-?)?create[ds]?|re-?introduce|will be|planned",
      "removed|deleted|dropped|retired|moved|replace[ds]|migrated|gone|no longer|used to",
      "renam(?:e[ds]?|ing)|superseded|became|(?:merged|split) into",
      "former(?:ly)?|previous(?:ly)?|old|legacy|deprecated|obsolete|was|were|there (?:is|are) no",
      "if (?:present|any|available)|exists?|optional(?:ly)?|instead of|rather than|wrong|bad",
    ].join("|")
  })\b|❌`,
  "i",
);
/** Like `NOT_A_CLAIM`, for the words directly before the name. */
const NEGATED = /\b(?:not|no|never|like|(?:not|never|n't) (?:use|run|add))\W*$/i;
/** The old name in a mapping such as "`old/` → `new/`". An arrow before prose only describes a path. */
const BEFORE_NEW_NAME = /^\S+?[`*\s]*(?:[→⇒⟶]|-?[-=]>)[`*\s]*[\w.@-]*\//;
const TABLE_OF_OLD_NAMES = /^\s*\|.*\b(?:old|former|previous|before|was)\b/i;
const TABLE_DELIMITER = /^\s*\|[\s:|-]+$/;
const SKIPPED_HEADING = /\b(?:examples?|renam\w+|removed)\b/i;

/**
 * The paths and commands in a Markdown text, except in sentences that do not claim that they exist.
 */
export function findMentions(text: string): Mention[] {
  const lines = text.split("\n").map((line) => line.length > MAX_LINE ? "" : line);
  const mentions: Mention[] = [];
  let fence: string | undefined;
  /** The line that introduces the current list or code block. */
  let leadIn = "";
  let heading = "";
  let isShell = false;
  let listsOldNames = false;
  lines.forEach((line, at) => {
    const wasFenced = fence !== undefined;
    fence = fenceAfter(line, fence);
    if (wasFenced !== (fence !== undefined)) return void (isShell = SHELL_FENCE.test(line));
    if (fence && !isShell) return;
    if (!fence && /^#+ /.test(line)) [heading, leadIn] = [line, ""];
    else if (!fence && /^[^\s|]/.test(line) && !STARTS_BLOCK.test(line)) leadIn = "";
    if (TABLE_DELIMITER.test(line)) listsOldNames = TABLE_OF_OLD_NAMES.test(lines[at - 1] ?? "");
    else listsOldNames &&= /^\s*\|/.test(line);
    const [above, below] = fence ? [commentAbove(lines, at), ""] : paragraphAround(lines, at);
    const isSkipped = listsOldNames || SKIPPED_HEADING.test(heading) ||
      NOT_A_CLAIM.test(proseOf(leadIn));
    for (const { index, ...found } of isSkipped ? [] : namesIn(line, !!fence)) {
      const before = `${above} ${line.slice(0, index)}`.slice(-MAX_SENTENCE_CONTEXT).split(
        SENTENCE_END,
      ).at(-1)!;
      const after =
        `${line.slice(index)} ${below}`.slice(0, MAX_SENTENCE_CONTEXT).split(SENTENCE_END)[0];
      if (NEGATED.test(before) || NOT_A_CLAIM.test(proseOf(before + after))) continue;
      if (BEFORE_NEW_NAME.test(after)) continue;
      mentions.push({ ...found, line: at + 1 });
    }
    if (!fence && /:\W{0,3}$/.test(line)) leadIn = line;
  });
  return mentions;
}

/** The paths and commands on a line of prose, or of a shell code block. */
function namesIn(line: string, isCode: boolean): (Omit<Mention, "line"> & { index: number })[] {
  const commands = isCode
    ? [{ text: line.replace(/^\s*\$ /, ""), index: 0 }]
    : [...line.matchAll(/`([^`]+)`/g)].map(({ 1: text, index }) => ({ text, index }));
  const paths = [...line.matchAll(PATH)]
    .filter(({ 0: word, index }) => word.includes("/") || line[index - 1] === "`")
    .map(({ 1: text, index }) => ({ text, index }));
  return [
    ...commands.map((one) => ({ ...one, kind: "command" as const })),
    ...paths.map((one) => ({ ...one, kind: "path" as const })),
  ];
}

/** The nearest lines before and after a line that are in its paragraph or list item. */
function paragraphAround(lines: readonly string[], at: number): [string, string] {
  const continues = (index: number): boolean =>
    !STARTS_BLOCK.test(lines[index] ?? "") && !/^\s*(```|~~~|#)/.test(lines[index - 1] ?? "#");
  return [continues(at) ? lines[at - 1] : "", continues(at + 1) ? lines[at + 1] : ""];
}

function commentAbove(lines: readonly string[], at: number): string {
  return /^\s*#/.test(lines[at - 1]) ? lines[at - 1] : "";
}

/** A text without its code spans and paths, so that words in those are not mistaken for prose. */
function proseOf(text: string): string {
  return withoutCodeSpans(text).split(/\s/).filter((word) => !word.includes("/")).join(" ");
}
