import { Args, type Result } from "../cli/command.ts";
import { flagNamed } from "../cli/flags.ts";
import { showHelp, showOverview } from "../cli/help.ts";
import { withProgress } from "../cli/progress.ts";
import { errorText, escapeCiCommands, Screen } from "../cli/screen.ts";
import { openWorkspace } from "../project/workspace.ts";
import { tidyRepository } from "../store/atomic.ts";
import { asBeeError, BeeError } from "../util/errors.ts";
import { writeAll } from "../util/files.ts";
import { host } from "../util/host.ts";
import { nearest } from "../util/nearest.ts";
import { safeJson } from "../util/text.ts";
import { COMMANDS, GROUPS } from "./table.ts";
import manifest from "../../deno.json" with { type: "json" };

/** Progress is shown only once a command has run for this long. */
const QUIET_MS = 1000;

/** Runs one command line, prints its result or its error, and returns the exit code. */
export async function main(words: readonly string[]): Promise<number> {
  const flags = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
  const json = flags.includes("--json");
  try {
    const { data, show, failed } = await dispatch(words, asksForHelp(flags));
    const screen = Screen.forStdout();
    if (!json) {
      show(screen);
      const { warnings = [] } = data as { warnings?: string[] };
      for (const warning of warnings) screen.say(warning, "yellow");
    }
    print(json ? jsonLine(data) : screen.toString());
    return failed ? 1 : 0;
  } catch (thrown) {
    const { code, message } = asBeeError(thrown);
    try {
      if (json) print(jsonLine({ error: { code, message } }));
      else writeAll(host().stderr, new TextEncoder().encode(`${errorText(message)}\n`));
    } catch {
      // The error cannot be printed, so only the exit code reports it.
    }
    return code === "usage" || code === "bad_glob" ? 2 : 1;
  }
}

function jsonLine(data: object): string {
  return `${escapeCiCommands(safeJson({ schema: 1, ...data }))}\n`;
}

/** After a flag that takes a value, `-h` is that value. */
function asksForHelp(words: readonly string[]): boolean {
  return words.some((word, at) =>
    word === "--help" ||
    (word === "-h" && !COMMANDS.some(({ flags = {} }) => flagNamed(flags, words[at - 1])?.value))
  );
}

async function dispatch(given: readonly string[], help: boolean): Promise<Result> {
  if (given[0] === "help") return dispatch(given.slice(1), true);
  if (given[0] === "--json" && given.length > 1 && given[1] !== "--json") {
    const end = given.includes("--") ? given.indexOf("--") : given.length;
    return dispatch([...given.slice(1, end), "--json", ...given.slice(end)], help);
  }
  if (!help && given.every((word) => word === "--json") && openWorkspace().project.kind === "git") {
    return dispatch(["status", ...given], help);
  }
  if (given[0] === "--version") {
    const extra = given.slice(1).find((word) => word !== "--json");
    if (extra && !help) {
      throw new BeeError("usage", `Unexpected argument '${extra}' after --version.`);
    }
    const { version } = manifest;
    return { data: { version }, show: (screen) => screen.say(`bee ${version}`) };
  }
  const words = given[0] === "hook" && given[1] === "rule" ? given.slice(1) : given;
  const command = COMMANDS.find(({ name }) =>
    name.split(" ").every((word, at) => word === words[at])
  );
  if (!command) return helpOrUsageError(words, help);
  if (help) return helpResult((screen) => showHelp(screen, command));
  const args = new Args(command, words.slice(command.name.split(" ").length));
  const workspace = openWorkspace();
  if (!command.writesNothing && !words.includes("--dry-run")) await tidyRepository(workspace);
  return await withProgress(
    (onProgress) => command.run(args, { ...workspace, onProgress }),
    QUIET_MS,
  );
}

function helpOrUsageError([first, second]: readonly string[], help: boolean): Result {
  const group = COMMANDS.filter(({ name }) => name.startsWith(`${first} `));
  const word = group.length > 0 ? second : first;
  if (first === undefined || (help && (word === undefined || word[0] === "-"))) {
    return helpResult((screen) =>
      showOverview(screen, GROUPS, group.length > 0 ? `${first} ` : "")
    );
  }
  throw new BeeError(
    "usage",
    group.length > 0 ? unknownSubcommand(first, word) : unknownCommand(first),
  );
}

function unknownCommand(word: string): string {
  const isFlag = word[0] === "-";
  const paths = COMMANDS.map(({ name }) => name.split(" "));
  const owners = paths.filter(([, verb]) => verb === word);
  const meant = owners.length > 0
    ? owners.map((path) => path.join(" ")).join(", or bee ")
    : nearest(word, isFlag ? ["--help", "--version"] : paths.map(([first]) => first)) ??
      nearest(`--${word.replace(/^-+/, "")}`, ["--help", "--version"]);
  const hint = meant ? `Did you mean: bee ${meant}` : "See: bee --help";
  return `Unknown ${isFlag ? "flag" : "command"} '${word}'. ${hint}`;
}

function unknownSubcommand(group: string, word: string | undefined): string {
  const verbs = COMMANDS.map(({ name }) => name.split(" "))
    .filter(([first]) => first === group).map(([, verb]) => verb);
  if (group === "hook") verbs.push("rule");
  const choices = `${group} needs one of: ${verbs.join(", ")}.\nSee: bee ${group} --help`;
  if (word === undefined || word[0] === "-") return choices;
  const meant = nearest(word, verbs);
  const hint = meant ? `Did you mean: bee ${group} ${meant}` : choices;
  return `Unknown command '${group} ${word}'. ${hint}`;
}

function helpResult(show: Result["show"]): Result {
  const plain = new Screen();
  show(plain);
  return { data: { help: plain.toString() }, show };
}

/** A closed pipe means that the reader has all it wants. */
function print(text: string): void {
  try {
    writeAll(host().stdout, new TextEncoder().encode(text));
  } catch (error) {
    if (!(error instanceof Deno.errors.BrokenPipe)) throw error;
  }
}
