// `bee rule edit`
import {
  type Command,
  defineCommand,
  NEW_LAYER_FLAG,
  NEW_TEXT_FLAG,
  type Result,
} from "../../cli/command.ts";
import { chosenEditor, withEditedText } from "../../cli/editor.ts";
import type { Screen } from "../../cli/screen.ts";
import {
  hasCheck,
  isObligation,
  keysWithRole,
  mapChecks,
  watchedCommands,
} from "../../model/checks.ts";
import type { Rule, Scope } from "../../model/item.ts";
import type { AnyRule, FollowedRule } from "../../model/rule_file.ts";
import type { Workspace } from "../../project/workspace.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { sourceFields } from "../../rules/imports.ts";
import type { Warned } from "../../store/transaction.ts";
import { BeeError } from "../../util/errors.ts";
import { findRule } from "../common/find_by_id.ts";
import { changeItems, storedPaths } from "../common/items.ts";
import { audience, showIfShared } from "../common/phrases.ts";
import {
  FIELD_FLAGS,
  fieldsOf,
  REMOVING_FLAGS,
  type RuleFields,
  validatePatterns,
} from "../common/rule_fields.ts";
import { ruleWarnings } from "../common/warnings.ts";
import { describeEffect } from "./words.ts";

/** Changes a rule. Fields that a new scope or a removed check makes meaningless are dropped. */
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
  await validatePatterns(changes);
  const ruleSet = openRuleSet(workspace);
  const found = new Map(
    ids.map((id) => findEditable(ruleSet, id)).map((rule) => [
      rule.layer === "file" ? rule.formerId! : rule.id,
      rule,
    ]),
  );
  if (found.size > 1 && changes.text !== undefined) {
    throw new BeeError("usage", "--text changes one rule: give only one id.");
  }
  const { layer, ...others } = changes;
  const onlyMoves = Object.values(others).every((value) => value === undefined);
  const { items, warnings } = await changeItems(workspace, "rules", [...found.keys()], (stored) => {
    const rule = found.get(stored.id)!;
    const old = rule.layer === "file" && !onlyMoves ? withFileContent(stored, rule) : stored;
    return {
      ...old,
      ...applyChanges(old, changes),
      ...layer && layer !== old.layer && sourceFields(workspace, old, layer),
    };
  });
  for (const [id, rule] of onlyMoves ? [] : found) {
    if (rule.layer !== "file") continue;
    warnings.push(
      `This changed the stored copy of ${rule.source}:${rule.line}. bee now uses that copy ` +
        `instead of the file. To go back to the file: bee rule rm ${id}`,
    );
  }
  warnings.push(...ruleWarnings(workspace, items));
  return { rules: items, warnings };
}

/**
 * Finds a stored rule, or a followed rule by the id of its stored copy. Throws for any other
 * followed rule.
 */
function findEditable(ruleSet: RuleSet, prefix: string): AnyRule {
  const rule = findRule(ruleSet, prefix);
  if (rule.layer !== "file" || rule.formerId?.startsWith(prefix.toLowerCase())) return rule;
  throw editFileInsteadError(rule);
}

/** The error for a change that must be made in the rule's file. */
export function editFileInsteadError({ id, source, line }: FollowedRule): BeeError {
  return new BeeError(
    "bad_input",
    `${id} is read from its file: edit ${source}:${line} instead.\n` +
      `To stop bee sending it: bee rule disable ${id}`,
  );
}

/** An edited copy replaces the file's rule, so it starts from what the file says now. */
function withFileContent(stored: Rule, { text, scope, paths, enabled }: FollowedRule): Rule {
  return { ...stored, text, scope, paths, enabled };
}

