import { hash } from "../util/hash.ts";
import { dig, isObject, isStringList } from "../util/json.ts";
import { type Delivery, type Surface, SURFACES } from "./config.ts";
import type { Collection } from "./item.ts";

/** What the log and the reports call an item of each collection. */
export const KIND: Record<Collection, Kind> = { rules: "rule", notes: "memory" };
/** A rule, or a note. */
export type Kind = "rule" | "memory";

/** Why an item was withheld. */
export type Reason = "rule-cap" | "memory-cap" | "size-cap" | "file-cap";

/** The ids withheld from one block for one reason. */
export interface WithheldGroup {
  /** Whether the withheld items are rules or notes. */
  kind: Kind;
  /** The cap that withheld the items. */
  reason: Reason;
  /** The ids, in queue order. */
  ids: string[];
  /** How many more there were than `ids` lists. */
  more?: number;
  /** The items are followed rules that will be sent with a later call. */
  waiting?: true;
}

/** One call in which a rule's trigger matched. */
export interface Catch {
  /** The rule's id. */
  id: string;
  /** False for a retry that was let through. */
  caught: boolean;
  /** The context had the rule before: bee had sent it, or the agent had loaded its file. */
  afterSent: boolean;
  /** The same attempt had been refused before. */
  retried: boolean;
  /** The call met an obligation that bee had reported. */
  met?: true;
  /** For a check in a rule file, that file's `ruleFileId`. Editing a pattern changes only `id`. */
  file?: string;
}

/**
 * The hash that identifies a rule file in the log. Logs are shared, and a path may contain a user's
 * name.
 */
export function ruleFileId(source: string): string {
  return hash(source).slice(-8);
}

/** One line of the log. It never holds a prompt, a command or a file's content. */
export interface LogRecord {
  /** The format of the record. */
  version: 1;
  /** In ISO form. */
  time: string;
  /** The project's id. */
  project: string;
  /** A hash of the conversation's id. */
  context: string;
  /** A hash that a conversation shares with its subagents. */
  session?: string;
  /** As in `--agent`. */
  agent: string;
  /** `error` when the call failed before it had a surface. */
  surface: Surface | "error";
  /** The delivery mode that was used for the call. */
  delivery: Delivery;
  /** The estimated tokens of what was sent. */
  tokens: number;
  /** Each followed rule's share of `tokens`, by id. */
  followedTokens?: Record<string, number>;
  /** The ids that were sent. */
  sent: Record<Collection, string[]>;
  /** The ids that were withheld, by reason. */
  withheld: WithheldGroup[];
  /** The block was the reason for a refused write. */
  refused?: true;
  /** The rules whose triggers matched. Only ids are logged, never the matched text. */
  catches?: Catch[];
  /** Errors that the hook caught. */
  failures?: string[];
  /** The checks that the hook skipped because a message, branch or folder was unknown. */
  skipped?: string[];
}

/** An empty record. Each field has its shortest possible value. */
export const EMPTY_RECORD: LogRecord = {
  version: 1,
  time: "1970-01-01T00:00:00.000Z",
  project: "0000000000000000",
  context: "0000000000000000",
  agent: "none",
  surface: "error",
  delivery: "fixed",
  tokens: 0,
  sent: { rules: [], notes: [] },
  withheld: [],
};

/** How many records a log may hold. */
export const MAX_RECORDS = 5000;
/**
 * The log's size limit in bytes. No record is shorter than `EMPTY_RECORD`, so a log of this size
 * has at most `MAX_RECORDS` records.
 */
export const MAX_LOG_BYTES: number = MAX_RECORDS * (JSON.stringify(EMPTY_RECORD).length + 1);

/** Parses one line of a log. Undefined if the line is truncated or is not a valid record. */
export function parseRecord(line: string): LogRecord | undefined {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    return undefined;
  }
  if (!isObject(value) || value.version !== 1) return undefined;
  const { time, project, agent, surface, sent, withheld } = value;
  const { failures = [], skipped = [], catches = [] } = value;
  const whole = typeof time === "string" && !Number.isNaN(Date.parse(time)) &&
    typeof project === "string" && typeof agent === "string" &&
    (surface === "error" || SURFACES.includes(surface as Surface)) &&
    isObject(sent) && isIdList(sent.rules) && isIdList(sent.notes) &&
    Array.isArray(withheld) && withheld.every(isWithheldGroup) && isStringList(failures) &&
    isStringList(skipped) &&
    Array.isArray(catches) && isIdList(catches.map((one) => dig(one, "id")));
  return whole ? value as unknown as LogRecord : undefined;
}

function isWithheldGroup(value: unknown): boolean {
  return isObject(value) && (value.kind === "rule" || value.kind === "memory") &&
    typeof value.reason === "string" && isIdList(value.ids) &&
    (value.more === undefined || Number.isSafeInteger(value.more));
}

/**
 * Ids from other people's logs appear in commands that the user pastes, so they are validated
 * strictly.
 */
function isIdList(value: unknown): boolean {
  return isStringList(value) && value.every((id) => /^[0-9a-f]{8}$/.test(id));
}
