import { disableAllHooks, type Setup } from "../setup.ts";

const FIRST_TOOLS = "Write|Edit|Read|Bash|create|edit|view|bash|apply_patch";

/** Where Copilot CLI's hooks are configured, and how. */
export const setup: Setup = {
  folder: (env, userHome) => env("COPILOT_HOME") ?? `${userHome}/.copilot`,
  userFile: "hooks/bee.json",
  projectFile: ".github/hooks/bee.json",
  otherFiles: {
    user: ["settings.json", "hooks/"],
    project: [".github/copilot/settings.json", ".github/hooks/"],
  },
  events: {
    SessionStart: "",
    subagentStart: "",
    UserPromptSubmit: "",
    // An MCP tool is named `server-tool`.
    PreToolUse: `^(${FIRST_TOOLS}|powershell|Grep|Glob|grep|rg|glob|.+-.+)$`,
    PreCompact: "",
  },
  formerly: { PreToolUse: FIRST_TOOLS },
  timeout: { timeout: 10 },
  required: { version: 1 },
  strictJson: true,
  mergesTwins: false,
  inspect: disableAllHooks,
};
