import { settingsReader } from "../agents/native_loading.ts";
import { compilePattern } from "../match/regex/pattern.ts";
import { timedGit } from "../project/git_query.ts";
import { ignoredFiles, ignoreFilesText } from "../project/ignored.ts";
import type { Loader } from "../rules/loader.ts";
import { CacheFile } from "../store/cache.ts";
import { loadIndexed } from "../store/item_index.ts";
import { runAsync } from "../util/loading.ts";

const HOUR_MS = 3_600_000;

/** The hook's loader. It writes caches only with `keep`. */
export function hookLoader(keep: boolean): Loader {
  const git = timedGit();
  return {
    prepare: (catalog, part) => loadIndexed(catalog, part, keep),
    async ruleFiles(workspace, folders, ruleFolders) {
      const { ruleFilesIn } = await import("../rules/markdown/cache.ts");
      return ruleFilesIn(workspace, folders, { keep, ruleFolders });
    },
    git,
    async ignored({ home, project: { root } }, files) {
      // git's index is not watched, so an answer also expires.
      const version = `${Math.floor(Date.now() / HOUR_MS)} ${ignoreFilesText(root, files)}`;
      const cache = new CacheFile<string[]>(home, "ignored", [root, ...files].join("\0"), version);
      const known = await cache.read();
      if (known) return known;
      const found = await runAsync(ignoredFiles(git, root, files));
      if (keep) await cache.write(found);
      return found;
    },
    async nativeLoading(agent, root, start) {
      const settings = settingsReader(agent, root, start);
      const texts = agent.tomlSettings?.(settings) ?? [];
      const toml = texts.length > 0 ? texts.map((await import("../util/toml.ts")).parseToml) : [];
      return agent.nativeLoading(settings, toml);
    },
    compile: compilePattern,
    async rank(notes, prompt) {
      const { rankNotes } = await import("../notes/rank.ts");
      return rankNotes(notes, prompt);
    },
  };
}
