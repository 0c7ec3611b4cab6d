// A rule's fields in words.
import { hasCheck, isObligation, type Mode, modeOf } from "../../model/checks.ts";
import type { AnyRule } from "../../model/rule_file.ts";
import type { Scope } from "../../model/item.ts";
import { describeCheck } from "../../rules/describe.ts";
import type { Arrival } from "../../forecast/outcomes.ts";
import { MODE_WORDS } from "../common/phrases.ts";

const STANDING: Partial<Record<Scope, string>> = {
  always: "at session start and on every prompt",
  session: "at session start",
  prompt: "on every prompt",
};

const BEFORE_CHECK: Record<Mode, string> = { deny: "", gate: "on ", remind: "the agent on " };

/** When a rule is sent and what its check does, as one or two sentences. */
export function describeEffect(rule: AnyRule): string {
  const mode = modeOf(rule);
  // A rule with a check blocks only what breaks it, never a write as such.
  const isSentOnWrite = rule.scope === "file" && (hasCheck(rule) || mode === "remind");
  const when = isSentOnWrite ? `on a write to ${rule.paths.join(", ")}` : STANDING[rule.scope];
  const sentences = when ? [`It is sent ${when}.`] : [];
  const check = describeCheck(hasCheck(rule) ? { ...rule, scope: "match" } : rule);
  if (isObligation(rule)) sentences.push(`It ${MODE_WORDS[mode]}: ${check}.`);
  else if (check && (hasCheck(rule) || !isSentOnWrite)) {
    sentences.push(`It ${MODE_WORDS[mode]} ${BEFORE_CHECK[mode]}${check}.`);
  }
  return sentences.join(" ");
}

/** Each state in words, and the name that it has in a pipe, where programs read it. */
const STATES = {
  sent: ["on", "on"],
  off: ["on", "on"],
  left: ["the agent loads it itself", "left to the agent"],
  own_file: ["the agent has its own file", "another main file"],
  private: ["local or git-ignored", "private"],
  "file-cap": ["withheld", "over cap"],
  "size-cap": ["withheld", "over cap"],
} satisfies Record<Arrival, [string, string]>;

/**
 * A rule's state in words, naming the agents if they differ. `overCap` lists the agents from which
 * a cap withholds the rule.
 */
export function stateOf(
  rule: AnyRule,
  agents: readonly string[],
  arrival: Record<string, Arrival> = {},
  overCap: readonly string[] = [],
  isPiped = false,
): string {
  if (!rule.enabled) {
    const loading = agents.filter((name) => arrival[name] === "left");
    return loading.length > 0 ? `disabled, but the agent loads it (${loading})` : "disabled";
  }
  const mode = modeOf(rule) !== "remind" || hasCheck(rule) ? modeOf(rule) : undefined;
  const stateFor = (name: string): string => {
    if (overCap.includes(name)) return STATES["size-cap"][+isPiped];
    if (!mode) return STATES[arrival[name] ?? "sent"][+isPiped];
    return !isPiped ? MODE_WORDS[mode] : mode === "remind" ? "on" : mode;
  };
  const states = [...Map.groupBy(agents, stateFor)];
  if (states.length === 1) return states[0][0];
  // If the agents differ, list only the exceptions, and omit "on".
  return states.filter(([state]) => state !== "on")
    .map(([state, names]) => `${state} (${names})`).join(", ");
}
