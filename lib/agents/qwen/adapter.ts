import type { JsonObject } from "../../base/json.ts";
import type { Agent, HookEvent, ToolCall } from "../agent.ts";
import * as protocol from "../protocol.ts";
import * as size from "../size_limit.ts";
import { setup } from "./setup.ts";

/** Qwen Code. It drops the text of a subagent's start, so bee sends none then. */
export const qwen: Agent = {
  name: "qwen",
  title: "Qwen Code",
  adaptive: true,
  greetsSubagents: false,
  read(payload) {
    switch (payload.hook_event_name) {
      case "SessionStart":
        return protocol.sessionStart(payload, "kept-but-session");
      case "UserPromptSubmit":
        // It also fires after every tool result, with no prompt.
        return payload.prompt || "submitted_prompt" in payload
          ? protocol.prompt(payload)
          : undefined;
      case "PreToolUse":
      case "PostToolUse":
        return readTool(payload);
    }
    return protocol.ignore(payload);
  },
  origin: (payload, env) => protocol.origin(payload, env("QWEN_PROJECT_DIR")),
  limit: (surface) => size.escapedCharacters(surface === "write" ? 10_000 : size.ROOMY),
  reply: protocol.nestedReply,
  refuse: protocol.nestedRefusal,
  setup,
};

/** Text sent before a tool is dropped, so that event is only for gates. */
function readTool(payload: JsonObject): HookEvent | undefined {
  const { tool_name: name, tool_input: input } = payload;
  const after = payload.hook_event_name === "PostToolUse";
  const event = (call: ToolCall): HookEvent => ({
    type: "tool",
    call,
    canRefuse: !after,
    canSend: after,
  });
  if (name === "run_shell_command") return event(protocol.shellOf(input, "directory"));
  const paths = protocol.pathsOf(input, "file_path");
  if (name === "write_file" || name === "edit") return event({ writes: paths });
  return name === "read_file" && after ? event({ reads: paths }) : undefined;
}
