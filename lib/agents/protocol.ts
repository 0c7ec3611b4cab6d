// The parts of Claude Code's hook protocol that the other agents have adopted.
import { asString, dig, type JsonObject } from "../util/json.ts";
import type {
  EndedTask,
  ExitStatus,
  HookEvent,
  Origin,
  ShellResult,
  ToolCall,
  ToolEvent,
} from "./agent.ts";
import { endsWithQuestion } from "./question.ts";

const KNOWN_EVENTS =
  `SessionStart SessionEnd UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure PostToolBatch
  SubagentStart SubagentStop PreCompact PostCompact Stop Notification PermissionRequest BeforeAgent
  AfterAgent BeforeTool AfterTool BeforeModel AfterModel PreCompress`;

/**
 * The fallback for events that an adapter does not handle. Throws unless the event is a known one.
 */
export function rejectUnknownEvent(payload: JsonObject, known = KNOWN_EVENTS): undefined {
  const name = asString(payload.hook_event_name);
  if (name && known.split(/\s+/).includes(name)) return undefined;
  throw new Error(name && /^\w{1,40}$/.test(name) ? `unknown event ${name}` : "no event named");
}

/** A session start. `resumed` is what the agent's history holds after a resume. */
export function sessionStart(payload: JsonObject, resumed: "kept" | "kept-but-session"): HookEvent {
  const forked = (payload.source ?? payload.agent_type) === "fork";
  if (payload.source !== "resume") {
    return { type: "session", history: "empty", forked, cleared: payload.source === "clear" };
  }
  return { type: "session", history: resumed, resumed: true };
}

/** The parts of reading a payload that differ between Claude Code and Codex. */
export interface PayloadReader {
  readTool(name: string, input: unknown): ToolCall;
  /** Reads the payload of an event after a shell tool. */
  readResult(payload: JsonObject): ShellResult;
  unwrap?: Unwrap;
}

/**
 * Parses an event of an agent that keeps its history on a resume, and accepts text before a tool
 * runs.
 */
export function readEvent(payload: JsonObject, reader: PayloadReader): HookEvent | undefined {
  const id = asString(payload.tool_use_id);
  const readCall = (): ToolCall =>
    reader.readTool(asString(payload.tool_name) ?? "", payload.tool_input);
  switch (payload.hook_event_name) {
    case "SessionStart":
    case "SubagentStart":
      return sessionStart(payload, "kept");
    case "UserPromptSubmit":
      return prompt(payload, reader.unwrap);
    case "PreToolUse":
      return { ...beforeTool(readCall()), id };
    case "PostToolUse":
    case "PostToolUseFailure": {
      const call = readCall();
      return call.shell && { ...afterTool(call), id, result: reader.readResult(payload) };
    }
    case "Stop":
      return finish(payload);
  }
  return rejectUnknownEvent(payload);
}

/** Removes the text that an agent wraps around a prompt. */
type Unwrap = (prompt: string) => string;

/** How bee's message at the end of a turn starts. */
export const FINISH_MARK = "[bee] Before you finish";

/** How Claude Code and Copilot start the prompt that reports the end of a background task. */
const TASK_ENDED = /^<(task-notification|system_notification)>/;

/**
 * Parses a prompt event. Undefined for bee's own end-of-turn message, which some agents send back
 * as a prompt.
 */
export function prompt(
  payload: JsonObject,
  unwrap: Unwrap = (text) => text,
): Extract<HookEvent, { type: "prompt" }> | undefined {
  const text = asString(payload.prompt) ?? "";
  if (text.trimStart().startsWith(FINISH_MARK)) return undefined;
  const automatic = !!payload.agent_id || TASK_ENDED.test(text);
  return { type: "prompt", prompt: unwrap(text), automatic, ended: endedTasks(text) };
}

