import { disableAllHooks, SESSION_START, type SettingsSetup } from "../setup.ts";

const TOOLS = "write_file|edit|run_shell_command";

/** Where Qwen Code's hooks are configured, and how. */
export const setup: SettingsSetup = {
  kind: "settings",
  folder: (env, userHome) => env("QWEN_HOME") ?? `${userHome}/.qwen`,
  userFile: "settings.json",
  projectFile: ".qwen/settings.json",
  events: {
    SessionStart: "",
    UserPromptSubmit: "",
    PreToolUse: `^(${TOOLS}|monitor|notebook_edit|mcp__.*)$`,
    PostToolUse: `^(${TOOLS}|monitor|read_file|notebook_edit|mcp__.*)$`,
    PostToolUseFailure: "^(run_shell_command|monitor|mcp__.*)$",
    Stop: "",
  },
  fields: (level) => ({
    // From 1,000 up, both old and new versions read milliseconds.
    timeout: 10_000,
    // On Windows its default is cmd.exe. A committed entry must serve other systems too.
    ...level === "user" && Deno.build.os === "windows" && { shell: "powershell" },
  }),
  strictJson: false,
  skipsDuplicates: true,
  probe: SESSION_START,
  otherCauses: "an untrusted folder, or system settings",
  inspect: disableAllHooks,
};
