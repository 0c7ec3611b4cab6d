import { asString, dig, type JsonObject } from "../../base/json.ts";
import type { Agent, HookEvent } from "../agent.ts";
import * as protocol from "../protocol.ts";
import * as size from "../size_limit.ts";
import { setup } from "./setup.ts";

const TOOLS = "^(write_file|replace|run_shell_command)$";
/** Gemini cuts a tool's result and the hook's text together at 65,536, wrapping included. */
const AFTER_TOOL = 65_536 - 200;

/** Gemini CLI. It has no event for a subagent, nor for an automatic compaction. */
export const gemini: Agent = {
  name: "gemini",
  title: "Gemini CLI",
  adaptive: false,
  greetsSubagents: false,
  read(payload) {
    switch (payload.hook_event_name) {
      case "SessionStart":
        if (payload.source === "clear") return { type: "reset" };
        return protocol.sessionStart(payload, "kept-but-session");
      case "PreCompress":
        // "auto" fires before every request, whether or not anything is compressed.
        return payload.trigger === "manual" ? { type: "reset" } : undefined;
      case "BeforeAgent":
        return protocol.prompt(payload, withoutHookText);
      case "BeforeTool":
      case "AfterTool":
        return readTool(payload);
    }
    return protocol.ignore(payload);
  },
  origin: (payload, env) => protocol.origin(payload, env("GEMINI_PROJECT_DIR")),
  limit: (surface) => size.escapedCharacters(surface === "write" ? AFTER_TOOL : size.ROOMY),
  reply: protocol.nestedReply,
  refuse: (text) => ({ decision: "deny", reason: text }),
  setup,
};

/** Headless, the session block stands in front of the prompt. */
function withoutHookText(prompt: string): string {
  const close = "</hook_context>";
  const end = prompt.startsWith("<hook_context>") ? prompt.indexOf(close) : -1;
  return end < 0 ? prompt : prompt.slice(end + close.length).trimStart();
}

/** Text sent before a tool is dropped, so that event is only for gates. */
function readTool(payload: JsonObject): HookEvent | undefined {
  const { tool_name: name, tool_input: input } = payload;
  if (!new RegExp(TOOLS).test(asString(name) ?? "")) return undefined;
  const after = payload.hook_event_name === "AfterTool";
  return {
    type: "tool",
    call: name === "run_shell_command"
      ? protocol.shellOf(input, "dir_path")
      : { writes: protocol.pathsOf(input, "file_path") },
    canRefuse: !after,
    canSend: after,
    used: asString(dig(payload, "tool_response", "llmContent"))?.length,
  };
}
