// The temporary files that a killed command leaves under `.bee/`, where git would pick them up.
import type { Workspace } from "../project/workspace.ts";
import { listFolder, removeFile, stat } from "../util/files.ts";
import { resolvePath } from "../util/paths.ts";
import { isTemporary } from "./atomic.ts";
import { ENTRY_KINDS, type EntryKind } from "./layout.ts";
import { runChange } from "./lock.ts";
import { listNames } from "./migrate.ts";

/** Removes them for a command that holds no lock. It takes the lock only if there are any. */
export async function tidyRepository(workspace: Workspace): Promise<void> {
  if (!workspace.home || leftovers(workspace).length === 0) return;
  // A command that only reads must work where nothing can be written.
  await runChange(workspace.home, false, () => removeLeftovers(workspace)).catch(() => {});
}

/** Removes them. The caller holds the lock, so none belongs to a command that still runs. */
export function removeLeftovers(workspace: Workspace): void {
  for (const file of leftovers(workspace)) {
    try {
      removeFile(file);
    } catch {
      // It is another person's, or the checkout is read-only: no reason to refuse this change.
    }
  }
}

function leftovers(workspace: Workspace): string[] {
  return sharedFolders(workspace).flatMap(({ path, entries }) =>
    entries.filter(({ name }) => isTemporary(name)).map(({ name }) => `${path}/${name}`)
  );
}

/** A folder of the shared layer, with all that is in it. */
export interface SharedFolder {
  path: string;
  /** Undefined for `.bee` itself. */
  kind?: EntryKind;
  entries: Deno.DirEntry[];
}

/** `.bee` and its folders. Links and unreadable folders are left out: a catalog reports those. */
export function sharedFolders({ project }: Workspace): SharedFolder[] {
  const top = listed(resolvePath(project.root, ".bee"));
  return top.flatMap((folder) => [
    folder,
    ...ENTRY_KINDS.flatMap((kind) =>
      listNames(kind).flatMap((list) => listed(`${folder.path}/${list}`, kind))
    ),
  ]);
}

function listed(path: string, kind?: EntryKind): SharedFolder[] {
  try {
    return stat(path, false)?.isDirectory ? [{ path, kind, entries: listFolder(path) }] : [];
  } catch {
    return [];
  }
}
