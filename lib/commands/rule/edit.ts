import type { Rule } from "../../model/item.ts";
import type { AnyRule, FollowedRule } from "../../model/rule_file.ts";
import type { Workspace } from "../../project/workspace.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { sourceFields } from "../../rules/source_name.ts";
import type { Warned } from "../../store/transaction.ts";
import { BeeError } from "../../util/errors.ts";
import { findRule } from "../common/find_by_id.ts";
import { changeItems } from "../common/items.ts";
import { ruleWarnings } from "../common/warnings.ts";
import { checkContent, edited, type RuleFields } from "../common/rule_fields.ts";

/** Changes a rule. What a new scope or a removed trigger leaves without meaning is dropped. */
export async function editRule(
  workspace: Workspace,
  id: string,
  changes: Partial<RuleFields>,
): Promise<{ rule: Rule } & Warned> {
  const { rules: [rule], warnings } = await editRules(workspace, [id], changes);
  return { rule, warnings };
}

/** Makes the same change to several rules: to all of them, or to none. */
export async function editRules(
  workspace: Workspace,
  ids: readonly string[],
  changes: Partial<RuleFields>,
): Promise<{ rules: Rule[] } & Warned> {
  await checkContent(changes);
  const ruleSet = openRuleSet(workspace);
  const found = new Map(
    ids.map((id) => findEditable(ruleSet, id)).map((rule) => [
      rule.layer === "file" ? rule.formerId! : rule.id,
      rule,
    ]),
  );
  if (found.size > 1 && changes.text !== undefined) {
    throw new BeeError("usage", "A new text is for one rule: give one id.");
  }
  const { layer, ...others } = changes;
  const onlyMoves = Object.values(others).every((value) => value === undefined);
  const { items, warnings } = await changeItems(workspace, "rules", [...found.keys()], (stored) => {
    const rule = found.get(stored.id)!;
    const old = rule.layer === "file" && !onlyMoves ? caughtUp(stored, rule) : stored;
    return {
      ...old,
      ...edited(old, changes),
      ...layer && layer !== old.layer && sourceFields(workspace, old, layer),
    };
  });
  for (const [id, rule] of onlyMoves ? [] : found) {
    if (rule.layer !== "file") continue;
    warnings.push(
      `This changed the stored copy of ${rule.source}:${rule.line}. While it differs, it counts ` +
        `instead of the file. To follow the file again: bee rule rm ${id}`,
    );
  }
  warnings.push(...ruleWarnings(workspace, items));
  return { rules: items, warnings };
}

/** A stored rule, or a followed one by the id of its stored copy. Throws for any other. */
export function findEditable(ruleSet: RuleSet, prefix: string): AnyRule {
  const rule = findRule(ruleSet, prefix);
  if (rule.layer !== "file" || rule.formerId?.startsWith(prefix.toLowerCase())) return rule;
  throw editTheFile(rule);
}

/** The error for a change that only the rule's file can take. */
export function editTheFile({ id, source, line }: FollowedRule): BeeError {
  return new BeeError(
    "bad_input",
    `${id} is read from its file: edit ${source}:${line} instead.\n` +
      `To stop bee sending it: bee rule disable ${id}`,
  );
}

/** A changed copy counts instead of the file, so it must not bring back what the file once said. */
function caughtUp(stored: Rule, { text, scope, paths, enabled }: FollowedRule): Rule {
  return { ...stored, text, scope, paths, enabled };
}
