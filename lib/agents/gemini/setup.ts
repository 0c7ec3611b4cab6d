import { dig, type JsonObject } from "../../base/json.ts";
import type { Setup, Trouble } from "../setup.ts";

const TOOLS = "write_file|replace|run_shell_command";

/** Where Gemini CLI's hooks are configured, and how. */
export const setup: Setup = {
  folder: (env, userHome) => `${env("GEMINI_CLI_HOME") ?? userHome}/.gemini`,
  userFile: "settings.json",
  projectFile: ".gemini/settings.json",
  events: {
    SessionStart: "",
    BeforeAgent: "",
    BeforeTool: `^(${TOOLS}|mcp_.*)$`,
    AfterTool: `^(${TOOLS}|read_file|list_directory|mcp_.*)$`,
    PreCompress: "manual",
  },
  formerly: { BeforeTool: `^(${TOOLS})$`, AfterTool: `^(${TOOLS})$` },
  timeout: { timeout: 10_000 },
  strictJson: false,
  mergesTwins: true,
  nextStep: "Trust your folder when Gemini asks: it runs no hook in an untrusted one.",
  inspect,
};

function inspect(settings: JsonObject, file: string): Trouble[] {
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
