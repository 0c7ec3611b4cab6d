// Adds up a log's calls, catches, tokens and failures. Counts are lower bounds.
import { itemText, tokensOf } from "../../engine/lines.ts";
import { EMPTY_RECORD, type LogRecord } from "../../model/log_record.ts";
import type { FollowedRule } from "../../model/rule_file.ts";
import { cached } from "../../util/cached.ts";

/** One UTC day's hook calls, and what they withheld and caught. */
export interface Day {
  /** As in `2026-03-01`. */
  day: string;
  /** The hook calls that left a record. */
  calls: number;
  /** An item counts once for each call that withheld it. */
  withheld: number;
  /** The attempts that checks caught. */
  caught: number;
}

/**
 * The number of hook calls behind some records. One call writes a record for each of its surfaces.
 */
export function countCalls(records: readonly LogRecord[]): number {
  return new Set(
    records.map(({ time, project, agent, context }) =>
      JSON.stringify([time, project, agent, context])
    ),
  ).size;
}

/** The number of hook calls that had an error. */
export function countFailedCalls(records: readonly LogRecord[]): number {
  return countCalls(records.filter(({ failures = [] }) => failures.length > 0));
}

const DAY_MS = 86_400_000;
const MAX_DAYS = 366;

/** Whether a record comes from a clock that is more than a day ahead. */
export function isAhead({ time }: LogRecord, now: Date): boolean {
  return Date.parse(time) > now.getTime() + DAY_MS;
}

/** Every day from the first record's to the last one's, a year at most. */
export function countByDay(records: readonly LogRecord[]): Day[] {
  if (records.length === 0) return [];
  const byDay = Object.groupBy(records, ({ time }) => time.slice(0, 10));
  const [first, last] = [records[0], records.at(-1)!].map(({ time }) =>
    Date.parse(time.slice(0, 10))
  );
  const found: Day[] = [];
  for (let time = Math.max(first, last - (MAX_DAYS - 1) * DAY_MS); time <= last; time += DAY_MS) {
    const day = new Date(time).toISOString().slice(0, 10);
    const own = byDay[day] ?? [];
    const withheld = own.flatMap((record) => record.withheld)
      .reduce((sum, { ids, more = 0 }) => sum + ids.length + more, 0);
    const catches = own.flatMap(({ catches = [] }) => catches).filter((one) => one.caught);
    found.push({ day, calls: countCalls(own), withheld, caught: catches.length });
  }
  return found;
}

/** The attempts that one rule caught. Each count is a lower bound. */
export interface Caught {
  /** The rule's id. */
  id: string;
  /** The id of the project whose log names the rule. */
  project: string;
  /** The calls that the rule caught. An allowed retry does not count. */
  atLeast: number;
  /**
   * How many of the catches happened when the agent already had the rule, from bee or from its own
   * rule file.
   */
  afterSent: number;
  /**
   * The calls that retried something that the rule had refused, whether or not they then passed.
   */
  retried: number;
  /** For an obligation, how often the agent complied after bee had asked. */
  met: number;
}

/** What each check caught, the busiest first. */
export function countCatches(records: readonly LogRecord[]): Caught[] {
  const rows = new Map<string, Caught>();
  for (const { project, catches = [] } of records) {
    for (const { id, ...one } of catches) {
      const key = `${id} ${project}`;
      const row = rows.get(key) ?? { id, project, atLeast: 0, afterSent: 0, retried: 0, met: 0 };
      rows.set(key, row);
      if (one.caught) row.atLeast++;
      if (one.afterSent) row.afterSent++;
      if (one.retried) row.retried++;
      if (one.met) row.met++;
    }
  }
  return [...rows.values()].sort((a, b) => b.atLeast - a.atLeast);
}

/** The rule file id that the log gives for each check. */
export function findCheckFiles(records: readonly LogRecord[]): Map<string, string | undefined> {
  const catches = records.flatMap(({ catches = [] }) => catches);
  return new Map(catches.filter(({ file }) => file).map(({ id, file }) => [id, file]));
}

/** What bee's text cost one agent. */
export interface AgentTokens {
  /** The agent's name, as in `--agent`. */
  agent: string;
  /** The estimated tokens that bee sent to the agent. */
  atLeast: number;
  /** The number of the agent's hook calls that were logged. */
  calls: number;
}

/** The tokens of each agent that called, the costliest first. */
export function sumTokensByAgent(records: readonly LogRecord[]): AgentTokens[] {
  const named = records.filter(({ agent }) => agent !== EMPTY_RECORD.agent);
  return [...Map.groupBy(named, ({ agent }) => agent)].map(([agent, own]) => ({
    agent,
    atLeast: own.reduce((sum, { tokens }) => sum + tokens, 0),
    calls: countCalls(own),
  })).sort((a, b) => b.atLeast - a.atLeast);
}

/** What the rules of one followed file cost. */
export interface FileTokens {
  /** The rule file. Null for rules that are no longer in any file here. */
  source: string | null;
  /** The id of the project whose log names the rules. */
  project: string;
  /**
   * The estimated tokens that bee sent from this file, excluding what agents load by themselves.
   */
  atLeast: number;
  /** How many times a rule from this file was sent. */
  sends: number;
}

/** The tokens of each rule file that bee sent from, the costliest first. */
export function sumTokensByFile(
  records: readonly LogRecord[],
  followed: (id: string, project: string) => FollowedRule | undefined,
): FileTokens[] {
  const rows = new Map<string, FileTokens>();
  for (const { project, sent, followedTokens } of records) {
    for (const id of sent.rules) {
      const rule = followed(id, project);
      // Older records have no count for each rule, so estimate it from the current text.
      const tokens = followedTokens?.[id] ??
        (rule && tokensOf([{ component: "rule files", text: itemText(rule.text) }]));
      if (tokens === undefined) continue;
      const source = rule?.source ?? null;
      const row = cached(
        rows,
        `${project} ${source}`,
        () => ({ source, project, atLeast: 0, sends: 0 }),
      );
      row.atLeast += tokens;
      row.sends++;
    }
  }
  return [...rows.values()].sort((a, b) => b.atLeast - a.atLeast);
}
