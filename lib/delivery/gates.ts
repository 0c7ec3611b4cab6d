// Which rules stop a tool call.
import { hash } from "../base/hash.ts";
import type { Item } from "../model/item.ts";
import type { Candidates } from "./candidates.ts";
import { filesOf, firedOffer } from "./offers.ts";
import type { Block, Draft } from "./reply.ts";

/** The gates that would refuse this call. Trying a refused attempt again opens its gate. */
export function closedGates(draft: Draft, { fired, hits }: Candidates): Set<Item> {
  const { context } = draft;
  const closed = new Set<Item>();
  for (const rule of context ? fired.rules : []) {
    if (!rule.gate || context!.opened.has(rule.id)) continue;
    const attempts = hits.get(rule)!.filter(({ early }) => !early);
    if (attempts.some((hit) => hit.opensGate && context!.hasRefused(rule.id, hash(hit.attempt)))) {
      draft.tell(["opened", rule.id]);
    } else if (attempts.length > 0) closed.add(rule);
  }
  return closed;
}

/** The reason for refusing the call, if a closed gate gets a slot. One that does not refuses nothing. */
export function refusal(
  draft: Draft,
  candidates: Candidates,
  closed: ReadonlySet<Item>,
): Block | undefined {
  if (closed.size === 0) return undefined;
  const offer = firedOffer(draft, candidates, closed);
  const rules = draft.fill("write", offer).sent.rules.filter((rule) => closed.has(rule));
  const block = draft.fill("write", {
    ...offer,
    purpose: "refusal",
    queues: { rules, notes: [] },
    files: filesOf(candidates, rules),
    damaged: [],
  });
  for (const rule of block.sent.rules) {
    draft.tell(["refused", rule.id, candidates.hits.get(rule)!.map((hit) => hash(hit.attempt))]);
  }
  return block.sent.rules.length > 0 ? block : undefined;
}
