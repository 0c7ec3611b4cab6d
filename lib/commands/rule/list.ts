import { type Shortfall, shortfalls, withheldRules } from "../../forecast/shortfalls.ts";
import { globPath, matchPatterns } from "../../match/glob/match.ts";
import { CHECK_KEYS } from "../../model/checks.ts";
import { byRank } from "../../model/item.ts";
import { checkLayer, type Layer } from "../../model/layers.ts";
import type { AnyRule } from "../../model/rule_file.ts";
import { searchItems } from "../../notes/rank.ts";
import type { Workspace } from "../../project/workspace.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { Catalog } from "../../store/catalog.ts";
import { requireReadable, toBeeError } from "../../store/read_error.ts";
import type { Warned } from "../../store/transaction.ts";
import { BeeError, type ErrorCode } from "../../util/errors.ts";
import { realPath } from "../../util/files.ts";
import { pathInside, resolvePath } from "../../util/paths.ts";
import { type Arrival, type Arrivals, arrivalsOf } from "../../forecast/outcomes.ts";
import { findRule } from "../common/find_by_id.ts";
import { agentsInUse, usualForecast } from "../common/in_use.ts";
import { leftBehind } from "../common/left_behind.ts";
import { typoWarnings } from "../common/typos.ts";
import { readFailures } from "../common/unread_files.ts";
import { readErrorWarnings } from "../common/warnings.ts";
import { refusedGlobs } from "../../rules/refused_globs.ts";
import { fromSource } from "./source.ts";

/** Which rules to list. */
export interface ListOptions {
  /** Only those stored in this layer. */
  layer?: Layer;
  /** Only those that come from this file or folder. */
  source?: string;
  /** Only those that a write to this file concerns. */
  path?: string;
  /** With a damaged file, give the healthy rules and `error`, where the call would throw. */
  despiteDamage?: boolean;
}

/** Some rules, and what becomes of them. */
export interface RuleList extends Warned {
  /** The stored ones in their order under a cap, then the followed; from a search, best first. */
  rules: AnyRule[];
  /** The stored rules that a cap withholds. */
  overCap: Shortfall[];
  /** The names of the agents in use. */
  agents: string[];
  /** How the rules whose text a rule file holds reach each of them. */
  arrivals: Arrivals;
  /** The first damaged file, whose rules are missing here. */
  error?: { code: ErrorCode; message: string };
}

/** The stored and followed rules, or some of them. A string is a layer. */
export function listRules(workspace: Workspace, which: Layer | ListOptions = {}): RuleList {
  const options = typeof which === "string" ? { layer: which } : which;
  return ruleList(workspace, options, (rules) => rules);
}

/** The rules that share a word with the query, in their text or patterns, best first. */
export function searchRules(
  workspace: Workspace,
  query: string,
  options: ListOptions = {},
): RuleList {
  return ruleList(workspace, options, (rules) => {
    const entries = rules.map((rule) => ({
      ...rule,
      layer: "project" as const,
      text: [rule.text, ...rule.paths, ...CHECK_KEYS.flatMap((key) => rule[key])].join(" "),
      rule,
    }));
    return searchItems(entries, query).map(({ rule }) => rule);
  });
}

function ruleList(
  workspace: Workspace,
  options: ListOptions,
  pick: (rules: AnyRule[]) => AnyRule[],
): RuleList {
  const catalog = new Catalog(workspace);
  const asked = options.layer ? new Catalog(workspace, [checkLayer(options.layer)]) : catalog;
  // Only damage among these very rules leaves the list short. Any other is a warning.
  asked.items("rules");
  const readErrors = asked.readErrors.slice(0, 1);
  if (!options.despiteDamage) requireReadable(readErrors);
  const ruleSet = openRuleSet(catalog);
  const rules = pick(filtered(ruleSet, options));
  const forecast = usualForecast(ruleSet);
  const ids = new Set(rules.map(({ id }) => id));
  const [error] = readErrors.map(toBeeError).map(({ code, message }) => ({ code, message }));
  return {
    rules,
    overCap: shortfalls(withheldRules(forecast)).filter(({ id }) => ids.has(id)),
    agents: forecast.agents.map(({ name }) => name),
    arrivals: arrivalsOf(ruleSet, forecast.agents, rules),
    warnings: [
      ...readErrorWarnings(asked).slice(readErrors.length),
      ...options.layer ? [] : readFailures(ruleSet.filesInUse()),
      ...typoWarnings(asked).map(({ message }) => message),
      ...(options.layer ?? "project") === "project"
        ? leftBehind(catalog).map(({ message, cure }) => `${message} To bring them here: ${cure}`)
        : [],
    ],
    error,
  };
}

function filtered(ruleSet: RuleSet, { layer, source, path }: ListOptions): AnyRule[] {
  let rules: AnyRule[] = [
    ...ruleSet.stored().sort(byRank),
    ...ruleSet.all.rules(),
  ];
  if (layer) rules = rules.filter((rule) => rule.layer === layer);
  if (source !== undefined) {
    const { imported, followed } = fromSource(ruleSet, source);
    const ids = new Set([...imported, ...followed.map(({ rule }) => rule)].map(({ id }) => id));
    rules = rules.filter(({ id }) => ids.has(id));
  }
  if (path === undefined) return rules;
  const file = globPath(fromRoot(ruleSet.workspace, path));
  return rules.filter(({ paths, content }) =>
    paths.length > 0 ? matchPatterns(paths, file) !== undefined : content.length > 0
  );
}

function fromRoot({ cwd, project: { root } }: Workspace, given: string): string {
  const path = resolvePath(cwd, given);
  const inside = pathInside(root, path) ?? pathInside(root, realPath(path));
  if (inside !== undefined) return inside;
  throw new BeeError("usage", `${given} is not a file of this project: give one under ${root}.`);
}

/** One rule in full. */
export interface ShownRule extends Warned {
  /** The rule, stored or followed. */
  rule: AnyRule;
  /** If a rule file holds its text: how it reaches each agent in use. */
  arrival?: Record<string, Arrival>;
}

/** The rule whose id starts with `id`. */
export function showRule(workspace: Workspace, id: string): ShownRule {
  const ruleSet = openRuleSet(workspace);
  const rule = findRule(ruleSet, id);
  const refused = refusedGlobs(ruleSet, rule);
  return {
    rule,
    arrival: arrivalsOf(ruleSet, agentsInUse(ruleSet.catalog), [rule])[rule.id],
    warnings: refused ? [refused] : [],
  };
}
