import { AGENTS } from "../../agents/table.ts";
import type { Workspace } from "../../project/workspace.ts";
import { Catalog } from "../../store/catalog.ts";
import { lastCall } from "../../store/home.ts";
import { logFile } from "../../store/log.ts";
import { logFiles, readLogs } from "../../store/log_reader.ts";
import { BeeError } from "../../util/errors.ts";
import { stat } from "../../util/files.ts";
import { resolvePath } from "../../util/paths.ts";
import { parseSince } from "../../util/since.ts";
import { countFailures, type HookFailures } from "../common/hook_errors.ts";
import { readErrorWarnings } from "../common/warnings.ts";
import { type Described, type DescribedCheck, LoggedItems } from "../common/logged_items.ts";
import { type AdaptiveOffer, findStarved, type Starved } from "./starved.ts";
import {
  type AgentTokens,
  type Caught,
  countByDay,
  countCalls,
  countCatches,
  countFailedCalls,
  type Day,
  type FileTokens,
  findCheckFiles,
  isAhead,
  sumTokensByAgent,
  sumTokensByFile,
} from "./tally.ts";
import {
  findDisabledChecks,
  findUnrecorded,
  type LeftToAgent,
  type QuietTrigger,
  type Unrecorded,
  type Unseen,
} from "./unrecorded.ts";
import {
  countSent,
  countUnnamed,
  countWithheld,
  type Delivered,
  type PeriodRecord,
  Sends,
  type Withholding,
  withInferredIds,
  withoutWaiting,
} from "./withheld.ts";

/** The options of `steering`. */
export interface SteeringOptions {
  /** `30m`, `12h`, `7d` (the default), `2w` or an ISO date. */
  since?: string;
  /** Read the logs of every project. */
  all?: boolean;
  /** Log files to read instead. */
  logs?: string[];
  /**
   * Hide the text of personal notes, and with `logs` also of personal rules, leaving only their
   * ids.
   */
  shareable?: boolean;
  /** The time from which `since` counts back. */
  now?: Date;
}

/** One of the given log files, within the period. */
export interface CollectedLog {
  /** The log file's path. */
  path: string;
  /** The number of hook calls in the log. */
  calls: number;
  /** How many of the calls had an error. */
  failedCalls: number;
  /** The time of the latest call. */
  newest: string | null;
}

/** What the hook caught and withheld. Every count is a lower bound. */
export interface Steering extends HookFailures {
  /** Always true: it reminds programs that every count is a lower bound. */
  lowerBound: true;
  /** The sentences to show beside the counts. */
  notice: string;
  /** The start of the period. */
  since: string;
  /** Details of the logs that were read. */
  log: {
    /** This project's log; null with `all` or several `logs`. */
    path: string | null;
    /** Every file that was read. */
    paths: string[];
    /** The number of records in those files. */
    records: number;
    /** How many of the records are in the period. */
    inPeriod: number;
    /** How many hook calls wrote the period's records. */
    calls: number;
    /** How many of the calls had an error. */
    failedCalls: number;
    /** When an agent last called the hook here, even with nothing to log; null with `logs`. */
    lastCall: string | null;
    /** Each file that was given in `logs`. */
    collected: CollectedLog[];
    /** How many records are dated more than a day ahead. They count everywhere but in `days`. */
    ahead: number;
    /** The time of the oldest record. */
    oldest: string | null;
    /** How many lines were torn, or not records. */
    skippedLines: number;
  };
  /** What was withheld: rules before notes, and the item with the highest total first. */
  withheld: (Withholding & Described)[];
  /** What was sent, in the same order. */
  delivered: Delivered[];
  /** The number of further withholdings that the log counts without an item id. */
  unnamed: number;
  /** How many of `unnamed` are rules. If any are, more rules may be starved than are listed. */
  unnamedRules: number;
  /** The enabled rules that were withheld from someone and not sent to them since, most withheld first. */
  starved: Starved[];
  /** This project's enabled rules that no record names, except those in the next two lists. */
  unseen: Unseen[];
  /** The unlogged rules that the agents load themselves, or have another main file for. */
  leftToAgent: LeftToAgent[];
  /** The unlogged rules that are sent only when their check matches, which never happened. */
  quietTriggers: QuietTrigger[];
  /** This project's checks that are switched off. */
  disabledChecks: (Unrecorded & DescribedCheck)[];
  /** What each check caught, the busiest first. */
  caught: (Caught & DescribedCheck)[];
  /** What each agent was sent, the costliest first. */
  tokens: AgentTokens[];
  /** The tokens sent from each rule file, the costliest first. */
  ruleFiles: FileTokens[];
  /** In fixed mode, what switching would do: the starved rules that it fixes, and estimated tokens. */
  adaptive: AdaptiveOffer | null;
  /** The name of each project id, where it is known. */
  projects: Record<string, string>;
  /** Every day from the period's first record to its last, a year at most. */
  days: Day[];

