// Adds up log records. Every count is a lower bound.
import type { Surface } from "../model/config.ts";
import { COLLECTIONS } from "../model/item.ts";
import { KIND, type Kind, type LogRecord } from "../model/log_record.ts";
import type { Reason } from "../model/log_record.ts";

/** How often an item was sent on a surface. */
export interface Delivered {
  kind: Kind;
  id: string;
  project: string;
  atLeast: number;
  surface: Surface;
}

/** How often an item was withheld on a surface for one reason. */
export interface Withholding extends Delivered {
  reason: Reason;
  /** It has no recorded send in the period. */
  starved: boolean;
  /** The cap that would have let it through every time. */
  slotsNeeded: number;
}

/** One UTC day's hook calls, and the items that they withheld. */
export interface Day {
  day: string;
  calls: number;
  withheld: number;
}

/** A failure that the hook absorbed. */
export interface Failure {
  message: string;
  agent: string;
  atLeast: number;
  last: string;
}

/** What was sent and withheld: rules before notes, and worst first. */
export function tally(
  records: readonly LogRecord[],
): { withheld: Withholding[]; delivered: Delivered[]; unnamed: number } {
  const withheld = new Map<string, Withholding>();
  const delivered = new Map<string, Delivered>();
  let unnamed = 0;
  // A followed rule that only waited for a later call was not withheld.
  const lastSend = new Map(
    records.flatMap(({ project, sent }, at) => sent.rules.map((id) => [`${id} ${project}`, at])),
  );
  for (const [at, { project, surface, sent, withheld: groups }] of records.entries()) {
    if (surface === "error") continue;
    for (const name of COLLECTIONS) {
      for (const id of sent[name]) {
        const key = `${id} ${project} ${surface}`;
        const row = delivered.get(key) ?? { kind: KIND[name], id, project, atLeast: 0, surface };
        if (row.atLeast++ === 0) delivered.set(key, row);
      }
    }
    for (const { kind, reason, ids, more = 0, waiting } of groups) {
      if (!waiting) unnamed += more;
      const slots = sent[kind === "rule" ? "rules" : "notes"].length + ids.length + more;
      for (const id of ids) {
        if (waiting && (lastSend.get(`${id} ${project}`) ?? -1) > at) continue;
        const key = `${id} ${project} ${surface} ${reason}`;
        const row = withheld.get(key) ??
          { kind, id, project, reason, atLeast: 0, surface, starved: true, slotsNeeded: 0 };
        if (row.atLeast++ === 0) withheld.set(key, row);
        row.slotsNeeded = Math.max(row.slotsNeeded, slots);
      }
    }
  }
  const wasSent = new Set([...delivered.values()].map(({ id, project }) => `${id} ${project}`));
  for (const row of withheld.values()) row.starved = !wasSent.has(`${row.id} ${row.project}`);
  return { withheld: worstFirst(withheld), delivered: worstFirst(delivered), unnamed };
}

function worstFirst<T extends Delivered>(rows: Map<string, T>): T[] {
  return [...rows.values()]
    .sort((a, b) => +(b.kind === "rule") - +(a.kind === "rule") || b.atLeast - a.atLeast);
}

const DAY_MS = 86_400_000;
const MAX_DAYS = 366;

/** Every day from the first record's to the last one's, a year at most. */
export function days(records: readonly LogRecord[]): Day[] {
  if (records.length === 0) return [];
  const byDay = Object.groupBy(records, ({ time }) => time.slice(0, 10));
  const [first, last] = [records[0], records.at(-1)!].map(({ time }) =>
    Date.parse(time.slice(0, 10))
  );
  const found: Day[] = [];
  for (let time = Math.max(first, last - (MAX_DAYS - 1) * DAY_MS); time <= last; time += DAY_MS) {
    const day = new Date(time).toISOString().slice(0, 10);
    const calls = byDay[day] ?? [];
    const withheld = calls.flatMap((record) => record.withheld)
      .reduce((sum, { ids, more = 0 }) => sum + ids.length + more, 0);
    found.push({ day, calls: calls.length, withheld });
  }
  return found;
}

/** The absorbed failures, commonest first. */
export function failures(records: readonly LogRecord[]): Failure[] {
  const found = new Map<string, Failure>();
  for (const { agent, time, failures = [] } of records) {
    for (const message of failures) {
      const atLeast = (found.get(`${agent} ${message}`)?.atLeast ?? 0) + 1;
      found.set(`${agent} ${message}`, { message, agent, atLeast, last: time });
    }
  }
  return [...found.values()].sort((a, b) => b.atLeast - a.atLeast);
}
