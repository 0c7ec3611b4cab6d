// Which stored rules a change of settings delivers in another way.
import { type Agent, deliveryFor } from "../../agents/agent.ts";
import { Forecast } from "../../forecast/forecast.ts";
import { sampleFiles } from "../../forecast/sample_files.ts";
import { findStarved } from "../../forecast/shortfalls.ts";
import type { Rule } from "../../model/item.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import type { Catalog } from "../../store/catalog.ts";

/** A stored rule whose delivery changes. */
export interface ChangedRule {
  /** Its id. */
  id: string;
  /**
   * `follows_file`: it was imported, and now goes out as its file has it. `arrives`: it starved, and
   * no longer does. `less_often`: a context that holds it is not sent it again at once.
   */
  change: "follows_file" | "arrives" | "less_often";
}

/** Compares two states that hold the same rules. */
export function changedRules(
  before: Catalog,
  after: Catalog,
  agents: readonly Agent[],
): ChangedRule[] {
  const rules = before.items("rules").filter(({ enabled }) => enabled);
  if (rules.length === 0) return [];
  const samples = sampleFiles(openRuleSet(before));
  const [was, is] = [before, after].map(openRuleSet).map((ruleSet) => ({
    replaced: ruleSet.all.replaced,
    starved: new Set(
      findStarved(new Forecast(ruleSet, agents, samples)).map(({ item }) => item.id),
    ),
    modes: agents.map((agent) => deliveryFor(agent, ruleSet.config)).join(),
  }));
  const changeOf = ({ id, scope }: Rule): ChangedRule["change"] | undefined => {
    if (is.replaced.has(id)) return was.replaced.has(id) ? undefined : "follows_file";
    if (was.starved.has(id) && !is.starved.has(id)) return "arrives";
    const repeats = scope === "always" || scope === "file";
    return repeats && was.modes !== is.modes ? "less_often" : undefined;
  };
  return rules.flatMap((rule) => {
    const change = changeOf(rule);
    return change ? [{ id: rule.id, change }] : [];
  });
}
