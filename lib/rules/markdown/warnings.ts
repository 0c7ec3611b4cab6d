// Finds likely mistakes in a rule file. bee reads a file as its agent does, so a typo can change
// where the rules apply, or switch a check off.
import { WINDOWS_PATH } from "../../match/glob/syntax.ts";
import { type FrontMatterSpec, specForUnknownFormat } from "../../model/formats.ts";
import type { FileWarning } from "../../model/rule_file.ts";
import { nearest } from "../../util/nearest.ts";
import { lineAt } from "../../util/text.ts";
import { mixedTriggersWarning } from "../pattern_mistakes.ts";
import { withoutMemoryLog } from "./blocks.ts";
import { linesLikeChecks } from "./comments.ts";
import { type FrontMatter, globsOf, KEY, keyword } from "./front_matter.ts";
import type { FileWithChecks } from "./reader.ts";

const { globKeys: GLOB_KEYS, modeKeys: MODE_KEYS } = specForUnknownFormat(false);
const KEYS = [...GLOB_KEYS, ...MODE_KEYS];
/** The keys that are not written in lower case. */
const SPELLINGS = ["alwaysApply", "applyTo", "fileMatchPattern"];
/** Misplaced front matter is looked for in this many lines of text. */
const LINES_SEARCHED = 30;
const MAX_KEYS = 20;
const DASHES = /^\s*(-{2,}|[–—][-–—]*)\s*$/;
/** The most warnings per file and kind. The rest appear once these are fixed. */
const MAX_WARNINGS = 20;

/** A warning without its file and kind. */
type Mistake = Pick<FileWarning, "line" | "message">;

/** The warnings for a rule file's front matter. */
export function frontMatterWarnings(
  source: string,
  frontMatter: FrontMatter,
  spec: FrontMatterSpec,
): FileWarning[] {
  return asWarnings("front_matter", source, [
    ...wrongKeys(frontMatter, spec),
    ...backslashGlobs(frontMatter, spec),
    ...misplacedFrontMatter(frontMatter.body, spec),
  ]);
}

/** The warnings for the text and the checks of a rule file, or of a file that it includes. */
export function textWarnings(file: FileWithChecks): FileWarning[] {
  return [
    ...asWarnings("bad_encoding", file.name, undecodedBytes(file)),
    ...asWarnings("unread_check", file.name, unreadChecks(file)),
    ...asWarnings("mixed_triggers", file.name, mixedTriggers(file)),
  ];
}

function asWarnings(code: FileWarning["code"], source: string, found: Mistake[]): FileWarning[] {
  return found.slice(0, MAX_WARNINGS)
    .map(({ line, message }) => ({ code, source, line, message: `${source}:${line}: ${message}` }));
}

function undecodedBytes({ content }: FileWithChecks): Mistake[] {
  const at = content.indexOf("\ufffd");
  const message = "A character here is not valid UTF-8, so agents and bee read it as \ufffd. " +
    "Save the file as UTF-8, and retype the character if it still looks like that.";
  return at < 0 ? [] : [{ line: lineAt(content, at), message }];
}

function unreadChecks({ content, comments }: FileWithChecks): Mistake[] {
  const read = new Set<number>();
  for (const { line, endLine } of comments) for (let at = line; at <= endLine; at++) read.add(at);
  const message = "This looks like a check, but it is read as text, so it checks nothing. " +
    "Write it as <!-- bee: … -->, indented no further than its sentence, and close any code " +
    "fence above it. If it is an example, put it in a code fence.";
  return linesLikeChecks(withoutMemoryLog(content, () => {}))
    .filter((line) => !read.has(line)).map((line) => ({ line, message }));
}

function mixedTriggers({ checks }: FileWithChecks): Mistake[] {
  return checks.flatMap(({ line, settings }) => {
    const message = mixedTriggersWarning(settings);
    return message ? { line, message } : [];
  });
}

/**
 * Warnings for misspelled keys and for keys of other formats, unless the right key is present too.
 */
function wrongKeys(frontMatter: FrontMatter, spec: FrontMatterSpec): Mistake[] {
  const { globKeys = [], modeKeys = [] } = spec;
  const hasGlobs = (keys: readonly string[]): boolean =>
    globsOf(frontMatter, keys).some(({ glob }) => !/^\*\*(\/\*)?$/.test(glob));
  const isScoped = hasGlobs(globKeys);
  const hasMode = modeKeys.some((key) => frontMatter.fields.has(key));
  return [...frontMatter.fields].slice(0, MAX_KEYS).flatMap(([key, { written, line }]) => {
    if (globKeys.includes(key) || modeKeys.includes(key)) return [];
    const warning = (effect: string, right?: string): Mistake[] => {
      const spelled = SPELLINGS.find((name) => name.toLowerCase() === right) ?? right;
      const fix = spelled ? `Write ${spelled}.` : "Move the rules to a file that takes globs.";
      return [{ line, message: `"${written}" is not read here, so ${effect}. ${fix}` }];
    };
    // `nearest` also completes prefixes, such as `file` or `apply`, so leave out much longer keys.
    const meant = nearest(key, KEYS.filter(({ length }) => length <= key.length + 2)) ?? "";
    if (GLOB_KEYS.includes(meant) && !isScoped && hasGlobs([key])) {
      return warning("its globs are ignored", globKeys[0]);
    }
    if (modeKeys.includes(meant) && !hasMode) return warning("it is ignored", meant);
    const isManual = MODE_KEYS.includes(meant) &&
      /^(manual|model_decision)$/.test(keyword(frontMatter, key));
    return isManual && !hasMode ? warning("the file is not manual", modeKeys[0]) : [];
  });
}

function backslashGlobs(frontMatter: FrontMatter, { globKeys = [] }: FrontMatterSpec): Mistake[] {
  return globsOf(frontMatter, globKeys).filter(({ glob }) => WINDOWS_PATH.test(glob)).slice(0, 1)
    .map(({ glob, line }) => ({
      line,
      message: `The glob '${glob}' has a \\. Separate folders with /.`,
    }));
}

/**
 * Detects front matter that is read as text: below a comment or a title, or with a wrong line of
 * dashes.
 */
function misplacedFrontMatter(
  body: string,
  { globKeys = [], modeKeys = [] }: FrontMatterSpec,
): Mistake[] {
  const start = Math.max(0, body.search(/[^\n]/));
  const head = body.slice(start).split("\n", LINES_SEARCHED);
  const code = head.findIndex((line) => /^\s*(```|~~~)/.test(line));
  const lines = code < 0 ? head : head.slice(0, code);
  const keys = lines.map((line) => /^\S/.test(line) ? KEY.exec(line)?.[1] ?? "" : "");
  const at = keys.findIndex((key) => [...globKeys, ...modeKeys].includes(key.toLowerCase()));
  if (at < 0 || (at > 0 && !lines.some((line) => DASHES.test(line)))) return [];
  const message = `"${keys[at]}" is read as text, and does not say when the file applies. ` +
    "Front matter must start on the first line, with exactly ---.";
  return [{ line: start + at + 1, message }];
}
