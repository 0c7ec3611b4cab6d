import type { Finding } from "../../model/finding.ts";
import { dig, isObject } from "../../util/json.ts";
import { hookEntries, runsBee } from "../entries.ts";
import { SESSION_START, type SettingsFile, type SettingsSetup } from "../setup.ts";

const APPROVE = 'Start codex and approve the hooks ("Hooks need review", or /hooks).';
const UNTIL_THEN = "Until then Codex silently skips them.";

/** Where Codex CLI's hooks are configured, and how. */
export const setup: SettingsSetup = {
  kind: "settings",
  folder: (env, userHome) => env("CODEX_HOME") ?? `${userHome}/.codex`,
  userFile: "hooks.json",
  projectFile: ".codex/hooks.json",
  tomlFile: "config.toml",
  events: {
    SessionStart: "",
    SubagentStart: "",
    UserPromptSubmit: "",
    PreToolUse: "^(apply_patch|Bash|mcp__.*)$",
    PostToolUse: "^(Bash|mcp__.*)$",
    Stop: "",
  },
  fields: () => ({ timeout: 10 }),
  strictJson: true,
  skipsDuplicates: false,
  probe: SESSION_START,
  nextStep: `${APPROVE} ${UNTIL_THEN}`,
  afterUpgrade:
    `Codex's hooks have changed, and you need to approve them again. ${APPROVE} ${UNTIL_THEN}`,
  otherCauses: "hooks that changed since their approval, a profile, or managed settings",
  inspect: (source) => [...unknownKeys(source), ...inspectConfig(source)],
  approvedFiles,
};

function unknownKeys({ settings, file }: SettingsFile): Finding[] {
  return Object.keys(settings).filter((key) => key !== "hooks" && key !== "description")
    .map((key) => ({
      code: "settings_rejected",
      message: `Codex ignores ${file}, because it has the unknown key "${key}".`,
      cure: `Remove "${key}" from that file.`,
    }));
}

function inspectConfig(source: SettingsFile): Finding[] {
  const { file, toml: config } = source;
  const findings: Finding[] = [];
  // `codex_hooks` is the feature's older name.
  const off = ["hooks", "codex_hooks"].find((name) => dig(config, "features", name) === false);
  if (off) {
    findings.push({
      code: "hooks_disabled",
      message: `The config.toml beside ${file} switches hooks off.`,
      cure: `Remove ${off} = false from its [features].`,
    });
  }
  if (hookEntries(config).some(({ command }) => runsBee(command))) {
    findings.push({
      code: "double_delivery",
      message: `Codex runs bee from both ${file} and the config.toml beside it.`,
      cure: "Remove bee's hooks from that config.toml.",
    });
  }
  if (approvedFiles(source).length === 0) {
    const message = `The hooks in ${file} do not seem to be approved yet.`;
    findings.push({ code: "note", message, cure: APPROVE });
  }
  return findings;
}

/** The user's config.toml keeps each approval under `<file>:<event>:<group>:<hook>`. */
function approvedFiles(source: SettingsFile): string[] {
  const state = dig(source.toml, "hooks", "state");
  return Object.keys(isObject(state) ? state : {})
    .flatMap((key) => /^(.*):\w+:\d+:\d+$/.exec(key)?.[1].replaceAll("\\", "/") ?? []);
}
