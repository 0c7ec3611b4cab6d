import { readExpanded, readHereDocument, readWord, type Substitutions } from "./posix_word.ts";
import {
  type Allowance,
  CHARACTERS_A_STEP,
  Cursor,
  documentAllowance,
  nested,
  newCommand,
  type ParsedCommand,
  plainWord,
  ScriptBuilder,
  type Word,
} from "./syntax.ts";

const BLANK = /[ \t\r]+|\\\r?\n|#[^\n]*/y;
const SPACES = /[ \t]*/y;
const REDIRECT = /\d{0,2}(?:<<<|<<-|<<|<>|<&|>>|>&|>\||<|>)|&>>?/y;
const SEPARATOR = /;;&?|;&|&&|\|\||\|&|[;&|\n]/y;
const PROCESS = /[<>]\(/y;
const KEYWORD = /^(?:if|then|elif|else|fi|while|until|do|done|esac|[{}!])$/;
const OPENERS = ["{", "if", "do"];
const CLOSERS = ["}", "fi", "done"];
/** Blocks that lie deeper give their commands, but not what they print. */
const MAX_BLOCK_DEPTH = 8;

/** Where a `{ }`, an `if` or the body of a loop starts: among the commands, and in the script. */
interface BlockStart {
  index: number;
  at: number;
}

/** The commands of a POSIX shell script, in one pass. Any text is taken, however malformed. */
export function parsePosix(source: string, allowance: Allowance): ParsedCommand[] {
  return new Parser(source, allowance).script(false);
}

class Parser extends Cursor {
  /** Here-documents wait for the end of their line. */
  private waiting: (() => void)[] = [];

  script(inBrackets: boolean): ParsedCommand[] {
    const script = new ScriptBuilder();
    const { commands } = script;
    let command = newCommand();
    /** Inside `[[ ]]` and the patterns of `case`, words and operators are not what they seem. */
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
        this.allowance.exceeded.add("nested blocks");
      } else if (closed && hasOutput) {
        command.group = commands.splice(closed.index);
        command.piped = command.group[0]?.piped ?? false;
        start = closed.at;
      }
      const isEmpty = words.length + redirects.length + inner.length === 0 &&
        !command.group && !command.input;
      if (/^(for|select|in|case)$/.test(keywordOf(words[0]))) command.words = [];
      if (!isEmpty) {
        command.written = this.source.slice(start, end) + command.written;
        script.addCommand(command);
      }
      // A pipe goes on over a line break.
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
        command.apart ||= piped || operator === "&";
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
        } else if (words.length > 0 || !KEYWORD.test(keyword)) words.push(word);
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
    // A command that the allowance cut short might mean something else.
    if (this.allowance.steps > 0) finish();
    return commands;
  }

  private bracketed(): ParsedCommand[] {
    return nested(this.allowance, () => this.script(true));
  }

  private group(command: ParsedCommand, outer: ScriptBuilder): void {
    const script = this.bracketed();
    if (command.words.every(({ text }) => text === "time")) {
      if (command.group) command.inner.push(command.group);
      command.group = script;
      command.apart = command.subshell = true;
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
            : nested(this.allowance, () => parsePosix(text, this.allowance)),
        );
      },
      within: (text) => {
        if (this.allowance.steps <= 0 || !(text.includes("$(") || text.includes("`"))) return;
        this.allowance.steps -= text.length / CHARACTERS_A_STEP;
        nested(this.allowance, () => this.expanded(text, command));
      },
    };
  }

  /** Reads a text whose variables the shell expands, and gives its substitutions to a command. */
  private expanded(text: string, command: ParsedCommand, allowance = this.allowance): Word {
    const parser = new Parser(text, allowance);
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
          this.allowance.text,
        );
        this.allowance.text -= text.length;
        command.written += `\n${this.source.slice(at, this.at).trimEnd()}`;
        command.input = expands
          ? this.expanded(text, command, documentAllowance(this.allowance))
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
