import { env, userHome } from "../../project/workspace.ts";
import { tryReadUnlessLinkedOut } from "../../util/files.ts";
import { asString, dig, type JsonObject } from "../../util/json.ts";
import { resolvePath } from "../../util/paths.ts";
import { parseJsonObject } from "../native_loading.ts";
import {
  type CallEnd,
  callEvent,
  filesBeforeInDisplay,
  listOf,
  messageEvent,
  resultEvent,
  textOf,
  type TranscriptEvent,
  type TranscriptReader,
} from "../transcript.ts";
import { qwen, readTool } from "./adapter.ts";

/** Reads Qwen Code's transcripts. There is one file per session, and one per subagent. */
export const qwenTranscripts: TranscriptReader = {
  agent: qwen,
  folders: (own, startFolders) =>
    [
      env("QWEN_RUNTIME_DIR") ?? [],
      ...startFolders.map((start) => runtimeOutputDirs(own, start)),
      own,
    ].flat()
      .map((folder) => `${folder}/projects`),
  header(line) {
    const session = asString(line.sessionId);
    if (!session || !Array.isArray(dig(line.message, "parts"))) return undefined;
    const subagent = line.isSidechain ? asString(line.agentId) ?? "subagent" : undefined;
    return { session, folder: asString(line.cwd), subagent };
  },
  open: () => (line) => ({
    events: eventsIn(line),
    cwd: asString(line.cwd),
    branch: asString(line.gitBranch),
  }),
};

/** `advanced.runtimeOutputDir` may use `~` and variables, and is relative to the start folder. */
function runtimeOutputDirs(own: string, start: string): string[] {
  return [`${start}/.qwen`, own].flatMap((folder) => {
    const settings = parseJsonObject(
      tryReadUnlessLinkedOut(start, `${folder}/settings.json`) ?? "",
    );
    const setting = asString(dig(settings, "advanced", "runtimeOutputDir"));
    const expanded = setting?.replace(/\$\{?(\w+)\}?/g, (text, name) => env(name) ?? text)
      .replace(/^~(?=$|[\\/])/, () => userHome() ?? "~");
    return expanded ? [resolvePath(start, expanded)] : [];
  });
}

function eventsIn(line: JsonObject): TranscriptEvent[] {
  const parts = listOf(dig(line.message, "parts"));
  switch (line.type) {
    case "user":
      return (line.provenance ?? "real_user") === "real_user"
        ? messageEvent("prompt", textOf(parts))
        : [];
    case "assistant":
      return [
        ...messageEvent("answer", textOf(parts)),
        ...parts.flatMap((part) => callOf(dig(part, "functionCall"))),
      ];
    case "tool_result":
      return parts.flatMap((part) => resultOf(dig(part, "functionResponse"), line.toolCallResult));
    case "system":
      return line.subtype === "chat_compression" ? [{ type: "compacted" }] : [];
  }
  return [];
}

/** The model reaches some tools through `tool_call`, which the hook never sees. */
function callOf(call: unknown): TranscriptEvent[] {
  const [id, name, input] = [dig(call, "id"), dig(call, "name"), dig(call, "args")];
  const inner = name === "tool_call" && asString(dig(input, "name"));
  return inner
    ? callEvent(id, inner, dig(input, "arguments"), readTool)
    : callEvent(id, name, input, readTool);
}

function resultOf(functionResponse: unknown, result: unknown): TranscriptEvent[] {
  const response = dig(functionResponse, "response");
  const [output, end] = [dig(response, "output"), endOf(result, response)];
  return resultEvent(dig(functionResponse, "id"), end, {
    ...filesBeforeInDisplay(dig(result, "resultDisplay"), output),
    payload: {
      hook_event_name: end === "done" ? "PostToolUse" : "PostToolUseFailure",
      tool_response: { llmContent: output },
    },
  });
}

/** A subagent's result has no status, so the response decides. */
function endOf(result: unknown, response: unknown): CallEnd {
  const error = dig(response, "error");
  if (error === undefined && (dig(result, "status") ?? "success") === "success") return "done";
  if (/^(shell_execute|mcp_tool)_error$/.test(asString(dig(result, "errorType")) ?? "")) {
    return "failed";
  }
  return /^Exit Code: \d/m.test(textOf(error)) || dig(result, "resultDisplay", "exitCode")
    ? "failed"
    : "refused";
}
