// Reads a `<!-- bee: … -->` comment into a check. Its keys are the flags of `rule add`.
import { splitPatterns, WINDOWS_PATH } from "../../match/glob/syntax.ts";
import { compilePatternSync, type Work } from "../../match/regex/engine.ts";
import {
  CHECK_FIELDS,
  CHECK_KEYS,
  type CheckFields,
  type CheckKey,
  hasCheck,
  mapChecks,
  type Mode,
  modeFields,
  REGEX_KEYS,
  watchedCommands,
} from "../../model/checks.ts";
import { MAX_TEXT, readItem } from "../../model/item.ts";
import { type BadCheck, checkSettings, type FileCheck } from "../../model/rule_file.ts";
import { BeeError } from "../../util/errors.ts";
import { shortHash } from "../../util/hash.ts";
import { nearest } from "../../util/nearest.ts";
import { concernsFiles } from "../built_ins.ts";
import { patternMistakes } from "../pattern_mistakes.ts";
import { inPackage } from "./front_matter.ts";
import type { CheckComment } from "./comments.ts";
import { patternCost } from "./inputs.ts";

/** Where a comment is. */
export interface CommentLocation {
  /** The real file that contains the comment, relative to the root. */
  source: string;
  /** The folder that the rule file applies to, "" for the root. */
  folder: string;
  /** The globs that the rule file is for, relative to the root; none if it is for everything. */
  paths: readonly string[];
}

/** Maps each comment key that takes a value to its rule field. */
const FIELDS = new Map<string, "paths" | CheckKey>([
  ["path", "paths"],
  ...CHECK_KEYS.map((key): [string, CheckKey] => [CHECK_FIELDS[key].flag, key]),
]);
const MODES = new Map<string, Mode>([["gate", "gate"], ["no-gate", "remind"], ["deny", "deny"]]);
const KEYS = [...FIELDS.keys(), ...MODES.keys()];
/** The fields that a check's id comes from. Adding an exception keeps the id. */
const ID_KEYS = [...FIELDS.values()].filter((key) => key !== "unless");
const CURLY_QUOTE = /[“”‘’„«»]/;
/**
 * The most check comments that are read from one file. Each may make the hook compile a pattern.
 */
export const MAX_CHECKS = 500;
/**
 * Limits the cost of one rule file's patterns. Above this cost only small checks are read, and
 * above twice this cost none are.
 */
const MAX_WORK = 1_000_000;

/**
 * Parses one file's comments into checks. An invalid comment does not affect the others.
 *
 * @param work The cost of the patterns read so far, in the rule file and the files that it includes.
 */
export function readCheckComments(
  comments: readonly CheckComment[],
  place: CommentLocation,
  work: Work = { cost: 0 },
): { checks: FileCheck[]; badChecks: BadCheck[] } {
  const { source } = place;
  const checks: FileCheck[] = [];
  const badChecks: BadCheck[] = [];
  for (const [index, comment] of comments.slice(0, MAX_CHECKS + 1).entries()) {
    try {
      if (index === MAX_CHECKS) {
        throw badInput(
          `A file may have ${MAX_CHECKS} checks, so the rest were not read: split it.`,
        );
      }
      checks.push(readCheck(comment, place, work));
    } catch (error) {
      if (!(error instanceof BeeError)) throw error;
      badChecks.push({ source, line: comment.line, cause: flagsAsKeys(error.message) });
    }
  }
  return { checks, badChecks };
}

/** Rewrites the flags in a `rule add` message as comment keys. Quoted patterns are left alone. */
function flagsAsKeys(message: string): string {
  return message.replace(
    /(?<= )'.*'(?=[ .])|--([a-z][a-z-]*)(?: (?:GLOB|PATTERN|REGEX))?/g,
    (all, flag) => FIELDS.has(flag) ? `${flag}="…"` : all,
  );
}

