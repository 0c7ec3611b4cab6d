// Which paths git used to track.
import { ancestors } from "../util/paths.ts";
import { git } from "./git.ts";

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
  // A shorter history has no such ancestor, and a new branch has no commit at all.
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
