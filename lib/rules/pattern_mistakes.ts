// Finds patterns that are valid but cannot match what their author meant. Reading a stored rule does
// not run these tests, so a rule with such a pattern still opens.
import { MESSAGE_PROGRAMS, MESSAGE_SUBCOMMANDS } from "../match/shell/message.ts";
import { builtInNames } from "../model/built_in_checks.ts";
import {
  CHECK_FIELDS,
  CHECK_KEYS,
  type CheckFields,
  type CheckKey,
  FINISH,
} from "../model/checks.ts";
import type { Rule } from "../model/item.ts";
import { nearest } from "../util/nearest.ts";

/** Returns what is wrong with a pattern and how to fix it, worded to follow the pattern. */
type MistakeTest = (pattern: string, check: Partial<CheckFields>) => string | undefined;

const AGENT_TOOL =
  /^(mcp__|(Bash|Read|Write|Edit|MultiEdit|NotebookEdit|WebFetch|WebSearch)(\(|$))/;

/** Regex syntax that has no use in a command pattern. Quotes do not protect it. */
const REGEX_SYNTAX = [
  // `\sudo` is how a shell bypasses an alias, and it matches `sudo`.
  /(?!^\\[sdw][a-z])\\[sSwWdDbB]/,
  /^\^/,
  /\(\?[:i]/,
  /^\.\*/,
  /(?<=^git [a-z-]+)\.[*+]/,
];
/** Regex syntax that may also be the literal argument of a program such as `grep`, if it is quoted. */
const UNQUOTED_REGEX_SYNTAX = [/\.\+/, /\.\*(?=--\w)|(?<= )\.\*(?=-)/, /(?<=[\w*])\$$/];

/** Words that people mistakenly write as a `before` value, each with the correct value. */
const CHECKPOINT_NAMES: [words: RegExp, value: string][] = [
  [/^((a|each|every) )?commit(s|ting)?$/i, "git commit"],
  [/^(pre-)?push(ing)?$/i, "git push"],
  [/^merg(e|ing)$/i, "git merge"],
  [/^((open|creat)(e|ing)? )?(a )?(pr|pull[ _-]request)$/i, "gh pr create"],
  [
    /^(stop(ping)?|done|finish(ed|ing)|complet(e|ion)|end|(end[ _-]of[ _-])?turn([ _-]end)?)$/i,
    FINISH,
  ],
];

const COMMAND_TESTS: MistakeTest[] = [
  detectAgentTool,
  detectRegexSyntax,
  detectPastedCommand,
  detectCommaList,
];
const MISTAKE_TESTS: Partial<Record<CheckKey, MistakeTest[]>> = {
  use: [detectUnknownBuiltIn],
  commands: [...COMMAND_TESTS, detectCommandWithoutMessage],
  content: [detectLineBreak],
  message: [detectTrailerAtStart],
  needsMessage: [detectTrailerAtStart],
  branch: [detectRemoteBranch],
  needsRun: [...COMMAND_TESTS, detectWordList],
  needsPass: [...COMMAND_TESTS, detectWordList],
  before: [detectCheckpointName, ...COMMAND_TESTS, detectWordList],
};

/** A message, with the fix, for each pattern of a check that cannot match what it seems to. */
export function patternMistakes(fields: Partial<CheckFields>): string[] {
  return CHECK_KEYS.flatMap((key) =>
    (fields[key] ?? []).flatMap((pattern) => {
      const cause = MISTAKE_TESTS[key]?.map((test) => test(pattern, fields)).find(Boolean);
      return cause ? `The ${CHECK_FIELDS[key].flag} value '${pattern}' ${cause}.` : [];
    })
  );
}

/** The pattern mistakes in the enabled stored rules, each with the command that fixes it. */
export function storedPatternMistakes(
  rules: readonly Rule[],
): { id: string; message: string; fix: string }[] {
  return rules.filter(({ enabled }) => enabled).flatMap(({ id, ...rule }) =>
    CHECK_KEYS.flatMap((key) =>
      patternMistakes({ [key]: rule[key] }).map((message) => ({
        id,
        message: `Rule ${id}: ${message}`,
        fix: `bee rule edit ${id} --${CHECK_FIELDS[key].flag} …`,
      }))
    )
  );
}

/**
 * A warning for a check with both `command` and `content`. People expect both to have to match, but
 * either one fires the rule.
 */
export function mixedTriggersWarning({ commands, content }: CheckFields): string | undefined {
  if (commands.length === 0 || content.length === 0) return undefined;
  return `command and content each fire by themselves: every '${commands[0]}' matches, whatever ` +
    "its text, because content only tests lines that are added to files. " +
    (/^(git commit|gh pr)/.test(commands[0])
      ? "To test the message, use message in place of content."
      : "If you mean both, write two checks.");
}

function detectUnknownBuiltIn(names: string): string | undefined {
  const name = names.trim().split(/[\s,]+/).find((one) => !builtInNames().includes(one));
  if (name === undefined) return undefined;
  const spellings = [name, `no-${name}`, `only-${name}`];
  const meant = spellings.map((one) => nearest(one.replaceAll("_", "-"), builtInNames()))
    .find(Boolean);
  return `is not a built-in check: ${
    meant ? `write '${meant}'` : `they are ${builtInNames().join(", ")}`
  }`;
}

function detectAgentTool(pattern: string): string | undefined {
  if (!AGENT_TOOL.test(pattern)) return undefined;
  return "names a tool of the agent, but only shell commands are matched: write the command as " +
    "it is typed in a shell, or block the tool in the agent's own permissions";
}

function detectRegexSyntax(pattern: string): string | undefined {
  const find = (signs: RegExp[], text: string): string | undefined =>
    signs.map((sign) => sign.exec(text)?.[0]).find(Boolean);
  const sign = find(REGEX_SYNTAX, pattern.replaceAll("\\\\", "//")) ??
    find(UNQUOTED_REGEX_SYNTAX, withoutQuoted(pattern));
  return sign &&
    `has ${sign} as in a regular expression, but it is matched word by word: separate the words ` +
      "with spaces, and use * for any text, {a,b} for alternatives and \\\\ for a backslash";
}

/** Detects a command that was pasted from Markdown, a terminal or Claude Code's permissions. */
function detectPastedCommand(pattern: string): string | undefined {
  const command = /^`([^`]+)`$|^\$ (.+)|^(\w+|git [a-z-]+):\*$/.exec(pattern)?.slice(1)
    .find(Boolean);
  return command && `is not how the command is typed, so it never matches: write '${command}'`;
}

function detectCommaList(pattern: string): string | undefined {
  return /^[^\s,]+,|, /.test(withoutQuoted(pattern))
    ? "is read as one command with a comma in it: repeat the key or flag for each alternative, " +
      "or quote the word if the comma belongs to it"
    : undefined;
}

function detectWordList(pattern: string): string | undefined {
  const word = / (and|or|then) /.exec(withoutQuoted(pattern))?.[1];
  return word &&
    `is read as one command with the word ${word} in it: repeat the key or flag for ` +
      "alternatives, and write one check for each command that is required";
}

function detectCheckpointName(pattern: string): string | undefined {
  const value = CHECKPOINT_NAMES.find(([words]) => words.test(pattern))?.[1];
  return value &&
    `is read as the name of a program: write '${value}', or '... ${pattern}' if you do have ` +
      "such a program";
}

function detectCommandWithoutMessage(
  pattern: string,
  check: Partial<CheckFields>,
): string | undefined {
  if (!check.message?.length && !check.needsMessage?.length) return undefined;
  const [, program, subcommand] = /^(?:\.\.\. )?([\w-]+)(?= |$)(?: (\w[\w-]*)(?= |$))?/
    .exec(pattern) ?? [];
  const isRead = !program || (MESSAGE_PROGRAMS.includes(program) &&
    (program !== "git" || !subcommand || MESSAGE_SUBCOMMANDS.includes(subcommand)));
  return isRead ? undefined : "has no message that bee can read, so the check never fires: name " +
    "a command such as 'git commit' or 'gh pr create'";
}

function detectTrailerAtStart(pattern: string): string | undefined {
  return /^(\(\?i\))?\^\(?[a-z-]+-by\b/i.test(pattern)
    ? "looks for a trailer at ^, which is the start of the subject: put (?m) first, so that ^ " +
      "is the start of any line"
    : undefined;
}

function detectRemoteBranch(glob: string): string | undefined {
  return /^!?origin\//.test(glob)
    ? `is matched against the local branch: write '${glob.replace("origin/", "")}'`
    : undefined;
}

/**
 * Detects a pattern that requires a line break. Patterns with groups or alternatives are skipped,
 * since their line break may be optional.
 */
function detectLineBreak(pattern: string): string | undefined {
  const bare = pattern.replace(/\\[^n]|\[\^?\]?(?:\\.|[^\\\]])*\]/g, "_");
  return !/[(|]/.test(bare) && !pattern.includes("\\Q") && /\\n(?![?*{])/.test(bare)
    ? "needs a line break, but lines are matched one at a time: match one of the lines, or " +
      "write \\\\n for a backslash and an n"
    : undefined;
}

/** A command pattern with `_` in place of each escape, quoted part, class and list of alternatives. */
function withoutQuoted(pattern: string): string {
  let text = pattern.replace(/\\.|'[^']*'|"[^"]*"|\[[^\]\s]*\]/g, "_");
  while (/\{[^{}]*\}/.test(text)) text = text.replace(/\{[^{}]*\}/g, "_");
  return text;
}
