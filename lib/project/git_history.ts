// Questions about git's history: the merge base, and which paths git used to track.
import { BeeError } from "../util/errors.ts";
import { tryReadText } from "../util/files.ts";
import { ancestors } from "../util/paths.ts";
import { shellQuote } from "../util/text.ts";
import { git, gitPath } from "./git.ts";
import type { Workspace } from "./workspace.ts";

/** How to get the whole history. */
export const UNSHALLOW = "git fetch --unshallow (in GitHub Actions, check out with fetch-depth: 0)";

/** The merge base of HEAD and `ref`. If git cannot find it, the error says what to fetch. */
export function mergeBase({ project: { root } }: Workspace, ref: string): string {
  if (ref === "" || ref.startsWith("-")) {
    throw new BeeError("usage", `The base must be a branch, a tag or a commit, not '${ref}'.`);
  }
  const commit = commitOf(root, ref);
  if (!commit) {
    throw new BeeError("not_found", `git cannot find '${ref}'.\n${fetchAdvice(root, ref)}`);
  }
  // During a merge, the work tree already contains the lines of the commits being merged.
  const merging = tryReadText(gitPath(root, "MERGE_HEAD"))?.match(/^[0-9a-f]+$/gm) ?? [];
  const base = git(root, ["merge-base", commit, "HEAD", ...merging])?.trim();
  if (base) return base;
  throw new BeeError(
    "not_found",
    isShallow(root)
      ? `This clone is shallow, so git cannot find where HEAD branched from '${ref}'.\nFetch the rest: ${UNSHALLOW}`
      : `HEAD and '${ref}' have no commit in common. Give the branch that this work started from.`,
  );
}

function commitOf(root: string, ref: string): string | undefined {
  return git(root, ["rev-parse", "--verify", "--quiet", `${ref}^{commit}`])?.trim();
}

/** Whether the clone lacks older commits. */
export function isShallow(root: string): boolean {
  return git(root, ["rev-parse", "--is-shallow-repository"])?.trim() === "true";
}

/** Advice for a ref that git cannot find. */
function fetchAdvice(root: string, ref: string): string {
  const remotes = git(root, ["remote"])?.split("\n").filter(Boolean) ?? [];
  const fetched = remotes.map((remote) => `${remote}/${ref}`).find((name) => commitOf(root, name));
  if (fetched) return `Did you mean: --base ${shellQuote(fetched)}`;
  if (remotes.length === 0) return "To list the branches: git branch";
  const shallow = isShallow(root);
  if (/[~^]|^[0-9a-f]{7,}$/.test(ref)) {
    return `Check the name, or fetch it: ${shallow ? UNSHALLOW : "git fetch"}`;
  }
  const named = remotes.find((remote) => ref.startsWith(`${remote}/`));
  const remote = named ?? (remotes.includes("origin") ? "origin" : remotes[0]);
  // A single-branch clone creates a ref for another branch only with an explicit refspec.
  const refspec = named ? `${ref.slice(named.length + 1)}:refs/remotes/${ref}` : `${ref}:${ref}`;
  const words = ["git", "fetch", ...shallow ? ["--unshallow"] : [], remote, refspec];
  return `Check the name, or fetch it: ${words.map(shellQuote).join(" ")}`;
}

/** How far back the history is read. The limit keeps a repository with a million commits quick. */
const MAX_COMMITS = 5000;
/** With more paths than this, git is faster if it lists everything. */
const MAX_PATHSPECS = 50;
/** With no protocol allowed, a partial clone fetches nothing. */
const OFFLINE = { GIT_ALLOW_PROTOCOL: "", GIT_LITERAL_PATHSPECS: "1" };

/** Which of these files and folders, relative to the root, a commit contains. */
export function pathsInCommit(root: string, commit: string, paths: readonly string[]): Set<string> {
  return listedAmong(root, ["ls-tree", "-r", "--full-tree", commit], paths) ?? new Set();
}

/**
 * Which of these files and folders the current branch has deleted or moved, in whole or in part.
 * Undefined if git cannot tell, as in a clone without trees.
 */
export function deletedPaths(root: string, paths: readonly string[]): Set<string> | undefined {
  // Without rename detection, git reads no file's content.
  const log = "log --first-parent -m --no-renames --no-follow --no-show-signature --diff-filter=D";
  // `--ignore-missing`, because a short history has no such ancestor and a new branch has no
  // commit.
  const range = ["--ignore-missing", "HEAD", `^HEAD~${MAX_COMMITS}`];
  return listedAmong(root, [...log.split(" "), "--format=", ...range], paths);
}

/** The `paths` that a git command lists, or that contain a file which it lists. */
function listedAmong(
  root: string,
  [command, ...args]: string[],
  paths: readonly string[],
): Set<string> | undefined {
  if (paths.length === 0) return new Set();
  const pathspecs = paths.length <= MAX_PATHSPECS ? paths : [];
  const listing = git(root, [command, "-z", "--name-only", ...args, "--", ...pathspecs], OFFLINE);
  if (listing === undefined) return undefined;
  const listed = new Set(listing.split("\0").flatMap(ancestors));
  return new Set(paths.filter((path) => listed.has(path)));
}
