import { asString, dig, isObject, type JsonObject } from "../../util/json.ts";
import {
  type CallEnd,
  callEvent,
  listOf,
  messageEvent,
  resultEvent,
  textOf,
  type TranscriptEvent,
  type TranscriptLine,
  type TranscriptReader,
} from "../transcript.ts";
import { claude, readTool } from "./adapter.ts";

/** Reads Claude Code's transcripts. There is one file per session, and one per subagent. */
export const claudeTranscripts: TranscriptReader = {
  agent: claude,
  folders: (own) => [`${own}/projects`],
  header(line) {
    const session = asString(line.sessionId);
    const isMessage = line.type === "user" || line.type === "assistant";
    if (!session || !isMessage || dig(line, "message", "content") === undefined) return undefined;
    return { session, folder: asString(line.cwd), subagent: subagentOf(line) };
  },
  listsBackgroundTasks: true,
  open: () => readLine,
};

/** Matches `user` lines that are not prompts: local commands, and feedback from hooks. */
const NO_PROMPT = /^(<(command-name|local-command-\w+|bash-\w+)>|Stop hook feedback)/;
/** Matches the error of a call that never ran, for versions that record no permission decision. */
const NEVER_RAN =
  /^(<tool_use_error>|The user doesn't want|Permission (to|for) |Claude requested perm|(Hook )?PreToolUse)/;
const IN_BACKGROUND = /^Command [^\n]{0,100}background(?:ed by user)? (?:with |\()ID: (\w+)/;

function readLine(line: JsonObject): TranscriptLine | undefined {
  // Older versions keep a subagent's messages in its parent's file.
  const nested = dig(line.data, "type") === "agent_progress" && dig(line.data, "message");
  const events = eventsIn(isObject(nested) ? nested : line);
  const subagent = nested ? asString(dig(line.data, "agentId")) ?? "subagent" : subagentOf(line);
  return events && { events, cwd: asString(line.cwd), branch: asString(line.gitBranch), subagent };
}

function subagentOf(line: JsonObject): string | undefined {
  return line.isSidechain ? asString(line.agentId) ?? "subagent" : undefined;
}

function eventsIn(line: JsonObject): TranscriptEvent[] | undefined {
  const content = dig(line.message, "content");
  switch (line.type) {
    case "system":
      return line.subtype === "compact_boundary" ? [{ type: "compacted" }] : undefined;
    case "attachment": {
      // A background task that ends during a turn is reported between two tool calls.
      const isNotice = dig(line.attachment, "commandMode") === "task-notification";
      return isNotice ? messageEvent("prompt", textOf(dig(line.attachment, "prompt"))) : undefined;
    }
    case "assistant": {
      if (line.isApiErrorMessage) return [{ type: "interrupted" }];
      // On resuming an interrupted turn, Claude Code makes up an answer to it.
      const isAnswer = dig(line.message, "stop_reason") !== "tool_use" &&
        dig(line.message, "model") !== "<synthetic>";
      return [
        ...isAnswer ? messageEvent("answer", textOf(content)) : [],
        ...blocks(content, "tool_use").flatMap(({ id, name, input }) =>
          callEvent(id, name, input, readTool)
        ),
      ];
    }
    case "user": {
      const results = blocks(content, "tool_result");
      if (results.length > 0) return results.flatMap((block) => resultOf(block, line));
      const text = textOf(content);
      if (text.startsWith("[Request interrupted by user")) return [{ type: "interrupted" }];
      return line.isMeta || line.isCompactSummary || (!line.promptSource && NO_PROMPT.test(text))
        ? undefined
        : [{ type: "prompt", text }];
    }
  }
}

function blocks(content: unknown, type: string): JsonObject[] {
  return listOf(content).filter(isObject).filter((block) => block.type === type);
}

function resultOf(block: JsonObject, line: JsonObject): TranscriptEvent[] {
  const text = dig(line.toolUseResult, "originalFile");
  return resultEvent(block.tool_use_id, endOf(block, line), {
    oldText: typeof text === "string" ? text : undefined,
    created: dig(line.toolUseResult, "type") === "create",
    payload: {
      hook_event_name: block.is_error ? "PostToolUseFailure" : "PostToolUse",
      // A subagent's lines have only the text.
      tool_response: line.toolUseResult ??
        { backgroundTaskId: IN_BACKGROUND.exec(textOf(block.content))?.[1] },
    },
  });
}

function endOf({ is_error: isError, content }: JsonObject, line: JsonObject): CallEnd {
  if (!isError) return "done";
  const isRejected = dig(line.permissionDecision, "decision") === "reject";
  return isRejected || NEVER_RAN.test(textOf(content)) ? "refused" : "failed";
}
