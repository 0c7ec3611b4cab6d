// The errors that the hook logged and hid from the agent, for `steering` and `doctor`.
import type { Screen } from "../../cli/screen.ts";
import type { LogRecord } from "../../model/log_record.ts";
import { counted } from "../../util/text.ts";
import { formatTime } from "./phrases.ts";

/** An error in the hook, which let the call pass. */
export interface Failure {
  /** Its cause. */
  message: string;
  /** The agent that called. */
  agent: string;
  /** How many times. */
  atLeast: number;
  /** The time of the last one. */
  last: string;
}

/** The hook's errors, most frequent first. */
export function countFailures(records: readonly LogRecord[]): Failure[] {
  const found = new Map<string, Failure>();
  for (const { agent, time, failures = [] } of records) {
    for (const message of failures) {
      const atLeast = (found.get(`${agent} ${message}`)?.atLeast ?? 0) + 1;
      found.set(`${agent} ${message}`, { message, agent, atLeast, last: time });
    }
  }
  return [...found.values()].sort((a, b) => b.atLeast - a.atLeast);
}

/** Shows the hook's errors. */
export function showFailures(screen: Screen, failures: readonly Failure[]): void {
  if (failures.length === 0) return;
  screen.gap();
  screen.say("Hook errors:", "yellow");
  for (const { message, atLeast, last } of failures) {
    screen.say(`  ${message} (at least ${counted(atLeast, "time")}, last ${formatTime(last)})`);
  }
}
