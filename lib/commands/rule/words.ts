// A rule's fields in words.
import { hasCheck, isObligation, modeOf } from "../../model/checks.ts";
import type { AnyRule } from "../../model/rule_file.ts";
import type { Scope } from "../../model/item.ts";
import { describeCheck } from "../../rules/describe.ts";
import type { Arrival } from "../../forecast/outcomes.ts";

const STANDING: Partial<Record<Scope, string>> = {
  always: "at session start and on every prompt",
  session: "at session start",
  prompt: "on every prompt",
};

/** When a rule goes out and what it refuses, as in "sent before a write to src/**". */
export function timing(rule: AnyRule): string {
  if (isObligation(rule)) {
    const usual = STANDING[rule.scope] ?? (rule.scope === "file" && "on a write");
    const how =
      { deny: "refuses until then", gate: "refuses once", remind: "only reminds" }[modeOf(rule)];
    return `${usual ? `sent ${usual}, and ` : ""}${describeCheck(rule)}; it ${how}`;
  }
  const mode = modeOf(rule);
  const occasions = [STANDING[rule.scope]];
  // A rule with a trigger refuses only what breaks it, never a write as such.
  if (rule.scope === "file" && hasCheck(rule)) {
    occasions.push(`on a write to ${rule.paths.join(", ")}`);
  }
  const check = describeCheck(hasCheck(rule) ? { ...rule, scope: "match" } : rule);
  if (check) {
    occasions.push(`${{ deny: "to refuse", gate: "before", remind: "on" }[mode]} ${check}`);
  }
  const refusal = {
    deny: ", every time",
    gate: hasCheck(rule) ? ", which it refuses once" : "",
    remind: "",
  }[mode];
  return `sent ${occasions.filter(Boolean).join(", and ")}${refusal}`;
}

const NOT_SENT: Partial<Record<Arrival, string>> = {
  left: "left to the agent",
  own_file: "another main file",
  private: "private",
  "file-cap": "over cap",
  "size-cap": "over cap",
};

/** What becomes of a rule, naming the agents where they differ. `overCap` are those that miss it. */
export function stateOf(
  rule: AnyRule,
  agents: readonly string[],
  arrival: Record<string, Arrival> = {},
  overCap: readonly string[] = [],
): string {
  if (!rule.enabled) {
    const loading = agents.filter((name) => arrival[name] === "left");
    return loading.length > 0 ? `disabled, but the agent loads it (${loading})` : "disabled";
  }
  const refusal = modeOf(rule) === "remind" ? undefined : modeOf(rule);
  const stateFor = (name: string): string =>
    overCap.includes(name) ? "over cap" : refusal ?? NOT_SENT[arrival[name]] ?? "on";
  const states = [...Map.groupBy(agents, stateFor)];
  if (states.length === 1) return states[0][0];
  // Beside an exception, "on" for the other agents goes without saying.
  return states.filter(([state]) => state !== "on")
    .map(([state, names]) => `${state} (${names})`).join(", ");
}
