import { patchChanges } from "../../match/edits/patch.ts";
import { type Format, FORMAT_SPECS, FORMATS } from "../../model/formats.ts";
import { asString, dig, isStringList, type JsonObject } from "../../util/json.ts";
import { ancestors } from "../../util/paths.ts";
import type { Agent, ShellResult, ToolCall } from "../agent.ts";
import type { NativeFormat, NativeLoading, SettingsReader } from "../native_loading.ts";
import * as protocol from "../protocol.ts";
import * as size from "../size_limit.ts";
import * as tools from "../tools.ts";
import { readExitCode } from "./exit_code.ts";
import { setup } from "./setup.ts";

/** Codex CLI. It discards a reply that has any field it does not know. */
export const codex: Agent = {
  name: "codex",
  title: "Codex CLI",
  adaptive: true,
  greetsSubagents: true,
  sandboxed: true,
  tomlSettings,
  nativeLoading,
  read: (payload) =>
    protocol.readEvent(payload, {
      readTool: (name, input) => readTool(name, input, payload.cwd),
      readResult,
    }),
  origin: (payload) => protocol.origin(payload, payload.workspace_cwd),
  limit: () => size.bytes(10_000),
  reply: protocol.nestedReply,
  refuse: protocol.nestedRefusal,
  hold: protocol.block,
  limits: [
    "Subagents do not get rules with --scope prompt.",
    "With --ephemeral there is no transcript, so bee cannot see whether a command passed.",
    "A long command counts as run only after the model has waited for it to finish.",
  ],
  setup,
};

/**
 * Translates a Codex tool call into a `ToolCall`. Codex reports a patch run from the shell again as
 * `apply_patch`, so the `Bash` case need not parse patches.
 */
export function readTool(name: string, input: unknown, cwd: unknown): ToolCall {
  if (name === "Bash") return tools.shellCall(input, "workdir", tools.dialectAt(cwd));
  if (name === "apply_patch") {
    return { writes: patchChanges(asString(dig(input, "command")) ?? "") };
  }
  return name.startsWith("mcp__") ? tools.mcpCall(name, input) : {};
}

/** The transcript is read only if the status is asked for. */
function readResult(payload: JsonObject): ShellResult {
  if (payload.tool_name !== "Bash") return protocol.mcpResult(payload.tool_response);
  let status: ShellResult["status"] | undefined;
  return {
    ...!payload.transcript_path && { isUnavailable: true },
    get status() {
      return status ??= protocol.statusOfCode(
        readExitCode(payload.transcript_path, payload.tool_use_id),
      );
    },
  };
}

const AT_START: NativeFormat = { atStart: true, after: [], imports: false };

const DEFAULT: NativeLoading = {
  measuredOn: "0.177.3",
  formats: {
    "AGENTS.override.md": AT_START,
    "AGENTS.md": { ...AT_START, yieldsTo: ["AGENTS.override.md"] },
  },
  blindSubagents: [],
  maxBytes: 32_768,
};

/** The config files that have a setting for rule files, the one nearest to the start folder first. */
function tomlSettings({ user, root, start, text }: SettingsReader): string[] {
  const inProject = ancestors(start).filter((folder) => folder.length >= root.length);
  return [...inProject.map((folder) => `${folder}/.codex`), user]
    .map((folder) => text(`${folder}/config.toml`))
    .filter((config) => config.includes("project_doc_"));
}

/** What Codex loads by itself, under its settings. */
function nativeLoading(_settings: SettingsReader, configs: readonly JsonObject[]): NativeLoading {
  const setting = (key: string): unknown => configs.find((config) => key in config)?.[key];
  const bytes = setting("project_doc_max_bytes");
  const fallbacks = setting("project_doc_fallback_filenames");
  const formats = { ...DEFAULT.formats };
  for (const name of isStringList(fallbacks) ? fallbacks.filter(isFallback) : []) {
    formats[name] ??= { ...AT_START, yieldsTo: Object.keys(formats) as Format[] };
  }
  return { ...DEFAULT, formats, maxBytes: typeof bytes === "number" ? bytes : DEFAULT.maxBytes };
}

/** Whether a fallback name is that of a main file. Codex ignores a name with a folder in it. */
function isFallback(name: string): name is Format {
  return FORMATS.some((format) => format === name && FORMAT_SPECS[format].main) &&
    !name.includes("/");
}
