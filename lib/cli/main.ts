import manifest from "../../deno.json" with { type: "json" };
import { asBeeError, BeeError } from "../base/errors.ts";
import { nearest } from "../base/nearest.ts";
import { escapeControls, safeJson } from "../base/text.ts";
import { writeAll } from "../store/files.ts";
import { openWorkspace } from "../store/workspace.ts";
import { Args } from "./args.ts";
import type { Command, Result } from "./command.ts";
import { COMMANDS } from "./commands.ts";
import { showHelp, showOverview } from "./help.ts";
import { Screen } from "./screen.ts";

/** Runs one command line, prints its result or its error, and gives the exit code. */
export async function main(words: readonly string[]): Promise<number> {
  const flags = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
  const json = flags.includes("--json");
  try {
    const { data, show, failed } = await dispatch(
      words,
      flags.some((word, at) => word === "--help" || (word === "-h" && flags[at - 1] !== "--text")),
    );
    const screen = Screen.forStdout();
    if (!json) {
      show(screen);
      const { warnings = [] } = data as { warnings?: string[] };
      for (const warning of warnings) screen.say(warning, "yellow");
    }
    print(json ? `${safeJson({ schema: 1, ...data })}\n` : screen.toString());
    return failed ? 1 : 0;
  } catch (thrown) {
    const { code, message } = asBeeError(thrown);
    try {
      const line = `bee: ${escapeControls(message, "\n")}\n`;
      if (json) print(`${safeJson({ schema: 1, error: { code, message } })}\n`);
      else writeAll(Deno.stderr, new TextEncoder().encode(line));
    } catch {
      // The exit code is all that is left.
    }
    return code === "usage" || code === "bad_glob" ? 2 : 1;
  }
}

function dispatch(given: readonly string[], help: boolean): Result | Promise<Result> {
  if (given[0] === "help") return dispatch(given.slice(1), true);
  if (given[0] === "--json" && given.length > 1 && given[1] !== "--json") {
    const end = given.includes("--") ? given.indexOf("--") : given.length;
    return dispatch([...given.slice(1, end), "--json", ...given.slice(end)], help);
  }
  if (given[0] === "--version") {
    const extra = given.slice(1).find((word) => word !== "--json");
    if (extra && !help) throw new BeeError("usage", `--version takes no '${extra}'.`);
    const { version } = manifest;
    return { data: { version }, show: (screen) => screen.say(`bee ${version}`) };
  }
  const words = given[0] === "hook" && given[1] === "rule" ? given.slice(1) : given;
  const command = COMMANDS.find(({ name }) =>
    name.split(" ").every((word, at) => word === words[at])
  );
  if (!command) return noCommand(words, help);
  if (help) return helpResult((screen) => showHelp(screen, command));
  return command.run(
    new Args(command, words.slice(command.name.split(" ").length)),
    openWorkspace(),
  );
}

function noCommand([first, second]: readonly string[], help: boolean): Result {
  const group = COMMANDS.filter(({ name }) => name.startsWith(`${first} `));
  const word = group.length > 0 ? second : first;
  if (first === undefined || (help && (word === undefined || word[0] === "-"))) {
    return helpResult((screen) => showOverview(screen, group.length > 0 ? group : COMMANDS));
  }
  const known = (commands: readonly Command[], at: number): string[] => [
    ...new Set(commands.map(({ name }) => name.split(" ")[at])),
  ];
  if (group.length === 0) {
    const flag = first[0] === "-";
    const guess = nearest(
      first,
      flag ? ["--help", "--version"] : [...known(COMMANDS, 0), "--version"],
    );
    const message = `Unknown ${flag ? "flag" : "command"} '${first}'. Did you mean: bee ${guess}`;
    throw new BeeError("usage", message);
  }
  const verbs = [...known(group, 1), ...first === "hook" ? ["rule"] : []];
  throw new BeeError(
    "usage",
    word === undefined || word[0] === "-"
      ? `${first} needs one of: ${verbs.join(", ")}.\nSee: bee ${first} --help`
      : `Unknown command '${first} ${word}'. Did you mean: bee ${first} ${nearest(word, verbs)}`,
  );
}

function helpResult(show: Result["show"]): Result {
  const plain = new Screen();
  show(plain);
  return { data: { help: plain.toString() }, show };
}

/** A closed pipe means that the reader has all it wants. */
function print(text: string): void {
  try {
    writeAll(Deno.stdout, new TextEncoder().encode(text));
  } catch (error) {
    if (!(error instanceof Deno.errors.BrokenPipe)) throw error;
  }
}
