import type { Change } from "../../match/edits/change.ts";
import { readDiff } from "../../match/edits/diff.ts";
import { asString, dig, isObject, type JsonObject } from "../../util/json.ts";
import type { ShellResult, ToolCall } from "../agent.ts";
import { mcpResult, statusOfCode } from "../protocol.ts";
import {
  type CallEnd,
  callEvent,
  listOf,
  messageEvent,
  resultEvent,
  textOf,
  type TranscriptEvent,
  type TranscriptLine,
  type TranscriptReader,
} from "../transcript.ts";
import { codex, readTool } from "./adapter.ts";

/** Reads Codex's transcripts. There is one file per session, and one per subagent. */
export const codexTranscripts: TranscriptReader = {
  agent: codex,
  folders: (own) => [`${own}/sessions`, `${own}/archived_sessions`],
  unsupported: {
    path: /\.jsonl\.zst$/,
    reason: "that Codex compressed (.jsonl.zst), from this or other projects. " +
      "To include them, unpack copies with `zstd -d` and use: bee replay --transcript",
  },
  header({ type, payload }) {
    const id = type === "session_meta" && asString(dig(payload, "id"));
    if (!id) return undefined;
    const parent = asString(
      dig(payload, "parent_thread_id") ??
        dig(payload, "source", "subagent", "thread_spawn", "parent_thread_id"),
    );
    return {
      session: parent ? asString(dig(payload, "session_id")) ?? parent : id,
      folder: asString(dig(payload, "cwd")),
      remote: asString(dig(payload, "git", "repository_url")),
      subagent: parent && id,
    };
  },
  open,
};

const SHELL_TOOLS = ["exec_command", "shell_command", "shell", "local_shell_call"];
/** Older versions record none of these items. */
const ITEM_TYPES: readonly unknown[] = ["UserMessage", "CommandExecution", "FileChange"];
/** Matches the output of a call that never ran. */
const NEVER_RAN =
  /^(\w+( \w+)? blocked by PreToolUse|apply_patch verification failed|aborted|.{0,80}rejected)/i;
const EXIT_CODE = /^(?:Exit code:|Process exited with code) (-?\d+)/m;
const STILL_RUNNING = /^Process running with session ID (\d+)/m;
/** A call in a script of the JavaScript `exec` tool that may run a command or write a file. */
const SCRIPTED_CALL = /\btools\.(exec_command|shell_command|shell|apply_patch|mcp__\w+)\b/;

/**
 * Codex records each call as the model made it, and newer versions also record a completed item. A
 * refused call appears only in the first form, and a call from the JavaScript `exec` tool only in
 * the second.
 */
function open(): (line: JsonObject) => TranscriptLine | undefined {
  /** The tool of each call that the model made, by its id. */
  const modelCalls = new Map<unknown, unknown>();
  /** The ids of the `exec` scripts that match `SCRIPTED_CALL`. */
  const scripts = new Set<unknown>();
  /** Maps the process id of a still-running command to the call that started it. */
  const processes = new Map<string, unknown>();
  /** By call id, the process that a `write_stdin` call polls. */
  const polls = new Map<unknown, string>();
  /** By call id, the result that was recorded before the call's output. A patch has none. */
  const itemResults = new Map<unknown, ShellResult | undefined>();
  let recordsItems = false;
  let cwd: string | undefined;

  function readCall(payload: JsonObject): TranscriptEvent[] {
    const { type, call_id: id = payload.id, name = type } = payload;
    const input = type === "local_shell_call" ? payload.action : parseJson(payload.arguments);
    modelCalls.set(id, name);
    if (name === "write_stdin") polls.set(id, JSON.stringify(dig(input, "session_id")));
    if (name === "exec" && SCRIPTED_CALL.test(textOf(payload.input ?? payload.arguments))) {
      scripts.add(id);
    }
    return callEvent(id, name, input, (name) => modelCall(name, input, payload, cwd));
  }

  function resultOf(id: unknown, output: string): TranscriptEvent[] {
    const processId = STILL_RUNNING.exec(headerOf(output))?.[1];
    if (processId && !polls.has(id)) {
      processes.set(processId, id);
      return resultEvent(id, "running");
    }
    const [end, code] = [endOf(output), exitCodeIn(output)];
    // If the transcript records items, trust only those, as the hook does. A sandbox denial leaves
    // no item.
    const shellResult = (callId: unknown): ShellResult | undefined =>
      itemResults.has(callId)
        ? itemResults.get(callId)
        : { status: recordsItems ? "unknown" : statusOfCode(code) };
    const events = resultEvent(id, end, { created: true, shell: shellResult(id) });
    // The hook hears of a long command's end when `write_stdin` collects it.
    if (polls.has(id) && code !== undefined) {
      const started = processes.get(polls.get(id)!);
      events.push(...resultEvent(started, end, { shell: shellResult(started) }));
    }
    if (scripts.has(id) && (!recordsItems || output.includes("blocked by PreToolUse hook"))) {
      events.push({ type: "unreadable", ran: !recordsItems });
    }
    return events;
  }

  function eventsIn(payload: JsonObject): TranscriptEvent[] {
    switch (payload.type) {
      case "function_call":
      case "custom_tool_call":
      case "local_shell_call":
        return readCall(payload);
      case "function_call_output":
      case "custom_tool_call_output":
        return resultOf(payload.call_id, textOf(payload.output));
      case "mcp_tool_call_end":
        itemResults.set(payload.call_id, mcpResult(dig(payload.result, "Ok")));
        return [];
      case "item_completed": {
        const item = isObject(payload.item) ? payload.item : {};
        recordsItems ||= ITEM_TYPES.includes(item.type);
        const tool = modelCalls.get(item.id);
        if (!tool) return readItem(item, cwd);
        itemResults.set(item.id, itemResult(item));
        // A patch that is run from the shell has the id of that command.
        const isFromShell = item.type === "FileChange" && tool !== "apply_patch";
        return isFromShell ? readItem({ ...item, id: `${asString(item.id)} patch` }, cwd) : [];
      }
      case "user_message":
        return messageEvent("prompt", textOf(payload.message));
      case "task_complete":
        return [{ type: "answer", text: textOf(payload.last_agent_message) }];
      case "turn_aborted":
        return [{ type: "interrupted" }];
    }
    return [];
  }

  return ({ type, payload }) => {
    if (!isObject(payload)) return undefined;
    if (type === "session_meta" || type === "turn_context") cwd = asString(payload.cwd) ?? cwd;
    return {
      events: type === "compacted" ? [{ type: "compacted" }] : eventsIn(payload),
      cwd,
      branch: type === "session_meta" ? asString(dig(payload.git, "branch")) : undefined,
    };
  };
}

