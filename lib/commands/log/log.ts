// `bee log`: what the hook did, in order, with the rules behind the ids of its records.
import { isRule } from "../../model/item.ts";
import type { Kind, LogRecord, Reason } from "../../model/log_record.ts";
import type { AnyRule } from "../../model/rule_file.ts";
import type { Workspace } from "../../project/workspace.ts";
import { describeCheck } from "../../rules/describe.ts";
import { Catalog } from "../../store/catalog.ts";
import { logFiles, readLogs } from "../../store/log_reader.ts";
import { cached } from "../../util/cached.ts";
import { parseSince } from "../../util/since.ts";
import { LoggedItems } from "../common/logged_items.ts";
import { readErrorWarnings } from "../common/warnings.ts";

/** The result of `log`. */
export interface LogReport {
  /** The start of the period; null for the latest conversation. */
  since: string | null;
  /**
   * The time of the last hook call in the report, even if it sent nothing. Null if there is none.
   */
  lastCall: string | null;
  /** Oldest first. */
  events: {
    /** The time of the hook call, in ISO format. */
    time: string;
    /** As in `--agent`. */
    agent: string;
    /** The kind of hook call. `write` stands for any tool call, and for the end of a turn. */
    surface: "session" | "prompt" | "write" | "error";
    /**
     * `refused`: the rule blocked the call. `allowed`: a retry passed a check that blocks once.
     * `matched`: the call broke the check, but its rule was not sent, as when another blocked first.
     * `satisfied`: the agent did what a check had asked for. `skipped`: a check could not be run,
     * because a message, branch or folder was unknown. `failed`: the hook had an error.
     */
    action:
      | "sent"
      | "withheld"
      | "refused"
      | "matched"
      | "allowed"
      | "satisfied"
      | "skipped"
      | "failed";
    /** The rule or note. It is null for an error, and for items that the log only counts. */
    id: string | null;
    /** The item's current text, or the error message. Null if the item no longer exists. */
    text: string | null;
    /** Whether the item is a rule or a note. */
    kind?: Kind;
    /** The item's rule file, relative to the root. */
    source?: string;
    /** The item's line in `source`. */
    line?: number;
    /** The heading directly above the item. */
    heading?: string;
    /** What the rule's check looks for, in words. */
    check?: string;
    /** Whether the check reminds, blocks once (`gate`), or always blocks (`deny`). */
    mode?: "remind" | "gate" | "deny";
    /** The call violated the rule's check. */
    caught?: true;
    /** The cap that withheld the item. */
    reason?: Reason;
    /** How many withheld items this event stands for, if the log does not name them. */
    count?: number;
  }[];
  /** A sentence for each stored file that could not be read. */
  warnings: string[];
}

/** One thing that the hook did with one rule or note. */
export type LogEvent = LogReport["events"][number];

type Happening = Pick<LogEvent, "action" | "id" | "kind" | "caught" | "reason" | "count">;

/**
 * What the hook did in this project's latest conversation, with its subagents. With `since`, such as
 * `2h` or an ISO date, it covers every conversation from then on.
 */
export function log(workspace: Workspace, { since }: { since?: string } = {}): LogReport {
  const start = since === undefined ? null : parseSince(since, new Date()).toISOString();
  const { records } = readLogs(logFiles(workspace));
  const catalog = new Catalog(workspace);
  const wanted = start ? records.filter(({ time }) => time >= start) : latestConversation(records);
  return {
    since: start,
    lastCall: wanted.at(-1)?.time ?? null,
    events: eventsOf(catalog, wanted),
    warnings: readErrorWarnings(catalog),
  };
}

/**
 * The records of the latest conversation, plus every error logged since it began, because a call
 * may fail before bee knows its conversation.
 */
function latestConversation(records: readonly LogRecord[]): LogRecord[] {
  const keyOf = (record?: LogRecord): string | undefined => record?.session ?? record?.context;
  const latest = keyOf(records.findLast(({ surface }) => surface !== "error"));
  const first = Math.max(0, records.findIndex((record) => keyOf(record) === latest));
  return records.slice(first).filter((one) => keyOf(one) === latest || one.surface === "error");
}

/** The events of some of this project's records. */
export function eventsOf(catalog: Catalog, records: readonly LogRecord[]): LogEvent[] {
  const items = new LoggedItems(catalog, { agents: [], collected: false, shareable: false });
  const project = catalog.workspace.project.id;
  const known = new Map<string, Pick<LogEvent, "text">>();
  const describe = (id: string, { catches = [] }: LogRecord): Pick<LogEvent, "text"> =>
    cached(known, id, () => {
      const file = catches.find((one) => one.id === id)?.file;
      const { text, source, line, heading, check, mode } = items.describeCheck(
        { id, project },
        file,
      );
      const item = items.find({ id, project });
      const words = item && isRule(item) ? describeCheck(item as AnyRule) : check;
      return { text, source, line, heading, ...words && { check: words, mode } };
    });
  return records.flatMap((record) => {
    const { time, agent, surface, failures = [], skipped = [] } = record;
    const call = { time, agent, surface };
    return [
      ...happenings(record).map((one): LogEvent => (
        { ...call, ...one, ...one.id ? describe(one.id, record) : { text: null } }
      )),
      ...skipped.map((text): LogEvent => ({ ...call, action: "skipped", id: null, text })),
      ...failures.map((text): LogEvent => ({ ...call, action: "failed", id: null, text })),
    ];
  });
}

function happenings({ sent, withheld, refused, catches = [] }: LogRecord): Happening[] {
  const passed = catches.filter(({ caught, met }) => !caught && (met || !refused));
  return [
    ...passed.map(({ id, met }): Happening => (
      { action: met ? "satisfied" : "allowed", id, kind: "rule" }
    )),
    ...sent.rules.map((id): Happening => ({
      action: refused ? "refused" : "sent",
      id,
      kind: "rule",
      caught: catches.some((one) => one.id === id && one.caught) || undefined,
    })),
    ...catches.filter(({ id, caught }) => caught && !sent.rules.includes(id))
      .map(({ id }): Happening => ({ action: "matched", id, kind: "rule", caught: true })),
    ...sent.notes.map((id): Happening => ({ action: "sent", id, kind: "memory" })),
    // A rule that only waits for the next call is listed when it is sent.
    ...withheld.filter(({ waiting }) => !waiting).flatMap((
      { kind, reason, ids, more },
    ): Happening[] => [
      ...ids.map((id) => ({ action: "withheld" as const, id, kind, reason })),
      ...more ? [{ action: "withheld" as const, id: null, kind, reason, count: more }] : [],
    ]),
  ];
}
