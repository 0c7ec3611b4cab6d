// Whether a followed rule goes out on one surface, in words.
import type { Agent } from "../../agents/agent.ts";
import { cureOf, fileCapCures } from "../../forecast/cures.ts";
import type { Forecast, Occasion } from "../../forecast/forecast.ts";
import { globPath, matchPatterns } from "../../match/glob/match.ts";
import type { Surface } from "../../model/config.ts";
import type { FollowedRule } from "../../model/rule_file.ts";
import { shellQuote } from "../../util/text.ts";
import { type Answer, joined } from "./verdict.ts";

const OCCASIONS: Record<Occasion, string> = {
  start: "at the start",
  subagent: "in subagents that get no rule file",
  read: "on a read",
  write: "on a write",
  "shell write": "on a shell write",
};

/** The answer for the agents of a `ruleFileForecast`. `path` is a written file, from the root. */
export function followedVerdict(
  forecast: Forecast,
  rule: FollowedRule,
  surface: Surface,
  path: string | undefined,
): Answer {
  const own = rule.scope === "file" ? "write" : "session";
  if (surface !== own) {
    const when = own === "write" ? `for ${rule.paths.join(", ")}` : "at its start";
    return { sent: false, reason: "scope", message: `It goes out once a context, ${when}.` };
  }
  if (own === "write" && path && matchPatterns(rule.paths, globPath(path)) === undefined) {
    const message = `${path} does not match ${rule.paths.map(shellQuote).join(", ")}.`;
    return { sent: false, reason: "no-match", message };
  }
  return joined(
    forecast.agents.map((agent) => ({ agent, answer: answerFor(forecast, rule, agent) })),
  );
}

function answerFor(forecast: Forecast, rule: FollowedRule, agent: Agent): Answer {
  const { file, section: { key } } = forecast.ruleSet.all.byId.get(rule.id)!;
  const { left, sent, withheld: { reason: withheld } = {} } = forecast.summaryOf(agent, key);
  const words = (occasions: Iterable<Occasion>): string =>
    [...occasions].map((one) => OCCASIONS[one]).join(", ").replace(/, (?!.*, )/, " or ");
  // What bee sends at the start, it sends at every subagent's too.
  const when = [...sent].filter((one) => one !== "subagent" || !sent.has("start"));
  const byBee = sent.size > 0 ? `bee sends it ${words(when)}, once a context.` : "";
  if (left.size > 0) {
    const gap = withheld
      ? `Where it does not, as in some subagents, ${withheld} withholds it.`
      : "";
    const message = `It is left to the agent, which loads it ${words(left)}. ${byBee || gap}`
      .trim();
    const isSent = sent.has(rule.scope === "file" ? "write" : "start");
    return { sent: isSent, arrives: true, reason: isSent ? undefined : "left-to-agent", message };
  }
  if (sent.size > 0) return { sent: true, arrives: true, message: byBee };
  if (!withheld) {
    return {
      sent: false,
      arrives: false,
      reason: "own-file",
      message: "The agent has another main file in that folder.",
      cure: `bee rule enable --source ${shellQuote(file.source)}`,
    };
  }
  const cause = withheld === "file-cap" ? "it is past caps.files.chars" : "it fits no block";
  const message = `Withheld by ${withheld}: ${cause}. The block names it, for the agent to read.`;
  const cure = cureOf(fileCapCures(forecast), key);
  return { sent: false, arrives: false, reason: withheld, message, cure };
}
