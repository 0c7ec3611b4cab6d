// What each surface has to offer.
import type { Config, Surface } from "../model/config.ts";
import type { Item, Rule } from "../model/item.ts";
import type { Candidates } from "./candidates.ts";
import { dueNotes, dueRules, inScope } from "./queue.ts";
import type { Draft } from "./reply.ts";
import type { Offer } from "./select.ts";

function capsOf(config: Config, surface: Surface): Offer["caps"] {
  return { rules: config[`caps.${surface}.rules`], notes: config[`caps.${surface}.notes`] };
}

/** At a start: the rules of that scope, and the notes that have no path. */
export function sessionOffer(draft: Draft, candidates: Candidates): Offer {
  const { config } = candidates;
  const rules = candidates.standing().filter((rule) => inScope(rule, "session"));
  return {
    purpose: "session",
    queues: {
      rules: dueRules(draft, rules, config),
      notes: dueNotes(draft, candidates.startNotes()),
    },
    caps: capsOf(config, "session"),
    files: [],
    damaged: candidates.damaged(),
  };
}

/** On a prompt: the rules of that scope, those that missed the start, and the relevant notes. */
export function promptOffer(draft: Draft, candidates: Candidates): Offer {
  const { config } = candidates;
  const adaptive = draft.delivery === "adaptive";
  const caps = capsOf(config, "prompt");
  const wanted = candidates.standing().filter((rule) => adaptive || inScope(rule, "prompt"));
  let rules = dueRules(draft, wanted, config);
  if (!adaptive && draft.blocks.length > 0) {
    // A rule that the session block of this reply carries gets no second line, but keeps its slot.
    const inReply = rules.slice(0, caps.rules).filter((r) =>
      draft.blocks[0].sent.rules.includes(r)
    );
    caps.rules -= inReply.length;
    rules = rules.filter((rule) => !inReply.includes(rule));
  }
  return {
    purpose: "prompt",
    queues: { rules, notes: dueNotes(draft, candidates.relevantNotes) },
    caps,
    files: [],
    damaged: draft.blocks.length > 0 ? [] : candidates.damaged(),
  };
}

/** For what an event fires: closed gates, open gates, the other rules, then the files' notes. */
export function firedOffer(
  draft: Draft,
  candidates: Candidates,
  closed: ReadonlySet<Item>,
): Offer {
  const { config, fired, hits, writes } = candidates;
  let rules = fired.rules.filter((rule) => hits.get(rule)!.some(({ early }) => !early));
  if (draft.delivery === "adaptive") {
    const isClosed = (rule: Rule): boolean => closed.has(rule);
    const open = dueRules(draft, fired.rules.filter((rule) => !isClosed(rule)), config);
    rules = [...rules.filter(isClosed), ...open.toSorted((a, b) => +b.gate - +a.gate)];
  }
  const notes = dueNotes(draft, fired.notes);
  return {
    purpose: writes ? "write" : "early",
    queues: { rules, notes },
    caps: capsOf(config, "write"),
    files: filesOf(candidates, [...rules, ...notes]),
    damaged: writes ? candidates.damaged() : [],
  };
}

/** The files that fired any of the items. */
export function filesOf({ hits }: Candidates, items: readonly Item[]): string[] {
  const files = new Set<string>();
  for (const item of items) for (const { file } of hits.get(item)!) files.add(file);
  return [...files];
}
