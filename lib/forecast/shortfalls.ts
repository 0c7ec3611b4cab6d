// The rules that a forecast withholds, in the form that commands report.
import type { Agent } from "../agents/agent.ts";
import type { Surface } from "../model/config.ts";
import type { Item, Rule } from "../model/item.ts";
import type { Reason } from "../model/log_record.ts";
import { counted } from "../util/text.ts";
import type { Forecast, Withheld } from "./forecast.ts";
import { heading, itemText } from "../engine/lines.ts";

/** A rule that a surface withholds, and that no later turn sends. */
export interface Shortfall {
  /** The rule's id. */
  id: string;
  /** Where it is withheld. */
  surface: Surface;
  /** By which cap. */
  reason: Reason;
  /** On a write, a file for which it is withheld. */
  path?: string;
  /** The agents that miss it. */
  agents: string[];
}

/** The stored rules that an agent's own conversation is not sent on some surface. */
export function withheldRules({ withheld }: Forecast): Withheld[] {
  return withheld.filter(({ collection, subagent, file }) =>
    collection === "rules" && !subagent && !file
  );
}

/** The cases in which some agent never gets a rule. For a path rule, one such file is enough. */
export function findStarved(forecast: Forecast): Withheld[] {
  const byRule = Map.groupBy(
    withheldRules(forecast),
    ({ item, agent }) => `${item.id} ${agent.name}`,
  );
  return [...byRule.values()]
    .filter((own) => own.length >= ((own[0].item as Rule).scope === "always" ? 2 : 1)).flat();
}

/** One entry for each rule and surface. */
export function shortfalls(withheld: readonly Withheld[]): Shortfall[] {
  const groups = Map.groupBy(withheld, ({ item, surface }) => `${item.id} ${surface}`);
  return [...groups.values()].map((own) => {
    const [{ item: { id }, surface, reason, path }] = own;
    return { id, surface, reason, path, agents: [...new Set(own.map(({ agent }) => agent.name))] };
  });
}

/** One entry for each rule: that of its last surface. */
export function lastShortfalls(withheld: readonly Withheld[]): Shortfall[] {
  return [...new Map(shortfalls(withheld).map((one) => [one.id, one])).values()];
}

/** A shortfall in words, as in "over the prompt cap of 12 rules for Gemini CLI". */
export function describeShortfall(
  shortfall: Shortfall,
  { ruleSet: { config }, agents }: Forecast,
): string {
  const { surface, reason, path } = shortfall;
  const limit = reason === "size-cap"
    ? `size limit of the ${surface} block`
    : `${surface} cap of ${counted(config[`caps.${surface}.rules`], "rule")}`;
  // Name the agents wherever the result can differ between them.
  const named = reason === "size-cap" || shortfall.agents.length < agents.length ||
    config.delivery === "adaptive";
  const missing = agents.filter(({ name }) => named && shortfall.agents.includes(name));
  return `over the ${limit}${missing.length > 0 ? ` for ${listAgents(missing)}` : ""}` +
    (path ? `, for example on ${path}` : "");
}

/** Lists agents by name, as in "Codex CLI and Gemini CLI". */
export function listAgents(agents: readonly Agent[]): string {
  return agents.map(({ title }) => title).join(", ").replace(/, (?!.*, )/, " and ");
}

/** Whether an item's text is over an agent's size limit all by itself. */
export function isTooLong({ text }: Item, agent: Agent, surface: Surface = "session"): boolean {
  const { measure, max } = agent.limit(surface);
  return measure(`${heading("rules", "session", []).text}\n${itemText(text)}`) > max;
}
