import { asString, dig, type JsonObject } from "../core/json.ts";
import { patchFiles } from "../core/patch.ts";
import type { Agent, Happening, Trouble } from "./agent.ts";
import { runsBee } from "./entries.ts";
import * as protocol from "./protocol.ts";

const APPROVE = 'Start codex and approve the hooks ("Hooks need review", or /hooks).';

/** Codex CLI. It discards a reply that has any field it does not know. */
export const codex: Agent = {
  name: "codex",
  title: "Codex CLI",
  adaptive: true,
  read: (payload) => protocol.readEvent(payload, readTool),
  origin: (payload) => protocol.origin(payload, payload.workspace_cwd),
  limit: () => protocol.bytes(10_000),
  reply: protocol.nestedReply,
  refuse: protocol.nestedRefusal,
  setup: {
    folder: (env, userHome) => env("CODEX_HOME") ?? `${userHome}/.codex`,
    userFile: "hooks.json",
    projectFile: ".codex/hooks.json",
    events: {
      SessionStart: "",
      SubagentStart: "",
      UserPromptSubmit: "",
      PreToolUse: "apply_patch|Bash",
    },
    timeout: { timeout: 10 },
    strictJson: true,
    mergesTwins: false,
    nextStep: `${APPROVE} Until then Codex skips them without a word.`,
    inspect,
  },
};

/** A patch run from the shell comes again as `apply_patch`, so `Bash` need not look into it. */
function readTool(name: unknown, input: unknown): Happening | undefined {
  if (name === "Bash") return protocol.beforeTool("write", protocol.commandOf(input, "workdir"));
  if (name !== "apply_patch") return undefined;
  return protocol.beforeTool("write", { paths: patchFiles(asString(dig(input, "command")) ?? "") });
}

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
