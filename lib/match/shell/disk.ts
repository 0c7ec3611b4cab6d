// Turns the words of a shell line into paths: the current folder, braces and wildcards.
import { cached } from "../../util/cached.ts";
import { ancestors, isAbsolute, MAX_PATH, resolvePath } from "../../util/paths.ts";
import { compileSegment, fold } from "../glob/segment.ts";
import { parsePattern } from "../glob/syntax.ts";
import type { Word } from "./syntax.ts";

/** The environment in which a line runs. */
export interface ShellPlace extends Folders {
  cwd: string;
  userHome?: string;
  /** The value of an agent's variable for the project's folder, such as `CLAUDE_PROJECT_DIR`. */
  projectFolder?(variable: string): string;
  /** A file's text before the line, if it is known. */
  read?(path: string): string | undefined;
}

/** A work tree that a line starts with `git init`, `git clone` or `git worktree add`. */
export interface NewWorkTree {
  /** Undefined after `cd "$DIR" && git init`. */
  root: string | undefined;
  /**
   * The clone's source: "" if there is none, and undefined if it may be the agent's own repository.
   */
  origin: string | undefined;
}

const CURRENT_FOLDER = /^(\$PWD|\$\{PWD\}|\$\(pwd\)|`pwd`)$/i;
const WORK_TREE = /^(\$?\(|`) ?git rev-parse --show-toplevel( 2> ?\/dev\/null)? ?[)`]$/;
const PROJECT_VARIABLE =
  /^\$\{?(?:env:)?((?:CLAUDE|COPILOT|CURSOR|GEMINI|QWEN)_PROJECT_DIR)(?:\}|:[-?][^}]*\})?$/;

/** Callers look at every ancestor of a path, so a deeper path counts as unknown. */
const MAX_DEPTH = 40;
/** Resolving a word costs the length of the current folder, however short the word is. */
const MAX_RESOLVED = 10_000;

/** The file system and the current folder at one point of a line. */
export class Disk {
  /** Unknown after `cd "$DIR"`. */
  cwd: string | undefined;
  /** A variable such as `GIT_DIR` tells git where to work. */
  hasGitDirVariable = false;
  /** The variables that the line has exported so far, as `NAME=value`. */
  exported: readonly string[] = [];
  /** The work trees that the line has started. Which rules apply there is unknown. */
  readonly newWorkTrees = new Map<string | undefined, NewWorkTree>();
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
    if (WORK_TREE.test(expansion)) return this.hasGitDirVariable ? undefined : this.workTree();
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

  /** Runs `action`, then restores the current folder and the variables. */
  scoped<T>(action: () => T): T {
    const { cwd, hasGitDirVariable, exported } = this;
    const result = action();
    [this.cwd, this.hasGitDirVariable, this.exported] = [cwd, hasGitDirVariable, exported];
    return result;
  }
}

/** The file system queries that the reader needs. */
export interface Folders {
  isFolder(path: string): boolean;
  namesIn(folder: string): string[];
}

/** Expands the words of one line, with a bounded number of file system calls. */
export interface Expander extends Folders {
  /** The words that `src/{a,b}.ts` stands for. */
  braces(word: Word): Word[];
  /** The files that an absolute path with wildcards stands for; the path itself if there are none. */
  wildcards(path: string): string[];
  /** The files below a folder, by their paths from it. `*` stands for the files past the limit. */
  filesIn(folder: string): string[];
}

/** How many steps of each kind a whole line may take, so that no line can stall the hook. */
const MAX_EXPANSIONS = 200;
const MAX_BRACED_WORD = 512;

/** Expands the words of one line. Past a limit, a word stays as it is, and `exceeded` names the limit. */
function expander(disk: Folders, exceeded: Set<string>): Expander {
  const counter = (limit: string): () => boolean => {
    let left = MAX_EXPANSIONS;
    return () => {
      if (left <= 0) exceeded.add(limit);
      return left-- > 0;
    };
  };
  const mayExpand = counter("brace expansions");
  const mayList = counter("folders to list");
  const mayMatch = counter("wildcards");
  const mayCopy = counter("files in a copied folder");
  const mayTest = counter("paths to look up");
  const listings = new Map<string, string[]>();
  const namesIn = (folder: string): string[] =>
    listings.has(folder) || mayList()
      ? cached(listings, folder, () => disk.namesIn(folder || "/"))
      : [];
  return {
    namesIn,
    isFolder: (path) => mayTest() && disk.isFolder(path),

    braces(word) {
      if (word.quoted || !word.text.includes("{")) return [word];
      if (word.text.length > MAX_BRACED_WORD) {
        exceeded.add("brace expansions");
        return [word];
      }
      const texts = [word.text];
      for (let at = 0; at < texts.length && mayExpand();) {
        const [, before, choices, after] = /^(.*?)\{([^{},]*,[^{}]*)\}(.*)$/s.exec(texts[at]) ?? [];
        if (!choices) at++;
        else texts.splice(at, 1, ...choices.split(",").map((choice) => before + choice + after));
      }
      return texts.map((text) => ({ ...word, text }));
    },

    wildcards(path) {
      // Each wildcard is matched against a whole listing, so it counts even if that is cached.
      if (!/[*?[]/.test(path) || !mayMatch()) return [path];
      const [root, ...segments] = path.split("/");
      let found = [root];
      segments.forEach((segment, at) => {
        // Only what exists can match, so the last name is looked for even if it is plain.
        const isLast = at === segments.length - 1;
        const test = nameTest(segment) ?? (isLast ? (name: string) => name === segment : undefined);
        found = found.flatMap((folder) =>
          (test ? namesIn(folder).filter(test) : [segment]).map((name) => `${folder}/${name}`)
        );
      });
      return found.length > 0 ? found : [path];
    },

    filesIn(folder) {
      const files: string[] = [];
      const waiting = [""];
      for (const below of waiting) {
        for (const name of namesIn(`${folder}/${below}`.slice(0, -1))) {
          if (!mayCopy()) return [...files, "*"];
          if (name === ".git") continue;
          if (disk.isFolder(`${folder}/${below}${name}`)) waiting.push(`${below}${name}/`);
          else files.push(below + name);
        }
      }
      return files.length > 0 ? files : ["*"];
    },
  };
}

function nameTest(segment: string): ((name: string) => boolean) | undefined {
  if (!/[*?[]/.test(segment)) return undefined;
  try {
    const test = compileSegment(parsePattern(segment)[0].segments[0]);
    return (name) => (name[0] !== "." || segment[0] === ".") && test(fold(name));
  } catch {
    return undefined;
  }
}
