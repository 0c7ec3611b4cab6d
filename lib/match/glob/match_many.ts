// Matches many globs against all the files of a repository, without trying each on each.
import { cached } from "../../util/cached.ts";
import { type GlobPath, globPath, matchPatterns, mayMatchInside } from "./match.ts";

/** A list of globs that matches a file: the list's index, and the result of `matchPatterns`. */
export type ListMatch = [index: number, literals: number];

/** For each folder relative to the root, the indexes of the lists that could match a file in it. */
function listsByFolder(
  lists: readonly (readonly string[])[],
): (folder: string) => readonly number[] {
  const known = new Map([["", [...lists.keys()]]]);
  const listsIn = (folder: string): number[] =>
    cached(known, folder, () => {
      const path = globPath(folder);
      return listsIn(folderOf(folder)).filter((index) => mayMatchInside(lists[index], path));
    });
  return listsIn;
}

/** Yields each file that matches at least one list of globs, with the lists that match it. */
export function* matchMany(
  lists: readonly (readonly string[])[],
  files: Iterable<string>,
): Generator<[file: string, matches: ListMatch[]]> {
  const listsIn = listsByFolder(lists);
  for (const file of files) {
    const indexes = listsIn(folderOf(file));
    if (indexes.length === 0) continue;
    const path = globPath(file);
    const matches: ListMatch[] = [];
    for (const index of indexes) {
      const literals = matchPatterns(lists[index], path);
      if (literals !== undefined) matches.push([index, literals]);
    }
    if (matches.length > 0) yield [file, matches];
  }
}

/** The globs that match none of the files. */
export function globsWithoutMatch(globs: readonly string[], files: readonly string[]): Set<string> {
  const left = new Set(globs);
  const lists = [...left].map((glob) => [glob]);
  const listsIn = listsByFolder(lists);
  for (const [folder, inFolder] of Map.groupBy(files, folderOf)) {
    let paths: GlobPath[] | undefined;
    for (const list of listsIn(folder).map((index) => lists[index])) {
      if (!left.has(list[0])) continue;
      paths ??= inFolder.map(globPath);
      if (paths.some((path) => matchPatterns(list, path) !== undefined)) left.delete(list[0]);
    }
  }
  return left;
}

function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}
