// Finds the paths that rules mention and that git used to track, but that no longer exist.
import { baseName } from "../../../match/shell/arguments.ts";
import { sparseFiles } from "../../../project/git.ts";
import { deletedPaths, isShallow, pathsInCommit } from "../../../project/git_history.ts";
import { matchesIgnoreFiles } from "../../../project/ignored.ts";
import type { Workspace } from "../../../project/workspace.ts";
import { stat } from "../../../util/files.ts";
import { ancestors, pathInside, resolvePath } from "../../../util/paths.ts";

/** A path as a rule writes it. */
export interface NamedPath {
  text: string;
  /**
   * The folders that the path may be relative to, each relative to the root. The rule file's own
   * folder comes first.
   */
  folders: readonly string[];
}

/** What happened to a missing path. It is `unknown` if the clone lacks the history. */
export type MissingPathStatus = "deleted" | "deleted by branch" | "unknown";

/** A route or a slash command, such as `/docs`, and a tool's folder in any project, such as `.cursor/`. */
const NOT_A_FILE = /^\/[^.]*$|^\.\w[^/]*\/$/;
/** Matches text that is clearly a path, unlike "and/or". */
const SURELY_A_PATH = /^\.\.?\/|\/$|\.\w+$/;

/**
 * The mentioned paths that are gone. Paths that git never tracked are skipped, since they are
 * nearly always examples.
 */
export function findLostPaths<T extends NamedPath>(
  workspace: Workspace,
  tracked: readonly string[],
  named: readonly T[],
  base?: string,
): Map<T, MissingPathStatus> {
  const { root } = workspace.project;
  const sparse = new Set(sparseFiles(workspace).flatMap(ancestors));
  const exists = (path: string): boolean => sparse.has(path) || !!stat(`${root}/${path}`, false);
  const entries = new Set(tracked);
  // What lies under a tracked entry is in a submodule or behind a link, and may not be checked out.
  const isOutside = (path: string): boolean =>
    ancestors(path).slice(1).some((folder) => entries.has(folder)) ||
    matchesIgnoreFiles(root, `${path}/x`);
  const byStem = Map.groupBy(new Set(tracked.flatMap(ancestors)), (path) => stemOf(baseName(path)));
  const missing = named.flatMap((one) => {
    const tail = one.text.replace(/^\.?\/|\/$/g, "");
    const hasSlash = one.text.includes("/");
    if (hasSlash ? NOT_A_FILE.test(one.text) : !base || !tail.includes(".")) return [];
    // A single name such as `docs/` is too common to look for in the folders above.
    const paths = one.folders.slice(0, tail.includes("/") ? undefined : 1).flatMap((folder) =>
      pathInside(root, resolvePath(`${root}/${folder}`, `./${tail}`)) ?? []
    );
    // People often leave out the start of a long path, or the extension of a module.
    const meant = (byStem.get(stemOf(baseName(tail))) ?? []).filter((path) =>
      [path, path.replace(/\.\w+$/, "")].some((form) => `/${form}`.endsWith(`/${tail}`))
    );
    const isAbsent = paths.length > 0 && ![...paths, ...meant].some(exists) &&
      !paths.some(isOutside);
    return isAbsent ? [{ one, paths, hasSlash }] : [];
  });

  const pathsOf = (some: typeof missing): string[] => [
    ...new Set(some.flatMap(({ paths }) => paths)),
  ];
  const inBase = pathsInCommit(root, base ?? "HEAD", pathsOf(missing));
  const deleted = deletedPaths(root, pathsOf(missing.filter(({ hasSlash }) => hasSlash)));
  const lacksHistory = !deleted || (missing.length > 0 && isShallow(root));
  const looksLikePath = ({ text, folders }: NamedPath): boolean =>
    SURELY_A_PATH.test(text) || folders.some((folder) => exists(`${folder}/${text.split("/")[0]}`));
  const losses = new Map<T, MissingPathStatus>();
  for (const { one, paths, hasSlash } of missing) {
    const isAmong = (found?: Set<string>): boolean => paths.some((path) => found?.has(path));
    if (isAmong(inBase)) losses.set(one, base ? "deleted by branch" : "deleted");
    else if (hasSlash && isAmong(deleted)) losses.set(one, "deleted");
    else if (hasSlash && lacksHistory && looksLikePath(one)) losses.set(one, "unknown");
  }
  return losses;
}

function stemOf(name: string): string {
  return name.split(".")[0];
}
