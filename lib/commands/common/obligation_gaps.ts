// Where an obligation cannot be enforced as it is written. `add`, `why` and `doctor` all say so.
import type { Agent } from "../../agents/agent.ts";
import { FINISH, modeOf } from "../../model/checks.ts";
import type { Finding } from "../../model/finding.ts";
import type { AnyRule } from "../../model/rule_file.ts";
import type { Catalog } from "../../store/catalog.ts";
import { listed } from "../../util/text.ts";
import { agentsInUse } from "./in_use.ts";

/** The agents that one of these rules cannot send back at the end of a turn, with the cures. */
export function finishGaps(
  catalog: Catalog,
  rules: readonly AnyRule[],
  agents: readonly Agent[] = agentsInUse(catalog),
): Finding[] {
  const holding = rules.filter((rule) =>
    rule.enabled && rule.before.includes(FINISH) && modeOf(rule) !== "remind"
  );
  if (holding.length === 0) return [];
  const ids = listed(holding.map(({ id }) => id), 5);
  return agents.flatMap(({ name, cannotHoldIn }): Finding[] => {
    if (!cannotHoldIn) return [];
    const message =
      `${cannotHoldIn} cannot be held at the end of a turn, so it is not asked for ${ids} then.`;
    return [{
      code: "note",
      agent: name,
      message,
      cure: holding[0].layer === "file"
        ? `Add before="finish" before="git commit" to the comment at ${holding[0].source}:${
          holding[0].line
        }.`
        : `bee rule edit ${holding[0].id} --before finish --before 'git commit'`,
    }];
  });
}

/** The same as sentences. */
export function obligationWarnings(
  catalog: Catalog,
  rules: readonly AnyRule[],
  agents?: readonly Agent[],
): string[] {
  return finishGaps(catalog, rules, agents).map(({ message, cure }) =>
    `${message} To cover that: ${cure}`
  );
}
