import { disableAllHooks, type Setup } from "../setup.ts";

/** Where Qwen Code's hooks are configured, and how. */
export const setup: Setup = {
  folder: (env, userHome) => env("QWEN_HOME") ?? `${userHome}/.qwen`,
  userFile: "settings.json",
  projectFile: ".qwen/settings.json",
  events: {
    SessionStart: "",
    UserPromptSubmit: "",
    PreToolUse: "^(write_file|edit|run_shell_command)$",
    PostToolUse: "^(write_file|edit|run_shell_command|read_file)$",
  },
  // From 1,000 up, both old and new versions read milliseconds.
  timeout: { timeout: 10_000 },
  strictJson: false,
  mergesTwins: true,
  inspect: disableAllHooks,
};
