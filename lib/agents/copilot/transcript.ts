import { asString, dig, isObject, type JsonObject } from "../../util/json.ts";
import {
  type CallEnd,
  callEvent,
  type FilesBefore,
  filesBeforeInDiff,
  listOf,
  messageEvent,
  resultEvent,
  textOf,
  type TranscriptEvent,
  type TranscriptReader,
} from "../transcript.ts";
import { copilot, readTool } from "./adapter.ts";

/** Reads Copilot CLI's transcripts. There is one file per session, which includes its subagents. */
export const copilotTranscripts: TranscriptReader = {
  agent: copilot,
  folders: (own) => [`${own}/session-state`],
  header({ type, data }) {
    const session = type === "session.start" && asString(dig(data, "sessionId"));
    return session ? { session, folder: asString(dig(data, "context", "cwd")) } : undefined;
  },
  open() {
    /** A stop hook's reason comes back as a user's message. */
    let hookReason: unknown;
    return ({ type, data, agentId }) => {
      if (!isObject(data)) return undefined;
      if (type === "hook.end") hookReason = dig(data.output, "reason") ?? hookReason;
      if (
        type === "system.notification" && !textOf(data.content).startsWith("<system_notification>")
      ) {
        return undefined;
      }
      if (type === "user.message" && data.content === hookReason) return undefined;
      const context = type === "session.context_changed" ? data : data.context;
      return {
        events: eventsIn(type, data),
        cwd: asString(dig(context, "cwd")),
        branch: asString(dig(context, "branch")),
        subagent: asString(agentId ?? data.parentToolCallId),
      };
    };
  },
};

function eventsIn(type: unknown, data: JsonObject): TranscriptEvent[] {
  switch (type) {
    case "user.message":
    case "system.notification":
      return messageEvent("prompt", textOf(data.content));
    case "assistant.message":
      return listOf(data.toolRequests).length > 0
        ? []
        : messageEvent("answer", textOf(data.content));
    case "tool.execution_start":
      return callEvent(data.toolCallId, data.toolName, data.arguments, readTool);
    case "tool.execution_complete":
      return resultEvent(data.toolCallId, endOf(data), {
        ...filesBefore(data),
        payload: {
          hook_event_name: data.success ? "PostToolUse" : "PostToolUseFailure",
          tool_result: {
            result_type: data.success ? "success" : "failure",
            text_result_for_llm: dig(data.result, "content"),
          },
        },
      });
    case "session.compaction_complete":
      return data.success ? [{ type: "compacted" }] : [];
    case "abort":
      return [{ type: "interrupted" }];
  }
  return [];
}

function endOf({ success, error, shellExecution }: JsonObject): CallEnd {
  if (!success) return dig(error, "code") === "failure" ? "failed" : "refused";
  return dig(shellExecution, "exitCode") ? "failed" : "done";
}

/** Older versions have no `fileEdits`, so the result's text is read too. */
function filesBefore({ fileEdits, result }: JsonObject): FilesBefore {
  const words = textOf(dig(result, "content"));
  if (/^File .* updated with changes/.test(words)) {
    return filesBeforeInDiff(textOf(dig(result, "detailedContent")));
  }
  return {
    created: listOf(fileEdits).some((edit) => dig(edit, "kind") === "create") ||
      /^(Created file|Added \d+ file)/.test(words),
  };
}
