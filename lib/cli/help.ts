import { flagsOf } from "./args.ts";
import type { Command } from "./command.ts";
import type { Screen } from "./screen.ts";
import { wrap } from "./width.ts";

/** The help of one command. */
export function showHelp(screen: Screen, command: Command): void {
  const flags = Object.entries(flagsOf(command));
  screen.say(`${command.summary}.`);
  screen.gap();
  screen.say(
    `Usage: ${["bee", command.name, command.operands?.[0], "[flags]"].filter(Boolean).join(" ")}`,
  );
  screen.gap();
  columns(
    screen,
    flags.map(([name, { value, repeats, help }]) => [
      `--${name}${value ? ` ${value}` : ""}${repeats ? "..." : ""}`,
      help,
    ]),
  );
  example(screen, command.example);
}

/** The help of several commands: all of them, or a group such as `rule`. */
export function showOverview(screen: Screen, commands: readonly Command[]): void {
  screen.say("bee delivers rules and notes to coding agents, and records what it withheld.");
  screen.gap();
  screen.say("Usage: bee <command> [flags]");
  screen.gap();
  columns(screen, commands.map(({ name, summary }) => [name, summary]));
  screen.gap();
  screen.say('Every command has --help. "bee hook rule" is the same as "bee rule".');
  example(screen, commands[0].example);
}

function columns(screen: Screen, rows: [string, string][]): void {
  const width = Math.max(...rows.map(([name]) => name.length));
  for (const [name, help] of rows) {
    wrap(help, (screen.columns ?? 80) - width - 4).forEach((line, index) =>
      screen.line(`  ${(index === 0 ? name : "").padEnd(width)}  ${line}`)
    );
  }
}

function example(screen: Screen, command: string): void {
  screen.gap();
  screen.say("Example:");
  screen.line(`  ${command}`, "cyan");
}
