import { EMPTY_RECORD, type LogRecord } from "../model/log_record.ts";
import { callCount } from "./tally.ts";

/** What bee's text cost one agent. */
export interface AgentTokens {
  /** Its name, as `--agent` takes it. */
  agent: string;
  /** The estimated tokens that bee sent it. */
  atLeast: number;
  /** Its hook calls that left a record. */
  calls: number;
}

/** The tokens of each agent that called, the costliest first. */
export function agentTokens(records: readonly LogRecord[]): AgentTokens[] {
  const named = records.filter(({ agent }) => agent !== EMPTY_RECORD.agent);
  return [...Map.groupBy(named, ({ agent }) => agent)].map(([agent, own]) => ({
    agent,
    atLeast: own.reduce((sum, { tokens }) => sum + tokens, 0),
    calls: callCount(own),
  })).sort((a, b) => b.atLeast - a.atLeast);
}
