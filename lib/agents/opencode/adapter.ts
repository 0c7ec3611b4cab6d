import { patchChanges } from "../../match/edits/patch.ts";
import { escapeGlob, globPath, matchPatterns } from "../../match/glob/match.ts";
import { MAX_GLOBS } from "../../match/glob/syntax.ts";
import { cached } from "../../util/cached.ts";
import { asString, dig, isStringList, type JsonObject } from "../../util/json.ts";
import { ancestors, resolvePath } from "../../util/paths.ts";
import type { Agent, HookEvent, ShellResult, ToolCall } from "../agent.ts";
import type { NativeFormat, NativeLoading, SettingsReader } from "../native_loading.ts";
import * as protocol from "../protocol.ts";
import * as size from "../size_limit.ts";
import * as tools from "../tools.ts";
import { setup } from "./setup.ts";

/** opencode. A payload is the name and the two arguments of a hook, as plugin.ts passes them on. */
export const opencode: Agent = {
  name: "opencode",
  title: "opencode",
  adaptive: true,
  greetsSubagents: true,
  nativeLoading,
  read(payload) {
    switch (payload.hook) {
      case "experimental.chat.system.transform":
        // A start or a resume: the session block is never part of the history.
        return { type: "session", history: "kept-but-session" };
      case "experimental.session.compacting":
        return { type: "session", history: "empty" };
      case "chat.message": {
        const parts = [dig(payload, "output", "parts")].flat();
        const prompt = parts.map((part) => dig(part, "text")).join("\n");
        const automatic = "mainSessionID" in payload || payload.synthetic === true;
        return { type: "prompt", prompt, automatic };
      }
      case "tool.execute.before":
      case "tool.execute.after":
        return toolEvent(payload);
      case "session.idle":
        return protocol.finish(payload);
    }
    return protocol.rejectUnknownEvent(payload);
  },
  origin(payload) {
    // A subagent has a session of its own, and the plugin adds that of the main conversation.
    const conversation = asString(dig(payload, "input", "sessionID"));
    return { conversation, session: asString(payload.mainSessionID) ?? conversation };
  },
  limit: () => size.characters(size.DEFAULT_MAX),
  reply: (_payload, text) => ({ text }),
  refuse: (refusal) => ({ refusal }),
  hold: (_payload, text) => ({ text }),
  cannotHoldIn: "opencode run",
  limits: [
    "A failed edit gets no rules.",
    "With OPENCODE_DISABLE_CLAUDE_CODE set, bee still expects it to load CLAUDE.md.",
  ],
  setup,
};

/** The hook before a tool cannot add text, so bee can only refuse the call then. */
function toolEvent(payload: JsonObject): HookEvent {
  const after = payload.hook === "tool.execute.after";
  const args = dig(payload, after ? "input" : "output", "args");
  const tool = asString(dig(payload, "input", "tool")) ?? "";
  const call = readTool(tool, args);
  return {
    ...protocol.beforeOrAfterTool(call, after),
    id: asString(dig(payload, "input", "callID")),
    result: after && call.shell ? readResult(tool, payload.output) : undefined,
  };
}

function readResult(tool: string, output: unknown): ShellResult {
  if (tool !== "bash") return protocol.mcpResult(output);
  // The code is null after a time-out or an interrupt.
  const code = dig(output, "metadata", "exit");
  return { status: code === null ? "failure" : protocol.statusOfCode(code) };
}

function readTool(name: string, args: unknown): ToolCall {
  switch (name) {
    case "write":
    case "edit":
      return tools.writeCall(args, "filePath");
    case "apply_patch":
      return { writes: patchChanges(asString(dig(args, "patchText")) ?? "") };
    case "bash":
      return tools.shellCall(args, "workdir");
    case "read":
      return tools.readCall(args, "filePath");
  }
  // An MCP tool is named `server_tool`.
  return name.includes("_") ? tools.mcpCall(name, args) : {};
}

const MAIN: NativeFormat = { atStart: true, after: ["read"], imports: false };

/**
 * What opencode loads by itself. Its settings are read lazily, on the first call to `alsoLoads`.
 */
function nativeLoading(settings: SettingsReader): NativeLoading {
  const known = new Map<string, boolean>();
  let globs: string[] | undefined;
  const isListed = (path: string): boolean =>
    (globs ??= instructions(settings)).some((glob) => matchesFile(glob, path));
  return {
    measuredOn: "1.19.5",
    formats: {
      "AGENTS.md": MAIN,
      "CLAUDE.md": { ...MAIN, yieldsTo: ["AGENTS.md"], yieldsEverywhere: "at start" },
    },
    rereads: true,
    blindSubagents: [],
    alsoLoads: (source) =>
      cached(known, source, () => isListed(resolvePath(settings.root, source))),
  };
}

/** The absolute globs of `instructions`. Each is relative to the start folder, and to those above it. */
function instructions({ user, root, start, json }: SettingsReader): string[] {
  const folders = ancestors(start).filter((folder) => folder.length >= root.length);
  return [user, ...folders.flatMap((folder) => [folder, `${folder}/.opencode`])]
    .flatMap((folder) => [`${folder}/opencode.json`, `${folder}/opencode.jsonc`])
    .map((file) => json(file).instructions).filter(isStringList).flat().slice(0, MAX_GLOBS)
    .flatMap((glob) => folders.map((folder) => resolvePath(escapeGlob(folder), glob)));
}

/** bee's globs also match what lies in a matching folder, which opencode's do only with `**`. */
function matchesFile(glob: string, file: string): boolean {
  const matches = (path: string): boolean =>
    matchPatterns([glob], globPath(path.replace(/^\//, ""))) !== undefined;
  try {
    return matches(file) && (/\*\*(\/\*)?$/.test(glob) || !matches(ancestors(file)[1]));
  } catch {
    return false;
  }
}
