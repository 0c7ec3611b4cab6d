// The errors and skipped checks that the hook logged and hid from the agent.
import type { Screen } from "../../cli/screen.ts";
import type { LogRecord } from "../../model/log_record.ts";
import { counted } from "../../util/text.ts";
import { formatTime } from "./phrases.ts";

/** An error in the hook, or a check that the hook skipped. Either way the call was allowed. */
export interface Failure {
  /** The error message, or why the check was skipped. */
  message: string;
  /** The agent that called. */
  agent: string;
  /** A lower bound on how many times this happened. */
  atLeast: number;
  /** The time of the latest occurrence. */
  last: string;
}

/** What the hook could not do, most frequent first. */
export interface HookFailures {
  /** The hook's errors. */
  failures: Failure[];
  /** The checks that the hook skipped because a message, branch or folder was unknown. */
  skippedChecks: Failure[];
}

/** Counts the errors and the skipped checks in some records. */
export function countFailures(records: readonly LogRecord[]): HookFailures {
  return { failures: count(records, "failures"), skippedChecks: count(records, "skipped") };
}

function count(records: readonly LogRecord[], field: "failures" | "skipped"): Failure[] {
  const found = new Map<string, Failure>();
  for (const { agent, time, [field]: messages = [] } of records) {
    for (const message of messages) {
      const atLeast = (found.get(`${agent} ${message}`)?.atLeast ?? 0) + 1;
      found.set(`${agent} ${message}`, { message, agent, atLeast, last: time });
    }
  }
  return [...found.values()].sort((a, b) => b.atLeast - a.atLeast);
}

/** Shows some errors or skipped checks under a title. */
export function showFailures(screen: Screen, title: string, failures: readonly Failure[]): void {
  if (failures.length === 0) return;
  screen.gap();
  screen.say(`${title}:`, "yellow");
  for (const { message, atLeast, last } of failures) {
    screen.say(`  ${message} (at least ${counted(atLeast, "time")}, last ${formatTime(last)})`);
  }
}
