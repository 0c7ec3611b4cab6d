import { BeeError } from "../base/errors.ts";
import { resolvePath } from "../base/paths.ts";
import { ruleMisses, type Shortfall, shortfalls } from "../forecast/shortfalls.ts";
import { sourceFields, sourceName } from "../importing/source_name.ts";
import { byRank, type Layer, LAYERS, type Rule } from "../model/item.ts";
import { usualForecast } from "../reports/in_use.ts";
import { olderVersionWarnings, ruleWarnings } from "../reports/warnings.ts";
import { Catalog } from "../store/catalog.ts";
import { requireWhole } from "../store/damage.ts";
import { findItem } from "../store/find_item.ts";
import type { Warned } from "../store/transaction.ts";
import type { Workspace } from "../store/workspace.ts";
import { changeItems, findAll, removeItems, wholeList, wholeListOf } from "./items.ts";
import { checkContent, edited, type RuleFields } from "./rules/fields.ts";

export { addRule } from "./rules/add.ts";
export type { RuleFields };

/** The rules of every layer, or of one, in their order under a cap, and those over one. */
export function listRules(
  workspace: Workspace,
  layer?: Layer,
): { rules: Rule[]; overCap: Shortfall[]; agents: string[] } {
  const catalog = new Catalog(workspace);
  const rules = layer ? wholeList(workspace, "rules", layer) : wholeListOf(catalog, "rules");
  const forecast = usualForecast(catalog);
  return {
    rules: rules.sort(byRank),
    overCap: shortfalls(ruleMisses(forecast)),
    agents: forecast.agents.map(({ name }) => name),
  };
}

/** The rule whose id starts with `id`. */
export function showRule(workspace: Workspace, id: string): { rule: Rule } {
  return { rule: findItem(new Catalog(workspace), ["rules"], id) };
}

/** Changes a rule. New paths replace the old; a scope other than `file` drops paths and gate. */
export async function editRule(
  workspace: Workspace,
  id: string,
  changes: Partial<RuleFields>,
): Promise<{ rule: Rule } & Warned> {
  await checkContent(changes);
  const { items, warnings } = await changeItems(workspace, "rules", [id], (old) => ({
    ...edited(old, changes),
    ...changes.layer && changes.layer !== old.layer && sourceFields(workspace, old, changes.layer),
  }));
  return {
    rule: items[0],
    warnings: [...warnings, ...olderVersionWarnings(items), ...ruleWarnings(workspace, items)],
  };
}

/** Enables or disables rules. */
export async function setRulesEnabled(
  workspace: Workspace,
  ids: readonly string[],
  enabled: boolean,
): Promise<{ rules: Rule[] } & Warned> {
  const { items, warnings } = await changeItems(workspace, "rules", ids, () => ({ enabled }));
  return {
    rules: items,
    warnings: [...warnings, ...enabled ? ruleWarnings(workspace, items) : []],
  };
}

/** Removes rules by id, or all that were imported from a file, and gives them. */
export async function removeRules(
  workspace: Workspace,
  which: readonly string[] | { source: string },
): Promise<{ rules: Rule[] } & Warned> {
  const { items, warnings } = await removeItems(
    workspace,
    "rules",
    (catalog) =>
      "source" in which ? fromSource(catalog, which.source) : findAll(catalog, "rules", which),
  );
  return { rules: items, warnings };
}

function fromSource(catalog: Catalog, file: string): Rule[] {
  const { workspace } = catalog;
  const path = resolvePath(workspace.cwd, file);
  const names = new Map(LAYERS.map((layer) => [layer, sourceName(workspace, path, layer)]));
  const named = (name: (rule: Rule) => string): Rule[] =>
    catalog.items("rules").filter((rule) =>
      [rule.source, rule.imported?.via].some((source) =>
        source && `${source}/`.startsWith(`${name(rule)}/`)
      )
    );
  const byPath = named((rule) => names.get(rule.layer)!);
  // The name that `show` prints works from any folder.
  const rules = byPath.length > 0 ? byPath : named(() => file);
  requireWhole(
    catalog.damage.filter((damage) => /\/(rules|triggers)(\.json$|\/|$)/.test(damage.file)),
  );
  if (rules.length > 0) return rules;
  throw new BeeError("not_found", `No rule was imported from ${file}. See: bee rule list --json`);
}
