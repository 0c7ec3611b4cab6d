import type { Agent } from "../agents/agent.ts";
import type { Reply } from "../delivery/reply.ts";
import { step } from "../delivery/step.ts";
import { Context } from "../model/context.ts";
import type { Moment } from "./script.ts";

/** An imagined conversation with one agent, answered by the hook's own `step`. */
export class Conversation {
  constructor(readonly agent: Agent, private readonly context: Context = new Context()) {}

  /** The reply to one call. */
  take({ event, candidates }: Moment): Reply {
    const reply = step(this.agent, candidates, this.context, event);
    for (const entry of reply.entries) this.context.apply(entry);
    return reply;
  }

  /** The replies to a call that the agent tries again for as long as a gate asks it to. */
  attempt(moment: Moment): Reply[] {
    const replies = [this.take(moment)];
    while (
      replies.at(-1)!.refused && replies.at(-1)!.entries.some(([type]) => type === "refused")
    ) {
      replies.push(this.take(moment));
    }
    return replies;
  }

  /** A conversation that goes on from here without changing this one. */
  branch(): Conversation {
    return new Conversation(this.agent, this.context.copy());
  }
}
