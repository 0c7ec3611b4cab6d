// The rules that the log says nothing about: unused ones, and disabled checks.
import type { Agent } from "../../agents/agent.ts";
import type { LogRecord } from "../../model/log_record.ts";
import type { AnyRule } from "../../model/rule_file.ts";
import { arrivalOf, hasOwnFile } from "../../forecast/outcomes.ts";
import {
  type Described,
  type DescribedCheck,
  isPersonal,
  type LoggedItems,
} from "../common/logged_items.ts";
import type { Cure } from "./starved.ts";

/** A rule of this project that is listed without counts from the log. */
export interface Unrecorded extends Described {
  /** The rule's id. */
  id: string;
  /** This project's id. */
  project: string;
}

/** An unrecorded rule that bee would have sent if a matching call had come. */
export interface Unseen extends Unrecorded, Cure {
  /** The globs of a path rule, which no logged call matched. Empty for other rules. */
  paths: string[];
}

/** An unrecorded rule that is sent only when its check matches. */
export interface QuietTrigger extends Unrecorded, DescribedCheck {}

/** An unrecorded rule that no agent of the period needs from bee. */
export interface LeftToAgent extends Unrecorded {
  /**
   * By agent name: `agent` if the agent loads the rule itself, `own_file` if it has another main
   * file.
   */
  agents: Record<string, "agent" | "own_file">;
}

/**
 * Groups the enabled rules that are not in `named` by why no record has them.
 *
 * @param period The records of every project.
 */
export function findUnrecorded(
  items: LoggedItems,
  period: readonly LogRecord[],
  named: ReadonlySet<string>,
): { unseen: Unseen[]; leftToAgent: LeftToAgent[]; quietTriggers: QuietTrigger[] } {
  const project = items.workspace.project.id;
  const forecast = items.ruleFileForecast(project);
  const { ruleSet } = forecast;
  const ran = forecast.agents.filter(({ name }) =>
    period.some((record) => record.agent === name && record.project === project)
  );
  const agents = ran.length > 0 ? ran : forecast.agents;
  const stateOf = (rule: AnyRule, agent: Agent): "agent" | "own_file" | undefined => {
    if (arrivalOf(forecast, rule, agent) === "left") return "agent";
    return hasOwnFile(forecast, rule, agent) ? "own_file" : undefined;
  };
  // Text that is in two files is logged under one id, and an imported rule under its former id.
  const namedKeys = new Set(
    ruleSet.all.followed
      .filter(({ rule }) => named.has(rule.id) || named.has(rule.formerId ?? ""))
      .map(({ section }) => section.key),
  );
  const isNamed = ({ id }: AnyRule): boolean =>
    named.has(id) || namedKeys.has(ruleSet.all.byId.get(id)?.section.key ?? "");

  const sorted: ReturnType<typeof findUnrecorded> = {
    unseen: [],
    leftToAgent: [],
    quietTriggers: [],
  };
  for (const rule of ruleSet.rules().filter((rule) => rule.enabled && !isNamed(rule))) {
    const logged = { id: rule.id, project };
    const row = { ...logged, ...items.describe(logged, rule) };
    // Other people's logs cannot name a rule of your own.
    if (row.hidden || (items.collected && isPersonal(rule))) continue;
    const states = agents.map((agent) => [agent.name, stateOf(rule, agent)]);
    if (rule.scope === "match") {
      sorted.quietTriggers.push({ ...row, ...items.describeCheck(logged) });
    } else if (states.every(([, state]) => state)) {
      sorted.leftToAgent.push({ ...row, agents: Object.fromEntries(states) });
    } else {
      const cure = period.length > 0 ? `bee why ${rule.id}` : "bee doctor";
      sorted.unseen.push({ ...row, paths: rule.scope === "file" ? rule.paths : [], cure });
    }
  }
  return sorted;
}

/** The checks that are disabled, by themselves or by `ruleFiles off`. For a team, in the shared layer. */
export function findDisabledChecks(items: LoggedItems): (Unrecorded & DescribedCheck)[] {
  const project = items.workspace.project.id;
  return items.ruleSetFor(project, items.commonLayer).allChecks().off
    .map(({ id }) => ({ id, project, ...items.describeCheck({ id, project }) }));
}
