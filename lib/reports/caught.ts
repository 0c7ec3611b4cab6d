import type { LogRecord } from "../model/log_record.ts";

/** The attempts that one rule caught. Each count is a lower bound. */
export interface Caught {
  /** The rule's id. */
  id: string;
  /** The project in whose log it is. */
  project: string;
  /** The calls that it caught. A retry that its gate let through is not one. */
  atLeast: number;
  /** How many of those came after the context had been sent the rule. */
  afterSent: number;
  /** The calls that tried again what it had refused, whether they then passed or not. */
  retried: number;
}

/** What each trigger caught, the busiest first. */
export function caught(records: readonly LogRecord[]): Caught[] {
  const rows = new Map<string, Caught>();
  for (const { project, catches = [] } of records) {
    for (const { id, ...one } of catches) {
      const key = `${id} ${project}`;
      const row = rows.get(key) ?? { id, project, atLeast: 0, afterSent: 0, retried: 0 };
      rows.set(key, row);
      if (one.caught) row.atLeast++;
      if (one.afterSent) row.afterSent++;
      if (one.retried) row.retried++;
    }
  }
  return [...rows.values()].sort((a, b) => b.atLeast - a.atLeast);
}
