import type { Agent } from "../../agents/agent.ts";
import { isInstalled } from "../../agents/install/install.ts";
import { agentNamed } from "../../agents/table.ts";
import { findFileCapFixes } from "../../forecast/fixes.ts";
import type { Occasion, OutcomeSummary } from "../../forecast/forecast.ts";
import {
  filesAlone,
  type FileState,
  fileStateFrom,
  ruleFileForecast,
} from "../../forecast/outcomes.ts";
import { listAgents } from "../../forecast/shortfalls.ts";
import type { Rule } from "../../model/item.ts";
import {
  type BadCheck,
  type FileWarning,
  type RuleFile,
  type Section,
  sectionsIn,
} from "../../model/rule_file.ts";
import type { Workspace } from "../../project/workspace.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import type { Followed } from "../../rules/followed.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { Catalog } from "../../store/catalog.ts";
import { estimateTokens } from "../../util/tokens.ts";
import { driftedCopies } from "../common/drifted_copies.ts";
import { agentsInUse } from "../common/in_use.ts";
import { filesNotRead, type NotRead } from "../common/rule_file_warnings.ts";
import { MISSING_FOLDER_FIX, readErrorWarnings } from "../common/warnings.ts";

/** Some of a file's rules. */
export interface Share {
  /** How many. */
  rules: number;
  /** Their estimated tokens. */
  tokens: number;
}

/** One rule file, and what becomes of it. */
export interface FileRow extends Share {
  /** From the root of the work tree. */
  source: string;
  /** How many `<!-- bee: … -->` checks it has. */
  checks: number;
  /** How many of them are switched off. */
  checksOff: number;
  /** Its comments that cannot be read. */
  badChecks: BadCheck[];
  /** Likely mistakes in it. */
  warnings: FileWarning[];
  /** Why it is `off`, if it is for some agent. */
  offReason?: string;
  /** Its state with each agent. */
  agents: Record<string, FileState>;
  /** For each agent in the state `both`, when bee sends it. */
  fills: Record<string, Occasion[]>;
  /** What an agent never gets of it, for having its own main file or for a cap. */
  lacks: Record<string, Share & { reason: "own_file" | "file-cap" | "size-cap" }>;
  /** Why it cannot be read, or has no glob that can be used. */
  error?: string;
}

/** The result of `files`. */
export interface Files {
  /** Those nearest the root first. */
  files: FileRow[];
  /** Misnamed rule files, the other files in rules folders, and each `@file` that is left out. */
  notRead: NotRead[];
  /** The setting `ruleFiles` is `follow`. */
  followed: boolean;
  /** The hook runs the checks of the rule files: `ruleFiles` is not `off`. */
  runsChecks: boolean;
  /** The agents of the columns. */
  agents: string[];
  /** A shell line that would let through what is withheld by `file-cap`, if bee found one. */
  cure: string | null;
  /** Stored files that could not be read, and agents that have no hook. */
  warnings: string[];
}

/** The work tree's rule files, and who gives each to each agent: those named, else those in use. */
export function files(workspace: Workspace, { agents = [] }: { agents?: string[] } = {}): Files {
  const catalog = new Catalog(workspace);
  const shown = agents.length > 0 ? agents.map(agentNamed) : agentsInUse(catalog);
  const report = filesReport(openRuleSet(catalog), shown);
  const hookless = shown.filter((agent) => !isInstalled(workspace, agent));
  if (report.followed && hookless.length > 0) {
    report.warnings.push(
      `bee sends nothing to ${listAgents(hookless)} until its hook is installed: bee init`,
    );
  }
  return report;
}

