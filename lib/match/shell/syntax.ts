// The syntax tree that the POSIX and PowerShell parsers produce, and the cursor that both use.
import { MAX_PARSED } from "../edits/change.ts";

/** A word without its quotes. Variables and substitutions stay in it as they were written. */
export interface Word {
  text: string;
  /** The word contains a variable or a substitution, so only the shell knows its value. */
  dynamic: boolean;
  quoted: boolean;
  /** The length of a leading expansion such as `$PWD`, if the word has no other. */
  base?: number;
  /** Where each variable and substitution starts and ends in the text. */
  expansions?: [number, number][];
}

/** An output redirection. It has no target if it goes to a file descriptor. */
export interface Redirect {
  target?: Word;
  appends: boolean;
  /** It redirects stdout, not only stderr. */
  takesOutput: boolean;
}

/** One simple command, or a group, which has no words. */
export interface ParsedCommand {
  words: Word[];
  redirects: Redirect[];
  /** As written in the script, with its here-documents. */
  written: string;
  /** The command's substitutions, and in PowerShell its bracketed expressions. */
  inner: ParsedCommand[][];
  /** The commands of `( )`, and of `{ }`, `if` or a loop whose output is redirected or piped. */
  group?: ParsedCommand[];
  /** The command reads the previous command's output through a pipe. */
  piped: boolean;
  /**
   * The command runs in a subshell (in `( )`, or before `|` or `&`), so a `cd` does not persist.
   */
  inSubprocess?: boolean;
  /** A here-document or here-string, or a PowerShell string that stands alone. */
  input?: Word;
  /** The group is in `( )`. */
  subshell?: boolean;
  /** The operators and keywords before the first command of a script. */
  before?: string[];
  /** The operators and keywords between this command and the next. A line break is `;`. */
  after: string[];
}

/** Collects a script's commands, and attaches the operators and keywords around them. */
export class ScriptBuilder {
  readonly commands: ParsedCommand[] = [];
  #tokens: string[] = [];
  #isFirst = true;

  addCommand(command: ParsedCommand): void {
    if (this.#isFirst) command.before = this.#tokens;
    this.#isFirst = false;
    this.#tokens = command.after;
    this.commands.push(command);
  }

  addToken(token: string): void {
    // A line break after `&&`, `||` or `|` continues the command.
    if (token === "\n" && ["&&", "||", "|"].includes(this.#tokens.at(-1)!)) return;
    this.#tokens.push(token === "\n" ? ";" : token);
  }
}

/** How much more of a line may be parsed, including the scripts inside it. */
export interface ParseLimits {
  steps: number;
  depth: number;
  /** How many more characters of here-documents may be read. */
  text: number;
  /** See `hereDocumentLimits`. */
  documents?: ParseLimits;
  /** The other limits that the line has exceeded, each worded to follow "too many". */
  exceeded: Set<string>;
}

/** Parsing part of the line again costs one step per this many characters. */
export const CHARACTERS_PER_STEP = 256;

/** A step is a word, an operator, or a quoted or escaped piece of a word. */
export function newLimits(): ParseLimits {
  return { steps: 200_000, depth: 24, text: MAX_PARSED, exceeded: new Set() };
}

/**
 * Separate limits for the substitutions in a line's here-documents. Markdown or code is full of
 * backticks, and must not keep the commands after it from being read.
 */
export function hereDocumentLimits(line: ParseLimits): ParseLimits {
  const documents = line.documents ??= { ...line, steps: 50_000 };
  return documents.documents ??= documents;
}

/** A command with nothing in it yet. */
export function newCommand(piped = false): ParsedCommand {
  return { words: [], redirects: [], written: "", inner: [], piped, after: [] };
}

/** A word without quotes or variables. */
export function plainWord(text = ""): Word {
  return { text, dynamic: false, quoted: false };
}

/** Adds a variable or a substitution to a word. */
export function addExpansion(word: Word, source: string): void {
  word.base = word.text === "" ? source.length : undefined;
  word.dynamic = true;
  (word.expansions ??= []).push([word.text.length, word.text.length + source.length]);
  word.text += source;
}

/** A word without its variables and substitutions. */
export function literalText({ text, dynamic, expansions }: Word): string {
  if (!dynamic) return text;
  if (!expansions) return "";
  return expansions.map(([start], at) => text.slice(expansions[at - 1]?.[1] ?? 0, start)).join("") +
    text.slice(expansions.at(-1)![1]);
}

/** Returns `text`, or undefined if it is blank only because its words are variables. */
export function knownText(text: string, words: Word[]): string | undefined {
  return words.some(({ dynamic }) => dynamic) && text.trim() === "" ? undefined : text;
}

/** Runs `read` one level deeper. Exceeding the depth limit stops the parsing of the whole line. */
export function nested<T>(limits: ParseLimits, read: () => T): T {
  if (--limits.depth < 0) limits.steps = 0;
  const result = read();
  limits.depth++;
  return result;
}

/** A position in a script. It only moves forward. */
export class Cursor {
  at = 0;

  constructor(readonly source: string, readonly limits: ParseLimits) {}

  /** Uses up a step, and returns whether there is more to read. */
  step(): boolean {
    return this.at < this.source.length && this.limits.steps-- > 0;
  }

  /** Moves past what a sticky pattern matches here. */
  take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const text = pattern.exec(this.source)?.[0];
    this.at += text?.length ?? 0;
    return text;
  }

  /** Moves past some text, if it comes next. */
  skip(text: string): boolean {
    const found = this.source.startsWith(text, this.at);
    if (found) this.at += text.length;
    return found;
  }

  /** Moves past the next `end`, or to the end of the script, and returns the text before it. */
  until(end: string): string {
    const index = this.source.indexOf(end, this.at);
    const text = this.source.slice(this.at, index < 0 ? undefined : index);
    this.at = index < 0 ? this.source.length : index + end.length;
    return text;
  }

  /** Moves past the `close` that pairs with the `open` here. */
  skipPair(open: string, close: string): void {
    let depth = 0;
    do {
      const char = this.source[this.at++];
      if (char === "\\") this.at++;
      depth += char === open ? 1 : char === close ? -1 : 0;
    } while (depth > 0 && this.at < this.source.length);
  }
}
