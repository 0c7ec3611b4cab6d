// Reads Markdown into normalised blocks, so that tabs, bullet marks and blank lines change no rule.
import { Lexer, type MarkedToken, type Token, Tokenizer, type Tokens } from "marked";
import { LineError } from "../../util/errors.ts";

/** One top-level block. */
export interface MarkdownBlock {
  type: "heading" | "paragraph" | "list" | "code" | "table" | "comment";
  line: number;
  endLine: number;
  text: string;
  /** For each line of `text`, its line number in the file. */
  lines: number[];
  /** A heading's level. */
  depth?: number;
  /** The items of a list, each including its nested content. */
  items?: string[];
  /** The block's text without code. This is what is searched for `@file`. */
  prose: string;
}

type LineRange = Pick<MarkdownBlock, "line" | "endLine" | "lines">;

const MAX_NESTING = 80;
/** However short a line is, parsing it takes about as long as this many bytes of prose. */
const LINE_COST = 64;
const MAX_CHUNK_LINES = 200;
const BULLET = /^([ \t]*)(?:[-*+•◦▪‣●·–]|(\d+[.)]))[ \t]+(?![-* ]+$)/;
const FENCE = /^\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})/;

/**
 * Treats tags such as `<example>` as text. Lexed as HTML blocks, they would hide the lists and code
 * inside them.
 */
class TagsAsText extends Tokenizer {
  override html(source: string): Tokens.HTML | undefined {
    return /^ {0,3}<!--/.test(source) ? super.html(source) : undefined;
  }
}

/** The blocks of a Markdown text. */
export function readBlocks(name: string, text: string): MarkdownBlock[] {
  const blocks: MarkdownBlock[] = [];
  let line = 1;
  for (const token of lexBlocks(name, text)) {
    const content = toBlock(token);
    const block = content && { ...content, ...lineRangeOf(content.text, token.raw, line) };
    const previous = blocks.at(-1);
    if (block?.items && previous?.items && /^- /.test(block.text) === /^- /.test(previous.text)) {
      // A change of bullet mark starts a new list to Markdown, but not to its author.
      for (const item of block.items) previous.items.push(item);
      for (const number of block.lines) previous.lines.push(number);
      previous.endLine = block.endLine;
      previous.text += `\n${block.text}`;
      previous.prose += `\n${block.prose}`;
    } else if (block) blocks.push(block);
    line += token.raw.split("\n").length - 1;
  }
  return blocks;
}

/**
 * Maps a block's lines to line numbers in the file. Normalising only drops blank lines and adds
 * fences.
 */
function lineRangeOf(text: string, raw: string, first: number): LineRange {
  const written = raw.split("\n").map((content, at) => ({ content, line: first + at }))
    .filter(({ content }) => content.trim() !== "");
  const endLine = written.at(-1)!.line;
  let next = 0;
  const lines = text.split("\n").map((row) => {
    const { content = "", line = endLine } = written[next] ?? {};
    if (row.trim() !== "" && (fenceOf(content) || !fenceOf(row))) next++;
    return line;
  });
  return { line: written[0].line, endLine, lines: lines.with(-1, endLine) };
}

/** Throws if a text has merge conflict markers. Markers in a code block are treated as an example. */
export function rejectMergeConflict(name: string, text: string): void {
  let fence: string | undefined;
  text.split("\n").forEach((line, index) => {
    if (!fence && /^(<{7}|>{7})( |$)/.test(line)) {
      throw new LineError(
        "bad_input",
        name,
        index + 1,
        "has the markers of a merge conflict. Resolve it.",
      );
    }
    fence = fenceAfter(line, fence);
  });
}

/**
 * Blanks out the log of past sessions that the claude-mem plugin keeps in rule files. `found` is
 * called with the first line number of each such log.
 */
