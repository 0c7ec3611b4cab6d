// Which candidates want a slot, and in what order.
import type { Config, Surface } from "../model/config.ts";
import type { Note, Rule } from "../model/item.ts";
import type { Draft } from "./reply.ts";

/** Whether a rule's scope names a surface. */
export function inScope(rule: Rule, surface: Surface): boolean {
  if (surface === "write") return rule.scope === "file";
  return rule.scope === "always" || rule.scope === surface;
}

/**
 * The rules that are due. In `fixed` that is all of them. In `adaptive` those that the context holds
 * step out; `prompt` rules go first, then the never sent, then the least recently sent.
 */
export function dueRules(draft: Draft, rules: readonly Rule[], config: Config): readonly Rule[] {
  const { context, delivery } = draft;
  if (delivery === "fixed" || !context) return rules;
  const due: { rule: Rule; order: number }[] = [];
  for (const rule of rules) {
    const last = context.lastSent(rule);
    if (rule.scope === "prompt") due.push({ rule, order: -1 });
    else if (!last) due.push({ rule, order: 0 });
    else if (rule.scope !== "session" && context.prompts - last.prompts >= config.repeatEvery) {
      due.push({ rule, order: last.order });
    } else draft.reliesOnContext = true;
  }
  return due.sort((a, b) => a.order - b.order).map(({ rule }) => rule);
}

/** The notes that the context has not been sent. */
export function dueNotes(draft: Draft, notes: readonly Note[]): readonly Note[] {
  const due = notes.filter((note) => !draft.context?.lastSent(note));
  draft.reliesOnContext ||= due.length < notes.length;
  return due;
}
