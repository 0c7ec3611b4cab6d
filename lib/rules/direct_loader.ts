// Opens a rule set for a command: every library is loaded up front, and no disk cache is used.
import type { Agent } from "../agents/agent.ts";
import { type NativeLoading, settingsReader } from "../agents/native_loading.ts";
import { compilePatternSync } from "../match/regex/engine.ts";
import type { LineTest } from "../match/regex/pattern.ts";
import type { RuleFile } from "../model/rule_file.ts";
import { rankNotes } from "../notes/rank.ts";
import { runGit } from "../project/git.ts";
import { ignoredFiles } from "../project/ignored.ts";
import type { Workspace } from "../project/workspace.ts";
import { Catalog } from "../store/catalog.ts";
import { cached } from "../util/cached.ts";
import { runSync } from "../util/loading.ts";
import { parseToml } from "../util/toml.ts";
import { type Loader, RuleSet } from "./rule_set.ts";
import { readRuleFilesIn } from "./markdown/read_rule_files.ts";

/** Opens the rule set of a workspace, or of a catalog that is already open. */
export function openRuleSet(source: Workspace | Catalog): RuleSet {
  return new RuleSet(source instanceof Catalog ? source : new Catalog(source), directLoader());
}

/**
 * A synchronous loader. It caches every result in memory, because a forecast repeats its lookups.
 */
function directLoader(): Loader {
  const files = new Map<string, RuleFile[]>();
  const loading = new Map<Agent, Map<string, NativeLoading>>();
  const tests = new Map<string, LineTest>();
  const ignored = new Map<string, boolean>();
  return {
    prepare: () => {},
    ruleFiles(workspace, folders, ruleFolders) {
      const { project: { root }, onProgress } = workspace;
      const key = ruleFolders.map(({ path }) => `\0${path}`).join("");
      const before = files.size;
      const found = folders.flatMap((folder, at) =>
        cached(files, `${root}/${folder}${key}`, () => {
          onProgress?.(`Reading rule files: folder ${at + 1} of ${folders.length}`);
          return readRuleFilesIn(workspace, [folder], ruleFolders);
        })
      );
      // Clear the progress line, because the command may prompt the user next.
      if (files.size > before) onProgress?.("");
      return found;
    },
    git: runGit,
    ignored({ project: { root } }, paths) {
      const unknown = paths.filter((path) => !ignored.has(`${root}/${path}`));
      const found = new Set(runSync(ignoredFiles(runGit, root, unknown)));
      for (const path of unknown) ignored.set(`${root}/${path}`, found.has(path));
      return paths.filter((path) => ignored.get(`${root}/${path}`));
    },
    nativeLoading: (agent, root, start) =>
      cached(
        cached(loading, agent, () => new Map()),
        `${root}/${start}`,
        () => {
          const settings = settingsReader(agent, root, start);
          return agent.nativeLoading(settings, agent.tomlSettings?.(settings).map(parseToml) ?? []);
        },
      ),
    compile: (pattern) => cached(tests, pattern, () => compilePatternSync(pattern)),
    rank: rankNotes,
  };
}
