import { disabledHooksFindings, isVsCode, SESSION_START, type SettingsSetup } from "../setup.ts";

/** The last alternative matches MCP tools, which are named `server-tool`. */
const SHELL_TOOLS = "Bash|bash|powershell|.+-.+";
const FILE_TOOLS = "Write|Edit|Read|Grep|Glob|create|edit|view|apply_patch|grep|rg|glob";

/** Where Copilot CLI's hooks are configured, and how. */
export const setup: SettingsSetup = {
  kind: "settings",
  folder: (env, userHome) => env("COPILOT_HOME") ?? `${userHome}/.copilot`,
  userFile: "hooks/bee.json",
  projectFile: ".github/hooks/bee.json",
  otherFiles: {
    user: ["settings.json", "hooks/*.json"],
    project: [
      ".github/copilot/settings.json",
      ".github/copilot/settings.local.json",
      ".github/hooks/*.json",
    ],
  },
  sharedSwitchFiles: [".claude/settings.json", ".claude/settings.local.json"],
  events: {
    SessionStart: "",
    subagentStart: "",
    UserPromptSubmit: "",
    PreToolUse: `^(${FILE_TOOLS}|${SHELL_TOOLS})$`,
    // The model polls a background command with a tool such as `read_bash`.
    PostToolUse: `^((read|write)_(bash|powershell)|${SHELL_TOOLS})$`,
    PostToolUseFailure: `^(${SHELL_TOOLS})$`,
    PreCompact: "",
    Stop: "",
  },
  fields: () => ({ timeout: 10 }),
  required: { version: 1 },
  strictJson: true,
  skipsDuplicates: false,
  isOtherAgent: isVsCode,
  probe: SESSION_START,
  otherCauses: "an untrusted folder, or managed settings",
  // In a file under `hooks/`, `disableAllHooks` affects only that file.
  inspect: (source) =>
    source.containsBee || !/\/hooks\/[^/]*$/.test(source.file) ? disabledHooksFindings(source) : [],
};
