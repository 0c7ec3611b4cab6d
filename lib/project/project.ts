import { realPath, stat } from "../util/files.ts";
import { hash } from "../util/hash.ts";
import { ancestors, isWithin } from "../util/paths.ts";
import { findWorkTree } from "./git_folder.ts";
import { equivalentRemotes, normalizeRemote } from "./remote.ts";

/** The project that a folder belongs to. */
export interface Project {
  /** The hash of `name`, and the name of the project's folder in the bee folder. */
  id: string;
  /** The normalised remote, else a real path. Never holds credentials. */
  name: string;
  /** The real path of the work tree. */
  root: string;
  /**
   * Every id under which the project may have stored files: the ids from its path and from other
   * spellings of its remote, and last `id`.
   */
  ids: string[];
  /** `git` repository, `known` folder that has something stored, or just the `current` folder. */
  kind: "git" | "known" | "current";
}

/** The folder of a project's files. */
export function projectFolder(home: string, id: string): string {
  return `${home}/projects/${id}`;
}

/** Whether a real folder lies in a project's own work tree, and not in one nested there. */
export function isInWorkTree({ kind, root }: Project, folder: string): boolean {
  if (kind !== "git" || !isWithin(root, folder)) return false;
  return !ancestors(folder).some((path) => path.length > root.length && stat(`${path}/.git`));
}

/** The project of an absolute folder, which need not exist. */
export function findProject(home: string | undefined, folder: string): Project {
  const real = realPath(folder);
  const tree = findWorkTree(real);
  if (tree) {
    const { root, repository, remote } = tree;
    const [name, ...others] = remote
      ? equivalentRemotes(normalizeRemote(remote, repository))
      : [repository];
    const older = [repository, ...others].filter((other) => other !== name).map(hash)
      .filter((id) => home && stat(projectFolder(home, id)));
    return { id: hash(name), name, root, ids: [...older, hash(name)], kind: "git" };
  }
  // Only commands write project.json, so a hook that once ran in a folder does not make it known.
  const known = home &&
    ancestors(real).find((path) => stat(`${projectFolder(home, hash(path))}/project.json`));
  const root = known || real;
  return { id: hash(root), name: root, root, ids: [hash(root)], kind: known ? "known" : "current" };
}
