import { ancestors, isAbsolute, MAX_PATH, resolvePath } from "../../util/paths.ts";
import { type Expander, expander, type Folders } from "./expand.ts";
import type { Word } from "./syntax.ts";

/** What the reader needs to know of the machine. */
export interface ShellPlace extends Folders {
  cwd: string;
  userHome?: string;
  /** The value of an agent's variable for the project's folder, such as `CLAUDE_PROJECT_DIR`. */
  projectFolder?(variable: string): string;
}

const CURRENT_FOLDER = /^(\$PWD|\$\{PWD\}|\$\(pwd\)|`pwd`)$/i;
const WORK_TREE = /^(\$?\(|`) ?git rev-parse --show-toplevel( 2> ?\/dev\/null)? ?[)`]$/;
const PROJECT_VARIABLE =
  /^\$\{?(?:env:)?((?:CLAUDE|COPILOT|CURSOR|GEMINI|QWEN)_PROJECT_DIR)(?:\}|:[-?][^}]*\})?$/;

/** Whoever uses a path looks at each folder above it, so a deeper one counts as unknown. */
const MAX_DEPTH = 40;
/** Resolving a word costs the length of the current folder, however short the word is. */
const MAX_RESOLVED = 10_000;

/** The disk as a line sees it at some point. */
export class Disk {
  /** Unknown after `cd "$DIR"`. */
  cwd: string | undefined;
  /** A variable such as `GIT_DIR` tells git where to work. */
  gitElsewhere = false;
  /** The folders in which the line has started a work tree. Which rules hold there is unknown. */
  readonly newWorkTrees = new Set<string>();
  /** The folders that the line has made so far. */
  readonly made = new Set<string | undefined>();
  readonly expander: Expander;
  private resolved = 0;

  /** @param exceeded Collects the limits that the line exceeds. */
  constructor(
    private place: ShellPlace,
    private backslashes: boolean,
    readonly exceeded: Set<string>,
  ) {
    this.cwd = place.cwd;
    this.expander = expander(place, exceeded);
  }

  /** A word as an absolute path. Undefined if it depends on a variable with an unknown value. */
  resolve(word: Word | undefined): string | undefined {
    if (!word?.text || word.text.length > MAX_PATH) return undefined;
    if (++this.resolved > MAX_RESOLVED) return this.exceed("paths");
    let text = this.backslashes ? word.text.replace(/(?!^\\\\)(?<!^\\)\\/g, "/") : word.text;
    let base = isAbsolute(text) ? "/" : this.cwd;
    if (word.base && (text[word.base] ?? "/") === "/") {
      [base, text] = [this.folderNamedBy(text.slice(0, word.base)), `.${text.slice(word.base)}`];
    } else if (word.dynamic || /\{\}|\n/.test(text)) {
      // `{}` is where xargs puts a name.
      return undefined;
    } else if (!word.quoted && /^~(\/|$)/.test(text)) {
      [base, text] = [this.place.userHome, `.${text.slice(1)}`];
    }
    if (base === undefined || base.length + text.length > MAX_PATH) return undefined;
    const path = resolvePath(base, text);
    return path.split("/").length > MAX_DEPTH + 1 ? this.exceed("folders in a path") : path;
  }

  private exceed(limit: string): undefined {
    this.exceeded.add(limit);
  }

  /** The folder that a variable or a substitution stands for, if it is a well-known one. */
  private folderNamedBy(expansion: string): string | undefined {
    if (CURRENT_FOLDER.test(expansion)) return this.cwd;
    if (/^\$(HOME|\{HOME\})$/.test(expansion)) return this.place.userHome;
    if (WORK_TREE.test(expansion)) return this.gitElsewhere ? undefined : this.workTree();
    const variable = PROJECT_VARIABLE.exec(expansion)?.[1];
    return variable && this.place.projectFolder?.(variable);
  }

  /** Like `resolve`, with wildcards expanded. */
  expand(word: Word): string[] {
    const path = this.resolve(word);
    return path === undefined ? [] : word.quoted ? [path] : this.expander.wildcards(path);
  }

  isFolder(path: string): boolean {
    return this.made.has(path) || this.expander.isFolder(path);
  }

  /** The root of the work tree that holds the current folder, else that folder. */
  workTree(): string | undefined {
    return this.cwd && (ancestors(this.cwd).find((folder) => this.isWorkTree(folder)) ?? this.cwd);
  }

  /** Whether a folder was the root of a work tree before the line. */
  isWorkTree(folder: string): boolean {
    return this.expander.namesIn(folder).includes(".git");
  }

  /** Does something, and then goes back to the current folder and variables. */
  returning<T>(action: () => T): T {
    const { cwd, gitElsewhere } = this;
    const result = action();
    [this.cwd, this.gitElsewhere] = [cwd, gitElsewhere];
    return result;
  }
}
