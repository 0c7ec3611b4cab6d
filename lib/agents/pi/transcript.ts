import { env, expandHome } from "../../project/workspace.ts";
import { tryReadUnlessLinkedOut } from "../../util/files.ts";
import { asString, dig, isObject } from "../../util/json.ts";
import { resolvePath } from "../../util/paths.ts";
import type { ToolCall } from "../agent.ts";
import { parseJsonObject } from "../native_loading.ts";
import {
  type CallEnd,
  callEvent,
  filesBeforeInDiff,
  listOf,
  messageEvent,
  resultEvent,
  textOf,
  type TranscriptEvent,
  type TranscriptReader,
} from "../transcript.ts";
import { pi, readTool } from "./adapter.ts";

/**
 * Reads pi's transcripts. There is one file per session, and its lines form a tree. The calls on
 * every branch of the tree really ran.
 */
export const piTranscripts: TranscriptReader = {
  agent: pi,
  folders: (own, startFolders) => [
    `${own}/sessions`,
    ...startFolders.flatMap((start) => customSessionFolders(own, start)),
  ],
  header({ type, id, cwd }) {
    const isHeader = type === "session" && typeof id === "string" && typeof cwd === "string";
    return isHeader ? { session: id, folder: cwd } : undefined;
  },
  open() {
    let lastId: unknown = null;
    return ({ type, id, parentId, message }) => {
      if (type === "session") return undefined;
      // A return to an earlier message drops the later ones from the history, as a compaction does.
      const isCut = type === "compaction" || parentId !== lastId;
      lastId = id;
      const events = type === "message" ? eventsIn(message) : [];
      return { events: isCut ? [{ type: "compacted" }, ...events] : events };
    };
  },
};

/**
 * The custom session folders from `PI_CODING_AGENT_SESSION_DIR` and `sessionDir`. Both may use `~`,
 * and are relative to the start folder.
 */
function customSessionFolders(own: string, start: string): string[] {
  const settings = [`${start}/.pi`, own].map((folder) =>
    parseJsonObject(tryReadUnlessLinkedOut(start, `${folder}/settings.json`) ?? "").sessionDir
  );
  return [env("PI_CODING_AGENT_SESSION_DIR"), ...settings].flatMap((path) => {
    if (typeof path !== "string" || path === "") return [];
    return (path[0] === "~" && expandHome(path)) || resolvePath(start, path);
  });
}

function eventsIn(message: unknown): TranscriptEvent[] {
  if (!isObject(message)) return [];
  const { role, content, stopReason } = message;
  switch (role) {
    case "user":
      return messageEvent("prompt", textOf(content));
    case "assistant":
      if (stopReason === "aborted" || stopReason === "error") return [{ type: "interrupted" }];
      return [
        ...messageEvent("answer", textOf(content)),
        ...listOf(content).filter((part) => dig(part, "type") === "toolCall").flatMap(callOf),
      ];
    case "toolResult": {
      // Read only the first part. bee's own text is appended as a later part.
      const output = textOf(listOf(content).slice(0, 1));
      const hasRun = COMMAND_FAILED.test(output) || !!dig(message.details, "server");
      const end = !message.isError ? "done" : hasRun ? "failed" : "refused";
      return [
        ...nestedEvents(message.nestedCalls),
        ...resultOf(message.toolCallId, message.toolName, end, dig(message.details, "patch")),
      ];
    }
  }
  return [];
}

/** `isError` is set for a refusal and for a failure. Only a command that has run ends like this. */
const COMMAND_FAILED = /(^|\n)Command (exited with code \d+|timed out after .*|aborted)$/;

function callOf(call: unknown): TranscriptEvent[] {
  return callEvent(dig(call, "id"), dig(call, "name"), dig(call, "arguments"), readAsWritten);
}

/** Some models send `edits` as JSON text or as one object. pi repairs that before the hook sees it. */
function readAsWritten(name: string, input: unknown): ToolCall {
  if (name !== "edit" || !isObject(input) || !input.edits) return readTool(name, input);
  const edits = typeof input.edits === "string"
    ? parseJsonObject(`{"edits": ${input.edits}}`).edits
    : input.edits;
  return readTool(name, { ...input, edits: [edits].flat() });
}

function resultOf(id: unknown, name: unknown, end: CallEnd, patch?: unknown): TranscriptEvent[] {
  const isOwnShell = name === "bash" || name === "powershell";
  return resultEvent(id, end, {
    ...typeof patch === "string" && filesBeforeInDiff(patch),
    shell: { status: end !== "done" ? "failure" : isOwnShell ? "success" : "unknown" },
  });
}

/** The calls that a script made. pi keeps only the start of an error, and drops long arguments. */
function nestedEvents(record: unknown): TranscriptEvent[] {
  const events = listOf(dig(record, "calls")).flatMap((call) => {
    if (!dig(call, "arguments")) return [];
    const isRefused = asString(dig(call, "error"))?.startsWith("[bee]");
    const end = dig(call, "status") === "ok" ? "done" : isRefused ? "refused" : "failed";
    return [...callOf(call), ...resultOf(dig(call, "id"), dig(call, "name"), end)];
  });
  return dig(record, "complete") === false
    ? [...events, { type: "unreadable", ran: true }]
    : events;
}
