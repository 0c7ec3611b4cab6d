import { cached } from "../../util/cached.ts";
import { BeeError } from "../../util/errors.ts";
import { type Arguments, baseName, programName, readArguments } from "./arguments.ts";
import { type Glob, parseGlobs, type Refuse } from "./pattern_syntax.ts";
import { MAX_OPERANDS, type SimpleCommand } from "./read.ts";
import { OFTEN_BEHIND_RUNNER, unwrapRunners } from "./runners.ts";
import { plainWord, type Word } from "./syntax.ts";

/** One alternative of a pattern, after its braces are expanded. */
export interface Alternative {
  /** The pattern starts with `...`, so it also matches behind a runner such as `npx`. */
  behindRunner: boolean;
  program: Glob;
  options: Glob[];
  /** The operands before the first `...`. */
  operands: Glob[];
  /** The operands after each `...`. */
  later: Glob[][];
}

const MAX_LENGTH = 512;
/** The operands after a `...` are tried at each position, so their number is limited. */
const MAX_LATER_OPERANDS = 8;
/** For these programs, `-rf` in a pattern is the options `-r` and `-f`. For `find`, `-name` is one option. */
const BUNDLES_OPTIONS = ["cp", "docker", "git", "rm"];
const MESSAGE_OPTION = /^(git commit (-m|--message|--trailer)|gh pr (-t|-b|--title|--body))$/;

const PLAIN_START = /^(\.\.\. )?(\w[\w.-]*)\*?(?: (\w[\w.:-]*))?(?= |$)/;

const alternatives = new Map<string, Alternative[]>();
const commandWords = new WeakMap<SimpleCommand, Word[]>();
const commandArguments = new WeakMap<Word[], Arguments>();

/** Throws a `BeeError` if the pattern is malformed, or could not match as it seems to. */
export function validateCommandPattern(pattern: string): void {
  alternativesOf(pattern);
}

/**
 * Whether a valid `--command` pattern matches one simple command. Asking for help never matches, nor
 * does a command that `allows` accepts.
 */
export function matchesCommand(
  pattern: string,
  command: SimpleCommand,
  allows?: (words: Word[]) => boolean,
): boolean {
  if (namesOtherCommand(pattern, command.words)) return false;
  const words = cached(commandWords, command, () => command.words.map((text) => plainWord(text)));
  return alternativesOf(pattern).some((wanted) =>
    (wanted.behindRunner ? unwrapRunners(words) : [words]).some((layer) => {
      if (!hasProgram(wanted, layer[0]?.text ?? "")) return false;
      const args = argumentsOf(layer);
      return hasOperands(wanted, args.operands) && hasOptions(wanted, args) &&
        !asksForHelp(wanted, layer) && !allows?.(layer);
    })
  );
}

/** Whether a command has `--help`, or ends in `--version`, and the pattern does not name that option. */
function asksForHelp(wanted: Alternative, words: Word[]): boolean {
  return argumentsOf(words).options.some(({ text }) =>
    (text === "--help" || (text === "--version" && words.at(-1)!.text === text)) &&
    !wanted.options.some((option) => option.text === text)
  );
}

/** Whether a pattern contains an unquoted, unescaped `...`. False for a malformed pattern. */
export function hasEllipsis(pattern: string): boolean {
  if (!pattern.includes("...")) return false;
  try {
    return globsOf(pattern).some((globs) => globs.some(({ isEllipsis }) => isEllipsis));
  } catch (error) {
    if (error instanceof BeeError) return false;
    throw error;
  }
}

/** Whether a valid pattern lacks a leading `...`, though a runner usually starts its program. */
export function isOftenBehindRunner(pattern: string): boolean {
  const programs = OFTEN_BEHIND_RUNNER.split(" ");
  return globsOf(pattern).some(([program]) => programs.includes(program?.text));
}

/** The options and operands of a command. */
export function argumentsOf(words: Word[]): Arguments {
  return cached(
    commandArguments,
    words,
    () => readArguments(programName(words[0]?.text ?? ""), words.slice(1)),
  );
}

/** Whether the first word of a command names the pattern's program. */
export function hasProgram({ program }: Alternative, word: string): boolean {
  return program.test(programName(word)) || program.test(baseName(word));
}

