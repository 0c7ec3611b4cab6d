import { asString, dig, type JsonObject } from "../../base/json.ts";
import { patchFiles } from "../../edits/patch.ts";
import type { Agent, HookEvent, ToolCall } from "../agent.ts";
import * as protocol from "../protocol.ts";
import * as size from "../size_limit.ts";
import { setup } from "./setup.ts";

/** opencode. A payload is the name and the two arguments of a hook, as plugin.ts passes them on. */
export const opencode: Agent = {
  name: "opencode",
  title: "opencode",
  adaptive: true,
  greetsSubagents: true,
  read(payload) {
    switch (payload.hook) {
      case "experimental.chat.system.transform":
        // A start or a resume: the session block is never part of the history.
        return { type: "session", history: "kept-but-session" };
      case "experimental.session.compacting":
        return { type: "session", history: "empty" };
      case "chat.message": {
        const parts = [dig(payload, "output", "parts")].flat();
        return { type: "prompt", prompt: parts.map((part) => dig(part, "text")).join("\n") };
      }
      case "tool.execute.before":
      case "tool.execute.after":
        return toolEvent(payload);
    }
    return protocol.ignore(payload);
  },
  // A subagent has a session of its own.
  origin: (payload) => ({ conversation: asString(dig(payload, "input", "sessionID")) }),
  limit: () => size.characters(size.ROOMY),
  reply: (_payload, text) => ({ text }),
  refuse: (refusal) => ({ refusal }),
  setup,
};

/** The hook before a tool cannot add text, so it is only for gates. */
function toolEvent(payload: JsonObject): HookEvent | undefined {
  const after = payload.hook === "tool.execute.after";
  const args = dig(payload, after ? "input" : "output", "args");
  const call = readTool(dig(payload, "input", "tool"), args);
  return call && { type: "tool", call, canRefuse: !after, canSend: after };
}

function readTool(name: unknown, args: unknown): ToolCall | undefined {
  switch (name) {
    case "write":
    case "edit":
      return { writes: protocol.pathsOf(args, "filePath") };
    case "apply_patch":
      return { writes: patchFiles(asString(dig(args, "patchText")) ?? "") };
    case "bash":
      return protocol.shellOf(args, "workdir");
    case "read":
      return { reads: protocol.pathsOf(args, "filePath") };
  }
  return undefined;
}