  /** A sentence for each stored file that could not be read. */
  warnings: string[];
}

const NOTICE =
  "All counts are lower bounds: old log records are deleted, and the hook cannot always " +
  "write one. bee records what it sent, not what the model read.";

/** Reads the log, and says what was caught, what was withheld, and how to fix it. */
// deno-lint-ignore require-await -- callers get a promise, and a failure as its rejection
export async function steering(
  workspace: Workspace,
  { since = "7d", all = false, logs = [], shareable = false, now = new Date() }: SteeringOptions =
    {},
): Promise<Steering> {
  const { home, project } = workspace;
  const isCollected = logs.length > 0;
  if (all && isCollected) throw new BeeError("usage", "Use --all or --log, not both.");
  const start = parseSince(since, now).toISOString();
  const paths = isCollected
    ? [...new Set(logs.map((file) => existingLog(workspace, file)))]
    : logFiles(workspace, all);
  const { records, skippedLines } = readLogs(paths);
  const catalog = new Catalog(workspace).loadAll();
  const agents = AGENTS.filter(({ name }) =>
    records.some(({ agent, time }) => agent === name && time >= start)
  );
  const items = new LoggedItems(catalog, { agents, collected: isCollected, shareable });
  const complete = withInferredIds(
    records.map((record) => ({
      ...record,
      // Records from before the project had a remote still belong to this project.
      project: project.ids.includes(record.project) ? project.id : record.project,
      logs: isCollected ? record.logs : [null],
    })),
    (record) => items.dueOn(record),
  );
  const period = withoutWaiting(complete.filter(({ time }) => time >= start));
  const dated = period.filter((record) => !isAhead(record, now));
  const sends = new Sends(period);
  const withheld = countWithheld(period, sends, (id, project) => !!items.followed(id, project));
  const [delivered, catches] = [countSent(period), countCatches(period)];
  const { starved, adaptive } = findStarved(items, withheld, sends);
  const fileIds = findCheckFiles(period);
  // Another project's followed rule may have the id of one of these.
  const named = [...withheld, ...delivered, ...catches]
    .filter((row) => row.project === project.id || !items.followed(row.id, project.id));
  const ownLog = home && !all ? logFile(home, project.id) : null;
  return {
    lowerBound: true,
    notice: NOTICE,
    since: start,
    log: {
      path: !isCollected ? ownLog : logs.length === 1 ? paths[0] : null,
      paths,
      records: records.length,
      inPeriod: period.length,
      calls: countCalls(period),
      failedCalls: countFailedCalls(period),
      lastCall: isCollected ? null : lastCallOfAny(home, all ? undefined : project.id),
      collected: isCollected ? paths.map((path) => collectedLog(path, period)) : [],
      ahead: period.length - dated.length,
      oldest: records[0]?.time ?? null,
      skippedLines,
    },
    withheld: withheld.map((row) => ({ ...row, ...items.describe(row) })),
    delivered,
    unnamed: countUnnamed(period),
    unnamedRules: countUnnamed(period, "rule"),
    starved,
    adaptive,
    ...findUnrecorded(items, period, new Set(named.map(({ id }) => id))),
    disabledChecks: findDisabledChecks(items),
    caught: catches.map((row) => ({ ...row, ...items.describeCheck(row, fileIds.get(row.id)) })),
    tokens: sumTokensByAgent(period),
    ruleFiles: sumTokensByFile(
      period,
      (id, project) =>
        items.describe({ id, project }).hidden ? undefined : items.followed(id, project),
    ),
    projects: Object.fromEntries(
      [...new Set(period.map((record) => record.project))]
        .map((id) => [id, items.nameOf(id)]).filter(([, name]) => name !== undefined),
    ),
    days: countByDay(dated),
    ...countFailures(period),
    warnings: readErrorWarnings(catalog),
  };
}

function lastCallOfAny(home: string | undefined, project: string | undefined): string | null {
  return AGENTS.flatMap(({ name }) => lastCall(home, name, project) ?? []).sort().at(-1) ?? null;
}

function collectedLog(path: string, period: readonly PeriodRecord[]): CollectedLog {
  const own = period.filter(({ logs }) => logs.includes(path));
  const newest = own.at(-1)?.time ?? null;
  return { path, calls: countCalls(own), failedCalls: countFailedCalls(own), newest };
}

function existingLog({ cwd }: Workspace, file: string): string {
  const path = resolvePath(cwd, file);
  const info = stat(path);
  if (info && !info.isDirectory) return path;
  throw new BeeError("not_found", `There is no log file at ${path}. Give each file with --log.`);
}
