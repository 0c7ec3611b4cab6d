import {
  addExpansion,
  Cursor,
  nested,
  newCommand,
  type ParsedCommand,
  type ParseLimits,
  plainWord,
  ScriptBuilder,
  type Word,
} from "./syntax.ts";

const BLANK = /[ \t\r]+|`\r?\n|#[^\n]*/y;
const REDIRECT = /[1-6*]?>(?:>|&\d)?/y;
const SEPARATOR = /&&|\|\||[;|\n]/y;
const ASSIGNMENT = /\$[\w:]+[ \t]*\+?=/y;
const HERE_STRING = /@['"][ \t]*\r?\n/y;
const PLAIN = /[^ \t\r\n;&|(){}>'"`$]+/y;
const QUOTED_PLAIN = /[^"`$]+/y;
const VARIABLE = /\$(?:[\w:]+|\{[^}$]*\})/y;
/** An escape, a variable, or a substitution with the rest of its line. */
const HERE_EXPANSION = /(`.|\$[\w:]+|\$\{[^}$]*\}|\$\(.*)/;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r" };

/** The commands of a PowerShell script, in one pass. Accepts any text, however malformed. */
export function parsePowerShell(source: string, limits: ParseLimits): ParsedCommand[] {
  return new Parser(source, limits).script(false);
}

class Parser extends Cursor {
  script(inBrackets: boolean): ParsedCommand[] {
    const script = new ScriptBuilder();
    let command = newCommand();
    let called = false;
    /** Where the command's first word starts and its last one ends. */
    let [start, end] = [-1, 0];
    const finish = (piped = false): void => {
      const [first, ...rest] = command.words;
      command.written = this.source.slice(start, end);
      start = -1;
      if (!first && command.redirects.length === 0) return;
      // Without `&`, a string or a variable at the start is a value, not a program.
      if (first && (first.quoted || first.dynamic) && !called) {
        command.words = [];
        if (first.quoted && rest.length === 0) {
          command.input = { ...first, text: `${first.text}\n` };
        }
      }
      script.addCommand(command);
      [command, called] = [newCommand(piped), false];
    };
    while (this.step()) {
      const { at } = this;
      let operator: string | undefined;
      if (this.take(BLANK)) continue;
      if (this.skip("<#")) {
        this.until("#>");
        continue;
      }
      if (this.take(/[)}]/y)) {
        if (inBrackets) break;
        continue;
      }
      // After a command, `&` starts it as a job. Before one, it is the call operator.
      if ((operator = this.take(SEPARATOR) ?? (command.words[0] && this.take(/&/y)))) {
        finish(operator === "|");
        script.addToken(operator);
        continue;
      }
      if (start < 0) start = at;
      if (command.words.length === 0 && this.take(ASSIGNMENT)) continue;
      if (this.skip("&")) called = true;
      else if ((operator = this.take(REDIRECT))) {
        this.take(/[ \t]*/y);
        command.redirects.push({
          target: operator.includes("&") ? undefined : this.word(command),
          appends: operator.endsWith(">>"),
          takesOutput: /^[1*]?>/.test(operator),
        });
      } else command.words.push(this.group(command) ?? this.hereString() ?? this.word(command));
      end = this.at;
    }
    // A command that was cut off by a limit might mean something else.
    if (this.limits.steps > 0) finish();
    return script.commands;
  }

  /** Brackets and script blocks hold commands, and stand for a value that is unknown. */
  private group(command: ParsedCommand): Word | undefined {
    const start = this.at;
    const opening = this.take(/@?[({]/y);
    if (!opening) return undefined;
    const script = this.bracketed();
    if (opening !== "@{") command.inner.push(script);
    const text = this.source.slice(start, this.at);
    return { text, dynamic: true, quoted: false, base: text.length };
  }

  private bracketed(): ParsedCommand[] {
    return nested(this.limits, () => this.script(true));
  }

  private hereString(): Word | undefined {
    const quote = this.take(HERE_STRING)?.[1];
    if (!quote) return undefined;
    // In an empty here-string, the opening line break is also the start of the terminator.
    this.at--;
    const text = this.until(`\n${quote}@`).slice(1).replace(/\r$/, "");
    const word = { ...plainWord(), quoted: true };
    if (quote === "'") return { ...word, text };
    text.split(HERE_EXPANSION).forEach((piece, at) => {
      if (at % 2 === 0) word.text += piece;
      else if (piece[0] === "`") word.text += ESCAPES[piece[1]] ?? piece[1];
      else addExpansion(word, piece);
    });
    return word;
  }

  private word(command: ParsedCommand): Word {
    const word = plainWord();
    let inQuotes = false;
    while (this.step()) {
      word.text += this.take(inQuotes ? QUOTED_PLAIN : PLAIN) ?? "";
      const start = this.at;
      if (inQuotes && this.skip('""')) word.text += '"';
      else if (this.skip('"')) [inQuotes, word.quoted] = [!inQuotes, true];
      else if (this.skip("'")) {
        word.text += this.until("'") + (this.source[this.at] === "'" ? "'" : "");
        word.quoted = true;
      } else if (this.skip("`")) {
        const next = this.source[this.at++] ?? "";
        word.text += ESCAPES[next] ?? next;
      } else if (this.skip("$(")) {
        command.inner.push(this.bracketed());
        addExpansion(word, this.source.slice(start, this.at));
      } else if (this.take(VARIABLE)) addExpansion(word, this.source.slice(start, this.at));
      else if (this.skip("$")) word.text += "$";
      else break;
      // PowerShell writes a list of strings as one line per item.
      if (word.quoted && !inQuotes && this.take(/,\s*/y)) word.text += "\n";
    }
    return word;
  }
}
