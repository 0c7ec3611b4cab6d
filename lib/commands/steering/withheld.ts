// Adds up what was sent and withheld, and finds who is missing an item. Counts are lower bounds.
import type { Surface } from "../../model/config.ts";
import { COLLECTIONS } from "../../model/item.ts";
import { KIND, type Kind, type Reason, type WithheldGroup } from "../../model/log_record.ts";
import type { ReadRecord } from "../../store/log_reader.ts";
import { cached } from "../../util/cached.ts";
import type { DueRules } from "../common/logged_items.ts";

/** How often an item was sent on a surface. */
export interface Delivered {
  /** Whether the item is a rule or a note. */
  kind: Kind;
  /** The item's id. */
  id: string;
  /** The id of the project whose log names the item. */
  project: string;
  /** A lower bound on the number of times. */
  atLeast: number;
  /** When: at a session start, on a prompt, or on a tool call. */
  surface: Surface;
}

/** One agent of one person. */
export interface Recipient {
  /** The agent's name, as in `--agent`. */
  agent: string;
  /** The collected log that the agent appears in. Null for your own log. */
  log: string | null;
}

/** How often an item was withheld on a surface for one reason. */
export interface Withholding extends Delivered {
  /** The cap that withheld the item. */
  reason: Reason;
  /** `starvedFor` is not empty. */
  starved: boolean;
  /** The recipients who missed the item in a conversation, and have not been sent it since. */
  starvedFor: Recipient[];
  /**
   * The smallest cap at which the item would always have been sent. 0 for a followed rule, which
   * takes no slot.
   */
  slotsNeeded: number;
}

/** A record of the period, and the collected logs that hold it; `[null]` for one of your own. */
export type PeriodRecord = Omit<ReadRecord, "logs"> & { logs: readonly (string | null)[] };

interface Conversation {
  sent: Set<string>;
  /** The times of its session start and prompt calls. */
  calls: Set<string>;
}

/** What one recipient was sent in one project. */
interface History {
  /** The time of each item's last send. */
  lastSent: Map<string, string>;
  byContext: Map<string, Conversation>;
  byRecord: Map<PeriodRecord, Conversation>;
  latest?: Conversation;
}

/** Who was sent what, and when. Logs that share a record are treated as one person's. */
export class Sends {
  readonly #histories = new Map<string, History>();

  /** @param records Oldest first. */
  constructor(records: readonly PeriodRecord[]) {
    for (const record of records) {
      for (const history of this.#historiesOf(record)) addRecord(history, record);
    }
  }

  /** The ids that were not sent to a record's recipient on that call or a later one. */
  notSentSince(record: PeriodRecord, ids: readonly string[]): string[] {
    const histories = this.#historiesOf(record);
    return ids.filter((id) =>
      !histories.some(({ lastSent }) => (lastSent.get(id) ?? "") >= record.time)
    );
  }

  /** The withheld ids that a record's conversation never got, and that were not sent since. */
  missed(record: PeriodRecord, { ids, waiting }: WithheldGroup): string[] {
    const histories = this.#historiesOf(record);
    const isQueued = waiting || record.delivery === "adaptive";
    return this.notSentSince(record, ids).filter((id) =>
      !histories.some(({ byRecord, latest, lastSent }) => {
        const conversation = byRecord.get(record)!;
        // A queued item that was sent before is not starved in the latest conversation, which may
        // still be running.
        return conversation.sent.has(id) ||
          (isQueued && conversation === latest && lastSent.has(id));
      })
    );
  }

  /** How many session start and prompt calls a recipient's latest conversation has. */
  latestLength(project: string, recipient: Recipient): number {
    return this.#history(project, recipient).latest?.calls.size ?? 0;
  }

  #historiesOf(record: PeriodRecord): History[] {
    return recipientsOf(record).map((recipient) => this.#history(record.project, recipient));
  }

  #history(project: string, { agent, log }: Recipient): History {
    return cached(
      this.#histories,
      `${project} ${agent} ${log}`,
      (): History => ({ lastSent: new Map(), byContext: new Map(), byRecord: new Map() }),
    );
  }
}

function addRecord(history: History, record: PeriodRecord): void {
  const { context, surface, delivery, time, sent } = record;
  // A clear or a compaction keeps the context id, so start a new conversation here. Not with
  // adaptive delivery, which also logs a catch-up as `session`.
  if (surface === "session" && delivery === "fixed") history.byContext.delete(context);
  const conversation = cached(
    history.byContext,
    context,
    (): Conversation => ({ sent: new Set(), calls: new Set() }),
  );
  history.byRecord.set(record, history.latest = conversation);
  if (surface === "session" || surface === "prompt") conversation.calls.add(time);
  for (const id of [...sent.rules, ...sent.notes]) {
    conversation.sent.add(id);
    history.lastSent.set(id, time);
  }
}

/** The recipients without duplicates. */
export function distinctRecipients(all: readonly Recipient[]): Recipient[] {
  return [...new Map(all.map((one) => [`${one.agent} ${one.log}`, one])).values()];
}

/** The recipient of a record, under the name of each log that holds it. */
function recipientsOf({ agent, logs }: PeriodRecord): Recipient[] {
  return logs.map((log) => ({ agent, log }));
}

