import { type Command, type CommandGroup, flagsOf } from "./command.ts";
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
  showColumns(
    screen,
    flags.map(([name, { value, repeats, help }]) => [
      `--${name}${value ? ` ${value}` : ""}${repeats ? "..." : ""}`,
      help,
    ]),
  );
  showExample(screen, command.example);
}

/** The help of all commands, or of those whose name starts with a prefix such as `rule `. */
export function showOverview(screen: Screen, groups: readonly CommandGroup[], prefix = ""): void {
  const isShown = ({ name }: Command): boolean => name.startsWith(prefix);
  const shown = groups.flatMap(({ commands }) => commands).filter(isShown);
  const width = Math.max(...shown.map(({ name }) => name.length));
  screen.say("bee gives coding agents your rules, and checks that they are followed.");
  screen.gap();
  screen.say("Usage: bee <command> [flags]");
  for (const { title, commands } of groups.filter(({ commands }) => commands.some(isShown))) {
    screen.gap();
    screen.say(`${title}:`, "bold");
    showColumns(
      screen,
      commands.filter(isShown).map(({ name, summary }) => [name.padEnd(width), summary]),
    );
  }
  screen.gap();
  screen.say("For a command's flags: bee <command> --help");
  showExample(screen, shown[0].example);
}

function showColumns(screen: Screen, rows: [string, string][]): void {
  const width = Math.max(...rows.map(([name]) => name.length));
  for (const [name, help] of rows) {
    wrap(help, (screen.columns ?? 80) - width - 4).forEach((line, index) =>
      screen.line(`  ${(index === 0 ? name : "").padEnd(width)}  ${line}`)
    );
  }
}

function showExample(screen: Screen, command: string): void {
  screen.gap();
  screen.say("Example:");
  screen.line(`  ${command}`, "cyan");
}
