// What `check` looks at: everything here, or only what a teammate's clone would have.
import type { Agent } from "../agents/agent.ts";
import { bytes } from "../agents/size_limit.ts";
import { agentNamed } from "../agents/table.ts";
import { BeeError } from "../base/errors.ts";
import { ancestors, pathInside } from "../base/paths.ts";
import type { Followed, RuleFile } from "../model/rule_file.ts";
import { placementOf } from "../rule_files/formats.ts";
import { Catalog } from "../store/catalog.ts";
import { repositoryFiles } from "../store/git.ts";
import type { Workspace } from "../store/workspace.ts";
import { knownAgents } from "./in_use.ts";
import { Survey } from "./survey.ts";

/** The rules, agents and files of one check. */
export interface Subject {
  survey: Survey;
  /** From the root. */
  tracked: string[];
  /** The files that are followed. */
  ruleFiles: readonly RuleFile[];
  /** Their rules, each once. */
  followed: Followed[];
}

/** Where no agent is known: the default one, within the strictest agent's limit. */
const ANY_AGENT: Agent = {
  ...agentNamed(),
  title: "the strictest agent",
  limit: () => bytes(10_000),
};

/** Reads everything that a check needs. */
export function subjectOf(workspace: Workspace, shared: boolean): Subject {
  const tracked = repositoryFiles(workspace, "tracked");
  if (!tracked) {
    throw new BeeError(
      "no_git",
      "check needs git, and a repository that git can list the files of.",
    );
  }
  const catalog = shared
    ? new Catalog({ ...workspace, sees: teamTest(workspace, tracked) }, ["shared"])
    : new Catalog(workspace);
  catalog.loadAll();
  const known = knownAgents(catalog);
  const agents = (known.length > 0 ? known : [ANY_AGENT])
    .map((agent) => shared ? withSettingsAmong(new Set(tracked), agent) : agent);
  const survey = new Survey(catalog, agents);
  const ruleFiles = catalog.config().ruleFiles === "follow" ? survey.following.files : [];
  const followed = [...survey.followed.values()];
  return { survey, tracked, ruleFiles, followed };
}

/** The agent as it is when its only settings are among these files of the repository. */
function withSettingsAmong(files: ReadonlySet<string>, agent: Agent): Agent {
  return {
    ...agent,
    habits(settings) {
      const isThere = (path: string): boolean => files.has(pathInside(settings.root, path) ?? "");
      return agent.habits({
        ...settings,
        text: (path) => isThere(path) ? settings.text(path) : "",
        json: (path) => isThere(path) ? settings.json(path) : {},
      });
    },
  };
}

/** The test for a rule file that is committed, or will be. git lists a link to a folder as a file. */
function teamTest(workspace: Workspace, tracked: readonly string[]): (source: string) => boolean {
  const listed = new Set(repositoryFiles(workspace, "not ignored"));
  return (source) =>
    placementOf(source)?.format === "CLAUDE.local.md"
      ? tracked.includes(source)
      : ancestors(source).some((path) => listed.has(path));
}
