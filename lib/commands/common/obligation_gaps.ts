// Where an obligation cannot be enforced as it is written. `add`, `why` and `doctor` all say so.
import type { Agent } from "../../agents/agent.ts";
import { MAX_SEARCHED } from "../../engine/tree_changes.ts";
import { globPath, mayMatchInside } from "../../match/glob/match.ts";
import { fillTemplate, FINISH, modeOf } from "../../model/checks.ts";
import type { Finding } from "../../model/finding.ts";
import type { AnyRule } from "../../model/rule_file.ts";
import { repositoryFiles } from "../../project/git.ts";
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

/** The same as sentences, and one for each needed glob whose search would be cut short. */
export function obligationWarnings(
  catalog: Catalog,
  rules: readonly AnyRule[],
  agents?: readonly Agent[],
): string[] {
  const floating = rules.flatMap(({ needsChange, needsFile }) => [...needsChange, ...needsFile])
    .filter((glob) =>
      glob[0] !== "!" && mayMatchInside([fillTemplate(glob, "dir", "name")], globPath("any/other"))
    );
  const isLarge = floating.length > 0 &&
    (repositoryFiles(catalog.workspace, "not ignored") ?? []).length > MAX_SEARCHED / 2;
  return [
    ...finishGaps(catalog, rules, agents).map(({ message, cure }) =>
      `${message} To cover that: ${cure}`
    ),
    ...(isLarge ? floating : []).map((glob) =>
      `'${glob}' may be in any folder, and a search of this many files is cut short and counts as met. ` +
      "Start it with its folder, or with / for the root."
    ),
  ];
}
