// Loads the repository for `check`. `why --shared` uses the same view, so that it can explain a
// finding.
import type { Agent } from "../../agents/agent.ts";
import type { SettingsReader } from "../../agents/native_loading.ts";
import { bytes } from "../../agents/size_limit.ts";
import { agentNamed } from "../../agents/table.ts";
import { placementOf } from "../../model/formats.ts";
import { noGitError, repositoryFiles } from "../../project/git.ts";
import type { Workspace } from "../../project/workspace.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { Catalog } from "../../store/catalog.ts";
import { ancestors, pathInside } from "../../util/paths.ts";
import { knownAgents } from "./in_use.ts";

/** A repository's rules, the agents to forecast for, and its tracked files relative to the root. */
export interface RepositoryView {
  /** The rule set with rule files followed, unless rules were imported from them. */
  ruleSet: RuleSet;
  /** The rule set as the hook sees it, under the actual `ruleFiles` setting. */
  asConfigured: RuleSet;
  agents: Agent[];
  tracked: string[];
}

/** Stands in when no agent is known: the default agent, with the strictest agent's size limit. */
const ANY_AGENT: Agent = {
  ...agentNamed(),
  title: "the strictest agent",
  limit: () => bytes(10_000),
};

/** Reads a repository. With `shared`, it reads only what a teammate's clone would have. */
export function viewRepository(
  workspace: Workspace,
  { command, shared, agent }: { command: string; shared: boolean; agent?: Agent },
): RepositoryView {
  const tracked = repositoryFiles(workspace, "tracked");
  if (!tracked) throw noGitError(workspace, command);
  const catalog = shared
    ? new Catalog({ ...workspace, sees: teamFileTest(workspace, tracked) }, ["shared"])
    : new Catalog(workspace);
  catalog.loadAll();
  const known = agent ? [agent] : knownAgents(catalog);
  const agents = (known.length > 0 ? known : [ANY_AGENT])
    .map((agent) => shared ? withSettingsAmong(new Set(tracked), agent) : agent);
  const stored = openRuleSet(catalog);
  // Rule files are checked under any setting. Imported copies stay, since the caps apply to them.
  const ruleSet = stored.usesRuleFiles ? stored : stored.following;
  return { ruleSet, asConfigured: stored, agents, tracked };
}

/** A copy of the agent that sees only the settings files that are in `files`. */
function withSettingsAmong(files: ReadonlySet<string>, agent: Agent): Agent {
  const restrict = (settings: SettingsReader): SettingsReader => {
    const isThere = (path: string): boolean => files.has(pathInside(settings.root, path) ?? "");
    return {
      ...settings,
      text: (path) => isThere(path) ? settings.text(path) : "",
      json: (path) => isThere(path) ? settings.json(path) : {},
    };
  };
  return {
    ...agent,
    tomlSettings: (settings) => agent.tomlSettings?.(restrict(settings)) ?? [],
    nativeLoading: (settings, toml) => agent.nativeLoading(restrict(settings), toml),
  };
}

/**
 * Returns a test for whether a rule file is or will be committed. git lists a link to a folder as a
 * file.
 */
function teamFileTest(
  workspace: Workspace,
  tracked: readonly string[],
): (source: string) => boolean {
  const listed = new Set(repositoryFiles(workspace, "not ignored"));
  return (source) =>
    placementOf(source)?.format === "CLAUDE.local.md"
      ? tracked.includes(source)
      : ancestors(source).some((path) => listed.has(path));
}