/** The result of `files` for a given rule set and agents. */
export function filesReport(stored: RuleSet, agents: readonly Agent[]): Files {
  const { catalog, follows } = stored;
  // Without following, a forecast as if they were followed still shows what each agent loads itself.
  const ruleSet = follows ? stored : filesAlone(stored);
  const forecast = ruleFileForecast(ruleSet, [...new Set(agents)]);
  const imported = Map.groupBy(
    (follows ? stored.stored() : catalog.items("rules")).filter(({ enabled }) => enabled),
    ({ source }) => source,
  );
  const byFile = Map.groupBy(ruleSet.all.followed, ({ file }) => file);
  const subjects = ruleSet.all.files.map((file): FileAndRules => ({
    file,
    followed: byFile.get(file) ?? [],
    imported: imported.get(file.source) ?? [],
  }));
  const drifted = Map.groupBy(driftedCopies(ruleSet.all), ({ source }) => source);
  const rows = subjects.map(({ file }): FileRow => ({
    source: file.source,
    ...shareOf(file.sections),
    checks: file.checks.length,
    checksOff: file.checks.filter(({ id }) => ruleSet.all.find(id)?.rule.enabled === false).length,
    badChecks: file.badChecks,
    warnings: [...file.warnings, ...drifted.get(file.source) ?? []],
    agents: {},
    fills: {},
    lacks: {},
    error: file.error ?? file.refusedGlobs[0],
  }));
  for (const agent of forecast.agents) {
    const summaryOf = (key: string): OutcomeSummary => forecast.summaryOf(agent, key);
    const forOthers = filesForOthers(subjects, summaryOf);
    subjects.forEach((subject, at) => {
      const { state, fills, lacks } = cellOf(subject, summaryOf, follows, forOthers.has(subject));
      rows[at].agents[agent.name] = state;
      if (state === "both") rows[at].fills[agent.name] = fills;
      if (state === "off") rows[at].offReason = offReason(subject.file, subject.followed, follows);
      if (lacks) rows[at].lacks[agent.name] = lacks;
    });
  }
  return {
    files: rows,
    notRead: filesNotRead(ruleSet),
    followed: follows,
    runsChecks: stored.runsChecks,
    agents: forecast.agents.map(({ name }) => name),
    cure: follows && findFileCapFixes(forecast).at(-1)?.command || null,
    warnings: readErrorWarnings(catalog),
  };
}

/** A rule file, its followed rules, and the enabled rules that were imported from it and still count. */
interface FileAndRules {
  file: RuleFile;
  followed: Followed[];
  imported: Rule[];
}

type SummaryOf = (key: string) => OutcomeSummary;

/** The main files meant for other agents, except those that another file links to or includes. */
function filesForOthers(subjects: FileAndRules[], summaryOf: SummaryOf): Set<FileAndRules> {
  const { skipped = [], others = [] } = Object.groupBy(
    subjects,
    ({ file, followed }) =>
      followed.length > 0 &&
        followed.every(({ section }) => summaryOf(section.key).notFrom.has(file.source))
        ? "skipped"
        : "others",
  );
  const reached = new Set(sectionsIn(others.map(({ file }) => file)).map(({ source }) => source));
  return new Set(skipped.filter(({ file }) => !reached.has(file.source)));
}

/** What one agent gets of one file. */
function cellOf(
  { file, followed, imported }: FileAndRules,
  summaryOf: SummaryOf,
  follows: boolean,
  isForOthers: boolean,
): { state: FileState; fills: Occasion[]; lacks?: FileRow["lacks"][string] } {
  const wanted = followed.filter(({ rule }) => rule.enabled).map(({ section }) => section);
  const summaries = (sections: Section[]): OutcomeSummary[] =>
    [...sections.map(({ key }) => key), ...imported.map(({ id }) => id)].map(summaryOf);
  const fills = [...new Set(summaries(wanted).flatMap(({ sent }) => [...sent]))];
  // Nobody lacks the line that only points to another main file.
  const missing = wanted.filter(({ key, included }) =>
    summaryOf(key).sent.size + summaryOf(key).left.size === 0 &&
    !(isForOthers && file.pointsTo && !included)
  );
  const cap = missing.length > 0 ? summaryOf(missing[0].key).withheld?.reason : undefined;
  const lacks = follows && missing.length > 0
    ? {
      ...shareOf(missing),
      reason: cap as "file-cap" | "size-cap" | undefined ?? "own_file" as const,
    }
    : undefined;

  const state = fileStateFrom(summaries(file.sections), {
    isSent: follows ? fills.length > 0 : imported.length > 0,
    isCapped: follows && cap !== undefined,
    isForOthers: isForOthers && wanted.length > 0 && imported.length === 0,
  });
  return { state, fills, lacks };
}

/** Why nobody sends a file, as a sentence. */
function offReason(file: RuleFile, followed: readonly Followed[], follows: boolean): string {
  if (file.isMissingFolder) return `It gives no rule file. ${MISSING_FOLDER_FIX}`;
  if (file.error) return "It cannot be read.";
  if (file.sections.length === 0) return "It holds no rule.";
  if (!followed.some(({ rule }) => rule.enabled)) {
    return file.offReason ?? "It is disabled. To undo that: bee rule enable --source FILE";
  }
  return follows ? "Its globs leave no file to send it for." : "Rule files are not followed.";
}

function shareOf(sections: readonly { text: string }[]): Share {
  const tokens = sections.reduce((sum, { text }) => sum + estimateTokens(text), 0);
  return { rules: sections.length, tokens };
}
