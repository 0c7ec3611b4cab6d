import { nearest } from "../base/nearest.ts";
import type { Layer } from "../model/item.ts";
import { listFolder, realPath } from "../store/files.ts";
import { personalFolders, SHELVES } from "../store/layout.ts";
import { isEntryName } from "../store/read_layer.ts";
import { sharedFolders } from "../store/shared_folders.ts";
import type { Workspace } from "../store/workspace.ts";

const STEMS = [...SHELVES, "config"];
/** Hidden files, a folder's README, and the copies that a rewrite keeps. */
const NOT_MEANT = /^\.|^readme(?:\.|$)|\.bak$/i;

/** A sentence for each file or folder of a layer that seems meant for bee, but that it never opens. */
export function skippedFiles(workspace: Workspace, layer: Layer): string[] {
  return layer === "shared"
    ? skippedShared(workspace)
    : personalFolders(workspace, layer).flatMap(skippedPersonal);
}

function skippedShared(workspace: Workspace): string[] {
  const home = workspace.home && realPath(workspace.home);
  // In a repository at the user's home, `.bee` is the bee folder too.
  return sharedFolders(workspace).filter(({ path }) => path !== home).flatMap(
    ({ path, shelf, entries }) =>
      entries.filter(({ name }) => !NOT_MEANT.test(name)).flatMap(({ name }) => {
        if (shelf ? isEntryName(name) : isSharedName(name)) return [];
        const meant = shelf ?? meantStem(name) ?? "rules";
        const read = meant === "config" ? "config.json" : `${meant}/*.json, one entry a file`;
        return [`bee skips ${path}/${name}: it reads .bee/${read}.`];
      }),
  );
}

function isSharedName(name: string): boolean {
  return name === "config.json" || SHELVES.some((shelf) => shelf === name);
}

/** bee keeps other files of its own here, so only a name that is nearly right counts. */
function skippedPersonal(folder: string): string[] {
  try {
    return listFolder(folder).flatMap(({ name }) => {
      const meant = !NOT_MEANT.test(name) && meantStem(name);
      if (!meant || name === `${meant}.json`) return [];
      return [`bee skips ${folder}/${name}: it reads ${meant}.json.`];
    });
  } catch {
    // A folder that cannot be read is damage already.
    return [];
  }
}

function meantStem(name: string): string | undefined {
  return nearest(name.split(/[. ]/)[0], STEMS);
}
