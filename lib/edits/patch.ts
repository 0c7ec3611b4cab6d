const FILE_LINE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*)$/gm;

/** The files that an `apply_patch` text adds, changes, deletes or renames, as it spells them. */
export function patchFiles(patch: string): string[] {
  return Array.from(patch.matchAll(FILE_LINE), ([, path]) => path.trim()).filter(Boolean);
}
