import { asString, dig, type JsonObject } from "../../util/json.ts";
import type { Agent, ShellResult, ToolCall } from "../agent.ts";
import {
  contextFileNames,
  type NativeFormat,
  type NativeLoading,
  type SettingsReader,
} from "../native_loading.ts";
import * as protocol from "../protocol.ts";
import * as size from "../size_limit.ts";
import * as tools from "../tools.ts";
import { setup } from "./setup.ts";

/** Qwen Code. It drops the text of a subagent's start, so bee sends none then. */
export const qwen: Agent = {
  name: "qwen",
  title: "Qwen Code",
  adaptive: true,
  greetsSubagents: false,
  nativeLoading,
  read(payload) {
    switch (payload.hook_event_name) {
      case "SessionStart":
        return protocol.sessionStart(payload, "kept-but-session");
      case "UserPromptSubmit":
        // It also fires after every tool result, with no prompt.
        return payload.prompt || "submitted_prompt" in payload
          ? protocol.prompt(payload)
          : undefined;
      case "Stop":
        return protocol.finish(payload);
      case "PreToolUse":
      case "PostToolUse":
      case "PostToolUseFailure": {
        const call = readTool(asString(payload.tool_name) ?? "", payload.tool_input);
        // A command may have written its file before it failed; any other tool has done nothing.
        if (payload.hook_event_name === "PostToolUseFailure" && !call.shell) return undefined;
        const isAfter = payload.hook_event_name !== "PreToolUse";
        return {
          ...protocol.beforeOrAfterTool(call, isAfter),
          id: asString(payload.tool_use_id),
          result: isAfter && call.shell ? readResult(payload, call.shell.background) : undefined,
        };
      }
    }
    return protocol.rejectUnknownEvent(payload);
  },
  origin: (payload, env) => protocol.origin(payload, env("QWEN_PROJECT_DIR")),
  limit: (surface) => size.escapedCharacters(surface === "write" ? 10_000 : size.DEFAULT_MAX),
  reply: protocol.nestedReply,
  refuse: protocol.nestedRefusal,
  hold: protocol.block,
  limits: [
    "Subagents get only rules with a path.",
    "A background command does not count as run, because its end is not reported within the turn.",
  ],
  setup,
};

/** Translates a Qwen Code tool call into a `ToolCall`. */
export function readTool(name: string, input: unknown): ToolCall {
  switch (name) {
    case "write_file":
    case "edit":
      return tools.writeCall(input, "file_path");
    case "notebook_edit":
      return tools.writeCall(input, "notebook_path");
    case "run_shell_command":
      return tools.shellCall(input, "directory");
    case "monitor":
      return tools.monitorCall(input, "directory");
    case "read_file":
      return tools.readCall(input, "file_path");
  }
  return name.startsWith("mcp__") ? tools.mcpCall(name, input) : {};
}

/** The lines after a command's output. A hint may follow them. */
const SHELL_TRAILER = /\nExit Code: (.*)\nSignal: .*\nProcess Group PGID: /g;

function readResult(payload: JsonObject, isBackground = false): ShellResult {
  if (payload.hook_event_name === "PostToolUseFailure") return { status: "failure" };
  const text = asString(dig(payload, "tool_response", "llmContent")) ?? "";
  if (isBackground || text.startsWith("Foreground command ")) {
    return { status: "background", taskId: /^id: (\S+)$/m.exec(text)?.[1] };
  }
  if (payload.tool_name !== "run_shell_command") return { status: "unknown" };
  if (/^Command (timed out|was cancelled)/.test(text)) return { status: "failure" };
  // The output comes first, so only the last match is Qwen's own. A signal leaves no exit code.
  const code = [...text.matchAll(SHELL_TRAILER)].at(-1)?.[1];
  return { status: code === "(none)" ? "failure" : protocol.statusOfCode(code) };
}

const MAIN: NativeFormat = { atStart: true, after: [], imports: true };

/**
 * What Qwen Code loads by itself. Files named in its settings replace `QWEN.md` and `AGENTS.md`.
 */
function nativeLoading(settings: SettingsReader): NativeLoading {
  const named = contextFileNames(settings, ".qwen");
  const names = named.length > 0 ? named : ["QWEN.md", "AGENTS.md"];
  return {
    measuredOn: "0.24.4",
    formats: {
      ...Object.fromEntries(names.map((name) => [name, MAIN])),
      ".qwen/rules": {
        atStart: true,
        after: ["read", "write"],
        imports: false,
        rootOnly: true,
        globs: "anchored",
      },
    },
    blindSubagents: [],
  };
}
