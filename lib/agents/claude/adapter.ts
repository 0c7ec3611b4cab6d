import { globPath, matchPatterns } from "../../match/glob/match.ts";
import { asString, dig, isStringList, type JsonObject } from "../../util/json.ts";
import type { Agent, ShellResult, ToolCall } from "../agent.ts";
import type { NativeFormat, NativeLoading, SettingsReader } from "../native_loading.ts";
import * as protocol from "../protocol.ts";
import * as size from "../size_limit.ts";
import * as tools from "../tools.ts";
import { setup } from "./setup.ts";

/** Claude Code. */
export const claude: Agent = {
  name: "claude",
  title: "Claude Code",
  adaptive: true,
  greetsSubagents: true,
  nativeLoading,
  read: (payload) =>
    protocol.readEvent(payload, { readTool, readResult, unwrap: withoutBoilerplate }),
  origin: (payload, env) => protocol.origin(payload, env("CLAUDE_PROJECT_DIR")),
  limit: () => size.characters(10_000),
  reply: protocol.nestedReply,
  refuse: protocol.nestedRefusal,
  // With `block`, the model would get the reason twice, and the whole hook line with it.
  hold: protocol.nestedReply,
  limits: ["Subagents do not get rules with --scope prompt."],
  setup,
};

/** A background task's end arrives as a prompt, in which only the result is of interest. */
function withoutBoilerplate(prompt: string): string {
  return prompt.startsWith("<task-notification>") ? prompt.split(/<\/?result>/)[1] ?? "" : prompt;
}

/** Translates a Claude Code tool call into a `ToolCall`. */
export function readTool(name: string, input: unknown): ToolCall {
  switch (name) {
    case "Write":
    case "Edit":
    case "MultiEdit":
      return tools.writeCall(input, "file_path");
    case "NotebookEdit":
      return tools.writeCall(input, "notebook_path");
    case "Bash":
      return tools.shellCall(input);
    case "Monitor":
      return tools.monitorCall(input);
    case "PowerShell":
      return tools.shellCall(input, "", "powershell");
    case "Read":
      return tools.readCall(input, "file_path");
  }
  return name.startsWith("mcp__") ? tools.mcpCall(name, input) : {};
}

function readResult(payload: JsonObject): ShellResult {
  const { hook_event_name: event, tool_name: tool, tool_response: response } = payload;
  if (event === "PostToolUseFailure") return { status: "failure" };
  if (`${tool}`.startsWith("mcp__")) return protocol.mcpResult(response);
  // A command that reaches its time-out may be moved to the background too.
  const taskId = asString(dig(response, "backgroundTaskId") ?? dig(response, "taskId"));
  if (taskId || tool === "Monitor") return { status: "background", taskId };
  // Exit code 1 of a program such as grep or diff is no tool failure, and comes with an interpretation.
  const failed = dig(response, "interrupted") || dig(response, "returnCodeInterpretation");
  return { status: failed ? "failure" : "success" };
}

const OWN: NativeFormat = { atStart: true, after: ["read", "print", "write"], imports: true };

const DEFAULT: NativeLoading = {
  measuredOn: "2.1.358",
  formats: {
    "CLAUDE.md": OWN,
    ".claude/CLAUDE.md": OWN,
    "CLAUDE.local.md": OWN,
    ".claude/rules": { ...OWN, everything: ["**"] },
    "AGENTS.md": {
      atStart: true,
      after: ["read"],
      imports: true,
      yieldsTo: ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"],
      yieldsEverywhere: "for good",
    },
  },
  blindSubagents: ["Explore", "Plan"],
  readsMentions: true,
};

/** What Claude Code loads by itself, under its settings. */
function nativeLoading({ user, root, start, json }: SettingsReader): NativeLoading {
  // When started in a subfolder, Claude Code reads the root's local settings, but not its shared
  // ones.
  const files = new Set([
    `${user}/settings.json`,
    `${start}/.claude/settings.json`,
    `${root}/.claude/settings.local.json`,
    `${start}/.claude/settings.local.json`,
  ]);
  const settings = [...files].map(json);
  const excluded = settings.flatMap(({ claudeMdExcludes: list }) => isStringList(list) ? list : []);
  const plugin = dig(settings[0], "pluginConfigs", "agents-md@builtin", "options");
  const both = dig(plugin, "instructionFiles") === "claude-md-and-agents-md";
  return {
    ...DEFAULT,
    formats: { ...DEFAULT.formats, ...both && { "AGENTS.md": { ...OWN, after: ["read"] } } },
    excludes: (source) => excluded.some((pattern) => isExcluded(pattern, `${root}/${source}`)),
  };
}

/** A relative pattern matches nothing. */
function isExcluded(pattern: string, path: string): boolean {
  if (pattern === path) return true;
  try {
    return /^(\/|\*\*\/)/.test(pattern) &&
      matchPatterns([pattern], globPath(path.slice(1))) !== undefined;
  } catch {
    return false;
  }
}
