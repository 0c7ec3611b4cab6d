// Whether a rule goes out on a command, or on the text of a write, in words.
import type { Agent } from "../../agents/agent.ts";
import type { ObligationEffect } from "../../engine/obligations.ts";
import { shellEvent, type SimulatedEvent } from "../../forecast/simulator.ts";
import { hasCheck, isObligation, modeOf } from "../../model/checks.ts";
import type { AnyRule } from "../../model/rule_file.ts";
import { describeObligation } from "../../rules/needs.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { describeUnless, triggersOf } from "../../rules/triggers.ts";
import { type Effect, effectsOf, obligationEffects, watchers, writeEvent } from "./call.ts";
import { type Answer, joined } from "./verdict.ts";
import type { WhyOptions } from "./why.ts";

/** The answer on the `write` surface; undefined where the rule's path alone decides. */
export function triggerVerdict(
  ruleSet: RuleSet,
  agents: readonly Agent[],
  rule: AnyRule,
  { path, content, command }: WhyOptions,
): Answer | undefined {
  if (isObligation(rule)) return obligationVerdict(ruleSet, agents[0], rule, { path, command });
  const needs = triggersOf(rule).map((trigger) => trigger.describe(rule)).join(", or ");
  const answerOn = (call: "command" | "write", event: SimulatedEvent): Answer =>
    joined(agents.map((agent) => {
      const effect = effectsOf(ruleSet, agent, event).find(([{ id }]) => id === rule.id)?.[1];
      return { agent, answer: answerOf(effect, call, needs + describeUnless(rule)) };
    }));
  if (command !== undefined && needs) return answerOn("command", shellEvent(command));
  const isPathCheck = rule.layer === "file" && !hasCheck(rule);
  if (path && (isPathCheck || (content !== undefined && hasCheck(rule)))) {
    return answerOn("write", writeEvent(ruleSet.workspace, path, content));
  }
  if (isPathCheck) {
    return {
      sent: null,
      reason: "needs-path",
      message: `It needs ${needs}. Name one with --path FILE.`,
    };
  }
  if (!hasCheck(rule) || (path && rule.scope === "file")) return undefined;
  const isWatched = (agent: Agent): boolean =>
    watchers(ruleSet, agent, writeEvent(ruleSet.workspace, path!)).some(({ id }) => id === rule.id);
  if (path && rule.content.length > 0 && rule.paths.length > 0 && !agents.some(isWatched)) {
    return {
      sent: false,
      reason: "no-match",
      message: `It needs ${needs}, and ${path} is not there.`,
    };
  }
  const message = `It needs ${needs}${describeUnless(rule)}. Try one with ${
    rule.commands.length > 0 ? "--command LINE" : "--path FILE --content LINE"
  }.`;
  return { sent: null, reason: "needs-match", message };
}

function answerOf(effect: Effect | undefined, call: "command" | "write", needs: string): Answer {
  if (!effect) {
    return {
      sent: false,
      reason: "no-match",
      message: `That ${call} is no match: it needs ${needs}.`,
    };
  }
  if (effect === "left" || effect === "watches") {
    return { sent: false, reason: "left-to-agent", message: "It is left to the agent." };
  }
  const messages: Partial<Record<Effect, string>> = {
    denies: `It refuses that ${call} every time.`,
    refuses: `It refuses that ${call} once a context; the same ${call} then passes.`,
    sent: `It comes with the ${call}'s result.`,
  };
  const message = messages[effect];
  if (message) return { sent: true, message };
  return { sent: false, reason: effect as Answer["reason"], message: `Withheld by ${effect}.` };
}

/** Whether an obligation goes out depends on the conversation, so this says how one call bears on it. */
function obligationVerdict(
  ruleSet: RuleSet,
  agent: Agent,
  rule: AnyRule,
  { path, command }: WhyOptions,
): Answer {
  const effectOf = (event: SimulatedEvent): ObligationEffect | undefined =>
    [...obligationEffects(ruleSet, agent, event)].find(([{ id }]) => id === rule.id)?.[1];
  const stops = {
    deny: "refused until the need is met",
    gate: "refused once",
    remind: "given the rule",
  }[modeOf(rule)];
  const sentence = (subject: string, effect?: ObligationEffect): string =>
    `${subject} ${
      effect
        ? {
          obliges: "makes it owed",
          meets: "meets its need",
          checks: `is ${stops} while it is owed`,
        }[effect]
        : "does not concern it"
    }.`;
  const calls: [string, ObligationEffect | undefined][] = [];
  if (path !== undefined) {
    calls.push([`A change to ${path}`, effectOf(writeEvent(ruleSet.workspace, path))]);
  }
  if (command !== undefined) calls.push(["That command", effectOf(shellEvent(command))]);
  const message = [
    `It is an obligation: ${describeObligation(rule)}.`,
    ...calls.map((call) => sentence(...call)),
  ].join(" ");
  return calls.length > 0 && calls.every(([, effect]) => !effect)
    ? { sent: false, reason: "no-match", message }
    : { sent: null, reason: "needs-match", message };
}
