import { cached } from "../../util/cached.ts";
import { asString, dig, isStringList, type JsonObject } from "../../util/json.ts";
import type { Agent, HookEvent, ShellResult, ToolCall } from "../agent.ts";
import {
  type NativeFormat,
  type NativeLoading,
  parseJsonObject,
  type SettingsReader,
} from "../native_loading.ts";
import * as protocol from "../protocol.ts";
import * as size from "../size_limit.ts";
import * as tools from "../tools.ts";
import { CURSOR_EVENTS, setup } from "./setup.ts";

/** Cursor joins the texts of all hooks on a tool call, and drops them all if they exceed this. */
const MAX_TEXT = 10_000;
const ROOM_FOR_OTHER_HOOKS = 1000;
/** Cursor's CLI starts at most this many follow-up turns. */
const MAX_FOLLOW_UPS = 4;

/** Cursor: the IDE, the CLI and the SDK. */
export const cursor: Agent = {
  name: "cursor",
  title: "Cursor",
  adaptive: true,
  greetsSubagents: false,
  dropsPromptText: true,
  nativeLoading,
  read,
  origin(payload) {
    // A subagent has a conversation id of its own, and nothing that names its parent.
    const conversation = asString(payload.conversation_id);
    const folder = firstRoot(payload);
    return { conversation, session: conversation, launchFolder: folder, folder };
  },
  limit: (surface) => size.characters(MAX_TEXT - (surface === "write" ? ROOM_FOR_OTHER_HOOKS : 0)),
  reply: (_payload, text) => ({ additional_context: text }),
  // Cursor's docs say that the model gets `agent_message`, but the SDK and the CLI send it
  // `user_message`.
  refuse: (text) => ({ permission: "deny", user_message: text, agent_message: text }),
  hold: (_payload, text) => ({ followup_message: text }),
  limits: [
    "The tests used hook events from Cursor's SDK, not the IDE.",
    "bee sends nothing on a prompt or a read. Rules with --scope prompt are sent at session " +
    "start, and a prompt's notes and reminders with the next result of a search, write or command.",
    "bee cannot tell that it is waiting for you or for a task, and may block the end of such a turn.",
  ],
  cannotHoldIn: "cursor-agent -p",
  setup,
};

function read(payload: JsonObject): HookEvent | undefined {
  const name = payload.hook_event_name;
  switch (name) {
    case "sessionStart":
      // The SDK fires this again for every prompt of a conversation.
      return { type: "session", history: "kept-but-session" };
    case "beforeSubmitPrompt": {
      const event = protocol.prompt(payload);
      return event && { ...event, takesNoText: true };
    }
    case "preCompact":
      return { type: "reset" };
    case "preToolUse":
    case "postToolUse":
    case "postToolUseFailure":
      return readToolEvent(payload, name !== "preToolUse");
    case "stop": {
      // `loop_count` may cover the whole conversation, so it does not show whether bee has already
      // blocked this turn. bee's own record of the conversation does.
      const hasFollowUpsLeft = Number(payload.loop_count ?? 0) < MAX_FOLLOW_UPS;
      return { type: "finish", canHold: payload.status === "completed" && hasFollowUpsLeft };
    }
  }
  return protocol.rejectUnknownEvent(payload, CURSOR_EVENTS);
}

function readToolEvent(payload: JsonObject, isAfter: boolean): HookEvent | undefined {
  // An edit is a `Read` and then a `Write`, and text in reply to that `Read` may be dropped.
  if (payload.tool_name === "Read") return undefined;
  const call = readTool(payload);
  // A refused call changed nothing, and the result of an interrupted one may never reach the model.
  const event = payload.failure_type === "permission_denied" || payload.is_interrupt === true
    ? protocol.afterTool(call)
    : protocol.beforeOrAfterTool(call, isAfter);
  const result = isAfter && call.shell ? readResult(payload) : undefined;
  return { ...event, id: asString(payload.tool_use_id), result };
}

function readTool(payload: JsonObject): ToolCall {
  const [name, input] = [asString(payload.tool_name) ?? "", payload.tool_input];
  switch (name) {
    case "Write":
      return tools.writeCall(input, "file_path");
    case "Delete": {
      const path = asString(dig(input, "file_path"));
      return { writes: path ? [{ path, deleted: true }] : [] };
    }
    case "Shell":
      return tools.shellCall(input, "cwd", tools.dialectAt(firstRoot(payload)));
  }
  return name.startsWith("MCP:") ? tools.mcpCall(name.slice("MCP:".length), input) : {};
}

function readResult(payload: JsonObject): ShellResult {
  if (payload.hook_event_name === "postToolUseFailure") return { status: "failure" };
  const output = parseJsonObject(asString(payload.tool_output) ?? "");
  return payload.tool_name === "Shell"
    ? { status: protocol.statusOfCode(output.exitCode) }
    : protocol.mcpResult(output);
}

/** The first folder of the workspace, where commands run. On Windows it is given as `/c:/shop`. */
function firstRoot({ workspace_roots: roots }: JsonObject): string | undefined {
  return isStringList(roots) ? asString(roots[0])?.replace(/^\/(?=[a-z]:)/i, "") : undefined;
}

const AT_START: NativeFormat = { atStart: true, after: [], imports: false };
const NESTED: NativeFormat = { ...AT_START, after: ["read", "write"] };

/** What Cursor loads by itself. */
function nativeLoading({ root, start, text }: SettingsReader): NativeLoading {
  const modes = new Map<string, RuleMode>();
  const modeOf = (source: string): RuleMode =>
    cached(modes, source, () => ruleMode(source.endsWith(".mdc") ? text(`${root}/${source}`) : ""));
  const folderOf = (source: string): string | undefined =>
    /^(|.*?\/)\.cursor\/rules\//.exec(source)?.[1];
  return {
    measuredOn: "1.5.3 of its SDK",
    formats: {
      "AGENTS.md": NESTED,
      "CLAUDE.md": NESTED,
      ".claude/CLAUDE.md": AT_START,
      "CLAUDE.local.md": AT_START,
      ".cursorrules": AT_START,
      ".cursor/rules": NESTED,
    },
    blindSubagents: [],
    excludes: (source) => folderOf(source) !== undefined && modeOf(source) === "not loaded",
    // `alwaysApply` overrides the file's globs.
    alsoLoads(source) {
      const folder = folderOf(source);
      return folder !== undefined && `${start}/`.startsWith(`${root}/${folder}`) &&
        modeOf(source) === "always";
    },
  };
}

/** "not loaded" covers a file without front matter, `NAME/RULE.md`, and a rule loaded on request. */
type RuleMode = "always" | "by globs" | "not loaded";

function ruleMode(text: string): RuleMode {
  const frontMatter = /^\ufeff?---\s*\n([^]*?)^---/m.exec(text);
  if (frontMatter?.index !== 0) return "not loaded";
  if (/^alwaysApply:[ \t]*true\b/m.test(frontMatter[1])) return "always";
  const hasGlobs = /^globs:([ \t"'[]*[^\s"'[\]]|[\s[]*\n\s*[-"'])/m.test(frontMatter[1]);
  return hasGlobs ? "by globs" : "not loaded";
}
