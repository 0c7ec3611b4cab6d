// A rule's fields in words.
import { hasTrigger, type Rule, type Scope } from "../../../model/item.ts";
import type { AnyRule } from "../../../reports/survey.ts";
import { TRIGGERS, triggersOf } from "../../../triggers/table.ts";

const STANDING: Partial<Record<Scope, string>> = {
  always: "at session start and on every prompt",
  session: "at session start",
  prompt: "on every prompt",
};

/** When a rule goes out and what it refuses, as in "sent before a write to src/**". */
export function timing(anyRule: AnyRule): string {
  const rule = anyRule as Rule;
  const events = triggersOf(rule).map((trigger) => {
    // A rule with a trigger refuses only what breaks it, never a write as such.
    const refuses = trigger !== TRIGGERS.path || !hasTrigger(rule);
    const when = !refuses ? "on" : rule.deny ? "to refuse" : rule.gate ? "before" : "on";
    return `${when} ${trigger.describe(rule)}`;
  });
  const occasions = [STANDING[rule.scope] ?? [], events].flat().join(", and ");
  const refusal = rule.deny ? ", every time" : rule.gate ? ", which it refuses once" : "";
  return `sent ${occasions}${rule.deny || hasTrigger(rule) ? refusal : ""}`;
}
