// Parses a glob: its tokens, its braces and its path segments.
import { BeeError } from "../../util/errors.ts";

/** How many globs an item may have. */
export const MAX_GLOBS = 100;
const MAX_LENGTH = 512;

/** The POSIX classes that git knows, as the inside of a regular expression's class. */
export const POSIX_CLASSES: ReadonlyMap<string, string> = new Map(Object.entries({
  alnum: "a-z0-9",
  alpha: "a-z",
  blank: " \\t",
  cntrl: "\\x00-\\x1f\\x7f",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-\\/:-@\\[-`\\{-~",
  space: " \\t\\n\\r",
  upper: "a-z",
  xdigit: "0-9a-f",
}));

/** Matches a backslash that is used as a folder separator, not as an escape. */
export const WINDOWS_PATH = /[\w*}]\\(\w|\*[*.])/;

/** One of the globs that a pattern's braces expand to. */
export interface Alternative {
  /** The tokens of each path segment. */
  segments: string[][];
  anchored: boolean;
  folderOnly: boolean;
}

/**
 * Splits a pattern into escapes, whole classes, special characters and runs of plain ones. A lone `[`
 * or `\` is one that was never closed.
 */
function tokenize(pattern: string): string[] {
  const tokens: string[] = [];
  // After a failed search for a closing `]`, the same text is not searched again.
  let searched = 0;
  for (let at = 0; at < pattern.length;) {
    const opens = pattern[at] === "[" && at >= searched;
    const end = opens ? classEnd(pattern, at) : plainEnd(pattern, at);
    if (opens && end === at + 1) searched = at + MAX_LENGTH;
    tokens.push(pattern.slice(at, end));
    at = end;
  }
  return tokens;
}

function plainEnd(pattern: string, start: number): number {
  if (pattern[start] === "\\") return start + (pattern.codePointAt(start + 1)! > 0xffff ? 3 : 2);
  let end = start;
  while (end < pattern.length && !"\\[{},/*".includes(pattern[end])) end++;
  return Math.max(end, start + 1);
}

function classEnd(pattern: string, start: number): number {
  const first = start + ("!^".includes(pattern[start + 1]) ? 2 : 1);
  for (let at = first; at < Math.min(pattern.length, start + MAX_LENGTH); at++) {
    if (pattern[at] === "]" && at > first) return at + 1;
    if (pattern[at] === "\\") at++;
    else if (pattern.startsWith("[:", at)) {
      at += (/^\[:[a-z]+:\]/.exec(pattern.slice(at))?.[0].length ?? 1) - 1;
    }
  }
  return start + 1;
}

const PLAIN = /^(?!!|.*\{.*\{)\/?(?:(?!\.\.?(?:\/|$))(?:[^\\[{/,]|\{\w+(?:,\w+)*\})+(?:\/|$))+$/s;

/**
 * Whether text is obviously one well-formed pattern, without a leading `!`. Most are, and this is
 * far quicker than parsing: the hook checks every stored one.
 */
export function isPlainPattern(text: string): boolean {
  return text.length <= 200 && PLAIN.test(text);
}

/** Splits at commas outside braces and classes: `*.ts,*.tsx` is two patterns. */
export function splitPatterns(list: string): string[] {
  const patterns = [""];
  let depth = 0;
  for (const token of tokenize(list)) {
    if (token === "{") depth++;
    if (token === "}" && depth > 0) depth--;
    if (token === "," && depth === 0) patterns.push("");
    else patterns[patterns.length - 1] += token;
  }
  return patterns.map((pattern) => pattern.trim() + (/\\ +$/.test(pattern) ? " " : ""))
    .filter((pattern) => pattern !== "");
}

/** Every expansion of a pattern that has no leading `!`. Throws if it is malformed. */
export function parsePattern(pattern: string, options: BraceOptions = {}): Alternative[] {
  if (pattern.length > MAX_LENGTH) {
    throw new BeeError("limit", `A glob may have ${MAX_LENGTH} characters; shorten this one.`);
  }
  const refuse = (cause: string): never => {
    throw new BeeError("bad_glob", `The glob '${pattern}' ${cause}.`);
  };
  const tokens = tokenize(pattern.normalize("NFC"));
  for (const token of tokens) {
    if (token === "[") refuse("has a [ that is never closed: close it, or write \\[");
    if (token === "\\") refuse("ends in a backslash: separate folders with /");
    if (token[0] !== "[") continue;
    for (const [, name] of token.slice(1).matchAll(/\[:([a-z]+):\]/g)) {
      if (!POSIX_CLASSES.has(name)) refuse(`names the unknown class [:${name}:]: use a range`);
    }
  }
  return expandBraces(tokens, options, refuse).map((expansion) => toAlternative(expansion, refuse));
}

function toAlternative(tokens: string[], refuse: (cause: string) => never): Alternative {
  const segments: string[][] = [[]];
  for (const token of tokens) {
    if (token === "/" || token === "\\/") segments.push([]);
    else segments.at(-1)!.push(token);
  }
  const folderOnly = segments.length > 1 && segments.at(-1)!.length === 0;
  if (folderOnly) segments.pop();
  const anchored = segments.length > 1;
  if (anchored && ["", "."].includes(segments[0].join(""))) segments.shift();
  if (segments.some((segment) => ["", ".", ".."].includes(segment.join("")))) {
    refuse("has an empty, . or .. part: write the path from the repository's root");
  }
  return { segments, anchored, folderOnly };
}

const MAX_ALTERNATIVES = 256;
const MAX_COMBINATIONS = 16;
/** An option that cannot change where a pattern's segments begin, nor whether they are valid. */
const WORD = /^\.?[\w-][\w.-]*$/;

/** How braces are expanded. */
export interface BraceOptions {
  /**
   * Keep brace options of equal length as one token, such as `{ts,js}`, instead of expanding them.
   * Such a "choice" has a fixed width, so it matches as quickly as plain text and counts as equally
   * specific.
   */
  choices?: boolean;
  /** Called for each expansion, before the next is made. It may throw to end the work. */
  onExpansion?(count: number): void;
}

/** The words of a token that is a choice, or else the token alone. */
export function wordsOf(token: string): string[] {
  return token[0] === "{" ? token.slice(1, -1).split(",") : [token];
}

/**
 * Expands the choices, such as `{ts,js}`, that are left in a glob's tokens. If there are too many
 * combinations, it gives only enough to use every word once.
 */
export function expandChoices(tokens: string[]): string[] {
  const words = tokens.map(wordsOf);
  if (combinations(tokens) <= MAX_COMBINATIONS) {
    return words.reduce((starts, ends) =>
      starts.flatMap((start) => ends.map((end) => start + end))
    );
  }
  const length = Math.max(...words.map(({ length }) => length));
  return Array.from({ length }, (_, at) => words.map((own) => own[at % own.length]).join(""));
}

function combinations(tokens: string[]): number {
  return tokens.reduce(
    (count, token) => token[0] === "{" ? count * wordsOf(token).length : count,
    1,
  );
}

/** The tokens of each glob that the braces expand to. */
function expandBraces(
  pattern: string[],
  { choices, onExpansion }: BraceOptions,
  refuse: (cause: string) => never,
): string[][] {
  const expansions: string[][] = [];
  let alternatives = 0;
  const expand = (tokens: string[]): void => {
    const open = tokens.indexOf("{");
    if (open >= 0) {
      const { options, close } = readGroup(tokens, open, refuse);
      for (const option of choices ? groupChoices(options) : options) {
        expand([...tokens.slice(0, open), ...option, ...tokens.slice(close + 1)]);
      }
      return;
    }
    alternatives += combinations(tokens);
    if (alternatives > MAX_ALTERNATIVES) {
      refuse(`has over ${MAX_ALTERNATIVES} alternatives: use fewer braces`);
    }
    expansions.push(tokens);
    onExpansion?.(expansions.length);
  };
  expand(pattern);
  return expansions;
}

function readGroup(
  tokens: string[],
  open: number,
  refuse: (cause: string) => never,
): { options: string[][]; close: number } {
  const options: string[][] = [[]];
  let close = open + 1;
  for (let depth = 0; depth > 0 || tokens[close] !== "}"; close++) {
    const token = tokens[close] ?? refuse("has a { that is never closed: close it, or write \\{");
    if (token === "{") depth++;
    if (token === "}") depth--;
    if (token === "," && depth === 0) options.push([]);
    else options.at(-1)!.push(token);
  }
  // `{name}` has no alternatives, so it may also be a folder of that very name, as git reads it.
  if (options.length === 1) options.push(["\\{", ...options[0], "\\}"]);
  return { options, close };
}

function groupChoices(options: string[][]): string[][] {
  const others: string[][] = [];
  const byLength = new Map<number, Set<string>>();
  for (const option of options) {
    const word = option.join("");
    if (!WORD.test(word)) others.push(option);
    else byLength.set(word.length, (byLength.get(word.length) ?? new Set<string>()).add(word));
  }
  const gathered = [...byLength.values()]
    .map((words) => words.size > 1 ? [`{${[...words].join(",")}}`] : [...words]);
  return [...gathered, ...others];
}
