// Describes a rule's check in English. The wording of each key is in the table of
// `model/checks.ts`.
import {
  CHECK_FIELDS,
  type CheckFields,
  type CheckKey,
  type CheckRole,
  FINISH,
  hasCheck,
  isObligation,
  keysWithRole,
  watchedCommands,
} from "../model/checks.ts";
import type { Rule } from "../model/item.ts";

/** The fields of a rule that say what it checks. */
export type CheckedFields = CheckFields & Pick<Rule, "paths" | "scope">;
/** Formats one pattern, for example as a Markdown code span. */
export type Quote = (pattern: string, key: CheckKey | "paths") => string;

const plain: Quote = (pattern, key) =>
  key !== "paths" && CHECK_FIELDS[key].syntax === "regex" ? `/${pattern}/` : pattern;

/**
 * What a rule checks: "the command git push in web/, unless it matches /--dry-run/", or "after a change
 * to *.go, the agent must run make lint before git commit". It is "" for a rule that checks nothing.
 */
export function describeCheck(rule: CheckedFields, quote: Quote = plain): string {
  const paths = rule.paths.map((glob) => quote(glob, "paths")).join(", ");
  if (isObligation(rule)) {
    const change = [paths, ...phrases(rule, "trigger", quote)].join(" with ");
    return `after a change to ${change}, the agent must ${describeRequirement(rule, quote)}`;
  }
  const watchesWrites = rule.scope === "file" || (rule.scope === "match" && !hasCheck(rule));
  const message = phrases(rule, "message", quote).join(" or ");
  const details = (paths && ` in ${paths}`) + (message && ` with ${message}`);
  const events = [
    ...watchesWrites ? [`a write to ${paths}`] : [],
    ...phrases({ ...rule, commands: watchedCommands(rule) }, "trigger", quote)
      .map((event) => event + details),
  ];
  return [events.join(", or "), ...phrases(rule, "condition", quote)].join(", ");
}

/** What an obligation requires and when, as in "run make lint before git commit". */
function describeRequirement(rule: CheckFields, quote: Quote = plain): string {
  const checkpoints = rule.before
    .map((pattern) => pattern === FINISH ? "the end of the turn" : quote(pattern, "before"));
  return [
    `${phrases(rule, "need", quote).join(" and ")} before ${checkpoints.join(" and ")}`,
    ...phrases(rule, "condition", quote),
  ].join(", ");
}

/** A short form for a table cell: the scope or the globs, and the patterns of the triggers. */
export function summarizeCheck(rule: CheckedFields): string {
  const { scope, paths } = rule;
  const marked = (key: CheckKey): string[] =>
    (key === "commands" ? watchedCommands(rule) : rule[key]).map((pattern) =>
      CHECK_FIELDS[key].syntax === "command" ? `$ ${pattern}` : plain(pattern, key)
    );
  const watched = keysWithRole("trigger").flatMap(marked).join(", ");
  const where = rule.content.length > 0 || scope !== "file" ? " in " : ", ";
  const subject = [watched, `${paths}`].filter(Boolean).join(where);
  if (isObligation(rule)) return `${subject}: ${describeRequirement(rule)}`;
  const conditions = [...keysWithRole("message"), ...keysWithRole("condition")]
    .flatMap((key) => marked(key).map((pattern) => ` ${CHECK_FIELDS[key].flag} ${pattern}`));
  return [scope !== "file" && scope !== "match" && scope, subject].filter(Boolean).join(", ") +
    conditions.join("");
}

/** A phrase for each key with this role that the rule sets. */
function phrases(rule: CheckFields, role: CheckRole, quote: Quote): string[] {
  return keysWithRole(role).filter((key) => rule[key].length > 0).map((key) =>
    `${CHECK_FIELDS[key].phrase} ${rule[key].map((pattern) => quote(pattern, key)).join(" or ")}`
  );
}
