import { isObject, type JsonObject } from "../../base/json.ts";
import { disableAllHooks, type Setup, type Trouble } from "../setup.ts";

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

/** Where Claude Code's hooks are configured, and how. */
export const setup: Setup = {
  folder: (env, userHome) => env("CLAUDE_CONFIG_DIR") ?? `${userHome}/.claude`,
  userFile: "settings.json",
  projectFile: ".claude/settings.json",
  otherFiles: { project: [".claude/settings.local.json"] },
  events: {
    SessionStart: "",
    SubagentStart: "",
    UserPromptSubmit: "",
    PreToolUse: "^(Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell|Read|Grep|Glob|mcp__.*)$",
  },
  formerly: { PreToolUse: "Write|Edit|MultiEdit|NotebookEdit|Bash|Read" },
  timeout: { timeout: 10 },
  strictJson: true,
  mergesTwins: true,
  inspect: (settings, file) => [
    ...wrongTypes(settings, file),
    ...disableAllHooks(settings, file),
  ],
};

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
