import type { Finding } from "../../model/finding.ts";
import { runsBee } from "../entries.ts";
import { SESSION_START, type SettingsFile, type SettingsSetup } from "../setup.ts";

const APPROVE = 'Start codex and approve the hooks ("Hooks need review", or /hooks).';
const UNTIL_THEN = "Until then Codex skips them without a word.";

/** Where Codex CLI's hooks are configured, and how. */
export const setup: SettingsSetup = {
  kind: "settings",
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
  fields: () => ({ timeout: 10 }),
  strictJson: true,
  mergesTwins: false,
  probe: SESSION_START,
  nextStep: `${APPROVE} ${UNTIL_THEN}`,
  afterUpgrade: `Codex's hooks have changed, and need approving again. ${APPROVE} ${UNTIL_THEN}`,
  unseenCauses: "hooks that changed since their approval, a profile, or managed settings",
  inspect(source) {
    const toml = source.sibling("config.toml");
    return [...unknownKeys(source), ...inspectToml(source.file, toml)];
  },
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

function inspectToml(file: string, toml: string): Finding[] {
  const findings: Finding[] = [];
  const off = switchedOff(toml);
  if (off) {
    findings.push({
      code: "hooks_disabled",
      message: `The config.toml beside ${file} switches hooks off.`,
      cure: `Remove ${off} = false from its [features].`,
    });
  }
  if (toml.split("\n").some((line) => /^\s*command\s*=/.test(line) && runsBee(line))) {
    findings.push({
      code: "double_delivery",
      message: `Codex runs bee from both ${file} and the config.toml beside it.`,
      cure: "Remove bee's hooks from that config.toml.",
    });
  }
  if (!toml.includes("trusted_hash")) {
    const message = `No approval of the hooks in ${file} was found beside it.`;
    findings.push({ code: "note", message, cure: APPROVE });
  }
  return findings;
}

/** The feature that turns hooks off, under its name or its older one. */
function switchedOff(toml: string): string | undefined {
  const table = /^\s*\[features\][^]*?(?=^\s*\[|(?![^]))/m.exec(toml)?.[0] ?? "";
  const found = /^\s*((?:codex_)?hooks)\s*=\s*false/m.exec(table) ??
    /^\s*features(?:\.|\s*=\s*\{.*?\b)((?:codex_)?hooks)\s*=\s*false/m.exec(toml);
  return found?.[1];
}

/** The user's config.toml keeps each approval under `<file>:<event>:<group>:<hook>`. */
function approvedFiles({ sibling }: SettingsFile): string[] {
  return [...sibling("config.toml").matchAll(/^\s*\[hooks\.state\.["'](.*):\w+:\d+:\d+["']\]/gm)]
    .map(([, file]) => file.replace(/\\+/g, "/"));
}
