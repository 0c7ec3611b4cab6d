// What `doctor` checks of the stored files: damage, items left behind, and items that come twice.
import { basename } from "@std/path/posix/basename";
import type { ConfigKey } from "../model/config.ts";
import { COLLECTIONS, identity, NOUN, type Rule } from "../model/item.ts";
import { resolvePath } from "../base/paths.ts";
import { counted, listed, shellQuote } from "../base/text.ts";
import { Catalog } from "../store/catalog.ts";
import { describeDamage } from "../store/damage.ts";
import { type Damage, readDocument } from "../store/document.ts";
import { stat } from "../store/files.ts";
import { knownProjects } from "../store/known_projects.ts";
import { type Project, projectFolder } from "../store/project.ts";
import type { Workspace } from "../store/workspace.ts";
import type { Finding } from "./finding.ts";

/** Examines the stores of a catalog that has read them all. */
export function examineStores(catalog: Catalog): Finding[] {
  return [
    ...[...catalog.damage, ...damagedLabels(catalog.workspace)].map(describeDamage),
    ...leftBehind(catalog),
    ...hiddenCopies(catalog),
    ...twins(catalog),
    ...stillLoaded(catalog),
  ];
}

/** The files that hold no item or setting, and that a catalog therefore does not read. */
function damagedLabels({ home, project }: Workspace): Damage[] {
  if (!home) return [];
  return [`${home}/installs.json`, `${projectFolder(home, project.id)}/project.json`].flatMap(
    (file) => {
      try {
        readDocument(file);
        return [];
      } catch (damage) {
        return [damage as Damage];
      }
    },
  );
}

/**
 * Items stored from this work tree under a remote that it no longer has. bee knows only the work
 * trees where something was stored; in any other, it can but suspect a project of the same name.
 */
function leftBehind(catalog: Catalog): Finding[] {
  const { home, project } = catalog.workspace;
  const isEmpty = COLLECTIONS.every((name) =>
    !catalog.items(name).some((i) => i.layer === "project")
  );
  return knownProjects(home).filter(({ id }) => !project.ids.includes(id)).flatMap(
    (old): Finding[] => {
      const certain = old.roots.includes(project.root);
      if (!certain && !(isEmpty && basename(old.name) === basename(project.name))) return [];
      const missing = missingFrom(catalog, old);
      if (!missing) return [];
      const folder = projectFolder(home!, old.id);
      return [{
        code: certain ? "remote_changed" : "note",
        message: certain
          ? `This folder's remote changed, and left ${missing.what} behind with ${old.name}. ` +
            `Once they are back, or if they are not wanted, delete ${folder}.`
          : `This project has nothing of yours, but ${old.name} has ${missing.what}. Did it move?`,
        cure: missing.cure,
      }];
    },
  );
}

/** What an old project has that this one lacks, and the commands that bring it over. */
function missingFrom(catalog: Catalog, old: Project): { what: string; cure: string } | undefined {
  const oldCatalog = new Catalog({ ...catalog.workspace, project: old }, ["project"]);
  const missing = COLLECTIONS.map((name) => {
    const here = new Set(catalog.items(name).flatMap(({ id, text }) => [id, text]));
    const items = oldCatalog.items(name).filter(({ id, text }) => !here.has(id) && !here.has(text));
    return { name, count: items.length };
  }).filter(({ count }) => count > 0);
  if (missing.length === 0) return undefined;
  const folder = projectFolder(catalog.workspace.home!, old.id);
  const files = missing.map(({ name }) => shellQuote(`${folder}/${name}.json`)).join(" ");
  const settings = Object.entries(oldCatalog.settings("project"))
    .filter(([key]) => catalog.sourceOf(key as ConfigKey) !== "project")
    .map(([key, value]) => `bee config set ${key} ${value}`);
  return {
    what: missing.map(({ name, count }) => counted(count, NOUN[name])).join(" and "),
    cure: [`bee import ${files}`, ...settings].join(" && "),
  };
}

function hiddenCopies(catalog: Catalog): Finding[] {
  return COLLECTIONS.flatMap((name) => [...catalog.filesById(name)])
    .filter(([, files]) => files.length > 1)
    .map(([id, files]) => ({
      code: "note",
      message: `${id} is in ${files.join(" and ")}, and only the first counts.`,
      cure: "Take it out of the file that you do not want.",
    }));
}

/** Rules that say the same under two ids, as after two branches each imported a file. */
function twins(catalog: Catalog): Finding[] {
  const rules = catalog.items("rules").filter(({ enabled }) => enabled);
  const key = (rule: Rule): string =>
    `${identity({ ...rule, layer: "project" })} ${rule.gate} ${rule.priority}`;
  // The last is the one that most people see. A global one serves other projects too.
  const extra = [...Map.groupBy(rules, key).values()].flatMap((same) => same.slice(0, -1))
    .filter(({ layer }) => layer !== "global").map(({ id }) => id);
  if (extra.length === 0) return [];
  return [{
    code: "note",
    message: `Said by another rule too, and so sent twice: ${listed(extra, 5)}.`,
    cure: `bee rule rm ${extra.join(" ")}`,
  }];
}

function stillLoaded(catalog: Catalog): Finding[] {
  const sources = catalog.items("rules").flatMap(({ enabled, source }) => enabled && source || []);
  const present = [...new Set(sources)]
    .filter((source) => stat(resolvePath(catalog.workspace.project.root, source)));
  if (present.length === 0) return [];
  return [{
    code: "note",
    message: `An agent that loads ${listed(present, 3)} itself gets the imported rules twice.`,
    cure: "Delete the original, or undo the import: bee rule rm --source FILE",
  }];
}
