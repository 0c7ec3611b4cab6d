import type { Agent } from "../agents/agent.ts";
import type { NativeLoading } from "../agents/native_loading.ts";
import type { LineTest } from "../match/regex/pattern.ts";
import { hasCheck, modeOf } from "../model/checks.ts";
import type { Config, RuleFolder } from "../model/config.ts";
import { byRank, newestFirst, type Note, type Rule, type Scope } from "../model/item.ts";
import type { AnyRule, RuleFile, Section } from "../model/rule_file.ts";
import { type GitRunner, repositoryFiles } from "../project/git.ts";
import type { Workspace } from "../project/workspace.ts";
import type { Catalog } from "../store/catalog.ts";
import type { IndexPart } from "../store/item_index.ts";
import { cached } from "../util/cached.ts";
import { type Loading, runSync, wait } from "../util/loading.ts";
import { FileRules, type Followed, sourcesOf } from "./followed.ts";
import { mayHaveChecks } from "./markdown/check_scan.ts";
import { foldersOf, RULE_FILE_PATTERNS } from "./markdown/listing.ts";
import { belongsToOthers } from "./ownership.ts";
import { fileHits, type ProjectActivity } from "./triggers.ts";

/**
 * How a rule set loads files and libraries that are slow to load. The hook's loader
 * (hook/respond.ts) uses caches, and imports each library only for a call that needs it. The
 * commands' loader (direct_loader.ts) answers at once.
 */
export interface Loader {
  /** Called before a part of the stored items is used. It may load that part from an index. */
  prepare(catalog: Catalog, part: IndexPart): void | Promise<void>;
  /**
   * The rule files of exactly these folders, given relative to the root. The files of `ruleFolders`
   * count as the root's.
   */
  ruleFiles(
    workspace: Workspace,
    folders: readonly string[],
    ruleFolders: readonly RuleFolder[],
  ): RuleFile[] | Promise<RuleFile[]>;
  /** Runs git. In the hook it has a time limit. */
  git: GitRunner;
  /** Which of these files, relative to the root, git ignores. */
  ignored(workspace: Workspace, files: readonly string[]): string[] | Promise<string[]>;
  /** What an agent loads by itself when it is started in a folder (relative to the root). */
  nativeLoading(agent: Agent, root: string, start: string): NativeLoading | Promise<NativeLoading>;
  /** Compiles a content pattern. Fails if the pattern is invalid. */
  compile(pattern: string): LineTest | Promise<LineTest>;
  /** The notes that are relevant to a prompt, the best first. */
  rank(notes: readonly Note[], prompt: string): Note[] | Promise<Note[]>;
}

/**
 * Limits the folder walk outside git, so that with default settings a command run in the home
 * folder does not walk all of it.
 */
const MAX_FOLDERS_WITHOUT_GIT = 1000;
const STANDING_SCOPES: readonly Scope[] = ["always", "session", "prompt"];

/**
 * Every rule and note of one project, stored or in its rule files. Each part is read on first use.
 * The hook reads the rule files of only a few folders, whereas commands read `all`.
 */
export class RuleSet {
  #config?: Config;
  #ruleFolders?: readonly RuleFolder[];
  #standing?: readonly Rule[];
  #watching?: readonly Rule[];
  #obligations?: readonly Rule[];
  #startNotes?: Note[];
  #pathNotes?: readonly Note[];
  #usesRuleFiles?: boolean;
  #folders?: string[];
  #all?: FileRules;
  #following?: RuleSet;
  #byPaths = new Map<string, Rule[]>();
  #byFiles = new Map<string, FileRules>();
  #mayHaveChecks = new Map<string, boolean>();
  #isWanted?: (file: RuleFile) => boolean;
  /**
   * Shares followed rules between copies, because a forecast combines the same files in many ways.
   */
  #shared?: Map<Section, Followed>;

  constructor(readonly catalog: Catalog, readonly loader: Loader) {}

  get config(): Config {
    return this.#config ??= this.catalog.config();
  }

  get workspace(): Workspace {
    return this.catalog.workspace;
  }

  /** Whether rule files are followed: their text is sent, and their checks run. */
  get follows(): boolean {
    return this.config.ruleFiles === "follow";
  }

  /** Whether the checks in rule files run. */
  get runsChecks(): boolean {
    return this.config.ruleFiles !== "off";
  }

  /** The entries of `ruleFolders`; none if `ruleFiles` is `off`. */
  get ruleFolders(): readonly RuleFolder[] {
    return this.#ruleFolders ??= this.runsChecks ? this.catalog.ruleFolders() : [];
  }

