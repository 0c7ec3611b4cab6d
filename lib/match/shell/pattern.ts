import { cached } from "../../util/cached.ts";
import { BeeError } from "../../util/errors.ts";
import { type Arguments, baseName, programName, readArguments } from "./arguments.ts";
import { type Glob, parseGlobs, type Refuse } from "./pattern_syntax.ts";
import type { SimpleCommand } from "./read.ts";
import { OFTEN_BEHIND_RUNNER, withoutRunners } from "./runners.ts";
import { plainWord, type Word } from "./syntax.ts";

/** How to read a command pattern. */
export interface PatternOptions {
  /** The word `...` stands for any operands, or at the start for any runner. Else it is literal. */
  ellipsis?: boolean;
}

/** One brace-free reading of a pattern. */
interface Reading {
  text: string;
  /** It starts with `...`. */
  behindRunner: boolean;
  program: Glob;
  options: Glob[];
  /** The operands before the first `...`. */
  operands: Glob[];
  /** The operands after each `...`. */
  later: Glob[][];
}

const MAX_LENGTH = 512;
/** The operands after a `...` are tried at each place, so both their number and the places are limited. */
const MAX_LATER_OPERANDS = 8;
const MAX_SEARCHED = 10_000;
const RUN_IS_OPTIONAL = ["npm", "pnpm", "yarn", "bun", "mise"];

const literalReadings = new Map<string, Reading[]>();
const ellipsisReadings = new Map<string, Reading[]>();
const commandArguments = new WeakMap<SimpleCommand, Arguments>();

/** Throws a `BeeError` if the pattern is malformed, or could not match as it seems to. */
export function validateCommandPattern(pattern: string, options?: PatternOptions): void {
  readingsOf(pattern, options?.ellipsis);
}

/** Whether a valid `--command` pattern matches one simple command. */
export function matchesCommand(
  pattern: string,
  command: SimpleCommand,
  options?: PatternOptions,
): boolean {
  if (!options?.ellipsis || !pattern.includes("...")) {
    return mayName(pattern, command) &&
      readingsOf(pattern).some((reading) => matches(reading, command, hasOperands));
  }
  return readingsOf(pattern, true).some((reading) =>
    (reading.behindRunner ? withoutRunners(command) : [command])
      .some((one) => matches(reading, one, hasOperands))
  );
}

/**
 * The same for `--needs-run` and `--before`, where another spelling of a task must count: also behind
 * a runner, with or without a package manager's `run`, and wherever a target of `make` stands.
 */
export function matchesTask(pattern: string, command: SimpleCommand): boolean {
  return withoutRunners(command).some((one) =>
    (pattern.startsWith("...") || mayName(pattern, one)) &&
    readingsOf(pattern, true).some((reading) => matches(reading, one, namesTask))
  );
}

/** A task's pattern with its braces expanded and without a leading `...`, as commands to show. */
export function spellingsOf(pattern: string): string[] {
  return readingsOf(pattern, true).map(({ text }) => text);
}

/** Whether a pattern has the word `...`, neither quoted nor escaped. A malformed one has not. */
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

type OperandTest = (wanted: Reading, given: Word[], program: string) => boolean;

function hasOperands({ operands, later }: Reading, given: Word[]): boolean {
  if (!standsAt(operands, given, 0)) return false;
  let at = operands.length;
  // Each run of operands takes its first place, and is never tried again.
  for (const wanted of later) {
    while (!standsAt(wanted, given, at)) {
      if (++at >= Math.min(given.length, MAX_SEARCHED)) return false;
    }
    at += wanted.length;
  }
  return true;
}

function standsAt(wanted: Glob[], given: Word[], start: number): boolean {
  return start + wanted.length <= given.length &&
    wanted.every(({ test }, at) => test(given[start + at].text));
}

function namesTask(wanted: Reading, given: Word[], program: string): boolean {
  const { operands, later } = wanted;
  if (program === "make") {
    return operands.concat(...later).every(({ test }) => given.some(({ text }) => test(text)));
  }
  if (hasOperands(wanted, given)) return true;
  const task = <T extends { text: string }>(words: T[]): T[] =>
    words.length > 1 && words[0].text === "run" ? words.slice(1) : words;
  return RUN_IS_OPTIONAL.includes(program) &&
    hasOperands({ ...wanted, operands: task(operands) }, task(given));
}

/** Most patterns plainly name another program, and are spared their parsing. */
function mayName(pattern: string, { words: [first = ""] }: SimpleCommand): boolean {
  const plain = /^[\w.-]+(?= |$)/.exec(pattern)?.[0];
  return !plain || plain === baseName(first) || plain === programName(first);
}

function matches(reading: Reading, command: SimpleCommand, operandTest: OperandTest): boolean {
  const [first = ""] = command.words;
  const name = programName(first);
  if (!reading.program.test(name) && !reading.program.test(baseName(first))) return false;
  const args = cached(
    commandArguments,
    command,
    () => readArguments(name, command.words.slice(1).map(plainWord)),
  );
  const hasOption = ({ test }: Glob): boolean =>
    args.options.some(({ text, names }) => test(text) || names.some(test));
  return operandTest(reading, args.operands, name) && reading.options.every(hasOption);
}

function readingsOf(pattern: string, ellipsis = false): Reading[] {
  return cached(
    ellipsis ? ellipsisReadings : literalReadings,
    pattern,
    () => globsOf(pattern).map((globs) => toReading(globs, ellipsis, refusing(pattern))),
  );
}

function globsOf(pattern: string): Glob[][] {
  if (pattern.length > MAX_LENGTH) {
    throw new BeeError("usage", `A command pattern may have ${MAX_LENGTH} characters; shorten it.`);
  }
  return parseGlobs(pattern, refusing(pattern));
}

function refusing(pattern: string): Refuse {
  return (cause) => {
    throw new BeeError("usage", `The command pattern '${pattern}' ${cause}.`);
  };
}

function toReading(all: Glob[], ellipsis: boolean, refuse: Refuse): Reading {
  const start = ellipsis ? all.findIndex(({ isEllipsis }) => !isEllipsis) : 0;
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
  const passedOver = args.options.find(({ value }) => value && words.includes(value));
  if (passedOver) {
    const { text, value } = passedOver;
    refuse(
      `gives ${text} a value, which is passed over, but without '${value!.text}' it would ` +
        `match every value. To allow only some values, keep ${text} alone and name them in ` +
        "--unless REGEX",
    );
  }
  const options: Glob[] = [];
  const runs: Glob[][] = [[]];
  globs.forEach((glob, at) => {
    if (!args.operands.includes(words[at])) options.push(glob);
    else if (ellipsis && glob.isEllipsis) runs.push([]);
    else runs.at(-1)!.push(glob);
  });
  const [operands, ...later] = runs;
  if (later.flat().length > MAX_LATER_OPERANDS) {
    refuse(`has over ${MAX_LATER_OPERANDS} operands after ...: use fewer`);
  }
  return {
    text: [program, ...globs].map(({ text }) => text.includes(" ") ? `'${text}'` : text).join(" "),
    behindRunner: start > 0,
    program,
    options,
    operands,
    later,
  };
}
