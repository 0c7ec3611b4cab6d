import type { Rule } from "../../model/item.ts";
import { LAYER } from "../../model/layers.ts";
import type { AnyRule } from "../../model/rule_file.ts";
import type { Workspace } from "../../project/workspace.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { transact, type Warned } from "../../store/transaction.ts";
import { BeeError } from "../../util/errors.ts";
import { isAbsolute } from "../../util/paths.ts";
import { findRule } from "../common/find_by_id.ts";
import { ruleTarget, setOverrides, type Switch } from "./overrides.ts";
import { refusedGlobs } from "../../rules/refused_globs.ts";
import { fromSource, requireReadableRules, type RuleChoice } from "./source.ts";
import { switchWarnings } from "./switch_warnings.ts";

/** Whom enabling or disabling is for. */
export interface EnableOptions {
  /** Turn followed rules on or off for the team, in `.bee/`, and not for you alone. */
  shared?: boolean;
}

interface Chosen {
  stored: Rule[];
  switches: Switch[];
}

/** Enables or disables rules: a stored one in its layer, a followed one by an override. */
export async function setRulesEnabled(
  workspace: Workspace,
  which: RuleChoice,
  enabled: boolean,
  { shared = false }: EnableOptions = {},
): Promise<{ rules: AnyRule[] } & Warned> {
  const { ids, refusals, warnings } = await transact(workspace, (transaction) => {
    const ruleSet = openRuleSet(transaction.catalog);
    const chosen = "source" in which ? bySource(ruleSet, which.source) : byIds(ruleSet, which);
    const { stored, switches, refusals } = enabled
      ? usable(ruleSet, chosen)
      : { ...chosen, refusals: [] };
    // The other files of a folder go ahead; a list of ids is taken whole or not at all.
    const goesAhead = "source" in which && stored.length + switches.length > 0;
    if (refusals.length > 0 && !goesAhead) throw new BeeError("bad_input", refusals[0]);
    if (shared && !(goesAhead && switches.length > 0)) requireShared(stored);
    if (shared) requireInRepository(switches);
    for (const rule of stored) transaction.put("rules", { ...rule, enabled } as Rule);
    setOverrides(transaction, ruleSet.all.files, shared ? "shared" : "project", switches, enabled);
    const followed = switches.flatMap(({ rules }) => rules.map(({ rule }) => rule));
    return { ids: [...stored, ...followed].map(({ id }) => id), refusals };
  });
  const after = openRuleSet(workspace);
  const rules = asTheyAre(after, ids);
  return { rules, warnings: [...warnings, ...refusals, ...switchWarnings(after, rules, enabled)] };
}

function byIds(ruleSet: RuleSet, ids: readonly string[]): Chosen {
  const chosen: Chosen = { stored: [], switches: [] };
  for (const rule of new Set(ids.map((id) => findRule(ruleSet, id)))) {
    if (rule.layer !== "file") chosen.stored.push(rule);
    else {
      const { all } = ruleSet;
      chosen.switches.push({ target: ruleTarget(all.files, rule.id), rules: [all.find(rule.id)!] });
    }
  }
  return chosen;
}

function bySource(ruleSet: RuleSet, given: string): Chosen {
  const { imported, files, followed } = fromSource(ruleSet, given);
  requireReadableRules(ruleSet.catalog);
  if (imported.length + files.length === 0) {
    const follows = ruleSet.follows;
    const next = follows ? "See: bee files" : "To follow this project's rule files: bee init";
    throw new BeeError("not_found", `No rule comes from ${given}. ${next}`);
  }
  return {
    stored: imported.filter(({ id }) => !ruleSet.all.replaced.has(id)),
    switches: files.map((source) => ({
      target: { source },
      rules: followed.filter(({ file, rule }) => [file.source, rule.source].includes(source)),
    })),
  };
}

/** The choice without what would apply to every task for want of its globs, and why, once a file. */
function usable(ruleSet: RuleSet, { stored, switches }: Chosen): Chosen & { refusals: string[] } {
  const refusals = new Map<string | undefined, string>();
  const isUsable = (rule: AnyRule): boolean => {
    const cause = refusedGlobs(ruleSet, rule);
    if (cause) refusals.set(rule.source, `Not enabled, as it would apply to every task: ${cause}`);
    return !cause;
  };
  return {
    stored: stored.filter(isUsable),
    switches: switches.filter(({ rules }) => rules.every(({ rule }) => isUsable(rule))),
    refusals: [...refusals.values()],
  };
}

function requireShared(rules: readonly Rule[]): void {
  const own = rules.find(({ layer }) => !LAYER[layer].committed);
  if (!own) return;
  throw new BeeError(
    "usage",
    `Only you have ${own.id}, so leave out --shared.\n` +
      `To give it to the team: bee rule edit ${own.id} --layer shared`,
  );
}

/** A folder of `ruleFolders` outside the repository has another path, and other ids, for each person. */
function requireInRepository(switches: readonly Switch[]): void {
  const outside = switches.flatMap(({ target, rules }) => target.source ?? rules[0].rule.source)
    .find(isAbsolute);
  if (!outside) return;
  throw new BeeError("usage", `${outside} is outside the repository, so leave out --shared.`);
}

/** The rules after the change. An import that matches its file again is shown as the followed rule. */
function asTheyAre(ruleSet: RuleSet, ids: readonly string[]): AnyRule[] {
  const byId = new Map<string, AnyRule>();
  for (const rule of ruleSet.rules()) {
    byId.set(rule.id, rule);
    if (rule.layer === "file" && rule.formerId) byId.set(rule.formerId, rule);
  }
  return [...new Set(ids.flatMap((id) => byId.get(id) ?? []))];
}
