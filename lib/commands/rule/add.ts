import type { Rule } from "../../model/item.ts";
import type { Workspace } from "../../project/workspace.ts";
import type { Warned } from "../../store/transaction.ts";
import { addItem, storedPaths } from "../common/items.ts";
import { ruleWarnings } from "../common/warnings.ts";
import { checkContent, type RuleFields } from "../common/rule_fields.ts";
import { type MatchingLines, matchingLines } from "./matching_lines.ts";

/** What adding a rule came to. */
export interface AddedRule extends Warned {
  /** The new rule, or the one that said the same already. */
  rule: Rule;
  /** Whether it is new. */
  created: boolean;
  /** For a content rule in a git repository, the lines that match it today. */
  matches?: MatchingLines;
}

/** Adds a rule. If its layer has the same text, scope, paths and triggers already, gives that rule. */
export async function addRule(
  workspace: Workspace,
  { layer = "project", ...fields }: RuleFields,
): Promise<AddedRule> {
  await checkContent(fields);
  const { item: rule, created, warnings } = await addItem(workspace, "rules", layer, {
    ...fields,
    text: fields.text.trim(),
    paths: storedPaths(fields.paths ?? []),
  });
  if (!rule.enabled) warnings.push(`It is disabled. To enable it: bee rule enable ${rule.id}`);
  const kept = (["priority", "gate", "deny"] as const)
    .filter((key) => (fields[key] ?? rule[key]) !== rule[key]);
  if (kept.length > 0) {
    warnings.push("Its priority, gate and deny were left as they are. See: bee rule edit --help");
  }
  warnings.push(...ruleWarnings(workspace, [rule]));
  return { rule, created, matches: await matchingLines(workspace, rule), warnings };
}