export function withoutMemoryLog(text: string, found: (line: number) => void): string {
  if (!text.includes("<claude-mem-context>")) return text;
  const lines = text.split("\n");
  let fence: string | undefined;
  let start: number | undefined;
  lines.forEach((line, index) => {
    if (start === undefined) {
      if (!fence && line.trim() === "<claude-mem-context>") start = index;
      fence = fenceAfter(line, fence);
    } else if (line.trimEnd().endsWith("</claude-mem-context>")) {
      found(start + 1);
      lines.fill("", start, index + 1);
      start = undefined;
    }
  });
  return lines.join("\n");
}

/** The text with its closed code fences and its inline code removed. Lines keep their numbers. */
export function withoutCode(text: string): string {
  const lines = text.split("\n");
  let fence: string | undefined;
  let start = 0;
  lines.forEach((line, index) => {
    const open = fenceAfter(line.replace(/^[\s>]+/, ""), fence);
    if (!fence) start = index;
    else if (!open) lines.fill("", start, index + 1);
    fence = open;
  });
  // Inline code may wrap, but it ends with its paragraph or list item.
  return lines.join("\n").split(/(?=\n[ \t>]{0,200}(?:\n|[-*+] |\d{1,9}[.)] |#|```|~~~))/)
    .map((part) => withoutCodeSpans(part, (span) => span.replace(/[^\n]/g, ""))).join("");
}

function fenceOf(line: string): string | undefined {
  return FENCE.exec(line.slice(0, 400))?.[1];
}

/** The code fence that is open after a line, given the fence that was open before it. */
export function fenceAfter(line: string, open: string | undefined): string | undefined {
  const mark = fenceOf(line);
  if (!open) return mark;
  return mark?.startsWith(open) && line.trim() === mark ? undefined : open;
}

/**
 * Normalises the lines outside code. A very long block is split into chunks, because the lexer
 * takes quadratic time on long blocks.
 */
function normalizeIntoChunks(name: string, text: string): string[] {
  const parts = [""];
  let fence: string | undefined;
  let run = 0;
  let afterBlank = true;
  text.split("\n").forEach((raw, index) => {
    const line = fence ? raw.trimEnd() : normalizeLine(raw);
    if (!fence) {
      if (nestingOf(line).levels > MAX_NESTING) {
        throw new LineError("bad_input", name, index + 1, "is nested too deeply. Flatten it.");
      }
      const startsBlock = /^(#+|-|\d+[.)]) /.test(line) || (afterBlank && /^\S/.test(line));
      run = startsBlock ? 0 : (run + 1) % MAX_CHUNK_LINES;
      if (run === 0 && !startsBlock) parts.push("");
      afterBlank = line === "";
    }
    fence = fenceAfter(raw, fence);
    parts[parts.length - 1] += `${line}\n`;
  });
  return parts;
}

/**
 * Estimates how many lists and quotes contain a line (`levels`), and counts its own list and quote
 * markers (`marks`). The lexer reads the line again for each level.
 */
function nestingOf(line: string): { levels: number; marks: number } {
  const [margin] = /^(?:[ >]|[-*+] +|\d+[.)] +)*/.exec(line.slice(0, 1000))!;
  const marks = margin.match(/>|[^ >]+/g)?.length ?? 0;
  const indent = margin.replace(/> ?|[^ >]+ +/g, "").length;
  return { levels: marks > 0 ? marks + (indent >> 1) : 0, marks };
}

/** Estimates the cost of parsing a text, as the number of bytes of prose that would take as long. */
export function parsingCost(text: string): number {
  let [cost, open, afterBlank] = [0, 0, true];
  for (const line of text.split("\n")) {
    const { levels, marks } = nestingOf(normalizeLine(line.slice(0, 1000)));
    // A line without a marker continues the previous item, unless it starts a new top-level block.
    if (marks > 0 || (afterBlank && /^\S/.test(line))) open = levels;
    afterBlank = line === "";
    cost += Math.max(line.length, LINE_COST) + marks * LINE_COST / 2 + open * line.length / 4;
  }
  return Math.ceil(cost);
}

/** Normalises a line's non-breaking spaces, bullet marks and tabs. */
function normalizeLine(line: string): string {
  return line.replaceAll("\u00a0", " ").trimEnd()
    .replace(BULLET, (_, indent, number) => `${indent}${number ?? "-"} `)
    .replace(/^[ \t]+/, (indent) => indent.replaceAll("\t", "    "));
}

function toBlock(token: MarkedToken): Omit<MarkdownBlock, keyof LineRange> | undefined {
  const text = token.type === "paragraph" ? reindent(token.raw) : render(token);
  if (text === "") return undefined;
  const prose = proseOf(token);
  switch (token.type) {
    case "heading":
      return { type: "heading", text: token.text, depth: token.depth, prose: "" };
    case "list":
      return { type: "list", text, items: listItems(token), prose };
    case "code":
    case "table":
      return { type: token.type, text, prose };
  }
  const comment = token.type === "html" && text.startsWith("<!--") &&
    text.indexOf("-->") === text.length - 3;
  return { type: comment ? "comment" : "paragraph", text, prose: comment ? "" : prose };
}

function render(token: Token): string {
  const known = token as MarkedToken;
  switch (known.type) {
    case "space":
    case "hr":
      return "";
    case "list":
      return listItems(known).join("\n");
    case "code":
      return fenced(known.text, known.lang);
    case "table":
      return known.raw.trim().split("\n").map(tableRow).join("\n");
  }
  return known.raw.trim().split("\n").map((line) => line.trim()).filter(Boolean).join("\n");
}

/** Re-indents a paragraph by two spaces a level. Indents are kept, since it may be a tree or YAML. */
function reindent(raw: string): string {
  const lines = raw.split("\n").filter((line) => line.trim() !== "");
  const indent = (line: string): number => line.length - line.trimStart().length;
  const depths = [...new Set(lines.map(indent))].sort((a, b) => a - b);
  return lines.map((line) => "  ".repeat(depths.indexOf(indent(line))) + line.trim()).join("\n")
    .trim();
}

/** Wraps code in a fence that is longer than any run of backticks in the code. */
export function fenced(code: string, language = ""): string {
  const longest = (code.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(Math.min(longest + 1, 20));
  return `${fence}${language.slice(0, 80)}\n${code}\n${fence}`;
}

/** Removes a table row's alignment padding, which would cost tokens on every delivery. */
function tableRow(row: string): string {
  return row.trim().replace(/\s+/g, " ").replace(/-{4,}/g, "---");
}

function listItems(list: Tokens.List): string[] {
  return list.items.map((item) => {
    const mark = `${/^\s*(\d+)[.)]/.exec(item.raw)?.[1].concat(".") ?? "-"} `;
    const box = item.task ? `[${item.checked ? "x" : " "}] ` : "";
    const body = item.tokens.filter(({ type }) => type !== "checkbox").map(render).filter(Boolean)
      .join("\n");
    const text = box && !body.startsWith(box) ? box + body : body;
    return mark + text.replace(/\n(?!\n)/g, `\n${" ".repeat(mark.length)}`);
  });
}

function proseOf(token: Token): string {
  const known = token as MarkedToken;
  if (known.type === "code") return "";
  if (known.type === "list") {
    return known.items.flatMap(({ tokens }) => tokens.map(proseOf)).join("\n");
  }
  if (known.type === "blockquote") return known.tokens.map(proseOf).join("\n");
  return withoutCodeSpans(known.raw);
}

/** The block tokens of a text. Inline markup is not lexed, and stays as it was written. */
export function lexBlocks(name: string, text: string): MarkedToken[] {
  const lexer = new Lexer({ gfm: true, tokenizer: new TagsAsText() });
  return normalizeIntoChunks(name, text).flatMap((part) =>
    lexer.blockTokens(part, [])
  ) as MarkedToken[];
}

/** A text with each span of inline code replaced, by default with nothing. */
export function withoutCodeSpans(
  text: string,
  replace: (span: string) => string = () => "",
): string {
  return text.replace(/(`{1,3})[^`]{1,500}\1/g, replace);
}
