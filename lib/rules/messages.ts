// Does a commit message break a check? The hook and `check --base` both ask here.
import { Budget } from "../match/budget.ts";
import { mayMatch } from "../match/regex/pretest.ts";
import type { AnyRule } from "../model/rule_file.ts";
import { type Compiled, isExempt } from "./judge.ts";

/** The messages that git generates. The group is the word that marks one. */
const GENERATED = [
  /^(fixup|squash|amend)! /,
  /^(Merge) (branch|branches|commit|tag|remote-tracking branch|pull request) /,
  /^(Revert|Reapply) ".*"\n\nThis reverts commit /,
];

/**
 * How a message breaks a check, worded to follow "the message"; undefined if it does not. A pattern
 * is tried on the subject and on the whole message, so `^…$` can describe the subject.
 */
export function messageViolation(
  rule: AnyRule,
  { text, isSignedOff }: { text: string; isSignedOff?: boolean },
  compiled: Compiled,
): string | undefined {
  const budget = new Budget();
  const texts = [...new Set([subjectOf(text), text])];
  /** Undefined if the pattern is invalid or over the work limit. */
  const matches = (pattern: string): boolean | undefined => {
    const results = texts.map((one) =>
      mayMatch(pattern, one) && compiled.get(pattern)?.(one, budget)
    );
    return results.includes(true) || (results.includes(undefined) ? undefined : false);
  };
  if (texts.some((one) => isExempt(rule, one, compiled, budget))) return undefined;
  const marker = GENERATED.map((form) => form.exec(text)?.[1]).find(Boolean);
  const forbidden = rule.message.find((pattern) =>
    (!marker || pattern.includes(marker)) && matches(pattern)
  );
  if (forbidden) return `matches /${forbidden}/`;
  const isLacking = !marker && rule.needsMessage.length > 0 &&
    rule.needsMessage.every((pattern) =>
      !(isSignedOff && /signed-off-by/i.test(pattern)) && matches(pattern) === false
    );
  return isLacking
    ? `does not match ${rule.needsMessage.map((pattern) => `/${pattern}/`).join(" or ")}`
    : undefined;
}

/** The first line of a message. */
export function subjectOf(message: string): string {
  return message.split("\n", 1)[0];
}
