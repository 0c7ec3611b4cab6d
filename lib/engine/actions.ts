// Whose rules look at each touched file, and by what path.
import { basename } from "@std/path/posix/basename";
import { dirname } from "@std/path/posix/dirname";
import { globPath } from "../match/glob/match.ts";
import { LAYER, type Layer, layersBy } from "../model/layers.ts";
import type { Project } from "../project/project.ts";
import { belongsToOthers } from "../rules/ownership.ts";
import { RuleSet } from "../rules/rule_set.ts";
import type { Action } from "../rules/triggers.ts";
import { Catalog } from "../store/catalog.ts";
import { cached } from "../util/cached.ts";
import { ancestors, pathInside, resolvePath } from "../util/paths.ts";
import type { FileView } from "./file_view.ts";
import { Heads } from "./heads.ts";
import type { Activity } from "./touches.ts";

/** One action, as the items of each project see it. The agent's own project comes first. */
export type Actions = Map<RuleSet, Action>;

const PERSONAL_LAYERS = layersBy("readOrder").filter((layer) => !LAYER[layer].committed);

/** Finds the project of each folder that one call concerns, and opens its rules once. */
export class Projects {
  readonly #holders = new Map<string, Project>();
  readonly #ruleSets: Map<string, RuleSet>;

  /** @param own The rules of the agent's project. */
  constructor(readonly own: RuleSet, readonly files: FileView) {
    this.#ruleSets = new Map([[own.workspace.project.root, own]]);
  }

  /** The project that holds a real folder. */
  holderOf(folder: string): Project {
    return cached(this.#holders, folder, () => this.files.projectOf(folder, this.own.workspace));
  }

  /** The rules of the project that holds a real folder; undefined if it is in none. */
  rulesAt(folder: string): RuleSet | undefined {
    if (this.#ruleSets.has(folder)) return this.#ruleSets.get(folder);
    const project = this.holderOf(folder);
    return project.kind === "current"
      ? this.#ruleSets.get(project.root) ?? this.#inOwnFolder(folder)
      : this.#open(project.root, project);
  }

  /** The global rules alone, for a file in no project. */
  globalRules(folder: string): RuleSet {
    return this.#open("", this.holderOf(folder), ["global"]);
  }

  /** The rules of the repository that has the agent's project as a submodule, if one does. */
  superproject(): RuleSet | undefined {
    const { root, id } = this.own.workspace.project;
    const outer = this.files.isFile(`${root}/.git`) ? this.rulesAt(dirname(root)) : undefined;
    return outer?.workspace.project.id === id ? undefined : outer;
  }

  /** Outside git, the folder that the agent works in is a project with all that is below it. */
  #inOwnFolder(folder: string): RuleSet | undefined {
    return pathInside(this.own.workspace.project.root, folder) ? this.own : undefined;
  }

  #open(key: string, project: Project, layers?: Layer[]): RuleSet {
    const { own } = this;
    const workspace = { ...own.workspace, project };
    return cached(this.#ruleSets, key, () => {
      const isForeign = !layers && project.id !== own.workspace.project.id &&
        belongsToOthers(own.workspace, project.root, own.ruleFolders);
      // In a dependency's repository, only the user's own rules apply.
      const catalog = isForeign
        ? new Catalog(workspace, PERSONAL_LAYERS).with({ config: { ruleFiles: "off" } })
        : new Catalog(workspace, layers);
      return new RuleSet(catalog, own.loader);
    });
  }
}

/** The action as each project sees it. `outer` is a project around the agent's whose rules hold too. */
export function actionsOf(
  projects: Projects,
  { touches, runs, steps }: Activity,
  outer?: RuleSet,
): Actions {
  const { own, files } = projects;
  const heads = new Heads(projects, steps);
  const actions: Actions = new Map([[own, { files: [], runs: [] }]]);
  const actionOf = (viewer: RuleSet): Action =>
    cached(actions, viewer, (): Action => ({ files: [], runs: [] }));
  for (const { path, deleted, ...touch } of touches) {
    const real = deleted
      ? resolvePath(files.realPath(dirname(path)), basename(path))
      : files.realPath(path);
    const name = pathInside(own.workspace.project.root, real) ?? path;
    const views = viewsOf(projects, path, real, outer);
    if (!projects.rulesAt(dirname(real))) {
      views.push([projects.globalRules(dirname(real)), real.replace(/^\/+/, "")]);
    }
    const head = () => heads.atFile(path);
    for (const [viewer, relative] of views) {
      actionOf(viewer).files.push({ ...touch, name, relative, path: globPath(relative), head });
    }
  }
  for (const [folder, inFolder] of Map.groupBy(runs, (run) => run.folder)) {
    // A folder is seen as a file directly in it would be.
    const views = folder
      ? viewsOf(projects, `${folder}/x`, `${files.realPath(folder)}/x`, outer)
      : [];
    // A project's rules follow the agent everywhere but into another repository.
    const isElsewhere = !!folder && files.isFolder(folder) &&
      projects.holderOf(files.realPath(folder)).kind === "git" &&
      projects.holderOf(files.realPath(folder)).id !== own.workspace.project.id;
    const everywhere = (isElsewhere ? [] : [own, ...outer ? [outer] : []])
      .map((viewer) => [viewer, undefined] as const);
    for (const [viewer, path] of new Map<RuleSet, string | undefined>([...everywhere, ...views])) {
      for (const run of inFolder) {
        actionOf(viewer).runs.push({
          ...run,
          folder: path?.replace(/\/?x$/, ""),
          hasUnknownFolder: !folder,
          head: () => heads.atRun(run),
        });
      }
    }
  }
  return actions;
}

/**
 * Who looks at a path, each with the path from its own root: the agent's project if the path lies
 * under its root, and the repository that holds it.
 */
function viewsOf(
  projects: Projects,
  path: string,
  real: string,
  outer?: RuleSet,
): [viewer: RuleSet, relative: string][] {
  const { own, files } = projects;
  const { project } = own.workspace;
  const holder = projects.holderOf(dirname(real));
  const inProject = pathInside(project.root, real);
  const views: [RuleSet, string][] = [];
  const add = (viewer: RuleSet, relative: string | undefined): void => {
    if (relative !== undefined) views.push([viewer, relative]);
  };
  // In another worktree of the same project, the path counts from that worktree's root alone.
  if (holder.id !== project.id) add(own, inProject ?? asWritten(project, path, files));
  else if (holder.root !== project.root) {
    if (inProject) add(own, pathInside(holder.root, real));
  } else if (real !== path) add(own, asWritten(project, path, files));
  if (holder.kind !== "current" || holder.root === project.root) {
    add(projects.rulesAt(dirname(real))!, pathInside(holder.root, real));
  }
  if (outer && holder.root !== outer.workspace.project.root) {
    add(outer, pathInside(outer.workspace.project.root, real));
  }
  return views;
}

/** A path from the project's root with its links left as they are, but for those that lead there. */
function asWritten({ root }: Project, path: string, files: FileView): string | undefined {
  const alias = (): string =>
    ancestors(path).findLast((folder) => files.realPath(folder) === root) ?? root;
  return pathInside(root, path) ?? pathInside(alias(), path);
}