/** Whether a command has all the pattern's options. */
export function hasOptions({ program, options }: Alternative, given: Arguments): boolean {
  const has = (test: Glob["test"]): boolean =>
    given.options.some(({ text, names }) => test(text) || names.some(test));
  return options.every(({ text, test }) =>
    has(test) ||
    (BUNDLES_OPTIONS.includes(program.text) && /^-[a-z]{2,}$/i.test(text) &&
      [...text.slice(1)].every((letter) => has((name) => name === `-${letter}`)))
  );
}

/** Whether a command's operands start with the pattern's. */
export function hasOperands({ operands, later }: Alternative, given: Word[]): boolean {
  if (!matchesAt(operands, given, 0)) return false;
  let at = operands.length;
  // Each run of operands is matched at its earliest position, without backtracking.
  for (const wanted of later) {
    while (!matchesAt(wanted, given, at)) {
      if (++at >= Math.min(given.length, MAX_OPERANDS)) return false;
    }
    at += wanted.length;
  }
  return true;
}

function matchesAt(wanted: Glob[], given: Word[], start: number): boolean {
  return start + wanted.length <= given.length &&
    wanted.every(({ test }, at) => test(given[start + at].text));
}

/** A fast path: most patterns start with another program or subcommand, and need no parsing. */
function namesOtherCommand(pattern: string, words: readonly string[]): boolean {
  const start = PLAIN_START.exec(pattern);
  if (!start) return false;
  if (start[3] !== undefined && !words.includes(start[3])) return true;
  return start[1] ? !words.some((word) => word.includes(start[2])) : !words[0]?.includes(start[2]);
}

function alternativesOf(pattern: string): Alternative[] {
  return cached(
    alternatives,
    pattern,
    () => globsOf(pattern).map((globs) => toAlternative(globs, patternErrorThrower(pattern))),
  );
}

/** The words of each alternative of a pattern. */
export function globsOf(pattern: string): Glob[][] {
  if (pattern.length > MAX_LENGTH) {
    throw new BeeError("usage", `A command pattern may have ${MAX_LENGTH} characters; shorten it.`);
  }
  return parseGlobs(pattern, patternErrorThrower(pattern));
}

/** Makes the function that reports what is wrong with a pattern. */
export function patternErrorThrower(pattern: string): Refuse {
  return (cause) => {
    throw new BeeError("usage", `The command pattern '${pattern}' ${cause}.`);
  };
}

/** Sorts the words of one alternative into program, options and operands. */
export function toAlternative(all: Glob[], refuse: Refuse): Alternative {
  const start = all.findIndex(({ isEllipsis }) => !isEllipsis);
  const [program, ...globs] = start < 0 ? [] : all.slice(start);
  if (!program || /^-|^\w+=/.test(program.text)) {
    refuse(
      start !== 0 && all.length > 0
        ? "must have the name of a program after its leading ..."
        : "must start with the name of a program",
    );
  }
  if (program.text.includes("/")) {
    refuse("names its program by a path: write only the part after the last /");
  }
  const words = globs.map(({ text }) => plainWord(text));
  const args = readArguments(program.text, words);
  const withValue = args.options.find(({ value }) => value && words.includes(value));
  if (withValue) {
    const { text, value } = withValue;
    if (MESSAGE_OPTION.test(`${program.text} ${words[0].text} ${withValue.names.at(-1)}`)) {
      refuse(
        "has a message in it, which a command pattern cannot test. To block some messages, " +
          "use --message REGEX. To allow only some, use --needs-message REGEX",
      );
    }
    refuse(
      `gives ${text} a value, but bee ignores that option's value, and without '${value!.text}' ` +
        `it would match every value. To allow only some values, keep ${text} alone and name them in ` +
        "--unless REGEX",
    );
  }
  const options: Glob[] = [];
  const runs: Glob[][] = [[]];
  globs.forEach((glob, at) => {
    if (!args.operands.includes(words[at])) options.push(glob);
    else if (glob.isEllipsis) runs.push([]);
    else runs.at(-1)!.push(glob);
  });
  const [operands, ...later] = runs;
  if (later.flat().length > MAX_LATER_OPERANDS) {
    refuse(`has over ${MAX_LATER_OPERANDS} operands after ...: use fewer`);
  }
  return { behindRunner: start > 0, program, options, operands, later };
}
