// The temporary files that a killed command leaves under `.bee/`, where git would pick them up.
import { isTemporary } from "./atomic.ts";
import { removeFile } from "./files.ts";
import { sharedFolders } from "./shared_folders.ts";
import { runChange } from "./lock.ts";
import type { Workspace } from "./workspace.ts";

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
