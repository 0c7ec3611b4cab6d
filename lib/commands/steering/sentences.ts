// The sentences that all formats share. A function returns none if there is nothing to say.
import { counted, grouped, listed } from "../../util/text.ts";
import { calls, formatTime } from "../common/phrases.ts";
import type { Rows } from "./rows.ts";
import type { Steering } from "./steering.ts";
import type { Unrecorded } from "./unrecorded.ts";

/** How far back the log reaches, and what it holds. */
export function aboutLog({ log, since, days }: Steering): string[] {
  const older = log.records > log.inPeriod ? "; for older ones, use --since" : "";
  const sentences = log.oldest === null ? [] : [
    `The log starts at ${formatTime(log.oldest)}, and has ` +
    `${counted(log.calls, "hook call")} since ${formatTime(since)}${older}.`,
  ];
  if (log.inPeriod === 0 && log.lastCall && (log.oldest === null || log.lastCall >= since)) {
    sentences.push(
      `The hook last ran at ${formatTime(log.lastCall)}, but logged nothing: ` +
        "it had nothing to send, or could not write its log. To find out: bee doctor",
    );
  } else if (log.oldest === null) {
    sentences.push(
      log.collected.length > 0
        ? "These files have no bee log records."
        : "The hook has not run in this project, or could not write its log. To find out: bee doctor",
    );
  }
  if (log.skippedLines > 0) {
    sentences.push(`Skipped ${counted(log.skippedLines, "unreadable line")}.`);
  }
  if (log.ahead > 0) {
    sentences.push(`The chart leaves out ${counted(log.ahead, "record")} dated in the future.`);
  }
  const earlier = log.calls - days.reduce((sum, { calls }) => sum + calls, 0);
  if (log.ahead === 0 && earlier > 0) {
    sentences.push(`The chart shows one year, and leaves out ${counted(earlier, "earlier call")}.`);
  }
  return sentences;
}

/** Why the counts may look better than things are: failed calls, and logs with no calls. */
export function alerts(rows: Rows, mostLogs: number): string[] {
  const { log: { calls, failedCalls, collected }, failures } = rows.report;
  if (calls === 0) return [];
  const failed = failedCalls === calls
    ? "Every recorded hook call"
    : `${grouped(failedCalls)} of ${counted(calls, "hook call")}`;
  const names = (logs: typeof collected): string =>
    listed(logs.map(({ path }) => rows.logName(path)), mostLogs);
  const failing = collected.filter((one) => one.calls > 0 && one.failedCalls === one.calls);
  const silent = collected.filter((one) => one.calls === 0);
  return [
    failedCalls > 0 &&
    `${failed} failed, wholly or in part. The most frequent cause: ${failures[0].message}`,
    failedCalls < calls && failing.length > 0 && `Every call failed in ${names(failing)}.`,
    silent.length > 0 && `There are no calls from this period in ${names(silent)}.`,
  ].filter((sentence) => sentence !== false);
}

/** Whether the period has calls that worked, and none that withheld anything. */
export function withheldNothing({ log, withheld, unnamed }: Steering): boolean {
  return log.failedCalls < log.calls && withheld.length + unnamed === 0;
}

/** The withheld items that have no id. */
export function aboutUnnamed({ unnamed }: Steering): string[] {
  return unnamed > 0 ? [`The log counts ${grouped(unnamed)} more without naming the items.`] : [];
}

/** The title over the checks that caught nothing. */
export function quietChecksTitle({ quietTriggers }: Steering): string {
  return `${counted(quietTriggers.length, "check")} caught nothing`;
}

/** The title over the disabled checks. */
export function disabledChecksTitle({ disabledChecks }: Steering): string {
  return counted(disabledChecks.length, "disabled check");
}

/** The other rules that are not in the log and need no fix, with a sentence for each kind. */
export function unusedRules(
  { unseen, leftToAgent }: Steering,
): { sentence: string; rules: Unrecorded[] }[] {
  const untouched = unseen.filter(({ paths }) => paths.length > 0);
  const globs = untouched.flatMap(({ paths }) => paths.filter((glob) => glob[0] !== "!"));
  const files = leftToAgent.flatMap(({ source }) => source ?? []);
  const kinds: [rules: Unrecorded[], reason: string, names: string[]][] = [
    [untouched, "the agent touched no matching file", globs],
    [leftToAgent, "each agent loads that text itself, or uses another rule file", files],
  ];
  return kinds.filter(([rules]) => rules.length > 0).map(([rules, reason, names]) => {
    const examples = names.length > 0 ? ` (${listed([...new Set(names)], 3)})` : "";
    return {
      sentence: `bee did not need to send ${counted(rules.length, "rule")}${examples}: ${reason}.`,
      rules,
    };
  });
}

/** What adaptive delivery would gain, if anything. The caller prints its command after it. */
export function aboutAdaptiveDelivery({ adaptive }: Steering): string[] {
  if (!adaptive) return [];
  const { cures, tokens } = adaptive;
  if (cures.length === 0 && tokens.adaptive >= tokens.fixed) return [];
  const fix = cures.length > 0 ? `fix ${counted(cures.length, "starved rule")}, and ` : "";
  return [
    `Adaptive delivery sends the rules in turns instead of on every prompt. It would ${fix}cost ` +
    `about ${grouped(tokens.adaptive)} tokens instead of ${grouped(tokens.fixed)} over ${
      calls(adaptive)
    }:`,
  ];
}

/** Shown in place of a file name, for followed rules that are in no file today. */
export const NO_FILE = "(since changed, personal, or not here)";