/** The fields of a rule after some changes, including the fields that those changes imply. */
export function applyChanges(old: Rule, changes: Partial<RuleFields>): Partial<Rule> {
  const checks = mapChecks((key) => changes[key] ?? old[key]);
  // `before` has no meaning once the rule's last requirement is removed.
  if (!isObligation(checks) && !changes.before) checks.before = [];
  // Whether the paths only limit where the check applies. A newly added command does not inherit
  // the old paths.
  const narrows = checks.content.length + checks.use.length > 0 || isObligation(checks) ||
    (watchedCommands(checks).length > 0 && (watchedCommands(old).length > 0 || !!changes.paths));
  const watches = hasCheck(checks);
  const given = changes.paths && storedPaths(changes.paths);
  const scope = changes.scope ?? impliedScope(old, given, narrows, watches);
  const paths = given ?? (scope === "file" || narrows ? old.paths : []);
  // If a removed check's mode stayed on a plain path rule, it would block every write to those
  // files.
  const refuses = watches || (scope === "file" && !hasCheck(old));
  if (!watches && paths.length === 0) {
    for (const key of keysWithRole("condition")) checks[key] = changes[key] ?? [];
  }
  return {
    text: changes.text?.trim() ?? old.text,
    scope,
    paths,
    ...checks,
    gate: changes.gate ?? (refuses && (old.gate || (watches && !hasCheck(old)))),
    // A check has one mode, so setting another replaces "always blocks".
    deny: changes.deny ?? (refuses && old.deny && changes.gate === undefined),
    priority: changes.priority ?? old.priority,
    layer: changes.layer ?? old.layer,
  };
}

/** The old scope if the rule can keep it, else the one that `add` would give. */
function impliedScope(
  old: Rule,
  given: string[] | undefined,
  narrows: boolean,
  watches: boolean,
): Scope {
  if (given?.length && !narrows) return "file";
  const hasPaths = (given ?? old.paths).length > 0;
  if (old.scope === "file" && !hasPaths) return watches ? "match" : "always";
  if (old.scope === "match" && !watches) return hasPaths ? "file" : "always";
  return old.scope;
}

/** `bee rule edit` */
export const ruleEditCommand: Command = defineCommand({
  name: "rule edit",
  summary: "Change or move rules; with no flag, open one in $EDITOR",
  operands: ["<id>...", 1, Infinity],
  flags: { text: NEW_TEXT_FLAG, ...FIELD_FLAGS, ...REMOVING_FLAGS, layer: NEW_LAYER_FLAG },
  example: "bee rule edit 7a83 bb29 --priority 10 --layer shared",
  async run(args, workspace) {
    const { operands: ids, flags: { text, layer } } = args;
    const changes: Partial<RuleFields> = { ...fieldsOf(args), text, layer };
    if (Object.values(changes).every((value) => value === undefined)) {
      const editor = ids.length === 1 && chosenEditor();
      if (editor) return await editInEditor(workspace, ids[0], editor);
      throw args.usageError(
        "Say what to change, for example with --text or --priority. " +
          "With one id and no flag, bee opens $VISUAL or $EDITOR on a terminal.",
      );
    }
    const { rules, warnings } = await editRules(workspace, ids, changes);
    return {
      data: ids.length === 1 ? { rule: rules[0], warnings } : { rules, warnings },
      show(screen) {
        for (const rule of rules) showChanged(screen, rule);
        if (layer) screen.say(audience(layer, workspace), "dim");
        else showIfShared(screen, rules);
      },
    };
  },
});

function editInEditor(workspace: Workspace, id: string, editor: string): Promise<Result> {
  const rule = findEditable(openRuleSet(workspace), id);
  return withEditedText(editor, rule.text, async (text): Promise<Result> => {
    if (text === rule.text.trim()) {
      const data = { rule, warnings: [] };
      return { data, show: (screen) => screen.say(`Rule ${rule.id} is unchanged.`) };
    }
    const data = await editRule(workspace, id, { text });
    return {
      data,
      show(screen) {
        showChanged(screen, data.rule);
        showIfShared(screen, [data.rule]);
      },
    };
  });
}

function showChanged(screen: Screen, rule: Rule): void {
  screen.say(`Changed rule ${rule.id}. ${describeEffect(rule)}`);
}
