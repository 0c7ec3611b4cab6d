// Which files an import reads.
import { placementOf, RULES_FOLDERS } from "../../model/formats.ts";
import type { Skipped } from "../../model/rule_file.ts";
import { repositoryFiles } from "../../project/git.ts";
import type { Workspace } from "../../project/workspace.ts";
import { foldersOf, listCandidates } from "../../rules/markdown/listing.ts";
import { type Entry, filesBelow } from "../../rules/markdown/walk.ts";
import { belongsToOthers, hasLocalName } from "../../rules/ownership.ts";
import { realPath, stat } from "../../util/files.ts";
import { ancestors, pathInside, resolvePath } from "../../util/paths.ts";

/**
 * The absolute paths of the files that were named, and of those found in a named folder or, with no
 * name, in the project. A file that was only found is skipped if it is unreadable, private or a dependency's.
 */
export function chooseFiles(
  git: GitListing,
  names: readonly string[],
  _layer?: string,
): { paths: string[]; passedOver: Skipped[] } {
  const { cwd, project: { root } } = git.workspace;
  const passedOver: Skipped[] = [];
  const choose = (entries: Entry[], launchFolder: string): string[] =>
    entries.flatMap((entry) => {
      const path = resolvePath(root, entry.source);
      const source = pathInside(root, path) ?? path;
      if (!entry.isFolder && !placementOf(source) && !/\.mdc?$/.test(source)) return [];
      const reason = unreadable(entry, source) ??
        whyPrivate(git, [path, entry.real]) ??
        (pathInside(root, path) &&
            belongsToOthers({ ...git.workspace, launchFolder }, ancestors(path)[1], [], false)
          ? "It is in a vendored folder. To import it, name it."
          : undefined);
      if (reason) passedOver.push({ source, line: null, reason });
      return reason ? [] : [path];
    });

  if (names.length === 0) {
    const found = foldersOf(root, git.files).flatMap((folder) =>
      listCandidates(root, folder).filter(({ source }) =>
        (placementOf(source)?.folder ?? folder) === folder
      )
    );
    return { paths: choose(found, cwd), passedOver };
  }
  const paths = names.map((name) => resolvePath(cwd, name)).flatMap((source) => {
    if (!stat(source)?.isDirectory) return [source];
    const real = realPath(source);
    const bounds = pathInside(root, real) ? root : real;
    return choose(filesBelow(bounds, { source, real, isFolder: true }), real);
  });
  return { paths, passedOver };
}

function unreadable({ real, refusal }: Entry, source: string): string | undefined {
  if (refusal) return `It ${refusal}.`;
  if (!placementOf(source) && RULES_FOLDERS.some((name) => `/${source}`.includes(`/${name}/`))) {
    return "Its agent does not load such a file as a rule. To import it, name it.";
  }
  return stat(real)?.isFile ? undefined : "It is not a plain file.";
}

/** A stored rule goes to every agent, and in the shared layer to every teammate. */
function whyPrivate(git: GitListing, paths: string[]): string | undefined {
  const why = paths.some(hasLocalName)
    ? "It is a personal file"
    : paths.some((path) => git.ignores(path)) && "git ignores it";
  return why ? `${why}, and every agent would get its rules. To import it, name it.` : undefined;
}

/** The files that git does not ignore. One git process, on first use, answers for any number. */
export class GitListing {
  #listing?: { files?: string[]; names: Set<string> };

  constructor(readonly workspace: Workspace) {}

  /** From the root; undefined without git or a repository. */
  get files(): string[] | undefined {
    return this.#list().files;
  }

  /** Whether git ignores a file that exists. */
  ignores(file: string): boolean {
    const path = pathInside(this.workspace.project.root, file)?.normalize();
    if (path === undefined || !this.files) return false;
    // A submodule or a linked folder is listed in place of the files in it.
    return !ancestors(path).some((name) => this.#list().names.has(name));
  }

  #list(): { files?: string[]; names: Set<string> } {
    if (this.#listing) return this.#listing;
    const files = repositoryFiles(this.workspace, "not ignored");
    const names = new Set(files?.map((file) => file.replace(/\/$/, "").normalize()));
    return this.#listing = { files, names };
  }
}
