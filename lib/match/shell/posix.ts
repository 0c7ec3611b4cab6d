// The parser for POSIX shells: first commands, then quotes, escapes and expansions within a word.
import { MAX_PARSED } from "../edits/change.ts";
import {
  addExpansion,
  CHARACTERS_PER_STEP,
  Cursor,
  hereDocumentLimits,
  nested,
  newCommand,
  type ParsedCommand,
  type ParseLimits,
  plainWord,
  ScriptBuilder,
  type Word,
} from "./syntax.ts";

const BLANK = /[ \t\r]+|\\\r?\n|#[^\n]*/y;
const SPACES = /[ \t]*/y;
const REDIRECT = /\d{0,2}(?:<<<|<<-|<<|<>|<&|>>|>&|>\||<|>)|&>>?/y;
const SEPARATOR = /;;&?|;&|&&|\|\||\|&|[;&|\n]/y;
const PROCESS = /[<>]\(/y;
const KEYWORDS = "if then elif else fi while until do done esac { } !".split(" ");
const OPENERS = ["{", "if", "do"];
const CLOSERS = ["}", "fi", "done"];
/** In deeper blocks, commands are still found, but their output is not followed. */
const MAX_BLOCK_DEPTH = 8;

/** Where a `{ }`, an `if` or the body of a loop starts: among the commands, and in the script. */
interface BlockStart {
  index: number;
  at: number;
}

/** The commands of a POSIX shell script, in one pass. Accepts any text, however malformed. */
export function parsePosix(source: string, limits: ParseLimits): ParsedCommand[] {
  return new Parser(source, limits).script(false);
}

class Parser extends Cursor {
  /** Here-documents wait for the end of their line. */
  private waiting: (() => void)[] = [];

  script(inBrackets: boolean): ParsedCommand[] {
    const script = new ScriptBuilder();
    const { commands } = script;
    let command = newCommand();
    /** Inside `[[ ]]` and the patterns of `case`, words are not commands and `|` is not a pipe. */
    let within: "test" | "pattern" | undefined;
    /** Where the command's first word starts and its last one ends. */
    let [start, end] = [-1, 0];
    const blocks: BlockStart[] = [];
    /** The block that has just ended. Redirections and a pipe that follow belong to it. */
    let closed: BlockStart | undefined;
    const finish = (piped = false): void => {
      const { words, redirects, inner } = command;
      const hasOutput = piped || redirects.length > 0;
      if (closed && hasOutput && blocks.length >= MAX_BLOCK_DEPTH) {
        this.limits.exceeded.add("nested blocks");
      } else if (closed && hasOutput) {
        command.group = commands.splice(closed.index);
        command.piped = command.group[0]?.piped ?? false;
        start = closed.at;
      }
      const isEmpty = words.length + redirects.length + inner.length === 0 &&
        !command.group && !command.input;
      if (["for", "select", "in", "case"].includes(keywordOf(words[0]))) command.words = [];
      if (!isEmpty) {
        command.written = this.source.slice(start, end) + command.written;
        script.addCommand(command);
      }
      // A pipe continues across a line break.
      command = newCommand(isEmpty ? command.piped : piped);
      start = -1;
      closed = undefined;
    };
    while (this.step()) {
      const { at } = this;
      let operator: string | undefined;
      if (this.take(BLANK)) continue;
      if (within === "test" && this.take(/[<>()&|]/y)) continue;
      if (within === "pattern" && this.take(/[(|]/y)) continue;
      if (this.skip(")")) {
        if (within === "pattern") within = undefined;
        else if (inBrackets) break;
        if (command.words.length + command.redirects.length === 0) start = -1;
        continue;
      } else if (this.source.startsWith("((", at)) {
        this.skipPair("(", ")");
        script.addToken("command");
        this.substitutions(command).within(this.source.slice(at, this.at));
      } else if (this.skip("(")) this.group(command, script);
      else if (this.take(PROCESS)) command.inner.push(this.bracketed());
      else if ((operator = this.take(REDIRECT))) this.redirect(operator, command);
      else if ((operator = this.take(SEPARATOR))) {
        if (operator === "\n") { for (const read of this.waiting.splice(0)) read(); }
        if (operator[0] === ";" && operator !== ";") within = "pattern";
        const piped = operator === "|" || operator === "|&";
        command.inSubprocess ||= piped || operator === "&";
        finish(piped);
        script.addToken(piped ? "|" : operator[0] === ";" && operator !== ";" ? ";;" : operator);
        continue;
      } else {
        const word = this.word(command);
        const [keyword, { words }] = [keywordOf(word), command];
        if (within) {
          if (keyword === (within === "test" ? "]]" : "esac")) {
            script.addToken(within === "test" ? "command" : "esac");
            within = undefined;
          }
        } else if (words.length === 0 && keyword === "[[") within = "test";
        else if (words.length === 1 && keywordOf(words[0]) === "function") {
          words.pop();
          script.addToken("function");
        } else if (words.length === 1 && keywordOf(words[0]) === "case") {
          finish();
          script.addToken("case");
          within = "pattern";
        } else if (words.length > 0 || !KEYWORDS.includes(keyword)) words.push(word);
        else {
          script.addToken(keyword);
          if (OPENERS.includes(keyword)) blocks.push({ index: commands.length, at });
          closed = CLOSERS.includes(keyword) ? blocks.pop() : undefined;
          if (command.redirects.length === 0) start = -1;
          end = this.at;
          continue;
        }
      }
      if (start < 0) start = at;
      end = this.at;
    }
    // A command that was cut off by a limit might mean something else.
    if (this.limits.steps > 0) finish();
    return commands;
  }

  private bracketed(): ParsedCommand[] {
    return nested(this.limits, () => this.script(true));
  }

  private group(command: ParsedCommand, outer: ScriptBuilder): void {
    const script = this.bracketed();
    if (command.words.every(({ text }) => text === "time")) {
      if (command.group) command.inner.push(command.group);
      command.group = script;
      command.inSubprocess = command.subshell = true;
    } else if (script.length === 0 && command.words.length === 1) {
      // `name()` defines a function.
      command.words = [];
      outer.addToken("function");
    } else {
      // In `list=(a b)` and `@(a|b)`, only substitutions are run.
      command.inner.push(script.map((item) => ({ ...item, words: [] })));
    }
  }

  private word(command: ParsedCommand): Word {
    return readWord(this, this.substitutions(command));
  }

  private substitutions(command: ParsedCommand): Substitutions {
    return {
      script: (text) => {
        command.inner.push(
          text === undefined
            ? this.bracketed()
            : nested(this.limits, () => parsePosix(text, this.limits)),
        );
      },
      within: (text) => {
        if (this.limits.steps <= 0 || !(text.includes("$(") || text.includes("`"))) return;
        this.limits.steps -= text.length / CHARACTERS_PER_STEP;
        nested(this.limits, () => this.expanded(text, command));
      },
    };
  }

  /** Reads a text whose variables the shell expands, and adds its substitutions to a command. */
  private expanded(text: string, command: ParsedCommand, limits = this.limits): Word {
    const parser = new Parser(text, limits);
    return readExpanded(parser, parser.substitutions(command));
  }

  private redirect(written: string, command: ParsedCommand): void {
    const operator = written.replace(/^\d+/, "");
    this.take(SPACES);
    const start = this.at;
    const word = this.word(command);
    if (operator === "<<" || operator === "<<-") {
      const expands = !/['"\\]/.test(this.source.slice(start, this.at));
      command.input = plainWord();
      this.waiting.push(() => {
        const { at } = this;
        const text = readHereDocument(this, word.text, operator === "<<-").slice(
          0,
          this.limits.text,
        );
        this.limits.text -= text.length;
        command.written += `\n${this.source.slice(at, this.at).trimEnd()}`;
        command.input = expands
          ? this.expanded(text, command, hereDocumentLimits(this.limits))
          : plainWord(text);
      });
    } else if (operator[0] === "<") {
      command.piped = false;
      command.input = operator === "<<<" ? { ...word, text: `${word.text}\n` } : undefined;
    } else {
      const isDescriptor = operator === ">&" && /^(\d+|-)$/.test(word.text);
      command.redirects.push({
        target: isDescriptor ? undefined : word,
        appends: operator.endsWith(">>"),
        takesOutput: /^1?[&>]/.test(written),
      });
    }
  }
}

function keywordOf(word: Word | undefined): string {
  return word && !word.quoted ? word.text : "";
}

/** Callbacks that parse the commands inside a word. */
interface Substitutions {
  /** Reads a substitution: the text given, or else from the cursor to the closing bracket. */
  script(text?: string): void;
  /** Parses the substitutions in a text that is not a script, such as the inside of `$(( ))`. */
  within(text: string): void;
}

const PLAIN = /[^ \t\r\n;&|()<>'"\\$`]+/y;
const QUOTED_PLAIN = /[^"\\$`]+/y;
const DOCUMENT_PLAIN = /[^\\$`]+/y;
const VARIABLE = /\$(?:\w+|[@*#?$!-])/y;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", "\\": "\\", "'": "'" };

/** Reads the word at the cursor. */
function readWord(cursor: Cursor, substitutions: Substitutions): Word {
  const word = plainWord();
  let inQuotes = false;
  while (cursor.step()) {
    word.text += cursor.take(inQuotes ? QUOTED_PLAIN : PLAIN) ?? "";
    const start = cursor.at;
    if (cursor.skip('"')) [inQuotes, word.quoted] = [!inQuotes, true];
    else if (!inQuotes && (cursor.skip("'") || cursor.skip("$'"))) {
      word.text += cursor.at - start === 1
        ? cursor.until("'")
        : unescape(escapedUntil(cursor, "'"));
      word.quoted = true;
    } else if (cursor.skip("\\")) {
      if (cursor.skip("\n") || cursor.skip("\r\n")) continue;
      const next = cursor.source[cursor.at++] ?? "";
      word.text += inQuotes && !'"\\$`'.includes(next) ? `\\${next}` : next;
    } else if (skipExpansion(cursor, substitutions)) {
      addExpansion(word, cursor.source.slice(start, cursor.at));
    } else if (cursor.skip("$")) word.text += "$";
    else break;
  }
  return word;
}

/** Reads all of a text in which quotes mean nothing, as in a here-document that the shell expands. */
function readExpanded(cursor: Cursor, substitutions: Substitutions): Word {
  const word = plainWord();
  const { source } = cursor;
  // Text and variables cost no steps, but the commands of substitutions do.
  while (cursor.at < source.length && cursor.limits.steps > 0) {
    word.text += cursor.take(DOCUMENT_PLAIN) ?? "";
    const start = cursor.at;
    if (cursor.skip("\\")) {
      const next = source[cursor.at++] ?? "";
      if (next !== "\n") word.text += "\\$`".includes(next) ? next : `\\${next}`;
    } else if (source[start] === "`" && !source.includes("`", start + 1)) {
      // The shell does not run an unclosed substitution.
      word.text += source[cursor.at++];
    } else if (skipExpansion(cursor, substitutions)) {
      addExpansion(word, source.slice(start, cursor.at));
    } else if (cursor.skip("$")) word.text += "$";
  }
  return word;
}

function skipExpansion(cursor: Cursor, substitutions: Substitutions): boolean {
  const { source, at: start } = cursor;
  const opens = (text: string): boolean => source.startsWith(text, start) && cursor.skip("$");
  if (cursor.skip("`")) {
    substitutions.script(escapedUntil(cursor, "`").replace(/\\([\\$`])/g, "$1"));
  } else if (opens("$((")) {
    cursor.skipPair("(", ")");
    substitutions.within(source.slice(start + 3, cursor.at));
  } else if (opens("${")) {
    cursor.skipPair("{", "}");
    const text = source.slice(start + 2, cursor.at);
    // In `${a:-'$(b)'}` nothing is run.
    if (!text.includes("'") || !/^[^$`]*'/.test(text)) substitutions.within(text);
  } else if (cursor.skip("$(")) substitutions.script();
  else return cursor.take(VARIABLE) !== undefined;
  return true;
}

function escapedUntil(cursor: Cursor, quote: string): string {
  const { source, at: start } = cursor;
  let end = start;
  while (end < source.length && source[end] !== quote) end += source[end] === "\\" ? 2 : 1;
  cursor.at = end + 1;
  return source.slice(start, end);
}

/** Text with the commonest backslash escapes of `$'…'` and `echo -e` replaced. */
export function unescape(text: string): string {
  return text.slice(0, MAX_PARSED).replace(/\\([ntr\\'])/g, (_, char) => ESCAPES[char]);
}

/** Reads a here-document from the start of its first line. `trimsTabs` is for `<<-`. */
function readHereDocument(cursor: Cursor, end: string, trimsTabs: boolean): string {
  const { source, at: start } = cursor;
  const [trim, last] = [trimsTabs ? /\t*/y : undefined, [end, `${end}\r`]];
  let stop = start;
  for (; cursor.at < source.length; stop = cursor.at) {
    if (trim) cursor.take(trim);
    if (last.includes(cursor.until("\n"))) break;
  }
  const body = source.slice(start, stop);
  return trimsTabs ? body.replace(/^\t+/gm, "") : body;
}
