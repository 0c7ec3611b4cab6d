import { disableAllHooks, type Setup } from "../setup.ts";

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
    PreToolUse: "Write|Edit|Read|Bash|create|edit|view|bash|apply_patch",
    PreCompact: "",
  },
  timeout: { timeout: 10 },
  required: { version: 1 },
  strictJson: true,
  mergesTwins: false,
  inspect: disableAllHooks,
};
