import { env } from "../project/workspace.ts";
import { host } from "../util/host.ts";
import { escapeControls } from "../util/text.ts";
import { boxTable, type Table } from "./table.ts";
import { wrap } from "./width.ts";

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;
type Style = keyof typeof STYLES;

/** Collects a command's output. All text is escaped here, so none can act on a terminal or in CI. */
export class Screen {
  readonly #lines: string[] = [];

  /** @param columns The terminal's width; undefined in a pipe. */
  constructor(readonly columns?: number, readonly colour: boolean = false) {}

  /** A screen with the width and colour support of stdout. */
  static forStdout(): Screen {
    if (!host().stdout.isTerminal()) return new Screen();
    let columns = 0;
    try {
      columns = Deno.consoleSize().columns;
    } catch {
      // Some terminals do not report their size.
    }
    return new Screen(
      columns || Number(env("COLUMNS")) || 80,
      !env("NO_COLOR") && env("TERM") !== "dumb",
    );
  }

  /** A paragraph, wrapped on a terminal. Leading spaces indent all of it. */
  say(text = "", style?: Style): void {
    const body = escapeControls(text.trimStart());
    const indent = " ".repeat(Math.min(text.length - text.trimStart().length, 24));
    const lines = this.columns ? wrap(body, this.columns - indent.length) : [body];
    for (const line of lines) this.#lines.push(indent + this.#paint(escapeCiCommands(line), style));
  }

  /** An item of a list, wrapped under its own text. */
  item(text: string, style?: Style): void {
    const first = this.#lines.length;
    this.say(`  ${text}`, style);
    this.#lines[first] = `-${this.#lines[first].slice(1)}`;
  }

  /** A line that is never wrapped, such as a command to copy. */
  line(text: string, style?: Style): void {
    this.#lines.push(this.#paint(escapeCiCommands(escapeControls(text, "\t")), style));
  }

  /** A line that is meant as a command to a CI runner. */
  ciCommand(text: string): void {
    this.#lines.push(escapeControls(text, "\t"));
  }

  /** An empty line, unless there is one already or nothing above it. */
  gap(): void {
    if (this.#lines.at(-1)) this.#lines.push("");
  }

  /** A box table on a terminal, and tab-separated rows in a pipe. */
  table(table: Table): void {
    const rows = table.rows.map((row) =>
      row.map((cell) => typeof cell === "number" ? cell : escapeControls(cell))
    );
    const lines = this.columns
      ? boxTable({ ...table, rows }, this.columns, (text) => this.#paint(text, "bold"))
      : [table.head, ...rows].map((row) => row.join("\t"));
    for (const line of lines) this.#lines.push(escapeCiCommands(line));
  }

  /** All the output collected so far. */
  toString(): string {
    return this.#lines.map((line) => `${line}\n`).join("");
  }

  #paint(text: string, style?: Style): string {
    return style && this.colour && text ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
  }
}

const CI_COMMANDS =
  "error|warning|notice|debug|(?:end)?group|echo|(?:add|remove|set|save|stop)-[a-z]+";
/** GitHub Actions obeys `::error::` at the start of a line, and `##[error]` anywhere. Azure has `##vso[`. */
const CI_COMMAND = new RegExp(
  `:(?<=^\\s*:)(?=:(?:${CI_COMMANDS})(?: |::))|#(?=#\\[(?:${CI_COMMANDS})|#vso\\[)`,
  "gim",
);

/** Escapes text that a CI runner would take for a command. Escaped JSON still parses to the same value. */
export function escapeCiCommands(text: string): string {
  return text.replace(CI_COMMAND, (char) => char === ":" ? "\\u003a" : "\\u0023");
}

/** An error as it is printed. */
export function errorText(message: string): string {
  return escapeCiCommands(`bee: ${escapeControls(message, "\n")}`);
}