  /** Whether rule files affect delivery: they are followed, or a rule was imported from one. */
  get usesRuleFiles(): boolean {
    return this.#usesRuleFiles ??= this.follows ||
      this.catalog.items("rules").some(({ imported }) => imported);
  }

  /**
   * A copy with `config` overriding the settings, and `rules` and `notes` replacing the stored
   * ones.
   */
  with(changes: { config?: Partial<Config>; rules?: Rule[]; notes?: Note[] }): RuleSet {
    const copy = new RuleSet(this.catalog.with(changes), this.loader);
    if (this.usesRuleFiles || this.workspace.project.kind === "git") copy.#folders = this.#folders;
    if (!changes.rules) copy.#byPaths = this.#byPaths;
    return copy;
  }

  /** A copy with the same stored items, and only the rule files that `isWanted` accepts. */
  withFilesThat(isWanted: (file: RuleFile) => boolean): RuleSet {
    const copy = new RuleSet(this.catalog, this.loader);
    copy.#isWanted = isWanted;
    copy.#config = this.config;
    copy.#ruleFolders = this.ruleFolders;
    copy.#standing = this.standing();
    copy.#watching = this.watching();
    copy.#obligations = this.obligations();
    copy.#pathNotes = this.pathNotes();
    copy.#byPaths = this.#byPaths;
    copy.#byFiles = this.#byFiles;
    copy.#shared = this.#shared ??= new Map();
    return copy;
  }

  /** The enabled `always`, `session` and `prompt` rules, in their order under a cap. */
  standing(): readonly Rule[] {
    return this.#standing ??= this.catalog.items("rules")
      .filter(({ enabled, scope }) => enabled && STANDING_SCOPES.includes(scope)).sort(byRank);
  }

  /** The enabled rules that a file or a command can fire. */
  watching(): readonly Rule[] {
    return this.#watching ??= this.catalog.items("rules")
      .filter((rule) => rule.enabled && (rule.paths.length > 0 || hasCheck(rule)));
  }

  /** `watching()` without the path rules that cannot match. It is cached, since forecasts repeat files. */
  mayFireOn({ files, runs }: ProjectActivity): readonly Rule[] {
    if (files.length + runs.length === 0) return [];
    const key = files.map(({ relative, tool, isFolder }) =>
      `${relative}\0${tool === "list"}${isFolder}`
    ).join("\0");
    return cached(
      this.#byPaths,
      key,
      () =>
        this.watching().filter((rule) => hasCheck(rule) || fileHits(rule.paths, files).length > 0),
    );
  }

