import type { Rule } from "../model/item.ts";
import { commandTrigger } from "./command.ts";
import { contentTrigger } from "./content.ts";
import { pathTrigger } from "./path.ts";
import type { Action, Hit, Trigger } from "./trigger.ts";

/** Every kind of trigger, under the name of its flag. */
export const TRIGGERS = {
  path: pathTrigger,
  command: commandTrigger,
  content: contentTrigger,
} satisfies Record<string, Trigger>;

const ALL: readonly Trigger[] = Object.values(TRIGGERS);

/** Every way in which an action fires a rule. */
export function hitsOf(rule: Rule, action: Action): Hit[] {
  let hits: Hit[] = [];
  for (const trigger of ALL) {
    if (trigger.patterns(rule).length > 0) hits = hits.concat(trigger.fire(rule, action));
  }
  return hits;
}

/** The triggers that a rule has. */
export function triggersOf(rule: Rule): Trigger[] {
  return ALL.filter((trigger) => trigger.patterns(rule).length > 0);
}
