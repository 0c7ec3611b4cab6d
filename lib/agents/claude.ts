import { isObject, type JsonObject } from "../core/json.ts";
import type { Agent, Env, Happening, Trouble } from "./agent.ts";
import * as protocol from "./protocol.ts";

/** Settings whose type is checked. A wrong one silently disables the whole file. */
const TYPES: Record<string, string> = {
  model: "string",
  apiKeyHelper: "string",
  outputStyle: "string",
  cleanupPeriodDays: "number",
  includeCoAuthoredBy: "boolean",
  disableAllHooks: "boolean",
  env: "object",
  permissions: "object",
  statusLine: "object",
};

/** Claude Code. */
export const claude: Agent = {
  name: "claude",
  title: "Claude Code",
  adaptive: true,
  read: (payload, env) =>
    fromAnotherAgent(payload, env)
      ? undefined
      : protocol.readEvent(payload, readTool, withoutBoilerplate),
  origin: (payload, env) => protocol.origin(payload, env("CLAUDE_PROJECT_DIR")),
  limit: () => protocol.characters(10_000),
  reply: protocol.nestedReply,
  refuse: protocol.nestedRefusal,
  setup: {
    folder: (env, userHome) => env("CLAUDE_CONFIG_DIR") ?? `${userHome}/.claude`,
    userFile: "settings.json",
    projectFile: ".claude/settings.json",
    otherFiles: { project: [".claude/settings.local.json"] },
    events: {
      SessionStart: "",
      SubagentStart: "",
      UserPromptSubmit: "",
      PreToolUse: "Write|Edit|MultiEdit|NotebookEdit|Bash|Read",
    },
    timeout: { timeout: 10 },
    strictJson: true,
    mergesTwins: true,
    inspect: (settings, file) => [
      ...wrongTypes(settings, file),
      ...protocol.disableAllHooks(settings, file),
    ],
  },
};

/** A background task's end comes as a prompt, of which only the result says anything. */
function withoutBoilerplate(prompt: string): string {
  return prompt.startsWith("<task-notification>") ? prompt.split(/<\/?result>/)[1] ?? "" : prompt;
}

function readTool(name: unknown, input: unknown): Happening | undefined {
  switch (name) {
    case "Write":
    case "Edit":
    case "MultiEdit":
      return protocol.beforeTool("write", protocol.fileOf(input, "file_path"));
    case "NotebookEdit":
      return protocol.beforeTool("write", protocol.fileOf(input, "notebook_path"));
    case "Bash":
      return protocol.beforeTool("write", protocol.commandOf(input));
    case "Read":
      return protocol.beforeTool("read", protocol.fileOf(input, "file_path"));
  }
  return undefined;
}

/**
 * Copilot and Cursor run Claude's hooks too. Claude Code started from their shell inherits their
 * variables, but it alone puts the payload's session id in the environment.
 */
function fromAnotherAgent(payload: JsonObject, env: Env): boolean {
  if ("cursor_version" in payload) return true;
  if (!(env("COPILOT_CLI") ?? env("COPILOT_PROJECT_DIR") ?? env("CURSOR_PROJECT_DIR"))) {
    return false;
  }
  return !payload.session_id || env("CLAUDE_CODE_SESSION_ID") !== payload.session_id;
}

function wrongTypes(settings: JsonObject, file: string): Trouble[] {
  return Object.entries(TYPES).flatMap(([key, type]): Trouble[] => {
    const value = settings[key];
    const actual: string = typeof value;
    if (value === undefined || (type === "object" ? isObject(value) : actual === type)) return [];
    return [{
      code: "settings_rejected",
      message: `Claude Code ignores ${file}, because "${key}" has the wrong type.`,
      cure: `Make "${key}" a JSON ${type}, or remove it.`,
    }];
  });
}
