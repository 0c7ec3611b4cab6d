// The files that a text mentions, and those that a shell line prints.
import { isAscii } from "../../util/text.ts";
import { baseName, programName } from "./arguments.ts";
import type { CommandRun } from "./read.ts";
import { type ParsedCommand, plainWord, type Word } from "./syntax.ts";
import { shellScript, unwrap } from "./wrappers.ts";

const MAX_NAMES = 200;
const MAX_LENGTH = 512;
/** Only this many characters are read at each end of a long text, since the commands are there. */
const MAX_SIDE = 256 * 1024;

// Brackets end a name, except around a part of a path, as in `app/(shop)/[id].tsx`.
const WORD =
  /(?:\b[A-Za-z]:(?=[\\/]))?(?:\\ |[^\s"'`,;|&<>=:(){}[\]*?!#«»\u2013-\u2026\u3001-\u3011\uff01-\uff1f]|(?<=\/)(?:\([\w.-]{1,64}\)|\[\[?[\w.-]{1,64}\]\]?))+/g;
// The closing quote is not consumed, so that an apostrophe cannot shift the pairing.
const QUOTED = /(["'`])([^\s"'`][^\n"'`;|<>=]{0,255})(?=\1)/g;
const EXTENSION = /[^\\/.]\.(?=\d*[a-z])[a-z\d]{1,12}$/i;
const COMMON_EXTENSION =
  /\.([cm]?[jt]sx?|json|mdx?|py|go|rs|rb|java|kt|swift|php|cs|[ch](pp)?|vue|html|s?css|sql|sh|ya?ml|toml|xml|txt)$/;
const BARE_NAME =
  /^(\.[a-z][\w.-]+|[A-Z][a-z]+file|[mj](ake|ust)file|gradlew|README|LICEN[CS]E|CHANGELOG|CODEOWNERS|NOTICE|VERSION|BUILD|WORKSPACE)$/;
/** Every file name contains one of these. Most prompts do not, and then the other patterns are never compiled. */
const NAME_HINT = /\.\w|[\\/]|file|gradlew|[A-Z]{5}/;

/** Programs that list or describe files without showing or changing their content. */
const LISTING =
  /^(ls|dir|tree|find|fd|stat|wc|du|file|test|\[\[?|realpath|readlink|get-childitem|gci|get-item|test-path)$/i;

/** Picks commands by their program, behind any wrappers, and its arguments. */
export type CommandTest = (program: string, args: string[]) => boolean;

/** Whether a command only lists files. */
export const isListing: CommandTest = (program, args) => {
  if (program === "git") {
    return /^((-[cC] \S+|--\S+) )*(status|ls-files|ls-tree)( |$)/.test(args.join(" "));
  }
  if (program === "rg") return args.includes("--files");
  return LISTING.test(program) &&
    !(/^(find|fd)$/.test(program) && args.some((arg) => /^--?(exec|ok|x$|X$)/.test(arg)));
};

/** The `namedPaths` of a shell line, except those that appear only in commands that pass `test`. */
export function namedPathsExcept(
  line: string,
  runs: readonly CommandRun[],
  test: CommandTest,
): string[] {
  const names = namedPaths(line);
  if (names.length === 0) return names;
  const { picked = [], others = [] } = Object.groupBy(runs, ({ command }) => {
    const [first, ...args] = unwrap(command.words.map(plainWord)).at(-1) ?? [];
    const program = programName(first?.text ?? "");
    // Skip a nested shell: the commands in its script are already listed in `runs`.
    if (shellScript(program, args)) return "shells";
    return test(program, args.map(({ text }) => text)) ? "picked" : "others";
  });
  if (picked.length === 0) return names;
  const [inPicked, elsewhere] = [namesIn(picked), namesIn(others)];
  return names.filter((name) => !inPicked.has(name) || elsewhere.has(name));
}

/** The names in the words of some commands, and in their input: a file or a here-document. */
function namesIn(runs: readonly CommandRun[]): Set<string> {
  const inputs = [...new Set(runs.map(({ written }) => written))]
    .map((written) => /<[^]*/.exec(written)?.[0] ?? "");
  const words = [...new Set(runs.map(({ command }) => command))].flatMap(({ words }) => words);
  return new Set(namedPaths([...words, ...inputs].join("\n")));
}

/**
 * The distinct words of any text that could be paths of files, as written, the likeliest first. A
 * word with no dot or slash counts only if it is a well-known name, such as `Makefile`.
 */
export function namedPaths(whole: string): string[] {
  const text = whole.length > 2 * MAX_SIDE
    ? `${whole.slice(0, MAX_SIDE)}\n${whole.slice(-MAX_SIDE)}`
    : whole;
  if (!NAME_HINT.test(text)) return [];
  const ranks = Array.from({ length: 4 }, () => new Set<string>());
  const add = (name: string, least = 0): void => {
    const rank = rankOf(name);
    const names = rank === undefined ? undefined : ranks[Math.max(rank, least)];
    if (names && names.size < MAX_NAMES) names.add(name);
  };
  for (const { 0: word, index } of text.matchAll(WORD)) {
    const [before, after] = [text[index - 1], text[index + word.length]];
    const isCall = after === "(" && !/[\\/]/.test(word) && !COMMON_EXTENSION.test(word);
    const isWildcardEnd = before === "*" && /^[./]/.test(word);
    const isAddress = before === ":" && word.startsWith("//");
    if (word.length > MAX_LENGTH || isCall || isWildcardEnd || isAddress) continue;
    // After `${ROOT}` or `$(pwd)`, a slash does not start at the root.
    const name = trimmed(before === "}" || before === ")" ? word.replace(/^\//, "") : word);
    const bare = name.replace(/^(@|\$\w+[\\/])/, "");
    add(bare);
    for (const other of otherInterpretations(name)) if (other !== bare) add(trimmed(other), 2);
  }
  for (const [, , name] of text.matchAll(QUOTED)) {
    if (name.includes(" ") && EXTENSION.test(name)) add(name, 1);
  }
  return [...new Set(ranks.flatMap((names) => [...names]))].slice(0, MAX_NAMES);
}

function trimmed(word: string): string {
  let end = word.length;
  while (end > 0 && ".\\".includes(word[end - 1])) end--;
  return word.slice(0, end).replaceAll("\\ ", " ");
}

function otherInterpretations(name: string): string[] {
  // A folder such as `@types`.
  if (name[0] === "@") return [name];
  // The header of a diff.
  if (/^[ab]\//.test(name)) return [name.slice(2)];
  // A string in a script, with its escapes.
  if (name.includes("/") && /\\[nt]/.test(name)) return name.split(/\\[nt]/);
  // A language that is written without spaces between words.
  return isAscii(name) ? [] : name.match(/(?<![ -~])\w[\w./-]*/g) ?? [];
}

/**
 * Ranks how likely a word is to be a file name, from 0 (most) to 3. Undefined if it is unlikely.
 */
function rankOf(name: string): number | undefined {
  if (/^-|\/$|^\/dev\/|^[\d./]*$/.test(name)) return undefined;
  const last = baseName(name);
  const isLikely = BARE_NAME.test(last) || (COMMON_EXTENSION.test(last) && EXTENSION.test(last));
  if (last === name) return isLikely ? 1 : EXTENSION.test(last) && last.length > 3 ? 3 : undefined;
  return isLikely || EXTENSION.test(last) ? 0 : name.includes("/") ? 2 : undefined;
}

const MAX_COMMANDS = 200;
/** Matches the part of a print command before its file operand. */
const PRINT_COMMAND =
  /^(cat( -n| --number)?|nl|(head|tail)( (-|-n ?|--lines[= ])\d+)?|sed( -E)? (-ne?|--quiet) \d+(,\d+)?p)$/;
/** Matches the part of a search command before its pattern and file operands. */
const SEARCH_COMMAND =
  /^([ef]?grep|rg)( (-[inwxEFHhPSNs]+|-[ABC] ?\d+|--(color=\w+|line-number|ignore-case|context=\d+)))*$/;
const PRINTERS = ["cat", "nl", "head", "tail", "sed", "grep", "egrep", "fgrep", "rg"];
const FILLERS = ["echo", "printf", "true"];

/**
 * The files of a line that only prints single files, or searches one. Claude Code treats exactly these
 * lines as reads, and loads the files' rules after them.
 */
export function filesPrintedBy(line: string, script: readonly ParsedCommand[]): Word[] {
  if (!script.some(({ words }) => PRINTERS.includes(words[0]?.text))) return [];
  // Pipe and redirection characters disqualify the line even inside quotes.
  if (/[|<>]/.test(line) || script.length > MAX_COMMANDS) return [];
  const commands = script.map(({ words }) => words);
  const before = (words: Word[], last: number): string =>
    words.slice(0, -last).map(({ text }) => text).join(" ");
  const shown = commands.filter(([program]) => !FILLERS.includes(program?.text));
  const isPlain = shown.every((words) => PRINT_COMMAND.test(before(words, 1))) ||
    (commands.length === 1 && SEARCH_COMMAND.test(before(commands[0], 2)) &&
      commands[0].at(-2)!.text[0] !== "-");
  const files = isPlain ? shown.map((words) => words.at(-1)!) : [];
  return files.some(({ dynamic, text }) => dynamic || text[0] === "-") ? [] : files;
}
