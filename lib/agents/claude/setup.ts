import type { Finding } from "../../model/finding.ts";
import { dig, type JsonObject } from "../../util/json.ts";
import type { Env } from "../agent.ts";
import {
  disabledHooksFindings,
  isVsCode,
  SESSION_START,
  type SettingsFile,
  type SettingsSetup,
} from "../setup.ts";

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
  "permissions.allow": "array",
  "permissions.ask": "array",
  "permissions.deny": "array",
  "permissions.additionalDirectories": "array",
  statusLine: "object",
};

const SHELL_TOOLS = "^(Bash|Monitor|PowerShell|mcp__.*)$";

/** Where Claude Code's hooks are configured, and how. */
export const setup: SettingsSetup = {
  kind: "settings",
  folder: (env, userHome) => env("CLAUDE_CONFIG_DIR") ?? `${userHome}/.claude`,
  userFile: "settings.json",
  projectFile: ".claude/settings.json",
  otherFiles: { project: [".claude/settings.local.json"] },
  events: {
    SessionStart: "",
    SubagentStart: "",
    UserPromptSubmit: "",
    PreToolUse:
      "^(Write|Edit|MultiEdit|NotebookEdit|Bash|Monitor|PowerShell|Read|Grep|Glob|mcp__.*)$",
    PostToolUse: SHELL_TOOLS,
    PostToolUseFailure: SHELL_TOOLS,
    Stop: "",
  },
  fields: () => ({ timeout: 10 }),
  strictJson: true,
  skipsDuplicates: true,
  isOtherAgent,
  needsJsonReply: { variable: "CURSOR_PROJECT_DIR", payloadKey: "cursor_version" },
  probe: SESSION_START,
  otherCauses:
    "a setting with the wrong type, --bare, or allowManagedHooksOnly in managed settings",
  inspect: (source) => [...wrongTypes(source), ...disabledHooksFindings(source)],
};

/**
 * Copilot, Cursor, Devin and VS Code run Claude's hooks too. Claude Code started from their shell
 * inherits their variables, but it alone puts the payload's session id in the environment.
 */
function isOtherAgent(payload: JsonObject, env: Env): boolean {
  if ("cursor_version" in payload || isVsCode(payload)) return true;
  const inside = ["COPILOT_CLI", "COPILOT_PROJECT_DIR", "CURSOR_PROJECT_DIR", "DEVIN_PROJECT_DIR"]
    .some(env);
  return inside && (!payload.session_id || env("CLAUDE_CODE_SESSION_ID") !== payload.session_id);
}

function wrongTypes({ settings, file }: SettingsFile): Finding[] {
  return Object.entries(TYPES).flatMap(([key, type]): Finding[] => {
    const value = dig(settings, ...key.split("."));
    const actual = Array.isArray(value) ? "array" : value === null ? "null" : typeof value;
    if (value === undefined || actual === type) return [];
    return [{
      code: "settings_rejected",
      message: `Claude Code ignores ${file}, because "${key}" has the wrong type.`,
      cure: `Make "${key}" a JSON ${type}, or remove it.`,
    }];
  });
}
