import type { Agent } from "../agents/agent.ts";
import type { Occasion } from "./block.ts";
import type { Config, Delivery, Surface } from "../model/config.ts";
import { type Context, type ContextEntry, sentEntry } from "../model/context.ts";
import { hash } from "../base/hash.ts";
import type { Collection, Note, Rule } from "../model/item.ts";
import { adaptiveQueue, inScope } from "./queue.ts";
import type { SizeLimit } from "../agents/size_limit.ts";
import { select, type Selection } from "./select.ts";
import type { Candidates } from "../hook/candidates.ts";

/** One occasion to deliver, and all that bears on it. */
export interface Turn {
  occasion: Surface | "read";
  candidates: Candidates;
  config: Config;
  limit: SizeLimit;
  /** Without one, delivery is fixed, every note is sent and no gate refuses. */
  context?: Context;
  /** A gate may stop this write. */
  canRefuse?: boolean;
  /** The agent drops any text but a refusal on this event. */
  refusalOnly?: boolean;
  /** Ids that the same reply carries in another block. They keep their slot but get no line. */
  inReply?: ReadonlySet<string>;
}

/** A block, and what it does to the context. */
export interface Plan extends Selection {
  surface: Surface;
  delivery: Delivery;
  /** The block is the reason for refusing the write. */
  refused: boolean;
  /** The candidates in the order in which they took slots. */
  queues: Record<Collection, readonly Note[]>;
  /** The candidates that the context already holds. */
  held: Note[];
  /** Entries that must be recorded before the reply, for the plan to stand. */
  before: ContextEntry[];
  /** Entries to record once the reply is out. */
  after: ContextEntry[];
}

/** The settings as they apply to one agent. */
export function configFor(agent: Agent, config: Config): Config {
  return agent.adaptive ? config : { ...config, delivery: "fixed" };
}

/**
 * Decides one block. The hook, `budget`, `why` and `check` all call it, so a preview cannot differ
 * from a delivery. It advances `turn.context` in memory, and writes nothing.
 */
export function plan(turn: Turn): Plan {
  const { occasion, context, config } = turn;
  const surface = occasion === "read" ? "write" : occasion;
  const adaptive = config.delivery === "adaptive" && context !== undefined;
  const before: ContextEntry[] = [];
  const note = (entry: ContextEntry): void => {
    before.push(entry);
    context?.apply(entry);
  };
  if (adaptive && occasion === "prompt") note(["prompt"]);

  const closed = closedGates(turn, note);
  const { queues, held, slotsTaken } = queueUp(turn, surface, adaptive, closed);
  const caps = {
    rules: config[`caps.${surface}.rules`] - slotsTaken,
    notes: config[`caps.${surface}.notes`],
  };
  const fill = (shown: Occasion, offered: Plan["queues"], damaged: string[]): Selection => {
    const files = filesOf(turn, [...offered.rules, ...offered.notes]);
    return select({ occasion: shown, queues: offered, caps, limit: turn.limit, files, damaged });
  };

  let selection = fill(occasion, queues, turn.candidates.damaged);
  const gates = selection.sent.rules.filter((rule) => closed.has(rule));
  const refusal = fill("gate", { rules: gates, notes: [] }, []);
  const refused = refusal.sent.rules.length > 0;
  for (const rule of refusal.sent.rules) {
    note(["refused", rule.id, filesOf(turn, [rule]).map(hash)]);
  }
  // When there is nothing to refuse, `refusal` is empty.
  if (refused || turn.refusalOnly || (occasion === "read" && !adaptive)) selection = refusal;

  const remembered = [...adaptive ? selection.sent.rules : [], ...selection.sent.notes];
  const settlesDebt = surface === "session" && context?.sessionOwed;
  const after = remembered.length > 0 || settlesDebt ? [sentEntry(surface, remembered)] : [];
  for (const entry of after) context?.apply(entry);
  const delivery = adaptive ? "adaptive" : "fixed";
  return { ...selection, surface, delivery, refused, queues, held, before, after };
}

/** The gates that would refuse this write. Trying a refused file again opens its gate. */
function closedGates(turn: Turn, note: (entry: ContextEntry) => void): Set<Note> {
  const { context, candidates, canRefuse } = turn;
  const closed = new Set<Note>();
  if (!context || !canRefuse) return closed;
  for (const rule of candidates.rules) {
    if (!rule.gate || context.opened.has(rule.id)) continue;
    const refused = context.refused.get(rule.id);
    if (filesOf(turn, [rule]).some((file) => refused?.has(hash(file)))) note(["opened", rule.id]);
    else closed.add(rule);
  }
  return closed;
}

/** Parts the candidates into those that want a slot, in order, and those already held. */
function queueUp(
  { occasion, candidates, context, config, inReply }: Turn,
  surface: Surface,
  adaptive: boolean,
  closed: ReadonlySet<Note>,
): Pick<Plan, "queues" | "held"> & { slotsTaken: number } {
  const missedStart = (rule: Rule): boolean =>
    adaptive && surface === "prompt" && rule.scope === "session" && !context!.lastSent(rule);
  let rules = candidates.rules.filter((rule) => inScope(rule, surface) || missedStart(rule));
  let held: Note[] = [];
  let slotsTaken = 0;
  if (adaptive) {
    const open = adaptiveQueue(rules.filter((rule) => !closed.has(rule)), context!, config);
    const gatesFirst = open.queue.sort((a, b) => +b.gate - +a.gate);
    rules = [...rules.filter((rule) => closed.has(rule)), ...gatesFirst];
    held = open.held;
  } else if (inReply) {
    const slots = rules.slice(0, config[`caps.${surface}.rules`]);
    held = slots.filter(({ id }) => inReply.has(id));
    slotsTaken = held.length;
    rules = rules.filter((rule) => !held.includes(rule));
  }
  const notes: Note[] = [];
  for (const note of occasion === "read" ? [] : candidates.notes) {
    (context?.lastSent(note) ? held : notes).push(note);
  }
  return { queues: { rules, notes }, held, slotsTaken };
}

/** The written files that any of the items matched. */
function filesOf({ candidates }: Turn, items: readonly Note[]): string[] {
  const files = new Set<string>();
  if (candidates.files.size === 0) return [];
  for (const item of items) candidates.files.get(item)?.forEach((file) => files.add(file));
  return [...files];
}