function readCheck(
  { body, sentence, ban, line, endLine }: CheckComment,
  place: CommentLocation,
  work: Work,
): FileCheck {
  if (body === undefined) {
    throw badInput("The comment is never closed: end it with -->, before any empty line or <!--.");
  }
  const { values, mode } = readKeys(body);
  if (sentence === "") {
    throw badInput("The comment has no sentence: put it under the rule that it enforces.");
  }
  // Without its lead-in, "Force push to main" would read as a permission.
  const whole = ban ? `${ban}: ${sentence}` : sentence;
  const text = whole.length > MAX_TEXT ? `${whole.slice(0, MAX_TEXT - 1)}…` : whole;
  const { folder, source } = place;
  const fields = {
    ...values,
    ...pathsFromRoot(values, place),
    ...modeFields(mode),
  };
  if (fields.paths.length === 0 && !hasCheck(values)) {
    throw badInput('The comment checks nothing: add a key such as command="npm install".');
  }
  const patterns = [fields.paths, ...CHECK_KEYS.map((key) => fields[key])].flat();
  const isSmall = patterns.length <= 2 && REGEX_KEYS.every((key) => values[key].length === 0);
  const requireBudget = (): void => {
    if (work.cost <= MAX_WORK * (isSmall ? 2 : 1)) return;
    throw badInput(
      "The checks before it have too many patterns, so it was not read: split the file.",
    );
  };
  requireBudget();
  work.cost += patternCost(patterns);
  const rule = readItem("rules", { ...fields, id: "00000000", text }, "project");
  const [mistake] = patternMistakes(rule);
  if (mistake) throw badInput(mistake);
  for (const pattern of REGEX_KEYS.flatMap((key) => rule[key])) {
    requireBudget();
    compilePatternSync(pattern, work);
  }
  const named = ID_KEYS.filter((key) => rule[key].length > 0)
    .map((key) => [key, rule[key].toSorted()]);
  return {
    id: shortHash(JSON.stringify([folder, named]), 8),
    text,
    settings: checkSettings(rule),
    ...{ source, line, endLine },
  };
}

/**
 * Makes a check's globs relative to the root. In a nested rule file, they are written relative to
 * that file's folder. A check without `path` uses its file's globs.
 */
function pathsFromRoot(
  values: KeyValues,
  { folder, paths }: CommentLocation,
): Pick<KeyValues, "paths" | "needsChange"> {
  const own = values.paths.flatMap(splitPatterns);
  const onlyCommands = values.use.length > 0
    ? !concernsFiles(values.use)
    : watchedCommands(values).length > 0 && values.content.length === 0;
  const wholeFolder = folder ? [inPackage(folder, "/**")] : [];
  const everywhere = onlyCommands ? wholeFolder : hasCheck(values) ? [...paths] : [];
  const start = own[0]?.[0] === "!" ? everywhere : [];
  return {
    paths: own.length > 0 ? [...start, ...own.map((glob) => inPackage(folder, glob))] : everywhere,
    // The required file may be in the rule file's folder or at the repository's root, so accept
    // both.
    needsChange: values.needsChange.flatMap(splitPatterns).flatMap((glob) =>
      folder && /\/./.test(glob) ? [inPackage(folder, glob), glob] : [glob]
    ),
  };
}

type KeyValues = CheckFields & { paths: string[] };

