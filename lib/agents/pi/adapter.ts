import { expandHome } from "../../project/workspace.ts";
import { asString, isObject } from "../../util/json.ts";
import type { Agent, ToolCall } from "../agent.ts";
import type { NativeFormat, NativeLoading } from "../native_loading.ts";
import * as protocol from "../protocol.ts";
import * as size from "../size_limit.ts";
import * as tools from "../tools.ts";
import { setup } from "./setup.ts";

/** pi. It has no command hooks, so extension.ts sends its events in Claude Code's protocol. */
export const pi: Agent = {
  name: "pi",
  title: "pi",
  adaptive: true,
  // pi has no built-in subagents. Extensions start another pi process, which is an ordinary
  // session.
  greetsSubagents: true,
  nativeLoading: () => NATIVE_LOADING,
  read(payload) {
    switch (payload.hook_event_name) {
      case "SessionStart":
        // pi reports a resume as a start, and the session block is never part of the history.
        return payload.source === "compact"
          ? { type: "session", history: "empty", keepsRuleFiles: true }
          : { type: "session", history: "kept-but-session" };
      case "UserPromptSubmit":
        return protocol.prompt(payload);
      case "PreToolUse":
      case "PostToolUse": {
        const after = payload.hook_event_name === "PostToolUse";
        const call = readTool(asString(payload.tool_name) ?? "", payload.tool_input);
        return {
          ...protocol.beforeOrAfterTool(call, after),
          id: asString(payload.tool_use_id),
          // pi's shell tools report errors and exit codes in the same shape as an MCP tool.
          result: after && call.shell ? protocol.mcpResult(payload.tool_response) : undefined,
        };
      }
      case "Stop":
        return protocol.finish(payload);
    }
    return protocol.rejectUnknownEvent(payload);
  },
  origin: (payload) => protocol.origin(payload, payload.cwd),
  limit: () => size.characters(size.DEFAULT_MAX),
  reply: (_payload, additionalContext) => ({ additionalContext }),
  refuse: (reason) => ({ reason }),
  hold: (_payload, reason) => ({ reason }),
  limits: [
    "pi before 0.87 drops the rules sent at session start, and cannot be sent back to work.",
    "bee adds no rules or notes to a message that you send while pi is working.",
    "With --no-context-files, bee still expects it to load AGENTS.md.",
  ],
  setup,
};

/** Translates a pi tool call into a `ToolCall`. */
export function readTool(name: string, input: unknown): ToolCall {
  switch (name) {
    case "write":
    case "edit":
      return tools.writeCall(withPlainPath(input), "path");
    case "read":
      return tools.readCall(withPlainPath(input), "path");
    case "bash":
      return tools.shellCall(input);
    case "powershell":
      return tools.shellCall(input, "", "powershell");
  }
  // A tool of an extension is known only by its name and arguments, like one of an MCP server.
  return /^(grep|find|ls|codemode|tool_search)$/.test(name) ? {} : tools.mcpCall(name, input);
}

/** pi's file tools also take `~/path` and a `file:` URL. */
function withPlainPath(input: unknown): unknown {
  if (!isObject(input) || typeof input.path !== "string") return input;
  const { path } = input;
  if (/^~[\\/]/.test(path)) return { ...input, path: expandHome(path) };
  if (!path.startsWith("file://")) return input;
  try {
    const { pathname } = new URL(path);
    return { ...input, path: decodeURIComponent(pathname).replace(/^\/(?=[a-z]:)/i, "") };
  } catch {
    // pi cannot open it either.
    return undefined;
  }
}

const AT_START: NativeFormat = { atStart: true, after: [], imports: false };

const NATIVE_LOADING: NativeLoading = {
  measuredOn: "1.11.0",
  formats: {
    "AGENTS.override.md": AT_START,
    "AGENTS.md": { ...AT_START, yieldsTo: ["AGENTS.override.md"] },
    "CLAUDE.md": { ...AT_START, yieldsTo: ["AGENTS.override.md", "AGENTS.md"] },
  },
  blindSubagents: [],
};
