// Reads a command's flags and operands with `parseArgs`, and gives each flag its declared type.
import { parseArgs } from "@std/cli/parse-args";
import { BeeError } from "../util/errors.ts";
import { stat } from "../util/files.ts";
import { nearest } from "../util/nearest.ts";

/** One flag of a command. `--no-x` is a switch of its own, and cannot be given beside `--x`. */
export interface Flag {
  /** The name of its value in the help; a flag without one is a switch. */
  value?: string;
  repeats?: boolean;
  /** The only values that it takes. */
  choices?: readonly string[];
  /** Makes the value an integer with this minimum. */
  least?: number;
  /** The value may look like a flag, as the command pattern `--force` does. */
  dashed?: boolean;
  help: string;
}

/** Flags by name. Declare a shared set `as const satisfies Flags`, which keeps its types. */
export type Flags = Record<string, Flag>;

type FlagValue<F> = F extends { least: number } ? number
  : F extends { choices: readonly (infer Choice)[] } ? Choice
  : string;

/** The parsed value of each flag. */
export type Values<F> = {
  [Name in keyof F]: F[Name] extends { repeats: true } ? FlagValue<F[Name]>[]
    : F[Name] extends { value: string } ? FlagValue<F[Name]> | undefined
    : boolean;
};

/** Reads the words that follow a command's name. Throws a usage error at the first mistake. */
export function readFlags(
  flags: Flags,
  words: readonly string[],
): { values: Record<string, unknown>; operands: string[] } {
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  const options = attachValues(flags, words.slice(0, end));
  const names = Object.keys(flags);
  const valued = names.filter((name) => flags[name].value);
  const parsed = parseArgs([...options, ...words.slice(end)], {
    // Without `_`, an id such as 00123456 would become a number.
    string: ["_", ...valued],
    boolean: names.filter((name) => !flags[name].value),
    collect: valued,
    unknown(word: string) {
      if (word.startsWith("-") && word !== "-") throw unknownFlag(flags, word);
    },
  }) as Record<string, unknown>;
  // A switch takes no value. Reject `--shared=no`, which would otherwise act as `--shared`.
  const misused = options.map(nameBeforeValue).find((name) =>
    name && !flagNamed(flags, name)?.value
  );
  // `parseArgs` reads `--no-path=a` as `--path=a`, and does not report it as unknown.
  if (misused && !flagNamed(flags, misused)) throw unknownFlag(flags, misused);
  if (misused) throw usageError(`${misused} takes no value.`);
  // `parseArgs` returns "" for a missing value, as it does for an empty one.
  const bare = options.find((word) => flagNamed(flags, word)?.value);
  if (bare) throw usageError(`${bare} needs a value: ${bare} ${flagNamed(flags, bare)!.value}`);
  const values = Object.fromEntries(names.map((name) => [
    name,
    flags[name].value ? readValues(name, flags[name], parsed[name] as string[]) : parsed[name],
  ]));
  for (const name of names) {
    if (parsed[`no-${name}`] && [parsed[name]].flat().some(Boolean)) {
      throw usageError(`Use --${name} or --no-${name}, not both.`);
    }
  }
  const operands = parsed._ as string[];
  checkGlobs(flags, options, operands[0]);
  return { values, operands };
}

/** The flag that a word such as `--path` names. */
export function flagNamed(flags: Flags, word = ""): Flag | undefined {
  return word.startsWith("--") && Object.hasOwn(flags, word.slice(2))
    ? flags[word.slice(2)]
    : undefined;
}

/** Rewrites `--name value` as `--name=value`, so that a value may be empty or start with a dash. */
function attachValues(flags: Flags, words: readonly string[]): string[] {
  const attached: string[] = [];
  for (const word of words) {
    const previous = flagNamed(flags, attached.at(-1));
    const isFlag = previous?.dashed ? flagNamed(flags, word) : /^--[\w-]*$/.test(word);
    attached.push(previous?.value && !isFlag ? `${attached.pop()}=${word}` : word);
  }
  return attached;
}

/** The `--name` of `--name=value`. */
function nameBeforeValue(word = ""): string | undefined {
  return word.match(/^--[^=]+(?==)/)?.[0];
}

function readValues(name: string, flag: Flag, given: string[]): unknown {
  if (given.length > 1 && !flag.repeats) throw usageError(`--${name} may be given only once.`);
  const values = given.map((text) => readValue(name, flag, text));
  return flag.repeats ? values : values[0];
}

function readValue(name: string, { choices, least }: Flag, text: string): string | number {
  if (choices && !choices.includes(text)) {
    const all = choices.join(", ");
    const wanted = choices.length > 3 ? `one of ${all}` : all.replace(/, (?!.*,)/, " or ");
    throw usageError(`--${name} must be ${wanted}, not '${text}'.`);
  }
  if (least === undefined) return text;
  if (/^[+-]?\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
  const range = least > -Infinity ? ` of ${least} or more` : "";
  throw usageError(`--${name} takes a whole number${range}, not '${text}'.`);
}

/** A file or a second operand right after a glob most likely means that the shell expanded it. */
function checkGlobs(flags: Flags, words: string[], firstOperand?: string): void {
  words.forEach((word, index) => {
    const name = nameBeforeValue(words[index - 1]);
    if (word.startsWith("-") || flagNamed(flags, name)?.value !== "GLOB") return;
    if (word !== firstOperand || stat(word)) {
      throw usageError(`'${word}' follows ${name}: quote the glob, or the shell expands it.`);
    }
  });
}

function unknownFlag(flags: Flags, word: string): BeeError {
  if (/^-\d|^--[^=]*\s|^-[^-].*\s/s.test(word)) {
    return usageError(`'${word}' starts with a dash. If it is text, put it last, after --.`);
  }
  const [given] = word.split("=");
  const name = given.replace(/^--?/, "");
  const meant = /^(global|shared)$/.test(name) && flags.layer
    ? `layer ${name}`
    : nearest(name, [...Object.keys(flags), "help"]);
  return usageError(`Unknown flag ${given}.${meant ? ` Did you mean --${meant}?` : ""}`);
}

function usageError(message: string): BeeError {
  return new BeeError("usage", message);
}
