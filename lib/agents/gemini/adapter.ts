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

/** Gemini cuts a tool's result and the hook's text together at 65,536, wrapping included. */
const AFTER_TOOL = 65_536 - 200;
/**
 * Gemini keeps this many characters at the end of a long shell result, where the hook's text goes.
 */
const SHELL_TAIL = 32_000 - 200;

/** Gemini CLI. It has no event for a subagent, nor for an automatic compaction. */
export const gemini: Agent = {
  name: "gemini",
  title: "Gemini CLI",
  adaptive: false,
  greetsSubagents: false,
  nativeLoading,
  read(payload) {
    switch (payload.hook_event_name) {
      case "SessionStart":
        if (payload.source === "clear") return { type: "reset", cleared: true };
        return protocol.sessionStart(payload, "kept-but-session");
      case "PreCompress":
        // "auto" fires before every request, whether or not anything is compressed.
        return payload.trigger === "manual" ? { type: "reset" } : undefined;
      case "BeforeAgent":
        return protocol.prompt(payload, withoutHookText);
      case "AfterAgent":
        return protocol.finish(payload, payload.prompt_response);
      case "BeforeTool":
      case "AfterTool": {
        const call = readTool(asString(payload.tool_name) ?? "", payload.tool_input, payload.cwd);
        const isAfter = payload.hook_event_name === "AfterTool";
        const output = asString(dig(payload, "tool_response", "llmContent"));
        return {
          ...protocol.beforeOrAfterTool(call, isAfter),
          used: payload.tool_name === "run_shell_command"
            ? AFTER_TOOL - SHELL_TAIL
            : output?.length,
          result: isAfter && call.shell ? readResult(payload) : undefined,
        };
      }
    }
    return protocol.rejectUnknownEvent(payload);
  },
  origin: (payload, env) => protocol.origin(payload, env("GEMINI_PROJECT_DIR")),
  limit: (surface) => size.escapedCharacters(surface === "write" ? AFTER_TOOL : size.DEFAULT_MAX),
  reply: protocol.nestedReply,
  refuse: (text) => ({ decision: "deny", reason: text }),
  hold: protocol.block,
  limits: [
    "Subagents get only rules with a path. bee cannot see an automatic compaction, which drops the rules sent at session start.",
    "A background command never counts as run, because its end is not reported.",
  ],
  setup,
};

/** In headless mode, the prompt starts with the session block. */
function withoutHookText(prompt: string): string {
  const close = "</hook_context>";
  const end = prompt.startsWith("<hook_context>") ? prompt.indexOf(close) : -1;
  return end < 0 ? prompt : prompt.slice(end + close.length).trimStart();
}

/** Translates a Gemini CLI tool call into a `ToolCall`. */
export function readTool(name: string, input: unknown, cwd: unknown): ToolCall {
  switch (name) {
    case "write_file":
    case "replace":
      return tools.writeCall(input, "file_path");
    case "run_shell_command":
      return tools.shellCall(input, "dir_path", tools.dialectAt(cwd));
    case "read_file":
      return tools.readCall(input, "file_path");
    case "list_directory":
      return { lists: tools.readCall(input, "dir_path").reads };
  }
  return name.startsWith("mcp_") ? tools.mcpCall(name, input) : {};
}

/** The lines after a command's output. Gemini leaves out an exit code of 0. */
const SHELL_TRAILER =
  /(?:\nExit Code: (-?\d+))?(\nSignal: .*)?(?:\nBackground PIDs: .*)?\nProcess Group PGID: \d+$/;

function readResult({ tool_name: tool, tool_response: response }: JsonObject): ShellResult {
  if (dig(response, "error")) return { status: "failure" };
  if (tool !== "run_shell_command") return { status: "unknown" };
  const text = (asString(dig(response, "llmContent")) ?? "")
    .replace(/^<untrusted_context.*\n|\n<\/untrusted_context>$/g, "");
  if (text.startsWith("Command moved to background")) return { status: "background" };
  if (/^Command was (automatically )?cancelled/.test(text)) return { status: "failure" };
  // With summarizeToolOutput, a model has rewritten the text.
  if (!text.startsWith("Output: ")) return { status: "unknown" };
  // The command's output could imitate the trailer's first line, so skip the output when it is
  // known.
  const output = `Output: ${asString(dig(response, "returnDisplay")) ?? ""}`;
  const trailer = SHELL_TRAILER.exec(
    text.slice(text.startsWith(output) ? output.length : 0).slice(-2000),
  );
  if (!trailer) return { status: "unknown" };
  return { status: trailer[1] || trailer[2] ? "failure" : "success" };
}

const OWN: NativeFormat = { atStart: true, after: ["read", "write", "list"], imports: true };

/** What Gemini loads by itself: `GEMINI.md`, and the files that its settings name. */
function nativeLoading(settings: SettingsReader): NativeLoading {
  const names = ["GEMINI.md", ...contextFileNames(settings, ".gemini")];
  return {
    measuredOn: "0.72.0",
    formats: Object.fromEntries(names.map((name) => [name, OWN])),
    blindSubagents: [],
    readsMentions: true,
  };
}
