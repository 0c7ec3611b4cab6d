// What `rule enable` and `rule disable` could not bring about.
import { listAgents } from "../../forecast/shortfalls.ts";
import type { AnyRule } from "../../model/rule_file.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { counted, listed, shellQuote } from "../../util/text.ts";
import { type Arrival, arrivalsOf } from "../../forecast/outcomes.ts";
import { agentsInUse } from "../common/in_use.ts";
import { ruleWarnings } from "../common/warnings.ts";

/** Warns where rules that were just enabled will not arrive, or disabled ones still will. */
export function switchWarnings(
  ruleSet: RuleSet,
  rules: readonly AnyRule[],
  enabled: boolean,
): string[] {
  const { changed = [], overruled = [] } = Object.groupBy(
    rules,
    (rule) => rule.enabled === enabled ? "changed" : "overruled",
  );
  const warnings = overruled.length === 0 ? [] : [
    `Another override keeps ${idsOf(overruled)} ${enabled ? "disabled" : "enabled"} for you. ` +
    `To change that: bee rule ${enabled ? "enable" : "disable"} ${overruled[0].id}`,
  ];
  const inUse = agentsInUse(ruleSet.catalog);
  const arrivals = arrivalsOf(ruleSet, inUse, changed);
  const warn = (arrival: Arrival, say: (agents: string, own: AnyRule[]) => string): void => {
    const own = changed.filter(({ id }) => Object.values(arrivals[id] ?? {}).includes(arrival));
    const agents = inUse
      .filter(({ name }) => own.some(({ id }) => arrivals[id][name] === arrival));
    if (own.length > 0) warnings.push(say(listAgents(agents), own));
  };
  if (!enabled) {
    warn(
      "left",
      (agents, own) =>
        `The agent still loads this text of ${
          sourcesOf(own)
        } itself (${agents}), and bee cannot stop that. ` +
        "To keep it from the agent, edit the file.",
    );
    return warnings;
  }
  warn(
    "own_file",
    (agents, own) =>
      `With another main file, ${agents} will not get ${sourcesOf(own)}. ` +
      "To send it anyway, run this command again.",
  );
  warn(
    "private",
    (agents, own) =>
      `${sourcesOf(own)} is private, so ${agents} will not get it. ` +
      `To send it anyway: bee rule enable --source ${shellQuote(own[0].source!)}`,
  );
  for (const cap of ["file-cap", "size-cap"] as const) {
    warn(
      cap,
      (agents, own) =>
        `${counted(own.length, "rule")} will be withheld from ${agents} by ${cap}: ${
          idsOf(own)
        }. ` +
        `To fix it: bee why ${own[0].id}`,
    );
  }
  const stored = changed.filter((rule) => rule.layer !== "file");
  return [...warnings, ...stored.length > 0 ? ruleWarnings(ruleSet.workspace, stored) : []];
}

function idsOf(rules: readonly AnyRule[]): string {
  return listed(rules.map(({ id }) => id), 5);
}

function sourcesOf(rules: readonly AnyRule[]): string {
  return listed([...new Set(rules.map(({ source }) => source!))], 3);
}
