import type { Agent } from "../agents/agent.ts";
import type { NativeLoading } from "../agents/native_loading.ts";
import type { LineTest } from "../match/regex/pattern.ts";
import type { RuleFolder } from "../model/config.ts";
import type { Note } from "../model/item.ts";
import type { RuleFile } from "../model/rule_file.ts";
import type { GitRunner } from "../project/git_query.ts";
import type { Workspace } from "../project/workspace.ts";
import type { Catalog } from "../store/catalog.ts";
import type { IndexPart } from "../store/item_index.ts";

/**
 * How a rule set loads files and libraries that are slow to load. The hook's loader
 * (hook/loader.ts) uses caches, and imports each library only for a call that needs it. The
 * commands' loader (direct_loader.ts) answers at once.
 */
export interface Loader {
  /** Called before a part of the stored items is used. It may load that part from an index. */
  prepare(catalog: Catalog, part: IndexPart): void | Promise<void>;
  /** The rule files of exactly these folders, given from the root. The root has those of `ruleFolders` too. */
  ruleFiles(
    workspace: Workspace,
    folders: readonly string[],
    ruleFolders: readonly RuleFolder[],
  ): RuleFile[] | Promise<RuleFile[]>;
  /** Runs git. In the hook it has a time limit. */
  git: GitRunner;
  /** Those of some files, given from the root, that git ignores. */
  ignored(workspace: Workspace, files: readonly string[]): string[] | Promise<string[]>;
  /** What an agent loads by itself when it is started in a folder, which is given from the root. */
  nativeLoading(agent: Agent, root: string, start: string): NativeLoading | Promise<NativeLoading>;
  /** Compiles a content pattern. Fails for one that cannot be used. */
  compile(pattern: string): LineTest | Promise<LineTest>;
  /** The notes that are relevant to a prompt, the best first. */
  rank(notes: readonly Note[], prompt: string): Note[] | Promise<Note[]>;
}
