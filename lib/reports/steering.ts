import { AGENTS } from "../agents/table.ts";
import { BeeError } from "../base/errors.ts";
import { resolvePath } from "../base/paths.ts";
import { parseSince } from "../base/since.ts";
import { COLLECTIONS, type Item, type Rule } from "../model/item.ts";
import type { LogRecord } from "../model/log_record.ts";
import { Catalog } from "../store/catalog.ts";
import { stat } from "../store/files.ts";
import { knownProjects } from "../store/known_projects.ts";
import { logFile } from "../store/log.ts";
import { logFiles, readLogs } from "../store/log_reader.ts";
import type { Workspace } from "../store/workspace.ts";
import { type AdaptiveOffer, type Cure, cureStarved, elsewhere } from "./starved.ts";
import * as count from "./tally.ts";
import { damageWarnings } from "./warnings.ts";

/** What `steering` is asked. */
export interface SteeringOptions {
  /** `30m`, `12h`, `7d` (the default), `2w` or an ISO date. */
  since?: string;
  /** Every project's log. */
  all?: boolean;
  /** Log files to read instead. */
  logs?: string[];
  now?: Date;
}

/** What the hook withheld. Every count is a lower bound. */
export interface Steering {
  lowerBound: true;
  notice: string;
  since: string;
  log: {
    /** This project's log; null with `all` or several `logs`. */
    path: string | null;
    paths: string[];
    records: number;
    inPeriod: number;
    oldest: string | null;
    skippedLines: number;
  };
  /** `text` is null for an item that is not stored here, or no longer. */
  withheld: (count.Withholding & { text: string | null })[];
  delivered: count.Delivered[];
  /** How many more withholdings the log counts without naming the item. */
  unnamed: number;
  starved: Cure[];
  /** This project's enabled rules that no record of the period names. */
  unseen: Cure[];
  /** In fixed mode, what switching would do: the starved rules that it cures, and estimated tokens. */
  adaptive: AdaptiveOffer | null;
  /** The name of each project id, where it is known. */
  projects: Record<string, string>;
  days: count.Day[];
  failures: count.Failure[];
  warnings: string[];
}

const NOTICE =
  "All counts are lower bounds: old records are trimmed, and a hook that cannot write " +
  "leaves none. bee records what it sent, not what the model read.";

/** Reads the log, and says what was withheld and how to cure it. */
// deno-lint-ignore require-await -- callers get a promise, and a failure as its rejection
export async function steering(
  workspace: Workspace,
  { since = "7d", all = false, logs = [], now = new Date() }: SteeringOptions = {},
): Promise<Steering> {
  const { home, project } = workspace;
  if (all && logs.length > 0) throw new BeeError("usage", "Give --all or --log, not both.");
  const start = parseSince(since, now).toISOString();
  const paths = logs.length > 0
    ? logs.map((file) => given(workspace, file))
    : logFiles(workspace, all);
  const { records, skippedLines } = readLogs(paths);
  // What was logged before the project had a remote is still its own.
  const period = records.filter(({ time }) => time >= start).map((record): LogRecord =>
    project.ids.includes(record.project) ? { ...record, project: project.id } : record
  );
  const { withheld, delivered, unnamed } = count.tally(period);

  const catalog = new Catalog(workspace).loadAll();
  const others = knownProjects(home);
  const catalogs = new Map(
    [project, ...others.filter(({ id }) => id !== project.id)].map((known) => [
      known.id,
      known === project ? catalog : new Catalog({ ...workspace, project: known }),
    ]),
  );
  const find = itemFinder([...catalogs.values()]);
  const findRule = (id: string): Rule | undefined => find(id) as Rule | undefined;
  const named = new Set([...withheld, ...delivered].map(({ id }) => id));
  const agents = AGENTS.filter(({ name }) => period.some(({ agent }) => agent === name));
  const rootOf = (id: string): string | undefined =>
    others.find((known) => known.id === id)?.roots.at(-1);
  const isInSight = (id: string): boolean => id === project.id || rootOf(id) !== undefined;
  // A rule that is gone or disabled needs no cure, but another's may simply not be stored here.
  const hungry = withheld.filter((row) =>
    row.starved && row.kind === "rule" &&
    (findRule(row.id)?.enabled ?? (logs.length > 0 || !isInSight(row.project)))
  );
  const byProject = Map.groupBy(hungry, (row) => row.project);
  const cured = (id: string): ReturnType<typeof cureStarved> => {
    const rows = byProject.get(id) ?? [];
    return cureStarved({ catalog: catalogs.get(id) ?? catalog, rows, find: findRule, agents });
  };
  const own = cured(project.id);
  const starved = [...byProject.keys()].flatMap((id) =>
    id === project.id ? own.cures : cured(id).cures.map((cure) => elsewhere(cure, rootOf(id)))
  );
  const ownLog = home && !all ? logFile(home, project.id) : null;
  const seenProjects = new Set(period.map((record) => record.project));
  return {
    lowerBound: true,
    notice: NOTICE,
    since: start,
    log: {
      path: logs.length === 0 ? ownLog : logs.length === 1 ? paths[0] : null,
      paths,
      records: records.length,
      inPeriod: period.length,
      oldest: records[0]?.time ?? null,
      skippedLines,
    },
    withheld: withheld.map((row) => ({ ...row, text: find(row.id)?.text ?? null })),
    delivered,
    unnamed,
    starved,
    unseen: catalog.items("rules").filter(({ id, enabled }) => enabled && !named.has(id)).map((
      { id, text },
    ) => ({
      id,
      project: project.id,
      text,
      cure: period.length > 0 ? `bee why ${id}` : "bee doctor",
    })),
    adaptive: own.adaptive(),
    projects: Object.fromEntries(
      [...others, project].filter(({ id }) => seenProjects.has(id)).map((
        { id, name },
      ) => [id, name]),
    ),
    days: count.days(period),
    failures: count.failures(period),
    warnings: damageWarnings(catalog),
  };
}

function given({ cwd }: Workspace, file: string): string {
  const path = resolvePath(cwd, file);
  const info = stat(path);
  if (info && !info.isDirectory) return path;
  throw new BeeError("not_found", `There is no log file at ${path}. Give each file with --log.`);
}

/** Looks an id up, and opens each further catalog only if it is not found. */
function itemFinder(unread: Catalog[]): (id: string) => Item | undefined {
  const known = new Map<string, Item>();
  return (id) => {
    while (!known.has(id) && unread.length > 0) {
      const catalog = unread.shift()!;
      for (const item of COLLECTIONS.flatMap((name) => catalog.items(name))) {
        if (!known.has(item.id)) known.set(item.id, item);
      }
    }
    return known.get(id);
  };
}
