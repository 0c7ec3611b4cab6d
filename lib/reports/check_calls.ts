// The calls that `check` plans: a start, a prompt and a write to every tracked file, for each agent.
import type { Agent } from "../agents/agent.ts";
import { agentNamed } from "../agents/table.ts";
import { Conversation } from "../forecast/conversation.ts";
import { type Forecast, forecast } from "../forecast/forecast.ts";
import { pathItems, representatives } from "../forecast/sample_files.ts";
import { Script } from "../forecast/script.ts";
import { titles } from "../forecast/shortfalls.ts";
import type { Item } from "../model/item.ts";
import type { FollowedRule } from "../model/rule_file.ts";
import type { Subject } from "./check_subject.ts";

/** One planned call of one agent. */
export type Call = Forecast["replies"][number];

/** The forecast for the tracked files, and its calls. */
export function plan({ survey, tracked, followed }: Subject): { outcome: Forecast; calls: Call[] } {
  const { catalog, agents } = survey;
  const byPath = followed.filter(({ rule }) => rule.enabled && rule.paths.length > 0);
  const items = [...pathItems(catalog), ...byPath.map(({ rule }) => asItem(rule))];
  const outcome = forecast(catalog, agents, representatives(items, tracked));
  return { outcome, calls: outcome.replies };
}

/** The start of a subagent that gets no rule file by itself, for each agent that has such. */
export function subagentStarts({ survey: { catalog, agents, following } }: Subject): Call[] {
  const script = new Script(catalog, following.files);
  return agents.flatMap((agent) =>
    script.habitsOf(agent).blindSubagents.slice(0, 1).map((kind): Call => ({
      agent: { ...agent, title: `the ${kind} subagent of ${agentNamed(agent.name).title}` },
      surface: "session",
      reply: new Conversation(agent).take(script.start(kind)),
    }))
  );
}

/** A followed rule, for code that looks at its globs and takes stored items. */
export function asItem(rule: FollowedRule): Item {
  return { ...rule, layer: "shared" };
}

/** Names the agents of some calls, unless that is all of them. */
export function forSome(calls: readonly Call[], agents: readonly Agent[]): string {
  // A subagent needs no mention beside its own agent.
  const some = [...Map.groupBy(calls, ({ agent }) => agent.name).values()].map(([c]) => c.agent);
  return agents.every((agent) => some.includes(agent)) ? "" : ` for ${titles(some)}`;
}
