// Loads what could go out on an occasion, in the usual order, before any cap.
import { dirname } from "@std/path/posix/dirname";
import { type GlobPath, globPath, matchPatterns } from "../glob/match.ts";
import {
  byRank,
  type Collection,
  type Items,
  newestFirst,
  type Note,
  type Rule,
} from "../model/item.ts";
import { ancestors, pathInside } from "../base/paths.ts";
import { Catalog } from "../store/catalog.ts";
import { realPath } from "../store/files.ts";
import { findProject, isInWorkTree, type Project } from "../store/project.ts";

/** What could go out on one occasion. */
export interface Candidates {
  rules: Rule[];
  notes: Note[];
  /** On a write, the files that each item matched. */
  files: Map<Note, Set<string>>;
  /** Stored files that could not be read. */
  damaged: string[];
}

/** One written file, as the items of one project see it. */
export interface Target {
  /** The name to show. */
  file: string;
  path: GlobPath;
  rules: readonly Rule[];
  notes: readonly Note[];
}

/** The candidates at session start: the newest notes that have no path. */
export function sessionCandidates(catalog: Catalog): Candidates {
  return pathless(catalog, newestFirst(catalog.items("notes").filter((n) => n.paths.length === 0)));
}

/** The candidates on a prompt: the notes relevant to it. */
export async function promptCandidates(catalog: Catalog, prompt: string): Promise<Candidates> {
  const notes = catalog.items("notes");
  if (notes.length === 0 || prompt === "") return pathless(catalog, []);
  // The stemmers load only when there is something to rank.
  const { rankNotes } = await import("../search/rank.ts");
  return pathless(catalog, rankNotes(notes, prompt));
}

function pathless(catalog: Catalog, notes: Note[]): Candidates {
  const rules = catalog.items("rules").filter((rule) => rule.enabled && rule.scope !== "file");
  return { rules: rules.sort(byRank), notes, files: new Map(), damaged: damagedFiles([catalog]) };
}

/**
 * The candidates for writing some absolute paths. Each gets the items of the agent's project if it
 * lies under its root, those of the repository that holds it, and the global ones.
 */
export function writeCandidates(catalog: Catalog, files: readonly string[]): Candidates {
  const { home, project } = catalog.workspace;
  const catalogs = new Map([[project.root, catalog]]);
  const holders = new Map<string, Project>();
  const targets: Target[] = [];
  for (const written of files) {
    const real = realPath(written);
    const folder = dirname(real);
    if (!holders.has(folder)) {
      holders.set(folder, isInWorkTree(project, folder) ? project : findProject(home, folder));
    }
    const holder = holders.get(folder)!;
    const file = pathInside(project.root, real) ?? written;
    const add = (source: Catalog, path: string | undefined): void => {
      if (path !== undefined) targets.push({ file, path: globPath(path), ...pathItems(source) });
    };
    const open = (key: string, layers?: ["global"]): Catalog => {
      if (!catalogs.has(key)) {
        catalogs.set(key, new Catalog({ ...catalog.workspace, project: holder }, layers));
      }
      return catalogs.get(key)!;
    };
    // In another worktree of the same project, the path counts from that worktree's root alone.
    if (holder.id !== project.id) {
      add(catalog, pathInside(project.root, real) ?? asWritten(project, written));
    } else if (holder.root !== project.root) {
      if (pathInside(project.root, real)) add(catalog, pathInside(holder.root, real));
    } else if (real !== written) add(catalog, asWritten(project, written));
    if (holder.kind !== "current" || holder.root === project.root) {
      add(open(holder.root), pathInside(holder.root, real));
    } else if (pathInside(project.root, real) === undefined) {
      add(open("", ["global"]), real.replace(/^\/+/, ""));
    }
  }
  return { ...matchTargets(targets), damaged: damagedFiles([...catalogs.values()]) };
}

/** A path from the project's root with its links left as they are, but for those that lead there. */
function asWritten({ root }: Project, path: string): string | undefined {
  const alias = (): string =>
    ancestors(path).findLast((folder) => realPath(folder) === root) ?? root;
  return pathInside(root, path) ?? pathInside(alias(), path);
}

const withPaths = new WeakMap<Catalog, Pick<Target, Collection>>();

/** The items that can match a file. */
export function pathItems(catalog: Catalog): Pick<Target, Collection> {
  if (!withPaths.has(catalog)) {
    withPaths.set(catalog, {
      rules: catalog.items("rules").filter((rule) => rule.enabled && rule.scope === "file"),
      notes: catalog.items("notes").filter((note) => note.paths.length > 0),
    });
  }
  return withPaths.get(catalog)!;
}

/** The items that match some targets, each once: gates first, then the usual order. */
export function matchTargets(targets: readonly Target[]): Omit<Candidates, "damaged"> {
  const files = new Map<Note, Set<string>>();
  const literals = new Map<Note, number>();
  const match = <C extends Collection>(collection: C): Items[C][] => {
    const byId = new Map<string, Note>();
    for (const target of targets) {
      for (const candidate of target[collection]) {
        const narrowness = matchPatterns(candidate.paths, target.path);
        if (narrowness === undefined) continue;
        const item = byId.get(candidate.id) ?? candidate;
        byId.set(item.id, item);
        literals.set(item, Math.max(narrowness, literals.get(item) ?? 0));
        files.set(item, (files.get(item) ?? new Set<string>()).add(target.file));
      }
    }
    return [...byId.values()] as Items[C][];
  };
  const rules = match("rules").sort((a, b) => +b.gate - +a.gate || byRank(a, b, literals));
  return { rules, notes: newestFirst(match("notes")), files };
}

function damagedFiles(catalogs: Catalog[]): string[] {
  // The settings are read first, since their files may be damaged too.
  catalogs[0].config();
  return [...new Set(catalogs.flatMap(({ damage }) => damage.map(({ file }) => file)))];
}
