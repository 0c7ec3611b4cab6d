// Warnings about stored rules and notes: damaged files, globs that match nothing, and caps.
import { withScopeFor } from "../../agents/agent.ts";
import { AGENTS } from "../../agents/table.ts";
import { findFixes, SWITCH_TO_ADAPTIVE } from "../../forecast/fixes.ts";
import {
  describeShortfall,
  Forecast,
  isTooLong,
  type Shortfall,
  shortfalls,
  withheldRules,
} from "../../forecast/forecast.ts";
import { sampleFiles } from "../../forecast/sample_files.ts";
import { globPath, matchPatterns } from "../../match/glob/match.ts";
import { globsWithoutMatch } from "../../match/glob/match_many.ts";
import { hasCheck, modeOf } from "../../model/checks.ts";
import { inScope, type Item, type Rule } from "../../model/item.ts";
import type { BadCheck } from "../../model/rule_file.ts";
import { repositoryFiles } from "../../project/git.ts";
import type { Workspace } from "../../project/workspace.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import { mixedTriggersWarning } from "../../rules/pattern_mistakes.ts";
import type { Catalog } from "../../store/catalog.ts";
import { describeReadError } from "../../store/read_error.ts";
import { counted, listed } from "../../util/text.ts";
import { agentsInUse } from "./in_use.ts";
import { obligationWarnings } from "./obligation_gaps.ts";

/** A warning for each damaged file that a catalog has read, with its fix. */
export function readErrorWarnings(catalog: Catalog): string[] {
  return catalog.readErrors.map(describeReadError).map(({ message, cure }) => `${message} ${cure}`);
}

/** Each glob of these items that matches none of the files. */
export function unmatchedGlobs<T extends Pick<Item, "paths">>(
  items: readonly T[],
  files: readonly string[],
): { item: T; glob: string }[] {
  const own = items.flatMap((item) =>
    item.paths.filter((glob) => glob[0] !== "!").map((glob) => ({ item, glob }))
  );
  const unmatched = globsWithoutMatch(own.map(({ glob }) => glob), files);
  return own.filter(({ glob }) => unmatched.has(glob));
}

/** Warns of globs that match no file in the repository. */
export function globWarnings(workspace: Workspace, items: readonly Item[]): string[] {
  const needed = items.some(({ paths }) => paths.length > 0);
  const files = needed ? repositoryFiles(workspace, "not ignored") : undefined;
  return (files ? unmatchedGlobs(items, files) : []).map(({ glob }) =>
    `The glob '${glob}' matches no file in this repository yet.`
  );
}

/**
 * Whether a rule counts against a cap. An always-blocking path rule does not, since it refuses the
 * write.
 */
function countsAgainstCap(rule: Rule): boolean {
  return rule.enabled && (modeOf(rule) !== "deny" || hasCheck(rule));
}

/** Warns if a cap will withhold these rules, or others that compete with them. */
export function ruleWarnings(workspace: Workspace, rules: readonly Rule[]): string[] {
  const ruleSet = openRuleSet(workspace);
  const { catalog } = ruleSet;
  const [agents, files] = [agentsInUse(catalog), sampleFiles(ruleSet, rules)];
  const concerned = files.filter(({ path }) =>
    rules.some(({ paths }) => matchPatterns(paths, globPath(path)) !== undefined)
  );
  const forecast = new Forecast(ruleSet, agents, concerned);
  const withheld = withheldRules(forecast).filter(({ agent, surface, path }) =>
    rules.some((rule) =>
      countsAgainstCap(rule) && inScope(withScopeFor(agent, rule), surface) &&
      (path === undefined || matchPatterns(rule.paths, globPath(path)) !== undefined)
    )
  );
  const isOwn = ({ id }: Shortfall): boolean => rules.some((rule) => rule.id === id);
  const relevant = shortfalls(withheld).sort((a, b) => +isOwn(b) - +isOwn(a));
  const groups = Map.groupBy(relevant, (one) => `${one.surface} ${one.reason} ${one.agents}`);
  const caps = [...groups.values()].map((group) => {
    const ids = listed(group.map(({ id }) => id), 5);
    const where = describeShortfall(group[0], forecast);
    return `${counted(group.length, "rule")} will be withheld (${where}): ${ids}`;
  });
  if (caps.length > 0) {
    const helps = findFixes(new Forecast(ruleSet, agents, files), withheld, {
      ofSingleItems: false,
    })
      .some(({ command }) => command === SWITCH_TO_ADAPTIVE);
    caps.push(`To fix it: ${helps ? `${SWITCH_TO_ADAPTIVE}, or ` : ""}bee why ${relevant[0].id}`);
  }
  const long = rules.flatMap((rule) => {
    const agent = AGENTS.find((known) => isTooLong(rule, known));
    return agent
      ? [`${rule.id} is too long for ${agent.title}, which would never get it. Split it.`]
      : [];
  });
  return [
    ...globWarnings(workspace, rules),
    ...rules.flatMap((rule) => mixedTriggersWarning(rule) ?? []),
    ...obligationWarnings(catalog, rules, agents),
    ...long,
    ...caps,
    ...readErrorWarnings(catalog),
  ];
}

/** What to do about an entry of `ruleFolders` that gives no file. */
export const MISSING_FOLDER_FIX =
  "Fetch it, as with git submodule update --init or npm install, or correct the setting: bee config";

/** The check comments that cannot be read, each once and with its message. */
export function describeBadChecks(
  files: readonly { badChecks: readonly BadCheck[] }[],
): (BadCheck & { message: string })[] {
  const described = files.flatMap(({ badChecks }) => badChecks)
    .map((bad) => ({ ...bad, message: `${bad.source}:${bad.line}: ${bad.cause}` }));
  return [...new Map(described.map((bad) => [bad.message, bad])).values()];
}
