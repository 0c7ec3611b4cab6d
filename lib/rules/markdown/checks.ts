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
} from "../../model/checks.ts";
import { MAX_TEXT, readItem } from "../../model/item.ts";
import { type BadCheck, checkSettings, type FileCheck } from "../../model/rule_file.ts";
import { BeeError } from "../../util/errors.ts";
import { nearest } from "../../util/nearest.ts";
import { patternMistakes } from "../pattern_mistakes.ts";
import { inPackage } from "./applicability.ts";
import type { CheckComment } from "./comments.ts";
import { patternCost } from "./inputs.ts";
import { digits } from "./section_ids.ts";

/** Where a comment stands. */
export interface CommentPlace {
  /** The real file that holds it, from the root. */
  source: string;
  /** The package of the rule file, "" for the root. */
  folder: string;
  /** The globs that the rule file is for, from the root; none if it is for everything. */
  paths: readonly string[];
}

/** The field of each key that takes a value. */
const FIELDS = new Map<string, "paths" | CheckKey>([
  ["path", "paths"],
  ...CHECK_KEYS.map((key): [string, CheckKey] => [CHECK_FIELDS[key].flag, key]),
]);
const MODES = new Map<string, Mode>([["gate", "gate"], ["no-gate", "remind"], ["deny", "deny"]]);
const KEYS = [...FIELDS.keys(), ...MODES.keys()];
/** The fields that a check's id comes from. Adding an exception keeps the id. */
const ID_KEYS = [...FIELDS.values()].filter((key) => key !== "unless");
const CURLY = /[“”‘’„«»]/;
/** More comments than this in one file are not read: each may cost the hook a compiled pattern. */
export const MAX_CHECKS = 500;
/** Past this much work for one rule file, only small checks are read, and past twice as much none. */
const MAX_WORK = 1_000_000;

/**
 * The checks of one file's comments. One that cannot be read costs only itself.
 *
 * @param work That of the rule file so far, which may span several files.
 */
export function readCheckComments(
  comments: readonly CheckComment[],
  place: CommentPlace,
  work: Work = { cost: 0 },
): { checks: FileCheck[]; badChecks: BadCheck[] } {
  const { source } = place;
  const checks: FileCheck[] = [];
  const badChecks: BadCheck[] = [];
  for (const [index, comment] of comments.slice(0, MAX_CHECKS + 1).entries()) {
    try {
      if (index === MAX_CHECKS) {
        throw wrong(`A file may have ${MAX_CHECKS} checks, so the rest were not read: split it.`);
      }
      checks.push(readCheck(comment, place, work));
    } catch (error) {
      if (!(error instanceof BeeError)) throw error;
      badChecks.push({ source, line: comment.line, cause: withKeys(error.message) });
    }
  }
  return { checks, badChecks };
}

/** The messages of `rule add` name flags, which are keys here. A quoted pattern stays as it is. */
function withKeys(message: string): string {
  return message.replace(
    /(?<= )'.*'(?=[ .])|--([a-z][a-z-]*)(?: (?:GLOB|PATTERN|REGEX))?/g,
    (all, flag) => FIELDS.has(flag) ? `${flag}="…"` : all,
  );
}

function readCheck(
  { body, sentence, line, endLine }: CheckComment,
  place: CommentPlace,
  work: Work,
): FileCheck {
  if (body === undefined) {
    throw wrong("The comment is never closed: end it with -->, before any empty line or <!--.");
  }
  const { values, mode } = readKeys(body);
  if (sentence === "") {
    throw wrong("The comment has no sentence: put it under the rule that it enforces.");
  }
  const text = sentence.length > MAX_TEXT ? `${sentence.slice(0, MAX_TEXT - 1)}…` : sentence;
  const { folder, source } = place;
  const fields = {
    ...values,
    ...pathsFromRoot(values, place),
    gate: mode !== "remind",
    deny: mode === "deny",
  };
  if (fields.paths.length === 0 && !hasCheck(values)) {
    throw wrong('The comment checks nothing: add a key such as command="npm install".');
  }
  const patterns = [fields.paths, ...CHECK_KEYS.map((key) => fields[key])].flat();
  const isSmall = patterns.length <= 2 && values.content.length + values.unless.length === 0;
  const requireRoom = (): void => {
    if (work.cost <= MAX_WORK * (isSmall ? 2 : 1)) return;
    throw wrong("The checks before it have too many patterns, so it was not read: split the file.");
  };
  requireRoom();
  work.cost += patternCost(patterns);
  const rule = readItem("rules", { ...fields, id: "00000000", text }, "project");
  const [mistake] = patternMistakes(rule);
  if (mistake) throw wrong(mistake);
  for (const pattern of [...rule.content, ...rule.unless]) {
    requireRoom();
    compilePatternSync(pattern, work);
  }
  const named = ID_KEYS.filter((key) => rule[key].length > 0)
    .map((key) => [key, rule[key].toSorted()]);
  return {
    id: digits(JSON.stringify([folder, named]), 8),
    text,
    settings: checkSettings(rule),
    ...{ source, line, endLine },
  };
}

