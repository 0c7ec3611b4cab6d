import { patchChanges } from "../../match/edits/patch.ts";
import { asString, dig, type JsonObject } from "../../util/json.ts";
import type { Agent, EndedTask, HookEvent, ShellResult, ToolCall } from "../agent.ts";
import type { NativeFormat, NativeLoading } from "../native_loading.ts";
import * as protocol from "../protocol.ts";
import * as size from "../size_limit.ts";
import * as tools from "../tools.ts";
import { setup } from "./setup.ts";

/** GitHub Copilot CLI. An event's spelling in the settings picks a snake or camel case payload. */
export const copilot: Agent = {
  name: "copilot",
  title: "Copilot CLI",
  adaptive: true,
  greetsSubagents: true,
  nativeLoading,
  read(payload) {
    switch (payload.hook_event_name ?? inferEventName(payload)) {
      case "SessionStart":
      case "SubagentStart":
        // The first prompt's hook may already have run, so a start must not empty the record.
        return {
          type: "session",
          history: payload.source === "resume" ? "kept-but-session" : "kept",
        };
      case "UserPromptSubmit":
        return readPrompt(payload);
      case "PreCompact":
        return { type: "reset" };
      case "PreToolUse":
        return protocol.beforeTool(readPayloadTool(payload));
      case "PostToolUse":
      case "PostToolUseFailure":
        return readAfterTool(payload);
      case "Stop":
        return protocol.finish(payload);
      case "SubagentStop":
        return undefined;
    }
    return protocol.rejectUnknownEvent(payload);
  },
  // A subagent's own events carry its id as the session's; its start carries the parent's.
  origin: (payload) => ({
    conversation: asString(
      payload.agent_id ?? payload.agentId ?? payload.session_id ?? payload.sessionId,
    ),
    session: asString(
      payload.parent_agent_id ?? payload.parentAgentId ?? payload.session_id ?? payload.sessionId,
    ),
    subagent: asString(payload.agent_type ?? payload.agentType ?? payload.agentName),
  }),
  limit: () => size.characters(size.DEFAULT_MAX),
  reply: (_payload, text) => ({ additionalContext: text }),
  refuse: (text) => ({ permissionDecision: "deny", permissionDecisionReason: text }),
  hold: protocol.block,
  limits: [
    "If you have several prompt hooks, the model gets only the last one's text.",
    "bee cannot tell that it is waiting for you or for a task, and may block the end of such a turn.",
    "A background command counts as run only after the model is told that it finished.",
  ],
  setup,
};

function readPrompt(payload: JsonObject): HookEvent | undefined {
  const event = protocol.prompt(payload, withoutSessionBlock);
  const text = asString(payload.prompt) ?? "";
  if (!event || !text.startsWith("<system_notification>")) return event;
  return { ...event, ended: readEndedTasks(text) };
}

/** The background commands whose end a `<system_notification>` prompt reports. */
function readEndedTasks(text: string): EndedTask[] {
  const ends = /^\w+(?: shell)? command ".*" \(shellId: ([^)]+)\) has ([^"\n]*)$/gim;
  return [...text.matchAll(ends)].map(([, id, outcome]) => ({
    id,
    status: outcome.startsWith("completed successfully")
      ? "success"
      : protocol.statusOfCode(/code (-?\d+)/.exec(outcome)?.[1]),
  }));
}

function toolName(payload: JsonObject): string {
  return asString(payload.tool_name ?? payload.toolName) ?? "";
}

function readPayloadTool(payload: JsonObject): ToolCall {
  return readTool(toolName(payload), payload.tool_input ?? payload.toolArgs);
}

/** Copilot's note at the end of a shell tool's text, after the command's output. */
const EXITED = /<shellId: ([^<>]+) completed with exit code (-?\d+)>\s*$/;
const STILL_RUNNING =
  /<command (?:started in [\w ]*background with shellId: ([^<>]+)|with shellId: (\S+) is still running[^<>]*)>\s*$/;

/** The result of a shell tool, or the end of a background command that the model has polled. */
function readAfterTool(payload: JsonObject): HookEvent | undefined {
  const [name, call] = [toolName(payload), readPayloadTool(payload)];
  const response = payload.tool_result ?? payload.toolResult;
  const text = asString(dig(response, "text_result_for_llm") ?? dig(response, "textResultForLlm"));
  const end = (text ?? "").slice(-1000);
  const [, id, code] = EXITED.exec(end) ?? [];
  const status = protocol.statusOfCode(code);
  if (/^(read|write)_(bash|powershell)$/.test(name)) {
    return id ? { ...protocol.afterTool({}), ended: [{ id, status }] } : undefined;
  }
  if (!call.shell) return undefined;
  const running = STILL_RUNNING.exec(end);
  let result: ShellResult = { status };
  if ((dig(response, "result_type") ?? dig(response, "resultType")) !== "success") {
    result = { status: "failure" };
  } else if (isMcpTool(name)) result = { status: "unknown" };
  else if (running) result = { status: "background", taskId: running[1] ?? running[2] };
  else if (call.shell.background && !id) result = { status: "background" };
  return { ...protocol.afterTool(call), result };
}

/** An MCP tool is named `server-tool`. */
function isMcpTool(name: string): boolean {
  return name.includes("-");
}

/** A subagent's prompt starts with its session block, which has no empty line in it. */
function withoutSessionBlock(prompt: string): string {
  return prompt.startsWith("[bee] ") ? prompt.slice(prompt.indexOf("\n\n") + 1) : prompt;
}

/** A camel case payload does not name its event. */
function inferEventName(payload: JsonObject): string | undefined {
  if ("toolName" in payload && "error" in payload) return "PostToolUseFailure";
  if ("toolName" in payload) return "toolResult" in payload ? "PostToolUse" : "PreToolUse";
  if ("stopReason" in payload) return "agentName" in payload ? "SubagentStop" : "Stop";
  if ("agentName" in payload) return "SubagentStart";
  if ("source" in payload) return "SessionStart";
  return "prompt" in payload ? "UserPromptSubmit" : undefined;
}

/** Translates a Copilot tool call into a `ToolCall`. */
export function readTool(name: string, input: unknown): ToolCall {
  switch (name.toLowerCase()) {
    case "write":
    case "create":
    case "edit":
    case "apply_patch": {
      const patch = asString(input) ?? asString(dig(input, "input"));
      return patch ? { writes: patchChanges(patch) } : tools.writeCall(input, "path");
    }
    case "bash":
      return tools.shellCall(input);
    case "powershell":
      return tools.shellCall(input, "", "powershell");
    case "read":
    case "view":
      return tools.readCall(input, "path");
  }
  return isMcpTool(name) ? tools.mcpCall(name, input) : {};
}

const MAIN: NativeFormat = { atStart: true, after: ["read"], imports: true };
const FOLDER: NativeFormat = {
  ...MAIN,
  imports: false,
  everything: ["**", "**/*"],
  globs: "from root",
};

/** What Copilot loads by itself. At startup it only mentions a file that has globs. */
function nativeLoading(): NativeLoading {
  return {
    measuredOn: "1.0.102",
    formats: {
      "CLAUDE.md": MAIN,
      ".claude/CLAUDE.md": { ...MAIN, atStart: false },
      "AGENTS.md": MAIN,
      "GEMINI.md": { ...MAIN, imports: false },
      ".github/copilot-instructions.md": MAIN,
      ".claude/rules": FOLDER,
      ".github/instructions": FOLDER,
    },
    blindSubagents: ["explore", "task"],
  };
}