/**
 * Removes from `withheld` the followed rules that waited and were sent later. Waiting rules that
 * the log only counts are removed too, since they may have been sent.
 */
export function withoutWaiting(records: readonly PeriodRecord[]): PeriodRecord[] {
  const sends = new Sends(records);
  return records.map((record) => ({
    ...record,
    withheld: record.withheld.map((group) =>
      group.waiting ? { ...group, ids: sends.notSentSince(record, group.ids), more: 0 } : group
    ),
  }));
}

/**
 * Infers the ids of withheld rules that a record only counts: the rules that were due, are not in
 * the record, and had not been sent. If there are more candidates than the count, the rules have
 * changed since, and no id is inferred. Tool calls are skipped, since the log lacks their files.
 */
export function withInferredIds(
  records: readonly PeriodRecord[],
  dueOn: (record: PeriodRecord) => DueRules,
): PeriodRecord[] {
  const sentBefore = new Map<string, Set<string>>();
  return records.map((record) => {
    const { project, agent, context, delivery, time, surface } = record;
    // Fixed delivery sends a rule again on each call.
    const key = JSON.stringify([project, agent, context, delivery === "fixed" && time]);
    const sent = cached(sentBefore, key, () => new Set());
    for (const id of record.sent.rules) sent.add(id);
    if (surface === "write" || countUnnamed([record], "rule") === 0) return record;

    const withheld = record.withheld.map((group) => ({ ...group }));
    const named = new Set(withheld.flatMap(({ ids }) => ids));
    const isUnnamed = (id: string): boolean => !sent.has(id) && !named.has(id);
    const { stored, overFileCap } = dueOn(record);
    const groups = withheld.filter(({ kind, waiting }) => kind === "rule" && !waiting);
    fillIn(groups.filter(({ reason }) => reason !== "file-cap"), stored.filter(isUnnamed));
    fillIn(groups.filter(({ reason }) => reason === "file-cap"), overFileCap.filter(isUnnamed));
    return { ...record, withheld };
  });
}

function fillIn(groups: WithheldGroup[], ids: string[]): void {
  if (ids.length > groups.reduce((sum, { more = 0 }) => sum + more, 0)) return;
  for (const group of groups) {
    const { more = 0 } = group;
    const taken = ids.splice(0, more);
    group.ids = [...group.ids, ...taken];
    group.more = more - taken.length;
  }
}

/** What was sent, in the same order as `countWithheld`. */
export function countSent(records: readonly PeriodRecord[]): Delivered[] {
  const rows = new Map<string, Delivered>();
  for (const { project, surface, sent } of records) {
    if (surface === "error") continue;
    for (const name of COLLECTIONS) {
      for (const id of sent[name]) {
        const first = (): Delivered => ({ kind: KIND[name], id, project, atLeast: 0, surface });
        cached(rows, `${id} ${project} ${surface}`, first).atLeast++;
      }
    }
  }
  return ranked([...rows.values()]);
}

/** What was withheld: rules before notes, and the item with the highest total first. */
export function countWithheld(
  records: readonly PeriodRecord[],
  sends: Sends,
  isFollowed: (id: string, project: string) => boolean,
): Withholding[] {
  const rows = new Map<string, Withholding>();
  for (const record of records) {
    const { project, surface, sent } = record;
    if (surface === "error") continue;
    const recipients = recipientsOf(record);
    const takesSlot = (id: string): boolean => !isFollowed(id, project);
    for (const group of record.withheld) {
      const { kind, reason, ids, more = 0 } = group;
      const slots = [...sent[kind === "rule" ? "rules" : "notes"], ...ids].filter(takesSlot).length;
      const missed = new Set(sends.missed(record, group));
      for (const id of ids) {
        const row = cached(rows, `${id} ${project} ${surface} ${reason}`, (): Withholding => ({
          ...{ kind, id, project, reason, atLeast: 0, surface },
          ...{ starved: false, starvedFor: [], slotsNeeded: 0 },
        }));
        row.atLeast++;
        if (takesSlot(id)) row.slotsNeeded = Math.max(row.slotsNeeded, slots + more);
        if (!missed.has(id)) continue;
        row.starved = true;
        for (const one of recipients) {
          const isListed = row.starvedFor.some(({ agent, log }) =>
            agent === one.agent && log === one.log
          );
          if (!isListed) row.starvedFor.push(one);
        }
      }
    }
  }
  return ranked([...rows.values()]);
}

/** How many withheld items the records count without an id: of one kind, or of both. */
export function countUnnamed(records: readonly PeriodRecord[], kind?: Kind): number {
  return records.flatMap(({ withheld }) => withheld)
    .reduce((sum, group) => sum + (!kind || group.kind === kind ? group.more ?? 0 : 0), 0);
}

/** The sum of some counts. */
export function total(rows: readonly { atLeast: number }[]): number {
  return rows.reduce((sum, { atLeast }) => sum + atLeast, 0);
}

function ranked<T extends Delivered>(rows: readonly T[]): T[] {
  const byItem = Map.groupBy(rows, ({ id, project }) => `${id} ${project}`);
  return [...byItem.values()]
    .sort((a, b) => +(b[0].kind === "rule") - +(a[0].kind === "rule") || total(b) - total(a))
    .flatMap((own) => own.sort((a, b) => b.atLeast - a.atLeast));
}
