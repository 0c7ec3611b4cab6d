import { basename } from "@std/path/posix/basename";
import { dirname } from "@std/path/posix/dirname";
import { tryReadText } from "../../util/files.ts";
import { asString, dig, isObject, type JsonObject } from "../../util/json.ts";
import { readJsonLines } from "../../util/json_lines.ts";
import {
  callEvent,
  filesBeforeInDisplay,
  listOf,
  messageEvent,
  resultEvent,
  textOf,
  type TranscriptEvent,
  type TranscriptHeader,
  type TranscriptLine,
  type TranscriptReader,
} from "../transcript.ts";
import { gemini, readTool } from "./adapter.ts";

/** Gemini CLI's transcripts: logs of changes to a list of messages, one for each session and subagent. */
export const geminiTranscripts: TranscriptReader = {
  agent: gemini,
  folders: (own) => [`${own}/tmp`],
  unsupported: {
    path: /\/chats\/session-[^/]*\.json$/,
    reason: "in the single JSON format of older Gemini CLI versions, from this or other projects.",
  },
  header({ sessionId, projectHash, kind }, path) {
    const id = asString(sessionId);
    if (!id || !projectHash) return undefined;
    // A subagent's file is in a folder named after its parent.
    const parent = kind === "subagent" ? dirname(path) : undefined;
    const chats = dirname(parent ?? path);
    const folder = tryReadText(`${dirname(chats)}/.project_root`)?.trim() ?? folderInContext(path);
    return { session: parent ? basename(parent) : id, folder, subagent: parent && id };
  },
  open,
};

/** A transcript that was copied elsewhere has its folder only in its opening message. */
function folderInContext(path: string): string | undefined {
  const [, opening] = readJsonLines(path);
  return /Workspace Directories:\*\*\s+- (.+)/.exec(textOf(opening?.content).slice(0, 10_000))?.[1];
}

function open({ folder }: TranscriptHeader): (line: JsonObject) => TranscriptLine | undefined {
  /** After a summary, the messages that are kept come again under new ids. */
  let isCopying = false;
  let lastPrompt: string | undefined;
  return (line) => {
    if (line.$patch || line.$set) isCopying = false;
    if (isCopying) return undefined;
    const text = textOf(line.content);
    if (line.type === "gemini") {
      const calls = listOf(line.toolCalls).filter(isObject);
      return {
        events: calls.length > 0
          ? calls.flatMap((call) => callOf(call, folder))
          : messageEvent("answer", text),
      };
    }
    if (line.type !== "user" || !text || text.startsWith("<session_context>")) return undefined;
    if (text.startsWith("<state_snapshot>")) {
      isCopying = true;
      return { events: [{ type: "compacted" }] };
    }
    // A stop hook's reason is shown as the prompt before it.
    const shown = textOf(line.displayContent);
    if (shown === lastPrompt) return undefined;
    lastPrompt = shown || text;
    return { events: messageEvent("prompt", text) };
  };
}

/** A call is written again each time that its status changes. */
function callOf(
  { id, name, args, status, result, resultDisplay }: JsonObject,
  folder?: string,
): TranscriptEvent[] {
  const call = callEvent(id, name, args, (name) => readTool(name, args, folder));
  if (status !== "success" && status !== "error" && status !== "cancelled") return call;
  const response = dig(listOf(result)[0], "functionResponse", "response");
  const [output, error] = [dig(response, "output"), dig(response, "error")];
  const hasRun = status === "success" || textOf(error).startsWith("MCP tool ");
  if (!hasRun) return [...call, ...resultEvent(id, "refused")];
  const hasFailed = status === "error" ||
    (name === "run_shell_command" && /^Exit Code: [1-9]/m.test(textOf(output)));
  return [
    ...call,
    ...resultEvent(id, hasFailed ? "failed" : "done", {
      ...filesBeforeInDisplay(resultDisplay, output),
      payload: {
        hook_event_name: "AfterTool",
        tool_response: { llmContent: output, returnDisplay: resultDisplay, error },
      },
    }),
  ];
}
