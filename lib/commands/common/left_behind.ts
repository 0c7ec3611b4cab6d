import { basename } from "@std/path/posix/basename";
import type { ConfigKey } from "../../model/config.ts";
import type { Finding } from "../../model/finding.ts";
import { COLLECTIONS, NOUN } from "../../model/item.ts";
import { type Project, projectFolder } from "../../project/project.ts";
import { Catalog } from "../../store/catalog.ts";
import { knownProjects } from "../../store/known_projects.ts";
import { personalFiles } from "../../store/layout.ts";
import { counted, shellQuote } from "../../util/text.ts";

/**
 * Finds items that were stored before this work tree's remote changed. That is certain only if
 * something was stored from this very work tree. Otherwise a project of the same name produces only
 * a note.
 */
export function findItemsUnderOldRemote(catalog: Catalog): Finding[] {
  const { home, project } = catalog.workspace;
  const isEmpty = COLLECTIONS.every((name) =>
    !catalog.items(name).some((i) => i.layer === "project")
  );
  return knownProjects(home).filter(({ id }) => !project.ids.includes(id)).flatMap(
    (old): Finding[] => {
      const certain = old.roots.includes(project.root);
      if (!certain && !(isEmpty && basename(old.name) === basename(project.name))) return [];
      const missing = findMissing(catalog, old);
      if (!missing) return [];
      const folder = projectFolder(home!, old.id);
      return [{
        code: certain ? "remote_changed" : "note",
        message: certain
          ? `This repository's remote changed, but bee still has ${missing.what} stored under ${old.name}. ` +
            `Delete ${folder} once you have imported them, or if you do not need them.`
          : `You have stored nothing in this project, but ${old.name} has ${missing.what}. Did it move?`,
        cure: missing.cure,
      }];
    },
  );
}

/**
 * The items that an old project has and the current one lacks, and the commands that import them.
 */
function findMissing(catalog: Catalog, old: Project): { what: string; cure: string } | undefined {
  const oldCatalog = new Catalog({ ...catalog.workspace, project: old }, ["project"]);
  const missing = COLLECTIONS.map((name) => {
    const here = new Set(catalog.items(name).flatMap(({ id, text }) => [id, text]));
    const items = oldCatalog.items(name).filter(({ id, text }) => !here.has(id) && !here.has(text));
    const holders = oldCatalog.filesById(name);
    return { name, count: items.length, files: items.map(({ id }) => holders.get(id)![0]) };
  }).filter(({ count }) => count > 0);
  if (missing.length === 0) return undefined;
  const files = new Set(missing.flatMap(({ files }) => files));
  if (oldCatalog.overrides().length > 0) {
    files.add(personalFiles(oldCatalog.workspace, "project", "overrides")[0]);
  }
  const settings = Object.entries(oldCatalog.settings("project"))
    .filter(([key]) => catalog.sourceOf(key as ConfigKey) !== "project")
    .map(([key, value]) => `bee config set ${key} ${shellQuote(String(value))}`);
  return {
    what: missing.map(({ name, count }) => counted(count, NOUN[name])).join(" and "),
    cure: [`bee import ${[...files].map(shellQuote).join(" ")}`, ...settings].join(" && "),
  };
}
