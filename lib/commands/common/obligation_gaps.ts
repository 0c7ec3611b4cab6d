// Finds obligations that cannot be enforced as written. `add`, `why` and `doctor` all report them.
import type { Agent } from "../../agents/agent.ts";
import { FINISH, modeOf } from "../../model/checks.ts";
import type { Finding } from "../../model/finding.ts";
import type { AnyRule } from "../../model/rule_file.ts";
import type { Catalog } from "../../store/catalog.ts";
import { listed } from "../../util/text.ts";
import { agentsInUse } from "./in_use.ts";

/**
 * A finding for each agent whose end of turn cannot always be blocked, if one of these rules needs
 * that.
 */
export function finishGaps(
  catalog: Catalog,
  rules: readonly AnyRule[],
  agents: readonly Agent[] = agentsInUse(catalog),
): Finding[] {
  const blocking = rules.filter((rule) =>
    rule.enabled && rule.before.includes(FINISH) && modeOf(rule) !== "remind"
  );
  const [first] = blocking;
  if (!first) return [];
  const ids = listed(blocking.map(({ id }) => id), 5);
  return agents.filter(({ cannotHoldIn }) => cannotHoldIn).map(({ name, cannotHoldIn }) => ({
    code: "note",
    agent: name,
    message:
      `bee cannot block ${cannotHoldIn} at the end of a turn, so ${ids} cannot be checked there.`,
    cure: first.layer === "file"
      ? `Add before="finish" before="git commit" to the comment at ${first.source}:${first.line}.`
      : `bee rule edit ${first.id} --before finish --before 'git commit'`,
  }));
}

/** The findings of `finishGaps`, as warning sentences. */
export function obligationWarnings(
  catalog: Catalog,
  rules: readonly AnyRule[],
  agents?: readonly Agent[],
): string[] {
  return finishGaps(catalog, rules, agents).map(({ message, cure }) =>
    `${message} To check at the commit too: ${cure}`
  );
}
