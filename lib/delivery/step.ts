import type { Agent, HookEvent, ToolEvent } from "../agents/agent.ts";
import type { SizeLimit } from "../agents/size_limit.ts";
import type { Config, Delivery } from "../model/config.ts";
import { type Context, sentEntry } from "../model/context.ts";
import type { Item } from "../model/item.ts";
import type { Candidates } from "./candidates.ts";
import { closedGates, refusal } from "./gates.ts";
import { firedOffer, promptOffer, sessionOffer } from "./offers.ts";
import { type Block, Draft, type Reply } from "./reply.ts";

/**
 * Decides the reply to one event. It reads nothing and changes nothing, and both the hook and every
 * forecast go through it, so the two cannot differ.
 *
 * @param context Without one, delivery is fixed, every note is sent and no gate refuses.
 */
export function step(
  agent: Agent,
  candidates: Candidates,
  context: Context | undefined,
  event: HookEvent,
): Reply {
  const delivery = context ? deliveryFor(agent, candidates.config) : "fixed";
  const draft = new Draft(delivery, context?.copy(), limitFor(agent, event));
  takeIn(draft, event);
  if (event.type === "session" || (event.type === "prompt" && context?.sessionOwed)) {
    send(draft, draft.fill("session", sessionOffer(draft, candidates)));
  }
  if (event.type === "prompt") send(draft, draft.fill("prompt", promptOffer(draft, candidates)));
  if (event.type === "tool") answerTool(draft, candidates, event);
  return draft;
}

/** The delivery mode that an agent really gets. */
export function deliveryFor(agent: Agent, config: Config): Delivery {
  return agent.adaptive ? config.delivery : "fixed";
}

function limitFor(agent: Agent, event: HookEvent): SizeLimit {
  if (event.type !== "tool") return agent.limit(event.type === "prompt" ? "prompt" : "session");
  const { max, measure } = agent.limit("write");
  return { max: Math.max(0, max - (event.used ?? 0)), measure };
}

/** What the event itself does to the context. */
function takeIn(draft: Draft, event: HookEvent): void {
  const history = event.type === "session" ? event.history : undefined;
  if (event.type === "reset" || history === "empty") draft.tell(["emptied"]);
  if (event.type === "reset") draft.tell(["session-owed"]);
  if (history === "kept-but-session") draft.tell(["session-dropped"]);
  if (event.type === "prompt" && draft.delivery === "adaptive") draft.tell(["prompt"]);
}

function answerTool(draft: Draft, candidates: Candidates, event: ToolEvent): void {
  const closed = event.canRefuse ? closedGates(draft, candidates) : new Set<Item>();
  const reason = refusal(draft, candidates, closed);
  draft.refused = reason !== undefined;
  if (reason) send(draft, reason);
  else if (event.canSend) send(draft, draft.fill("write", firedOffer(draft, candidates, closed)));
}

/** Adds a block, and tells the context of the items that it must not get again at once. */
function send(draft: Draft, block: Block): void {
  const { surface, sent } = block;
  const remembered = [...draft.delivery === "adaptive" ? sent.rules : [], ...sent.notes];
  const settlesDebt = surface === "session" && draft.context?.sessionOwed;
  draft.add(block);
  if (remembered.length > 0 || settlesDebt) draft.tell(sentEntry(surface, remembered));
}
