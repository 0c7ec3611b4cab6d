// Expands a rule that has `use` into ordinary checks, before anything is matched.
import { builtInCheck, type InternalKeys } from "../model/built_in_checks.ts";
import type { AnyRule } from "../model/rule_file.ts";
import { cached } from "../util/cached.ts";

/** A rule after its built-in checks are expanded, ready to be matched. */
export type ExpandedRule = AnyRule & InternalKeys;

const expansions = new WeakMap<AnyRule, ExpandedRule[]>();

/**
 * Replaces each rule that has `use` with one rule per underlying check. The new rules keep the
 * original's id, text and mode. An unknown name adds no rule, and is reported to `onFailure`.
 */
export function expandBuiltIns(
  rules: readonly AnyRule[],
  onFailure?: (message: string) => void,
): ExpandedRule[] {
  return rules.flatMap((rule) => {
    if (rule.use.length === 0) return rule;
    const unknown = rule.use.find((name) => !builtInCheck(name));
    if (unknown) onFailure?.(`rule ${rule.id}: there is no built-in check ${unknown.slice(0, 40)}`);
    return cached(expansions, rule, () => expand(rule));
  });
}

function expand(rule: AnyRule): ExpandedRule[] {
  const paths = rule.paths[0]?.[0] === "!" ? ["**", ...rule.paths] : rule.paths;
  return rule.use.flatMap((name) => builtInCheck(name)?.checks ?? []).map((check) => ({
    ...rule,
    ...check,
    use: [],
    paths,
    unless: check.unless?.concat(rule.unless) ?? rule.unless,
    branch: rule.branch.length > 0 ? rule.branch : check.branch ?? [],
  }));
}

/** Whether any of these built-in checks tests files, rather than only commands. */
export function concernsFiles(names: readonly string[]): boolean {
  return names.some((name) => builtInCheck(name)?.checks.some(({ files }) => files));
}
