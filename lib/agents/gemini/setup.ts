import type { Finding } from "../../model/finding.ts";
import { dig } from "../../util/json.ts";
import { SESSION_START, type SettingsFile, type SettingsSetup } from "../setup.ts";

const TOOLS = "write_file|replace|run_shell_command";

/** Where Gemini CLI's hooks are configured, and how. */
export const setup: SettingsSetup = {
  kind: "settings",
  folder: (env, userHome) => `${env("GEMINI_CLI_HOME") ?? userHome}/.gemini`,
  userFile: "settings.json",
  projectFile: ".gemini/settings.json",
  events: {
    SessionStart: "",
    BeforeAgent: "",
    BeforeTool: `^(${TOOLS}|mcp_.*)$`,
    AfterTool: `^(${TOOLS}|read_file|list_directory|mcp_.*)$`,
    PreCompress: "manual",
    AfterAgent: "",
  },
  fields: () => ({ timeout: 10_000 }),
  strictJson: false,
  skipsDuplicates: true,
  nextStep: "Trust your folder when Gemini asks: it runs no hook in an untrusted one.",
  probe: SESSION_START,
  otherCauses: "an untrusted folder, or system settings",
  inspect,
};

function inspect({ settings, file }: SettingsFile): Finding[] {
  const listed = JSON.stringify(dig(settings, "hooksConfig", "disabled") ?? "").includes(
    "hook run",
  );
  if (!listed && dig(settings, "hooksConfig", "enabled") !== false) return [];
  return [{
    code: "hooks_disabled",
    message: `${file} switches ${listed ? "bee's hook" : "all hooks"} off.`,
    cure: `Remove "${listed ? "disabled" : "enabled"}" from "hooksConfig" in that file.`,
  }];
}
