import { disableAllHooks, type Setup } from "../setup.ts";

const TOOLS = "write_file|edit|run_shell_command";

/** Where Qwen Code's hooks are configured, and how. */
export const setup: Setup = {
  folder: (env, userHome) => env("QWEN_HOME") ?? `${userHome}/.qwen`,
  userFile: "settings.json",
  projectFile: ".qwen/settings.json",
  events: {
    SessionStart: "",
    UserPromptSubmit: "",
    PreToolUse: `^(${TOOLS}|notebook_edit|mcp__.*)$`,
    PostToolUse: `^(${TOOLS}|read_file|notebook_edit|mcp__.*)$`,
    PostToolUseFailure: "^run_shell_command$",
  },
  formerly: {
    PreToolUse: `^(${TOOLS})$`,
    PostToolUse: `^(${TOOLS}|read_file)$`,
    PostToolUseFailure: null,
  },
  // From 1,000 up, both old and new versions read milliseconds.
  timeout: { timeout: 10_000 },
  strictJson: false,
  mergesTwins: true,
  inspect: disableAllHooks,
};
