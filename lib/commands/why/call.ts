// `why` without an id: what a write or a command would bring.
import type { Agent } from "../../agents/agent.ts";
import { agentNamed } from "../../agents/table.ts";
import type { ObligationEffect } from "../../engine/obligations.ts";
import type { Outcome } from "../../engine/reply.ts";
import {
  fileEvent,
  IDLE_CALL,
  shellEvent,
  type SimulatedEvent,
  Simulator,
  START,
} from "../../forecast/simulator.ts";
import { isRule, type Item } from "../../model/item.ts";
import { KIND, type Kind, type Reason } from "../../model/log_record.ts";
import type { AnyRule } from "../../model/rule_file.ts";
import type { Workspace } from "../../project/workspace.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { watched } from "../../rules/triggers.ts";
import { cached } from "../../util/cached.ts";
import { BeeError } from "../../util/errors.ts";
import { resolveGiven } from "../../util/paths.ts";
import { agentsInUse } from "../common/in_use.ts";
import { describeBadChecks, readErrorWarnings } from "../common/warnings.ts";
import type { WhyOptions } from "./why.ts";

/**
 * What an item does on a call. It `denies` it every time, `refuses` it once, is `sent`, is `left` to
 * the agent, `watches` the lines that a write adds, or is withheld for a reason. For an obligation,
 * the call `obliges` by changing its files, `meets` its need, or is a moment that `checks` it.
 */
export type Effect = "denies" | "refuses" | "sent" | "left" | "watches" | ObligationEffect | Reason;

/** An item that a call brings. */
export interface BroughtItem {
  /** Whether it is a rule or a note. */
  kind: Kind;
  /** Its id. */
  id: string;
  /** Its text. */
  text: string;
  /** What it does with each agent that it concerns. */
  agents: Record<string, Effect>;
}

/** What a write or a command would bring. */
export interface Brought {
  /** In the order in which they would go out. */
  items: BroughtItem[];
  /** The agents that were forecast. */
  agents: string[];
  /** Files and checks that could not be read, or do not hold yet. */
  warnings: string[];
}

/** What a write to `path`, or the shell line `command`, would bring after a conversation's start. */
// deno-lint-ignore require-await -- callers get a promise, and a failure as its rejection
export async function explainCall(workspace: Workspace, options: WhyOptions): Promise<Brought> {
  const { path, command, agent } = options;
  requirePathForContent(options);
  if (path === undefined && command === undefined) {
    throw new BeeError(
      "usage",
      "Give an <id>, --path FILE or --command LINE.\nSee: bee why --help",
    );
  }
  const ruleSet = openRuleSet(workspace);
  const agents = agent ? [agentNamed(agent)] : agentsInUse(ruleSet.catalog);
  const write = path === undefined ? [] : [writeEvent(workspace, path, options.content)];
  const events = [...write, ...command === undefined ? [] : [shellEvent(command)]];
  const items = new Map<string, BroughtItem>();
  const add = (agent: Agent, item: Pick<Item, "id" | "text">, effect: Effect): void => {
    const { id, text } = item;
    const kind = KIND[isRule(item) ? "rules" : "notes"];
    cached(items, id, (): BroughtItem => ({ kind, id, text, agents: {} })).agents[agent.name] ??=
      effect;
  };
  for (const one of agents) {
    for (const event of events) {
      for (const [item, effect] of effectsOf(ruleSet, one, event)) add(one, item, effect);
    }
  }
  if (write.length > 0 && options.content === undefined) {
    for (const one of agents) {
      for (const rule of watchers(ruleSet, one, write[0])) add(one, rule, "watches");
    }
  }
  for (const one of agents) {
    for (const event of events) {
      for (const [rule, effect] of obligationEffects(ruleSet, one, event)) add(one, rule, effect);
    }
  }
  const names = agents.map(({ name }) => name);
  return {
    items: [...items.values()],
    agents: names,
    warnings: [...checkWarnings(ruleSet, agents[0], events), ...readErrorWarnings(ruleSet.catalog)],
  };
}

/** Why a check that someone has just written may be missing from the answer. */
function checkWarnings(ruleSet: RuleSet, agent: Agent, events: SimulatedEvent[]): string[] {
  const calls = events.map((event) => new Simulator(ruleSet.following, agent).collect(event));
  const warnings = describeBadChecks(calls).map(({ message }) => message);
  const wouldMatch = calls.some(({ fired, obligations }) =>
    [...fired.rules, ...obligations.effects.keys()].some(({ layer }) => layer === "file")
  );
  if (wouldMatch && !ruleSet.runsChecks) {
    warnings.push(
      "A check in a rule file matches, but ruleFiles is off. To run it: bee config set ruleFiles checks",
    );
  }
  return warnings;
}

/** Throws if there is a text but no file to write it to. */
export function requirePathForContent({ path, content }: WhyOptions): void {
  if (content !== undefined && path === undefined) {
    throw new BeeError("usage", "--content needs the file that gets the text: add --path FILE.");
  }
}

/** A write to a path that a user has typed, which adds some text if one is given. */
export function writeEvent(workspace: Workspace, path: string, content?: string): SimulatedEvent {
  return fileEvent(
    workspace,
    resolveGiven(workspace.cwd, path),
    "write",
    content && `${content}\n`,
  );
}

/** What one call does, in a conversation that has had all that its start brings. */
export function effectsOf(
  ruleSet: RuleSet,
  agent: Agent,
  event: SimulatedEvent,
): [Outcome["item"], Effect][] {
  const simulator = new Simulator(ruleSet, agent);
  const start = simulator.take(START).outcomes;
  const leftAtStart = new Set(
    start.filter(({ status }) => status === "left").map(({ key }) => key),
  );
  while (simulator.take(IDLE_CALL).entries.some(([type]) => type === "sent"));
  return simulator.attempt(event).flatMap(({ outcomes }) =>
    outcomes.filter(({ status, key }) => status !== "left" || !leftAtStart.has(key))
      .sort((a, b) => listOrder(a) - listOrder(b))
      .flatMap((outcome): [Outcome["item"], Effect][] => {
        const effect = effectOf(outcome);
        return effect ? [[outcome.item, effect]] : [];
      })
  );
}

function effectOf({ item, status, reason }: Outcome): Effect | undefined {
  switch (status) {
    case "sent":
    case "waiting":
      return "sent";
    case "refused":
      return isRule(item) && item.deny ? "denies" : "refuses";
    case "withheld":
      return reason;
    case "left":
      return "left";
    case "skipped":
    case "matched":
      return undefined;
  }
}

/** Stored items as they queue, then what is left to the agent, then followed rules as they go out. */
function listOrder({ place, status }: Outcome): number {
  return place ? 0 : status === "left" ? 1 : status === "withheld" ? 3 : 2;
}

/** The content rules that look at the lines which a write adds. */
export function watchers(ruleSet: RuleSet, agent: Agent, write: SimulatedEvent): AnyRule[] {
  const { actions, watching } = new Simulator(ruleSet, agent).collect(write);
  return [...actions].flatMap(([viewer, action]) =>
    watching.get(viewer)!.filter((rule) =>
      rule.content.length > 0 && watched(rule, action).length > 0
    )
  );
}

/** How a call bears on each obligation. */
export function obligationEffects(
  ruleSet: RuleSet,
  agent: Agent,
  event: SimulatedEvent,
): Map<AnyRule, ObligationEffect> {
  return new Simulator(ruleSet, agent).collect(event).obligations.effects;
}
