// The cures of the rules that a log shows to be starved, judged by today's rules and settings.
import type { Agent } from "../agents/agent.ts";
import { shellQuote } from "../base/text.ts";
import { type SessionCost, sessionCost } from "../forecast/cost.ts";
import { cureOf, findCures, GO_ADAPTIVE } from "../forecast/cures.ts";
import { forecast } from "../forecast/forecast.ts";
import { sampleFiles } from "../forecast/sample_files.ts";
import { ruleMisses } from "../forecast/shortfalls.ts";
import type { Rule } from "../model/item.ts";
import type { Catalog } from "../store/catalog.ts";
import { agentsInUse } from "./in_use.ts";
import type { Withholding } from "./tally.ts";

/** An enabled rule that is not arriving, and the shell command that would let it. */
export interface Cure {
  /** The rule's id. */
  id: string;
  /** The project in whose log it is. */
  project: string;
  /** null for a rule in a collected log that is not stored here. */
  text: string | null;
  /** A shell line. Where no cure was found, it is one that explains. */
  cure: string;
}

/** What switching to adaptive delivery would do. */
export interface AdaptiveOffer extends SessionCost {
  /** The starved rules that it would let through. */
  cures: string[];
}

/** One project's starved rules. */
export interface Starved {
  catalog: Catalog;
  rows: readonly Withholding[];
  /** Finds a rule that is stored here, in this project or, as a submodule's, in another. */
  find(id: string): Rule | undefined;
  /** The agents that the log names. */
  agents: readonly Agent[];
}

/** The cure of each rule, to be run in its project. `adaptive` is null if no agent could switch. */
export function cureStarved(
  { catalog, rows, find, agents }: Starved,
): { cures: Cure[]; adaptive(): AdaptiveOffer | null } {
  const byId = Map.groupBy(rows, ({ id }) => id);
  const rules = [...byId.keys()].flatMap((id) => find(id) ?? []);
  const byOwnId = new Map([...catalog.items("rules"), ...rules].map((rule) => [rule.id, rule]));
  const seen = catalog.with({ rules: [...byOwnId.values()] });
  const outcome = forecast(seen, agentsInUse(seen, agents), sampleFiles(seen, rules));
  const remedies = findCures(
    outcome,
    ruleMisses(outcome).filter(({ item, surface }) =>
      byId.get(item.id)?.some((row) => row.surface === surface)
    ),
  );
  const canSwitch = seen.config().delivery === "fixed" && outcome.agents.some((a) => a.adaptive);
  return {
    cures: [...byId].map(([id, [{ project }]]) => ({
      id,
      project,
      text: find(id)?.text ?? null,
      cure: cureOf(remedies, id) ?? `bee why ${id}${find(id) ? "" : " # where it is stored"}`,
    })),
    adaptive: () =>
      !canSwitch ? null : {
        cures: remedies.find(({ command }) => command === GO_ADAPTIVE)?.ids ?? [],
        ...sessionCost(outcome),
      },
  };
}

/** A cure that is to be run in another project, whose folder may be unknown. */
export function elsewhere(found: Cure, root: string | undefined): Cure {
  const { cure, project } = found;
  return {
    ...found,
    cure: root
      ? `cd ${shellQuote(root)} && ${cure}`
      : `${cure} # in the project ${shellQuote(project.replace(/\s/g, ""))}`,
  };
}
