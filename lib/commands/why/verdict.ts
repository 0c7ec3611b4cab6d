// Whether one item goes out on one surface, in words.
import type { Agent } from "../../agents/agent.ts";
import { adviceFor, cureOf, findCures } from "../../forecast/cures.ts";
import type { Forecast } from "../../forecast/forecast.ts";
import { heldBack, wentOut } from "../../engine/reply.ts";
import { isTooLong, titles } from "../../forecast/shortfalls.ts";
import { fileEvent, PLAIN_PROMPT, Simulator, START } from "../../forecast/simulator.ts";
import { hasCheck } from "../../model/checks.ts";
import type { Surface } from "../../model/config.ts";
import { isRule, type Item, type Rule } from "../../model/item.ts";
import type { Reason } from "../../model/log_record.ts";
import { shellQuote } from "../../util/text.ts";

/** Whether an item would go out on one surface in a new context. */
export interface Verdict {
  /** The surface in question. */
  surface: Surface;
  /** To every agent in use; null where that depends on a prompt or a file that was not given. */
  sent: boolean | null;
  /** It reaches every agent in use, at once or on a later turn. */
  arrives?: boolean;
  /** Why not. */
  reason?:
    | Reason
    | "disabled"
    | "scope"
    | "no-match"
    | "needs-path"
    | "needs-prompt"
    | "needs-match"
    | "left-to-agent"
    | "own-file";
  /** Its place in the queue, from 1. */
  place?: number;
  /** How many items of its kind the surface takes. */
  cap?: number;
  /** Whether each agent gets it, where that was forecast. */
  agents?: Record<string, boolean>;
  /** The same in plain words. */
  message: string;
  /** A shell line that would let it through. */
  cure?: string;
}

/** A verdict without its surface. */
export type Answer = Omit<Verdict, "surface">;

/** What is asked about. */
export interface Question {
  item: Item;
  surface: Surface;
  /** The written file: absolute, and as the user gave it. */
  file?: string;
  shown?: string;
}

/** The answer for some of a forecast's agents. It names them where they differ. */
export function verdictOf(
  forecast: Forecast,
  agents: readonly Agent[],
  question: Question,
): Answer {
  const { item, surface, file } = question;
  const withheld = forecast.withheld.filter((one) =>
    one.key === item.id && one.surface === surface && !one.subagent &&
    agents.includes(one.agent) && (surface !== "write" || one.path === file)
  );
  const answers = agents.map((agent) => ({
    agent,
    answer: answerFor(forecast, agent, question, withheld.some((one) => one.agent === agent)),
  }));
  const answer = joined(answers);
  const cure = cureOf(findCures(forecast, withheld), item.id);
  const advice = withheld.length > 0 && !cure ? ` ${adviceFor(withheld)}` : "";
  return { ...answer, message: answer.message + advice, cure };
}

/** One answer for several agents: the worst, with words that name the agents where they differ. */
export function joined(answers: readonly { agent: Agent; answer: Answer }[]): Answer {
  const goodness = ({ sent, arrives }: Answer): number => sent ? 2 : arrives ? 1 : 0;
  const groups = [...Map.groupBy(answers, ({ answer }) => answer.message).values()]
    .sort(([a], [b]) => goodness(b.answer) - goodness(a.answer));
  const [best, worst] = [groups[0][0].answer, groups.at(-1)![0].answer];
  const words = groups.map((group) => {
    const { answer } = group[0];
    const names = titles(group.map(({ agent }) => agent));
    if (groups.length === 1) return answer.message;
    return `${
      best.sent && goodness(answer) === 0 ? `But not to ${names}.` : `${names}:`
    } ${answer.message}`;
  });
  return {
    ...worst,
    agents: Object.fromEntries(answers.map(({ agent, answer }) => [agent.name, !!answer.sent])),
    message: words.join(" "),
  };
}

function answerFor(
  { ruleSet }: Forecast,
  agent: Agent,
  { item, surface, file, shown }: Question,
  isForGood: boolean,
): Answer {
  const name = isRule(item) ? "rules" : "notes";
  const { config, workspace } = ruleSet;
  const event = surface === "write"
    ? fileEvent(workspace, file!)
    : surface === "prompt"
    ? PLAIN_PROMPT
    : START;
  const simulator = new Simulator(ruleSet, agent);
  const replies = simulator.attempt(event);
  const own = replies.flatMap(({ outcomes }) => outcomes)
    .filter((one) => one.key === item.id && one.surface === surface);
  if (own.some(({ status }) => status === "left")) {
    const message = "It is left to the agent, which loads its file.";
    return { sent: false, arrives: true, reason: "left-to-agent", message };
  }
  const outcome = own.findLast(wentOut) ?? own.findLast(heldBack);
  if (!outcome) {
    const message = simulator.collect(event).written.length === 0
      ? `${shown} is in ${agent.title}'s own folder, where no rule holds.`
      : `${shown} does not match ${item.paths.map(shellQuote).join(", ")}.`;
    return { sent: false, arrives: false, reason: "no-match", message };
  }
  const { place = 1, reason } = outcome;
  const queue = replies.find(({ outcomes }) => outcomes.includes(outcome))!.outcomes
    .filter((one) => one.place && one.surface === surface && one.collection === name);
  const cap = config[`caps.${surface}.${name}`];
  const position = `number ${place} of ${queue.length} in the queue, and the cap is ${cap}`;
  if (!reason) {
    const gate = isRule(item) && surface === "write" ? refusing(item as Rule) : "";
    return { sent: true, arrives: true, place, cap, message: `It is ${position}.${gate}` };
  }
  const room = isTooLong(item, agent, surface)
    ? "it is over"
    : `the ${place - 1} before it leave no room in`;
  const cause = reason === "size-cap" ? `${room} ${agent.title}'s limit` : `it is ${position}`;
  const staysFixed = config.delivery === "adaptive" && !agent.adaptive &&
    name === "rules";
  const later = !isForGood
    ? " A later turn sends it."
    : staysFixed
    ? ` ${agent.title} stays on fixed delivery, so no later turn sends it.`
    : "";
  return {
    sent: false,
    arrives: !isForGood,
    reason,
    place,
    cap,
    message: `Withheld by ${reason}: ${cause}.${later}`,
  };
}

function refusing(rule: Rule): string {
  if (hasCheck(rule)) return "";
  if (rule.deny) return " It refuses every such write.";
  return rule.gate ? " As a gate, it refuses the first such write." : "";
}