/** The tasks whose end a prompt of `<task-notification>` blocks reports. */
function endedTasks(prompt: string): EndedTask[] | undefined {
  if (!prompt.startsWith("<task-notification>")) return undefined;
  // These two elements hold a task's own output, which could imitate a notification.
  const blocks = prompt.replace(/<(result|event)>(.*<\/(result|event)>|.*)/s, "")
    .split("<task-notification>");
  return blocks.flatMap((block): EndedTask[] => {
    const field = (name: string): string | undefined => block.split(`<${name}>`)[1]?.split("</")[0];
    const [id, status] = [field("tool-use-id") ?? field("task-id"), field("status")];
    if (!id || !status || status === "running") return [];
    // The summary quotes the command first, and ends with the exit code.
    const code = /exit code (\d+)[^"]*$/.exec(block.split(/<\/?summary>/)[1] ?? "")?.[1];
    return [{ id, status: status === "completed" ? statusOfCode(code) : "failure" }];
  });
}

/** What an exit code means, given as a number or as digits. Anything else is unknown. */
export function statusOfCode(code: unknown): ExitStatus {
  if (typeof code !== "number" && !/^-?\d+$/.test(asString(code) ?? "")) return "unknown";
  return Number(code) === 0 ? "success" : "failure";
}

/**
 * The result of an MCP shell tool. Servers have no common format for an exit code, and their text
 * may be the command's own output, so only structured fields count.
 */
export function mcpResult(response: unknown): ShellResult {
  const code = ["exit_code", "exitCode", "return_code", "returncode"]
    .map((key) => dig(response, "structuredContent", key)).find((value) => value !== undefined);
  return { status: dig(response, "isError") === true ? "failure" : statusOfCode(code) };
}

/** The event for the end of a turn; undefined for the end of a subagent's. */
export function finish(
  payload: JsonObject,
  lastMessage: unknown = payload.last_assistant_message,
): HookEvent | undefined {
  if (payload.agent_id ?? payload.agentId) return undefined;
  const tasks = Array.isArray(payload.background_tasks) ? payload.background_tasks : [];
  // Qwen also lists tasks that have finished.
  const running = tasks.filter((task) => /^(running|pending)$/.test(`${dig(task, "status")}`));
  // A shell may be a server that never ends, so by itself it is no reason to wait.
  const waits = running.some((task) => dig(task, "type") !== "shell");
  const asks = endsWithQuestion(asString(lastMessage) ?? "");
  const canHold = payload.stop_hook_active !== true && !waits && !asks;
  return { type: "finish", canHold, ...running.length > 0 && !waits && { runsCommands: true } };
}

/** The origin of a payload whose subagents carry the parent's session id and their own. */
export function origin(payload: JsonObject, launchFolder: unknown): Origin {
  const session = asString(payload.session_id);
  return {
    conversation: session && `${session}/${asString(payload.agent_id) ?? ""}`,
    session,
    launchFolder: asString(launchFolder),
    subagent: payload.agent_id ? asString(payload.agent_type) : undefined,
  };
}

/** A tool call seen before it runs, by an agent that accepts text at that point. */
export function beforeTool(call: ToolCall): ToolEvent {
  return { type: "tool", call, canRefuse: true, canSend: true };
}

/** A tool call seen after it has run, on an event that only reports the result. */
export function afterTool(call: ToolCall): ToolEvent {
  return { type: "tool", call, canRefuse: false, canSend: false };
}

/** A tool call of an agent that drops text sent before the tool, so bee can only refuse it then. */
export function beforeOrAfterTool(call: ToolCall, after: boolean): ToolEvent {
  return { type: "tool", call, canRefuse: !after, canSend: after };
}

/** Text for the model, under `hookSpecificOutput`. */
export function nestedReply(payload: JsonObject, text: string): JsonObject {
  return {
    hookSpecificOutput: { hookEventName: payload.hook_event_name, additionalContext: text },
  };
}

/** A refusal, under `hookSpecificOutput`. */
export function nestedRefusal(text: string): JsonObject {
  return {
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      permissionDecision: "deny",
      permissionDecisionReason: text,
    },
  };
}

/** The reply that keeps a turn from ending. */
export function block(_payload: JsonObject, reason: string): JsonObject {
  return { decision: "block", reason };
}
