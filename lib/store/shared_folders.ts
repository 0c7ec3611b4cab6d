import { resolvePath } from "../base/paths.ts";
import { listFolder, stat } from "./files.ts";
import { type Shelf, SHELVES } from "./layout.ts";
import type { Workspace } from "./workspace.ts";

/** A folder of the shared layer, with all that is in it. */
export interface SharedFolder {
  path: string;
  /** Undefined for `.bee` itself. */
  shelf?: Shelf;
  entries: Deno.DirEntry[];
}

/** `.bee` and its shelves. Links and unreadable folders are left out: a catalog reports those. */
export function sharedFolders({ project }: Workspace): SharedFolder[] {
  const top = listed(resolvePath(project.root, ".bee"));
  return top.flatMap((folder) => [
    folder,
    ...SHELVES.flatMap((shelf) => listed(`${folder.path}/${shelf}`, shelf)),
  ]);
}

function listed(path: string, shelf?: Shelf): SharedFolder[] {
  try {
    return stat(path, false)?.isDirectory ? [{ path, shelf, entries: listFolder(path) }] : [];
  } catch {
    return [];
  }
}
