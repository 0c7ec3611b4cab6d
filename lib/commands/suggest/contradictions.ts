// Decides whether a rule file itself does what a proposed check would refuse.
import { compilePatternSync } from "../../match/regex/engine.ts";
import { matchesCommand } from "../../match/shell/pattern.ts";
import { builtInChecks, type InternalKeys } from "../../model/built_in_checks.ts";
import { BeeError } from "../../util/errors.ts";
import type { Keys } from "./clauses.ts";
import type { Paragraph } from "./paragraphs.ts";

/** A rule file lists such commands for human readers, even if it forbids them to the agent. */
const LISTED_ANYWAY = /dev-server|release|dependency|main|secrets|attribution/;
/** A commit type as a file lists it: at the start of an item, or as code. */
const LEADING_TYPE = /^\W*([a-z]+)\W*(?::| [—–-] )/g;
const QUOTED_TYPE = /`([a-z]+)(?:\([\w-]*\))?:?`/g;

/**
 * Removes the parts of a check that the rule file contradicts. Empty if nothing is left. `used` is
 * the file's other code.
 */
export function withoutContradictions(
  keys: Keys,
  used: readonly string[],
  paragraphs: readonly Paragraph[],
  subjects: () => readonly string[],
): Keys[] {
  if (keys.command && !keys["needs-message"]) {
    const command = keys.command.filter((pattern) => !used.some((code) => mayMatch(pattern, code)));
    return command.length > 0 ? [{ ...keys, command }] : [];
  }
  if (keys.content) return used.some((code) => matchesAny(keys.content, code)) ? [] : [keys];
  const name = keys.use?.[0];
  if (!name || LISTED_ANYWAY.test(name)) return [keys];
  if (name === "no-force-push" && used.some((code) => code.includes("--force-with-lease"))) {
    return [{ command: ["git push {--force,-f}"], branch: keys.branch ?? [] }];
  }
  const { checks } = builtInChecks()[name];
  if (name === "conventional-commits") {
    const isOwn = (type: string): boolean => !matchesAny(checks[0].needsMessage, `${type}: x`);
    const listed = commitTypes(paragraphs);
    const types = listed.length > 0 ? listed : usualTypes(subjects());
    const own = [...new Set(types)].filter(isOwn).join("|");
    return [{ ...keys, unless: own ? [`^(${own})[(!:]`] : [] }];
  }
  const commands = used.flatMap((code) => code.split(" && ")).filter((code) => code.includes(" "));
  const isContradicted = checks.some((check) =>
    !check.written &&
    commands.some((code) => check.commands?.some((one) => mayMatch(one, code, check.allows)))
  );
  return isContradicted ? [] : [keys];
}

/** Whether some quoted code matches a command pattern. A malformed pattern matches everything. */
export function mayMatch(pattern: string, code: string, allows?: InternalKeys["allows"]): boolean {
  try {
    return matchesCommand(pattern, { words: code.split(/\s+/), text: "" }, allows);
  } catch (error) {
    if (error instanceof BeeError) return true;
    throw error;
  }
}

/**
 * The commit types used at least three times in the history. Empty unless at least half of the
 * commits have a type.
 */
function usualTypes(subjects: readonly string[]): string[] {
  const types = subjects.flatMap((subject) => /^([a-z]+)(\(.+\))?!?: /.exec(subject)?.[1] ?? []);
  if (types.length * 2 < subjects.length) return [];
  return types.filter((type) => types.filter((other) => other === type).length >= 3).sort();
}

function matchesAny(patterns: readonly string[] | undefined, text: string): boolean {
  return (patterns ?? []).some((pattern) => compilePatternSync(pattern)(text));
}

/** The words that appear beside `feat` and `fix` in a list or a paragraph. */
function commitTypes(paragraphs: readonly Paragraph[]): string[] {
  const typesIn = ({ text }: Paragraph, pattern: RegExp): string[] =>
    [...text.matchAll(pattern)].map(([, type]) => type);
  const lists = [...Map.groupBy(paragraphs, ({ leadIns }) => leadIns.join("\n")).values()];
  return [
    ...lists.map((items) => items.flatMap((item) => typesIn(item, LEADING_TYPE))),
    ...paragraphs.map((paragraph) => typesIn(paragraph, QUOTED_TYPE)),
  ].filter((types) => types.includes("feat") && types.includes("fix")).flat();
}
