import type { Config, Surface } from "../model/config.ts";
import type { Context } from "../model/context.ts";
import type { Rule } from "../model/item.ts";

/** Whether a rule's scope names a surface. */
export function inScope(rule: Rule, surface: Surface): boolean {
  if (surface === "write") return rule.scope === "file";
  return rule.scope === "always" || rule.scope === surface;
}

/**
 * The adaptive order of rules that come in the usual one. Those that the context holds step out;
 * `prompt` rules go first, then the never sent, then the least recently sent.
 */
export function adaptiveQueue(
  rules: readonly Rule[],
  context: Context,
  config: Config,
): { queue: Rule[]; held: Rule[] } {
  const due: { rule: Rule; order: number }[] = [];
  const held: Rule[] = [];
  for (const rule of rules) {
    const last = context.lastSent(rule);
    if (rule.scope === "prompt") due.push({ rule, order: -1 });
    else if (!last) due.push({ rule, order: 0 });
    else if (rule.scope !== "session" && context.prompts - last.prompts >= config.repeatEvery) {
      due.push({ rule, order: last.order });
    } else held.push(rule);
  }
  return { queue: due.sort((a, b) => a.order - b.order).map(({ rule }) => rule), held };
}
