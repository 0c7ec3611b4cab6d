// Reads Markdown into blocks in one spelling, so that tabs, bullet marks and blank lines change no rule.
import { Lexer, type MarkedToken, type Token, Tokenizer, type Tokens } from "marked";
import { BeeError } from "../core/errors.ts";

/** One top-level block. */
export interface Block {
  type: "heading" | "paragraph" | "list" | "code" | "table" | "comment";
  line: number;
  text: string;
  /** Of a heading. */
  depth?: number;
  /** The items of a list, each with what is nested in it. */
  items?: string[];
  /** Its text outside code, where `@file` counts. */
  prose: string;
}

const MAX_NESTING = 40;
const FENCE = /^\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})/;

/** Rule files wrap lists and code in tags such as `<example>`, which as HTML would swallow them. */
class TagsAsText extends Tokenizer {
  override html(source: string): Tokens.HTML | undefined {
    return /^ {0,3}<!--/.test(source) ? super.html(source) : undefined;
  }
}

/** The blocks of a Markdown text. */
export function readBlocks(name: string, text: string): Block[] {
  const source = tidy(name, text);
  const blocks: Block[] = [];
  let line = 1;
  // Only the block level is lexed: inline markup stays as it was written.
  const lexer = new Lexer({ gfm: true, tokenizer: new TagsAsText() });
  for (const token of lexer.blockTokens(source, []) as MarkedToken[]) {
    const block = toBlock(token);
    const previous = blocks.at(-1);
    if (block?.items && previous?.items && /^- /.test(block.text) === /^- /.test(previous.text)) {
      // A change of bullet mark starts a new list to Markdown, but not to its author.
      previous.items.push(...block.items);
      previous.text += `\n${block.text}`;
      previous.prose += `\n${block.prose}`;
    } else if (block) blocks.push({ ...block, line });
    line += token.raw.split("\n").length - 1;
  }
  return blocks;
}

/** Evens out what a word processor or an editor's settings do to the lines outside code. */
function tidy(name: string, text: string): string {
  let fence: string | undefined;
  return text.split("\n").map((line, index) => {
    const mark = FENCE.exec(line.slice(0, 400))?.[1];
    if (fence) {
      if (mark?.startsWith(fence) && line.trim() === mark) fence = undefined;
      return line.trimEnd();
    }
    fence = mark;
    const even = line.replaceAll("\u00a0", " ").trimEnd()
      .replace(
        /^([ \t]*)(?:[-*+•◦▪‣●·–]|(\d+[.)]))[ \t]+(?![-* ]+$)/,
        (_, indent, number) => `${indent}${number ?? "-"} `,
      )
      .replace(/^[ \t]+/, (indent) => indent.replaceAll("\t", "    "));
    // The lexer recurses, and slows down, with each level.
    if (
      /^(?:[ >]|[-*+] |\d+[.)] )*/.exec(even.slice(0, 1000))![0].replace(/ {2}/g, "").length >
        MAX_NESTING * 2
    ) {
      throw new BeeError("bad_input", `${name}:${index + 1} is nested too deeply. Flatten it.`);
    }
    return even;
  }).join("\n");
}

function toBlock(token: MarkedToken): Omit<Block, "line"> | undefined {
  const text = render(token);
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

/** Code between fences that nothing in it can close. */
export function fenced(code: string, language = ""): string {
  const longest = (code.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(Math.min(longest + 1, 20));
  return `${fence}${language.slice(0, 80)}\n${code}\n${fence}`;
}

/** Padding that lines up a table's columns costs tokens on every delivery. */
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
  return known.raw.replace(/(`{1,3})[^`]{1,500}\1/g, "");
}
