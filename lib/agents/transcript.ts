// What the transcript readers have in common. The hook loads none of this.
import { asString, dig, type JsonObject } from "../util/json.ts";
import type { Agent, ShellResult, ToolCall } from "./agent.ts";

/**
 * How a call ended. A `failed` command has run, and a `refused` call has not. After `running`, the
 * same call may get a second result.
 */
export type CallEnd = "done" | "failed" | "refused" | "running";

/** What a transcript shows of the files that a call wrote, as they were before the call. */
export interface FilesBefore {
  /** The previous text of the file, if the call wrote exactly one. */
  oldText?: string;
  /** `oldText` has only the lines around an edit. */
  isExcerpt?: boolean;
  /** The files that the call wrote in full did not exist before. */
  created?: boolean;
}

/** A tool call, with the tool's name and input as the transcript has them. */
export interface CallEvent {
  type: "call";
  id: string;
  call: ToolCall;
  name: string;
  input: unknown;
}

/** The result of a tool call. */
export interface ResultEvent extends FilesBefore {
  type: "result";
  id: string;
  end: CallEnd;
  /** The payload that the hook would have had after the tool, without the tool's name and input. */
  payload?: JsonObject;
  /** For an agent whose payload has no result: the result, in case the tool is a shell. */
  shell?: ShellResult;
}

/** A script of the model's that called tools, where the transcript does not record those calls. */
export interface UnreadableCall {
  type: "unreadable";
  /** False if the only missing call is one that was refused. */
  ran: boolean;
}

/** One thing that a transcript records. */
export type TranscriptEvent =
  /** A person's prompt, or text that the agent's program sends in place of one. */
  | { type: "prompt"; text: string }
  /** Text from the model. The last answer before a prompt ends the turn. */
  | { type: "answer"; text: string }
  | CallEvent
  | ResultEvent
  | UnreadableCall
  | { type: "interrupted" }
  | { type: "compacted" };

/** What one line of a transcript records, and where. */
export interface TranscriptLine {
  events: TranscriptEvent[];
  /** The agent's current folder, if the line says. */
  cwd?: string;
  /** The git branch of that folder, if the line says. */
  branch?: string;
  /** The subagent that the line belongs to, if the line says. */
  subagent?: string;
}

/** Which session a transcript belongs to. */
export interface TranscriptHeader {
  /** The session id, shared by a conversation and all its subagents. */
  session: string;
  /** Where the agent was started. */
  folder?: string;
  /** The git remote of that folder, if the transcript says. */
  remote?: string;
  /** Set if the whole file is a subagent's. */
  subagent?: string;
}

/** Reads the JSON Lines transcripts of one agent. */
export interface TranscriptReader {
  agent: Agent;
  /**
   * The folders with the agent's transcripts, given its config folder and the project's likely
   * start folders.
   */
  folders(agentFolder: string, startFolders: readonly string[]): string[];
  /** Transcripts in a form that bee cannot read. `reason` follows "Skipped 2 transcripts". */
  unsupported?: { path: RegExp; reason: string };
  /** At the end of a turn, the agent tells the hook which background commands are still running. */
  listsBackgroundTasks?: boolean;
  /** The header, if this line is in the agent's format and holds it. */
  header(line: JsonObject, path: string): TranscriptHeader | undefined;
  /** Returns a function that reads one file's lines in order, and ignores unknown ones. */
  open(header: TranscriptHeader): (line: JsonObject) => TranscriptLine | undefined;
}

/** The value if it is an array, and otherwise an empty array. */
export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** A message's text, which is a string or a list of parts. A model's thoughts are left out. */
export function textOf(content: unknown): string {
  return asString(content) ??
    listOf(content).flatMap((part) => !dig(part, "thought") && asString(dig(part, "text")) || [])
      .join("\n");
}

/** A prompt or an answer, unless it has no text. */
export function messageEvent(type: "prompt" | "answer", text: string): TranscriptEvent[] {
  return text ? [{ type, text }] : [];
}

/** A call, if it has an id and a name. */
export function callEvent(
  id: unknown,
  name: unknown,
  input: unknown,
  read: (name: string, input: unknown) => ToolCall,
): TranscriptEvent[] {
  return typeof id === "string" && typeof name === "string"
    ? [{ type: "call", id, call: read(name, input), name, input }]
    : [];
}

/** The end of a call, if it has an id. */
export function resultEvent(
  id: unknown,
  end: CallEnd,
  details?: Omit<ResultEvent, "type" | "id" | "end">,
): TranscriptEvent[] {
  return typeof id === "string" ? [{ type: "result", id, end, ...details }] : [];
}

/** A written file's earlier state, as Gemini CLI and Qwen Code record it. */
export function filesBeforeInDisplay(display: unknown, output: unknown): FilesBefore {
  const text = dig(display, "originalContent");
  return {
    oldText: typeof text === "string" ? text : undefined,
    created: text === null || /^(Successfully created|Created new file)/.test(textOf(output)),
  };
}

/** The lines around an edit, from its unified diff. An edit may replace only a part of a line. */
export function filesBeforeInDiff(diff: string): FilesBefore {
  const before = diff.slice(diff.indexOf("\n@@")).match(/(?<=^[ -]).*\n/gm);
  return { oldText: before?.join(""), isExcerpt: true };
}
