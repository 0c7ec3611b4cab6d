import type { JsonObject } from "../../base/json.ts";
import { runsBee } from "../entries.ts";
import type { Setup, Trouble } from "../setup.ts";

const APPROVE = 'Start codex and approve the hooks ("Hooks need review", or /hooks).';

/** Where Codex CLI's hooks are configured, and how. */
export const setup: Setup = {
  folder: (env, userHome) => env("CODEX_HOME") ?? `${userHome}/.codex`,
  userFile: "hooks.json",
  projectFile: ".codex/hooks.json",
  events: {
    SessionStart: "",
    SubagentStart: "",
    UserPromptSubmit: "",
    PreToolUse: "^(apply_patch|Bash|mcp__.*)$",
  },
  formerly: { PreToolUse: "apply_patch|Bash" },
  timeout: { timeout: 10 },
  strictJson: true,
  mergesTwins: false,
  nextStep: `${APPROVE} Until then Codex skips them without a word.`,
  inspect,
};

function inspect(settings: JsonObject, file: string, sibling: (name: string) => string): Trouble[] {
  const troubles: Trouble[] = Object.keys(settings)
    .filter((key) => key !== "hooks" && key !== "description")
    .map((key) => ({
      code: "settings_rejected",
      message: `Codex ignores ${file}, because it has the unknown key "${key}".`,
      cure: `Remove "${key}" from that file.`,
    }));
  const toml = sibling("config.toml");
  const features = /^\s*\[features\][^]*?(?=^\s*\[|(?![^]))/m.exec(toml)?.[0] ?? "";
  if (/^\s*hooks\s*=\s*false/m.test(features) || /^\s*features\.hooks\s*=\s*false/m.test(toml)) {
    troubles.push({
      code: "hooks_disabled",
      message: `The config.toml beside ${file} switches hooks off.`,
      cure: "Remove hooks = false from its [features].",
    });
  }
  if (toml.split("\n").some((line) => /^\s*command\s*=/.test(line) && runsBee(line))) {
    troubles.push({
      code: "double_delivery",
      message: `Codex runs bee from both ${file} and the config.toml beside it.`,
      cure: "Remove bee's hooks from that config.toml.",
    });
  }
  if (!toml.includes("trusted_hash")) {
    const message = `No approval of the hooks in ${file} was found beside it.`;
    troubles.push({ code: "note", message, cure: APPROVE });
  }
  return troubles;
}