/** In a nested file, paths start at its folder. Without a `path`, a check is for what its file is for. */
function pathsFromRoot(
  values: KeyValues,
  { folder, paths }: CommentPlace,
): Pick<KeyValues, "paths" | "needsChange"> {
  const own = values.paths.flatMap(splitPatterns);
  const onlyCommands = values.commands.length > 0 && values.content.length === 0;
  const wholeFolder = folder ? [inPackage(folder, "/**")] : [];
  const everywhere = onlyCommands ? wholeFolder : hasCheck(values) ? [...paths] : [];
  const start = own[0]?.[0] === "!" ? everywhere : [];
  return {
    paths: own.length > 0 ? [...start, ...own.map((glob) => inPackage(folder, glob))] : everywhere,
    // A needed file may be the package's or the repository's, so either counts.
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
  // In a block quote, each further line starts with its mark.
  const text = body.replace(/\n[ \t>]*/g, "\n").trimEnd();
  const pair = /\s*([^\s=]*)(\s*=\s*(?:"([^"\n]*)"|'([^'\n]*)'|(\S*)))?/y;
  while (pair.lastIndex < text.length) {
    const start = pair.lastIndex;
    const [, key, assignment, double, single, unquoted] = pair.exec(text)!;
    const field = FIELDS.get(key);
    if (!field && !MODES.has(key)) throw unknownKey(key);
    if (!field) {
      if (assignment) throw wrong(`${key} takes no value: write it alone, or leave it out.`);
      modes.add(MODES.get(key)!);
      continue;
    }
    const value = double ?? single;
    if (value === undefined) throw badQuotes(key, unquoted ?? "", text.slice(start));
    const next = text[pair.lastIndex] ?? " ";
    if (/^[,;](\s|$)/.test(text.slice(pair.lastIndex, pair.lastIndex + 2))) {
      throw wrong(
        `Only a space stands between keys: remove the ${next} after the value of ${key}.`,
      );
    }
    if (/\S/.test(next)) throw strayQuote(key, value);
    if (value.trim() === "") {
      throw wrong(`The value of ${key} is empty: fill it in, or remove the key.`);
    }
    values[field].push(asMeant(key, field, value));
  }
  if (modes.size > 1) throw wrong("Give only one of gate, no-gate and deny.");
  return { values, mode: [...modes][0] ?? "gate" };
}

/** A value without what a web page or a word processor adds. Throws where it would silently never match. */
function asMeant(key: string, field: "paths" | CheckKey, value: string): string {
  // By itself, the character is a reasonable thing to forbid.
  if (value.includes("\ufffd") && value.length > 1) {
    throw wrong(`The value of ${key} is not valid UTF-8: save the file as UTF-8, and retype it.`);
  }
  if (field === "content" || field === "unless") {
    const code = /[\xa0\u202f\xad\u200b\u2060\ufeff]/.exec(value)?.[0].charCodeAt(0).toString(16);
    if (!code) return value;
    throw wrong(
      `The value of ${key} has a character that cannot be seen: retype it, or write \\x{${code}}.`,
    );
  }
  if (field === "paths" || field === "needsChange" || field === "needsFile") {
    if (WINDOWS_PATH.test(value)) {
      throw wrong(`The value of ${key} has a \\: separate folders with /.`);
    }
  } else if (/(^|[\s{,])[–—“‘„]/.test(value)) {
    throw wrong(
      `The value of ${key} has a long dash or a curly quote: write -, -- or a straight quote.`,
    );
  }
  return value.replace(/[\xa0\u202f]/g, " ").replace(/[\xad\u200b\u2060\ufeff]/g, "");
}

function unknownKey(key: string): BeeError {
  const meant = nearest(key.replace(/^-+|[:,]$/g, "").replaceAll("_", "-"), KEYS);
  return wrong(
    `Unknown key '${key.slice(0, 40)}'. ${
      meant ? `Did you mean ${meant}?` : `The keys are ${KEYS.join(", ")}.`
    }`,
  );
}

/** For a value that is not between two quotes. `written` is its first word, and `rest` starts at its key. */
function badQuotes(key: string, written: string, rest: string): BeeError {
  const isOpened = /^["']/.test(written);
  if (CURLY.test(isOpened ? rest.trim().split("\n", 1)[0] : written)) return curlyQuotes(key);
  return wrong(
    isOpened
      ? `The value of ${key} lacks its closing ${
        written[0]
      }: add it on the same line, before any -->.`
      : `${key} needs a value in quotes, as in ${key}="…".`,
  );
}

/** For a value whose closing quote is followed by more text. */
function strayQuote(key: string, value: string): BeeError {
  if (CURLY.test(value)) return curlyQuotes(key);
  return wrong(
    /\s[\w-]+=$/.test(value.slice(-40))
      ? `The value of ${key} lacks its closing quote: add it before the next key.`
      : `The value of ${key} has a quote too many. To put " in a value, write the value in '…'.`,
  );
}

function curlyQuotes(key: string): BeeError {
  return wrong(`The value of ${key} has curly quotes: use straight ones, as in ${key}="…".`);
}

function wrong(message: string): BeeError {
  return new BeeError("bad_input", message);
}