/** The hook knows every shell tool as `Bash`, and an MCP tool by its namespace and name. */
function modelCall(name: string, input: unknown, payload: JsonObject, cwd: unknown): ToolCall {
  if (name === "apply_patch") {
    return readTool(name, { command: payload.input ?? dig(input, "input") }, cwd);
  }
  if (SHELL_TOOLS.includes(name)) {
    const command = shellLine(dig(input, "cmd") ?? dig(input, "command"));
    const workdir = dig(input, "workdir") ?? dig(input, "working_directory");
    return readTool("Bash", { command, workdir }, cwd);
  }
  const namespace = asString(payload.namespace)?.replace(/__$/, "");
  return readTool(namespace ? `${namespace}__${name}` : name, input, cwd);
}

function parseJson(text: unknown): unknown {
  try {
    return typeof text === "string" ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** A command is a line, or the words of a program such as `bash -lc LINE`. */
function shellLine(command: unknown): unknown {
  if (!Array.isArray(command)) return command;
  const words = command.flatMap((word) => asString(word) ?? []);
  if (/^-(l?c|Command)$/.test(words.at(-2) ?? "")) return words.at(-1);
  return words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
}

function endOf(output: string): CallEnd {
  const code = exitCodeIn(output);
  if (code === undefined && NEVER_RAN.test(output.slice(0, 300))) return "refused";
  return code ? "failed" : "done";
}

/** The lines that Codex puts before a command's own output. */
function headerOf(output: string): string {
  return output.slice(0, 300).split("Output:")[0];
}

/** The exit code is in a header before the output, or in the oldest versions in a JSON wrapper. */
function exitCodeIn(output: string): number | undefined {
  const code = output.startsWith('{"output":')
    ? dig(parseJson(output), "metadata", "exit_code")
    : EXIT_CODE.exec(headerOf(output))?.[1];
  return typeof code === "number" || typeof code === "string" ? Number(code) : undefined;
}

function readItem(item: JsonObject, cwd: unknown): TranscriptEvent[] {
  const end = item.status === "declined" ? "refused" : item.status === "failed" ? "failed" : "done";
  const shell = itemResult(item);
  const whole = (read: () => ToolCall): TranscriptEvent[] => [
    ...callEvent(item.id, item.type, undefined, read),
    ...resultEvent(item.id, end, { created: true, shell }),
  ];
  switch (item.type) {
    case "UserMessage":
      return messageEvent("prompt", textOf(listOf(item.content)));
    case "CommandExecution":
      return whole(() =>
        readTool("Bash", { command: shellLine(item.command), workdir: folderOf(item.cwd) }, cwd)
      );
    case "McpToolCall":
      return whole(() =>
        readTool(`mcp__${asString(item.server)}__${asString(item.tool)}`, item.arguments, cwd)
      );
    case "FileChange":
      return whole(() => ({
        writes: Object.entries(isObject(item.changes) ? item.changes : {}).flatMap(changesOf),
      }));
  }
  return [];
}

function itemResult(
  { type, status, result, exit_code: code }: JsonObject,
): ShellResult | undefined {
  if (type === "CommandExecution") return { status: statusOfCode(code) };
  if (type !== "McpToolCall") return undefined;
  return status === "failed" ? { status: "failure" } : mcpResult(result);
}

/** A folder is given as a path or as a `file:` URL. */
function folderOf(given: unknown): string | undefined {
  const text = asString(given);
  if (!text?.startsWith("file://")) return text;
  try {
    return decodeURIComponent(text.replace(/^file:\/\/(\/(?=[a-z]:))?/i, ""));
  } catch {
    return undefined;
  }
}

function changesOf([path, change]: [string, unknown]): Change[] {
  const type = dig(change, "type");
  if (type === "add") return [{ path, content: textOf(dig(change, "content")) }];
  if (type === "delete") return [{ path, deleted: true }];
  const [diff] = readDiff(`--- a/x\n+++ b/x\n${textOf(dig(change, "unified_diff"))}`);
  const lines = diff && { added: diff.added.map(({ text }) => text), removed: diff.removed };
  const movedTo = asString(dig(change, "move_path"));
  return movedTo ? [{ path, deleted: true }, { path: movedTo, lines }] : [{ path, lines }];
}