  /** The enabled obligations. */
  obligations(): readonly Rule[] {
    return this.#obligations ??= this.catalog.items("rules").filter((rule) =>
      rule.before.length > 0 && rule.enabled
    );
  }

  /** The notes that have no path, the newest first. */
  startNotes(): readonly Note[] {
    return this.#startNotes ??= newestFirst(
      this.catalog.items("notes").filter(({ paths }) => paths.length === 0),
    );
  }

  /** The notes that have a path. */
  pathNotes(): readonly Note[] {
    return this.#pathNotes ??= this.catalog.items("notes").filter(({ paths }) => paths.length > 0);
  }

  /**
   * The rules of the rule files in these folders. `tree` may be another work tree of the project.
   */
  *inFolders(folders: readonly string[], tree: Workspace = this.workspace): Loading<FileRules> {
    const found = yield* wait(this.loader.ruleFiles(tree, folders, this.ruleFolders));
    const files = this.#isWanted ? found.filter(this.#isWanted) : found;
    const key = [tree.project.root, ...files.map(({ source }) => source)].join("\0");
    const known = this.#byFiles.get(key);
    if (known) return known;
    const ignored = yield* this.#ignoredAmong(files, tree);
    const { own = [], others } = Object.groupBy(files, ({ folder, source }) =>
      folder !== "" &&
        belongsToOthers(tree, `${tree.project.root}/${folder}`, [], ignored.has(source))
        ? "others"
        : "own");
    const rules = new FileRules(this.catalog, own, { ignored, others, shared: this.#shared });
    this.#byFiles.set(key, rules);
    return rules;
  }

  /** Which of these rule files and their includes git ignores. git is asked only where it matters. */
  *#ignoredAmong(files: readonly RuleFile[], tree: Workspace): Loading<Set<string>> {
    const relevant = files.filter(({ format, folder }) =>
      format !== "ruleFolders" && (this.follows || folder !== "")
    );
    if (relevant.length === 0 || tree.project.kind !== "git") return new Set();
    return new Set(yield* wait(this.loader.ignored(tree, [...sourcesOf(relevant)])));
  }

  /**
   * Like `inFolders`, for a call that needs only the checks. Folders without checks may be skipped.
   */
  *checksIn(folders: readonly string[], tree: Workspace): Loading<FileRules> {
    if (this.usesRuleFiles) return yield* this.inFolders(folders, tree);
    const { root } = tree.project;
    const wanted = folders.filter((folder) =>
      cached(
        this.#mayHaveChecks,
        `${root}/${folder}`,
        () => mayHaveChecks(root, folder, this.ruleFolders),
      )
    );
    return wanted.length > 0
      ? yield* this.inFolders(wanted, tree)
      : new FileRules(this.catalog, []);
  }

  /** The folders of the work tree that may have rule files. It asks git, so it is not for the hook. */
  get folders(): readonly string[] {
    const { workspace } = this;
    return this.#folders ??= foldersOf(
      workspace.project.root,
      repositoryFiles(workspace, "not ignored", RULE_FILE_PATTERNS),
      this.usesRuleFiles ? Infinity : MAX_FOLDERS_WITHOUT_GIT,
    );
  }

  /**
   * Like `folders`, but for the hook, where git has a time limit. If git fails, returns only the
   * root.
   *
   * @param within Looks only below these folders, if any are given.
   */
  *findFolders(within: readonly string[] = []): Loading<string[]> {
    const { root } = this.workspace.project;
    const args = [
      ...["--literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--exclude-standard"],
      ...RULE_FILE_PATTERNS.map((glob) => `--exclude=!${glob}`),
    ];
    try {
      const { stdout } = yield* wait(this.loader.git(root, [...args, "--", ...within]));
      return foldersOf(root, stdout.split("\0"));
    } catch {
      return [""];
    }
  }

  /** The rules of every rule file in the work tree, as far as the setting `ruleFiles` uses them. */
  get all(): FileRules {
    return this.#all ??= runSync(
      this.usesRuleFiles
        ? this.inFolders(this.folders)
        : this.checksIn(this.runsChecks ? this.folders : [], this.workspace),
    );
  }

  /** This rule set as it would be with `ruleFiles` set to `follow`. */
  get following(): RuleSet {
    return this.#following ??= this.follows ? this : this.with({ config: { ruleFiles: "follow" } });
  }

  /** The stored rules, except the imported ones that a followed file replaces. */
  stored(): Rule[] {
    return this.catalog.items("rules").filter(({ id }) => !this.all.replaced.has(id));
  }

  /** The files that are followed. */
  followedFiles(): readonly RuleFile[] {
    return this.follows ? this.all.files : [];
  }

  /**
   * The files whose text or checks the hook uses. Unreadable files are included, since they may
   * have checks.
   */
  filesInUse(): readonly RuleFile[] {
    if (this.follows || !this.runsChecks) return this.followedFiles();
    return this.all.files.filter(({ checks, badChecks, error }) =>
      error || checks.length + badChecks.length > 0
    );
  }

  /** The enabled rules, stored or followed, that have a check or always block a write. */
  checks(): AnyRule[] {
    return this.rules().filter((rule) =>
      rule.enabled && (rule.scope === "match" || modeOf(rule) === "deny" || hasCheck(rule))
    );
  }

  /**
   * All checks, split into those that run and those that are disabled, individually or by
   * `ruleFiles off`.
   */
  allChecks(): Record<"on" | "off", AnyRule[]> {
    const enabled = new Set(this.rules().filter((rule) => rule.enabled).map(({ id }) => id));
    const isOn = (rule: AnyRule): boolean =>
      enabled.has(rule.id) || (rule.layer === "file" && enabled.has(rule.formerId ?? ""));
    const checks = this.following.rules().filter(isCheck);
    return { on: checks.filter(isOn), off: checks.filter((rule) => !isOn(rule)) };
  }

  /** The rules of `stored()`, then the followed rules in the order of their files. */
  rules(): AnyRule[] {
    return [...this.stored(), ...this.all.rules()];
  }
}

/** Whether a rule checks or blocks anything, rather than only being sent. */
export function isCheck(rule: AnyRule): boolean {
  return rule.scope === "match" || modeOf(rule) !== "remind" || hasCheck(rule);
}
