// How the rules that come from rule files reach each agent in use, if they do.
import type { Agent } from "../../agents/agent.ts";
import { Forecast } from "../../forecast/forecast.ts";
import { ruleFileSamples } from "../../forecast/sample_files.ts";
import type { AnyRule, RuleFile } from "../../model/rule_file.ts";
import type { RuleSet } from "../../rules/rule_set.ts";

/**
 * How a rule from a rule file reaches one agent: it is `left` to the agent, which loads the text
 * itself, or `sent` by bee. Else it is `off`, the agent has its `own_file`, or a cap withholds it.
 * A stored rule that is `sent` still needs a slot.
 */
export type Arrival = "left" | "sent" | "off" | "own_file" | "file-cap" | "size-cap";

/** The arrivals of followed and imported rules, by id and then by the agent's name. */
export type Arrivals = Record<string, Record<string, Arrival>>;

/** A forecast that reads and writes one matching path for each rule file. */
export function ruleFileForecast(ruleSet: RuleSet, agents: readonly Agent[]): Forecast {
  return new Forecast(ruleSet, agents, ruleFileSamples(ruleSet));
}

/** The rule set as it would be if its rule files were followed, and nothing were stored. */
export function filesAlone(ruleSet: RuleSet): RuleSet {
  return ruleSet.with({ config: { ruleFiles: "follow" }, rules: [] });
}

/** How an enabled rule reaches an agent, by a `ruleFileForecast`. */
export function arrivalOf(forecast: Forecast, rule: AnyRule, agent: Agent): Arrival {
  const { left, sent, withheld } = forecast.summaryOf(agent, forecast.ruleSet.all.keyOf(rule.id));
  if (left.size > 0) return "left";
  if (withheld) return withheld.reason as Arrival;
  return sent.size === 0 && hasOwnFile(forecast, rule, agent) ? "own_file" : "sent";
}

/** Whether an agent loads some of a rule file's text by itself, according to a `ruleFileForecast`. */
export function loadsItself(forecast: Forecast, agent: Agent, { sections }: RuleFile): boolean {
  return sections.some(({ key }) => forecast.summaryOf(agent, key).left.size > 0);
}

/** Whether a rule stands in a main file that the agent does not get, since it has one of its own. */
export function hasOwnFile(forecast: Forecast, { id }: AnyRule, agent: Agent): boolean {
  const followed = forecast.ruleSet.all.byId.get(id);
  return !!followed &&
    forecast.summaryOf(agent, followed.section.key).notFrom.has(followed.file.source);
}

/** The arrivals of those of the rules whose text a rule file holds. */
export function arrivalsOf(
  ruleSet: RuleSet,
  agents: readonly Agent[],
  rules: readonly AnyRule[],
): Arrivals {
  const { files, copies } = ruleSet.all;
  const keys = new Map(files.flatMap(({ sections }) => sections.map((s) => [s.text, s.key])));
  let asItIs: Forecast | undefined;
  let withoutStored: Forecast | undefined;
  const arrival = (rule: AnyRule, agent: Agent): Arrival => {
    if (rule.enabled) return arrivalOf(asItIs ??= ruleFileForecast(ruleSet, agents), rule, agent);
    // A disabled stored rule has no outcome, but the agent may load its text all the same.
    withoutStored ??= ruleFileForecast(filesAlone(ruleSet), agents);
    return withoutStored.summaryOf(agent, keys.get(rule.text)!).left.size > 0 ? "left" : "off";
  };
  return Object.fromEntries(
    rules.filter(({ id, source, text, scope }) =>
      source && scope !== "match" && (keys.has(text) || copies.has(id))
    ).map((
      rule,
    ) => [
      rule.id,
      Object.fromEntries(agents.map((agent) => [agent.name, arrival(rule, agent)])),
    ]),
  );
}
