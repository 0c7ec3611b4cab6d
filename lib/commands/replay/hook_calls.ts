// Turns a session's transcript events into the calls that its hook would have received.
import type { HookEvent } from "../../agents/agent.ts";
import { beforeTool, finish, prompt } from "../../agents/protocol.ts";
import type { CallEnd, FilesBefore, UnreadableCall } from "../../agents/transcript.ts";
import type { SessionEvent } from "./sessions.ts";

/** One call that the hook would have received. */
export interface PastHookCall extends Omit<SessionEvent, "event"> {
  event: HookEvent | UnreadableCall;
  /** For a tool call, how it ended. */
  result?: { end: CallEnd } & FilesBefore;
  /** An earlier session has it too, as after a fork, and it was counted there. */
  isCopy: boolean;
}

/** Some model servers number their calls anew in each session. Only a random id has 12 such characters in a row. */
const UNIQUE_ID = /[a-z\d]{12}/i;

/** For each tool call so far, the last session that had it. */
export type SeenCalls = Map<string, number>;

/** The hook calls of one session. A tool call waits for its result, which shows its files as they were before. */
export function* hookCallsOf(
  events: Iterable<SessionEvent>,
  session: number,
  seen: SeenCalls,
): Generator<PastHookCall, void> {
  const waiting = new Map<string, PastHookCall>();
  let turnEnd: PastHookCall | undefined;
  let hasStarted = false;
  /** Whether the last tool call was a copy. If so, the end of its turn is one too. */
  let isCopy = false;

  /** A call without a result was cut off, so it is only an attempt. A subagent's may still end. */
  function* endTurn(isLast: boolean): Generator<PastHookCall> {
    for (const [id, call] of waiting) {
      if (call.subagent && !isLast) continue;
      waiting.delete(id);
      yield { ...call, result: { end: "refused" } };
    }
    if (turnEnd) yield turnEnd;
    turnEnd = undefined;
  }

  for (const { event, time, cwd, subagent } of events) {
    const hookCall = (event: PastHookCall["event"]): PastHookCall => ({
      event,
      time,
      cwd,
      subagent,
      isCopy,
    });
    if (!hasStarted) yield hookCall({ type: "session", history: "empty" });
    hasStarted = true;
    switch (event.type) {
      case "call": {
        if (!subagent) turnEnd = undefined;
        const key = UNIQUE_ID.test(event.id) ? event.id : `${event.id} ${time}`;
        const seenIn = seen.get(key);
        if (seenIn === session) break;
        seen.set(key, session);
        isCopy = seenIn !== undefined;
        waiting.set(event.id, hookCall(beforeTool(event.call)));
        break;
      }
      case "result": {
        const call = waiting.get(event.id);
        waiting.delete(event.id);
        if (call) yield Object.assign(call, { result: event });
        break;
      }
      case "unreadable":
        yield hookCall(event);
        break;
      case "answer":
        if (!subagent) turnEnd = hookCall(finish({}, event.text)!);
        break;
      case "interrupted":
        if (!subagent) turnEnd = undefined;
        break;
      case "compacted":
        yield hookCall({ type: "reset" });
        break;
      case "prompt": {
        const asked = prompt({ prompt: event.text, agent_id: subagent });
        if (asked?.type !== "prompt" || asked.automatic) break;
        yield* endTurn(false);
        yield hookCall(asked);
      }
    }
  }
  yield* endTurn(true);
}
