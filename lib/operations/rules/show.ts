import { type Arrival, arrivalsOf } from "../../reports/arrivals.ts";
import { findRule } from "../../reports/find_rule.ts";
import { refusedGlobs } from "../../reports/refused_globs.ts";
import { type AnyRule, Survey } from "../../reports/survey.ts";
import { Catalog } from "../../store/catalog.ts";
import type { Warned } from "../../store/transaction.ts";
import type { Workspace } from "../../store/workspace.ts";

/** One rule in full. */
export interface ShownRule extends Warned {
  /** The rule, stored or followed. */
  rule: AnyRule;
  /** If a rule file holds its text: how it reaches each agent in use. */
  arrival?: Record<string, Arrival>;
}

/** The rule whose id starts with `id`. */
export function showRule(workspace: Workspace, id: string): ShownRule {
  const survey = new Survey(new Catalog(workspace));
  const rule = findRule(survey, id);
  const refused = refusedGlobs(survey, rule);
  return { rule, arrival: arrivalsOf(survey, [rule])[rule.id], warnings: refused ? [refused] : [] };
}