/** Reads `key="value"`, `key='value'` and the bare keys of the modes. A value is literal. */
function readKeys(body: string): { values: KeyValues; mode: Mode } {
  const values: KeyValues = { paths: [], ...mapChecks((): string[] => []) };
  const modes = new Set<Mode>();
  // In a block quote, each continuation line starts with `>`.
  const text = body.replace(/\n[ \t>]*/g, "\n").trimEnd();
  const pair = /\s*([^\s=]*)(\s*=\s*(?:"([^"\n]*)"|'([^'\n]*)'|(\S*)))?/y;
  while (pair.lastIndex < text.length) {
    const start = pair.lastIndex;
    const [, key, assignment, double, single, unquoted] = pair.exec(text)!;
    const field = FIELDS.get(key);
    if (!field && !MODES.has(key)) throw unknownKey(key);
    if (!field) {
      if (assignment) throw badInput(`${key} takes no value: write it alone, or leave it out.`);
      modes.add(MODES.get(key)!);
      continue;
    }
    const value = double ?? single;
    if (value === undefined) throw badQuotes(key, unquoted ?? "", text.slice(start));
    const next = text[pair.lastIndex] ?? " ";
    if (/^[,;](\s|$)/.test(text.slice(pair.lastIndex, pair.lastIndex + 2))) {
      throw badInput(
        `Separate keys with spaces only: remove the ${next} after the value of ${key}.`,
      );
    }
    if (/\S/.test(next)) throw strayQuote(key, value);
    if (value.trim() === "") {
      throw badInput(`The value of ${key} is empty: fill it in, or remove the key.`);
    }
    values[field].push(cleanValue(key, field, value));
  }
  if (modes.size > 1) throw badInput("Give only one of gate, no-gate and deny.");
  return { values, mode: [...modes][0] ?? "gate" };
}

/** Removes the characters that pasting from a web page adds. Throws if the value could never match. */
function cleanValue(key: string, field: "paths" | CheckKey, value: string): string {
  // A value of just U+FFFD is allowed, since that character is a reasonable thing to forbid.
  if (value.includes("\ufffd") && value.length > 1) {
    throw badInput(
      `The value of ${key} is not valid UTF-8: save the file as UTF-8, and retype it.`,
    );
  }
  const syntax = field === "paths" ? "glob" : CHECK_FIELDS[field].syntax;
  if (syntax === "regex") {
    const code = /[\xa0\u202f\xad\u200b\u2060\ufeff]/.exec(value)?.[0].charCodeAt(0).toString(16);
    if (!code) return value;
    throw badInput(
      `The value of ${key} has an invisible character: retype it, or write \\x{${code}}.`,
    );
  }
  if (syntax === "glob") {
    if (WINDOWS_PATH.test(value)) {
      throw badInput(`The value of ${key} has a \\: separate folders with /.`);
    }
  } else if (/(^|[\s{,])[–—“‘„]/.test(value)) {
    throw badInput(
      `The value of ${key} has a long dash or a curly quote: write -, -- or a straight quote.`,
    );
  }
  return value.replace(/[\xa0\u202f]/g, " ").replace(/[\xad\u200b\u2060\ufeff]/g, "");
}

function unknownKey(key: string): BeeError {
  const meant = nearest(key.replace(/^-+|[:,]$/g, "").replaceAll("_", "-"), KEYS);
  return badInput(
    `Unknown key '${key.slice(0, 40)}'. ${
      meant ? `Did you mean ${meant}?` : `The keys are ${KEYS.join(", ")}.`
    }`,
  );
}

/**
 * The error for a value that is not properly quoted. `written` is the value's first word, and
 * `rest` is the comment from the key on.
 */
function badQuotes(key: string, written: string, rest: string): BeeError {
  const isOpened = /^["']/.test(written);
  if (CURLY_QUOTE.test(isOpened ? rest.trim().split("\n", 1)[0] : written)) return curlyQuotes(key);
  return badInput(
    isOpened
      ? `The value of ${key} lacks its closing ${
        written[0]
      }: add it on the same line, before any -->.`
      : `${key} needs a value in quotes, as in ${key}="…".`,
  );
}

/** The error for a value whose closing quote is followed by more text. */
function strayQuote(key: string, value: string): BeeError {
  if (CURLY_QUOTE.test(value)) return curlyQuotes(key);
  return badInput(
    /\s[\w-]+=$/.test(value.slice(-40))
      ? `The value of ${key} lacks its closing quote: add it before the next key.`
      : `The value of ${key} has an extra quote. To put " in a value, write the value in '…'.`,
  );
}

function curlyQuotes(key: string): BeeError {
  return badInput(`The value of ${key} has curly quotes: use straight ones, as in ${key}="…".`);
}

function badInput(message: string): BeeError {
  return new BeeError("bad_input", message);
}
