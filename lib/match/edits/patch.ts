import { type Change, MAX_PARSED, mergeChanges, splitLines } from "./change.ts";

const FILE_LINE = /^\*\*\* (Add File|Update File|Delete File|Move to): (.*)$/s;

/**
 * What an `apply_patch` text does to each file, by the path as written. A deleted file, and the
 * old name of a moved one, are `deleted` and have no text.
 */
export function patchChanges(patch: string): Change[] {
  const changes: Change[] = [];
  let change: Change | undefined;
  // Past the size limit, only the file names are read.
  const rest = patch.slice(MAX_PARSED).match(/(?<=\n)\*\*\* .*/g) ?? [];
  const end = patch.indexOf("\n", MAX_PARSED);
  for (const line of [...splitLines(end < 0 ? patch : patch.slice(0, end)), ...rest]) {
    // Only in an update does a leading space mean something: a context line.
    const header = FILE_LINE.exec(change?.lines ? line : line.trimStart());
    if (header) {
      const [action, path] = [header[1], header[2].trim()];
      const next: Change = { path };
      if (action === "Add File") next.content = "";
      else if (action === "Delete File") next.deleted = true;
      else [next.lines, next.hunks] = [{ added: [], removed: [] }, []];
      if (action === "Move to" && change) {
        next.movedFrom = change.path;
        change.deleted = true;
        delete change.lines;
        delete change.hunks;
      }
      changes.push(change = next);
      continue;
    }
    if (change?.hunks) addToHunk(change.hunks, line);
    if (line[0] === "-") change?.lines?.removed.push(line.slice(1));
    else if (line[0] === "+") {
      if (change?.content !== undefined) change.content += `${line.slice(1)}\n`;
      else change?.lines?.added.push(line.slice(1));
    }
  }
  return mergeChanges(changes.filter(({ path }) => path !== ""));
}

function addToHunk(hunks: Required<Change>["hunks"], line: string): void {
  // An empty context line may have lost its space.
  const mark = line[0] ?? " ";
  if (mark === "@" || hunks.length === 0) hunks.push({ old: "", new: "" });
  const hunk = hunks.at(-1)!;
  if (mark === " " || mark === "-") hunk.old += `${line.slice(1)}\n`;
  if (mark === " " || mark === "+") hunk.new += `${line.slice(1)}\n`;
}
