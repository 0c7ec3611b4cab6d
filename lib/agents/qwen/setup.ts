import { disabledHooksFindings, SESSION_START, type SettingsSetup } from "../setup.ts";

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
    // Both old and new versions of Qwen read a value of 1,000 or more as milliseconds.
    timeout: 10_000,
    // On Windows, Qwen's default shell is cmd.exe. A committed entry must work on other systems
    // too.
    ...level === "user" && Deno.build.os === "windows" && { shell: "powershell" },
  }),
  strictJson: false,
  skipsDuplicates: true,
  probe: SESSION_START,
  otherCauses: "an untrusted folder, or system settings",
  inspect: disabledHooksFindings,
};
