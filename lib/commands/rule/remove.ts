// `bee rule rm`
import { type Command, defineCommand } from "../../cli/command.ts";
import type { Rule } from "../../model/item.ts";
import type { Workspace } from "../../project/workspace.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import type { Warned } from "../../store/transaction.ts";
import { BeeError } from "../../util/errors.ts";
import { listed, shellQuote } from "../../util/text.ts";
import { findRule } from "../common/find_by_id.ts";
import { removeItems } from "../common/items.ts";
import { showEach, showIfShared } from "../common/phrases.ts";
import { editFileInsteadError } from "./edit.ts";
import { fromSource, readRuleChoice, requireReadableRules, type RuleChoice } from "./source.ts";

/** Removes stored rules by id, or all that were imported from a file, and returns them. */
export async function removeRules(
  workspace: Workspace,
  which: RuleChoice,
): Promise<{ rules: Rule[] } & Warned> {
  const notes: string[] = [];
  const { items, warnings } = await removeItems(workspace, "rules", (catalog) => {
    const ruleSet = openRuleSet(catalog);
    const choice = "source" in which ? bySource(ruleSet, which.source) : byIds(ruleSet, which);
    notes.push(...choice.warnings);
    return choice.rules;
  });
  return { rules: items, warnings: [...warnings, ...notes] };
}

function byIds(ruleSet: RuleSet, ids: readonly string[]): { rules: Rule[] } & Warned {
  const rules = [...new Set(ids.map((id) => findRule(ruleSet, id)))].map((rule) => {
    if (rule.layer === "file") throw editFileInsteadError(rule);
    return rule;
  });
  const sources = [...new Set(rules.flatMap(({ source, imported }) => imported && source || []))];
  const { followed = [], others = [] } = Object.groupBy(
    sources,
    (source) => fromSource(ruleSet, source).files.length > 0 ? "followed" : "others",
  );
  const instead = "To keep such a rule out, delete it there, or use bee rule disable.";
  const warnings: string[] = [];
  if (others.length > 0) {
    warnings.push(`The next import of ${listed(others, 3)} adds it again. ${instead}`);
  }
  if (followed.length > 0) {
    warnings.push(`bee now uses the text in ${listed(followed, 3)} again. ${instead}`);
  }
  return { rules, warnings };
}

function bySource(ruleSet: RuleSet, source: string): { rules: Rule[] } & Warned {
  const { imported, files } = fromSource(ruleSet, source);
  requireReadableRules(ruleSet.catalog);
  const stays =
    `bee reads rules from ${listed(files, 3)}. Edit them there, or turn them off with: ` +
    `bee rule disable --source ${shellQuote(source)}`;
  if (imported.length > 0) return { rules: imported, warnings: files.length > 0 ? [stays] : [] };
  const next = files.length > 0 ? `\n${stays}` : " See: bee rule list --json";
  throw new BeeError("not_found", `No rule was imported from ${source}.${next}`);
}

/** `bee rule rm` */
export const ruleRmCommand: Command = defineCommand({
  name: "rule rm",
  summary: "Remove rules by id, or undo an import",
  operands: ["<id>...", 0, Infinity],
  flags: {
    source: { value: "FILE", help: "every rule that was imported from this file or folder" },
  },
  example: "bee rule rm --source CLAUDE.md",
  async run(args, workspace) {
    const data = await removeRules(workspace, readRuleChoice(args));
    return {
      data,
      show(screen) {
        showEach(screen, "Removed rule", data.rules);
        showIfShared(screen, data.rules);
      },
    };
  },
});
