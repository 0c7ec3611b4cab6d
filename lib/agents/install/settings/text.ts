// Edits JSON text in place. jsonc-parser's own `modify` reformats the neighbours of what it touches;
// here every other byte stays, so that a removal undoes an insertion exactly.
import {
  createScanner,
  getNodeValue,
  type Node,
  type ParseError,
  type ParseOptions,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { BeeError } from "../../../util/errors.ts";
import { isObject, type JsonObject } from "../../../util/json.ts";
import { lineAt } from "../../../util/text.ts";

/** The keys and indexes that lead to a value. */
export type JsonPath = readonly (string | number)[];

/** Parses JSON with comments. A byte order mark becomes a space, so that offsets stay right. */
function tree(
  text: string,
  errors: ParseError[] = [],
  options: ParseOptions = { allowTrailingComma: true },
): Node | undefined {
  return parseTree(text.replace(/^\ufeff/, " "), errors, options);
}

/** The settings in a file's text. Throws an error that names the line. */
export function parseSettings(file: string, text: string): JsonObject {
  if (text.trim() === "") return {};
  const errors: ParseError[] = [];
  const root = tree(text, errors);
  if (errors.length > 0) {
    const cause = printParseErrorCode(errors[0].error).replace(/\B(?=[A-Z])/g, " ").toLowerCase();
    throw settingsError(file, text, errors[0].offset, `It is not valid JSON (${cause}).`);
  }
  const settings: unknown = root && getNodeValue(root);
  if (!isObject(settings)) throw settingsError(file, text, 0, "It must hold a JSON object.");
  return settings;
}

/** The error for a settings file that bee leaves alone. */
export function settingsError(file: string, text: string, offset: number, cause: string): BeeError {
  const where = `${file}:${lineAt(text, offset)}`;
  return new BeeError(
    "damaged_file",
    `${where}: ${cause}\nIt was left alone. Fix it and try again.`,
  );
}

/** Whether the text has neither comments nor trailing commas. */
export function isStrictJson(text: string): boolean {
  const errors: ParseError[] = [];
  tree(text, errors, { disallowComments: true, allowEmptyContent: true });
  return errors.length === 0;
}

/** The node at a path. If a key is duplicated, the last one wins, as it does for the agents. */
export function nodeAt(text: string, path: JsonPath): Node | undefined {
  let node = tree(text);
  for (const step of path) {
    node = typeof step === "number"
      ? node?.children?.[step]
      : node?.children?.findLast(({ children }) => children?.[0].value === step)?.children?.[1];
  }
  return node;
}

/** Whether the object or list at a path holds nothing, not even a comment. */
export function isBlank(text: string, path: JsonPath): boolean {
  const node = nodeAt(text, path);
  return node !== undefined && /^[[{]\s*[\]}]$/.test(text.slice(node.offset, end(node)));
}

/** Adds a value at the end of the list at `path`, or under `key` in the object there. */
export function append(text: string, path: JsonPath, value: unknown, key?: string): string {
  const container = nodeAt(text, path)!;
  const last = container.children!.at(-1);
  const close = end(container) - 1;
  const at = text.slice(0, close).trimEnd().length;
  const label = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const { eol, unit } = style(text);
  const outer = indentAt(text, container.offset);
  const spansLines = text.slice(container.offset, close).includes("\n");
  const indent = last && startsLine(text, last.offset) ? indentAt(text, last.offset) : outer + unit;
  let entry = last && !spansLines
    ? ` ${label}${JSON.stringify(value)}`
    : eol + indent + label + format(text, value, indent);
  if (!last && !spansLines) entry += eol + outer;
  if (!last) return splice(text, at, at, entry);
  if (commaAfter(text, last) !== undefined) return splice(text, at, at, `${entry},`);
  return splice(splice(text, at, at, entry), end(last), end(last), ",");
}

/** Replaces the value at a path. */
export function replace(text: string, path: JsonPath, value: unknown): string {
  const node = nodeAt(text, path)!;
  return splice(text, node.offset, end(node), format(text, value, indentAt(text, node.offset)));
}

/** Removes the value at a path, with its key, its comma and the space before it. */
export function remove(text: string, path: JsonPath): string {
  const value = nodeAt(text, path)!;
  const node = value.parent!.type === "property" ? value.parent! : value;
  const siblings = node.parent!.children!;
  const previous = siblings[siblings.indexOf(node) - 1];
  const comma = commaAfter(text, node) ?? (previous && commaAfter(text, previous));
  let start = text.slice(0, node.offset).trimEnd().length;
  // The line break that ends a `//` comment must stay if something follows on this line.
  const endsLine = /^,?[ \t]*\r?\n/.test(text.slice(end(node)));
  if (!endsLine && text.slice(text.lastIndexOf("\n", start - 1) + 1, start).includes("//")) {
    start = text.slice(start, node.offset).includes("\n") ? node.offset : start;
  }
  const cuts = [[start, end(node)], ...comma === undefined ? [] : [[comma, comma + 1]]];
  for (const [from, to] of cuts.sort((a, b) => b[0] - a[0])) text = splice(text, from, to, "");
  if (!isBlank(text, path.slice(0, -1))) return text;
  const emptied = nodeAt(text, path.slice(0, -1))!;
  return splice(text, emptied.offset + 1, end(emptied) - 1, "");
}

function end(node: Node): number {
  return node.offset + node.length;
}

function splice(text: string, from: number, to: number, insert: string): string {
  return text.slice(0, from) + insert + text.slice(to);
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(end(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function style(text: string): { eol: string; unit: string } {
  return {
    eol: text.includes("\r\n") ? "\r\n" : "\n",
    unit: /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ",
  };
}

function format(text: string, value: unknown, indent: string): string {
  const { eol, unit } = style(text);
  return JSON.stringify(value, null, unit).replaceAll("\n", eol + indent);
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))![0];
}

function startsLine(text: string, offset: number): boolean {
  return text.slice(text.lastIndexOf("\n", offset) + 1, offset).trim() === "";
}
