// Walks a folder of rule files. A repository may contain anything: loops, pipes, links to secrets.
import { isHidden, isPassedOver, type Placement } from "../../model/formats.ts";
import { namesIn, realPath, stat } from "../../util/files.ts";
import { pathInside } from "../../util/paths.ts";
import { grouped } from "../../util/text.ts";

/** A file, or else a folder that could not be listed. */
export interface Entry {
  /** The name by which it was found. */
  source: string;
  /** Its absolute path, with links resolved. */
  real: string;
  isFolder: boolean;
  /** Why it must not be read, worded to follow its name: "is a link that leads nowhere". */
  refusal?: string;
}

/** An entry whose path is that of a rule file. */
export interface ListedFile extends Entry, Placement {
  /** The folder of `ruleFolders` that holds it, or that it is. */
  within?: Pick<Entry, "source" | "real">;
}

const MAX_ENTRIES = 10_000;

/** Everything below a folder, in order, through the links that stay inside `bounds`. */
export function filesBelow(bounds: string, start: Entry): Entry[] {
  const found: Entry[] = [];
  const seen = new Set<string>();
  let left = MAX_ENTRIES;
  const visit = (entry: Entry): void => {
    if (!entry.isFolder || entry.refusal) return void found.push(entry);
    if (seen.has(entry.real)) return;
    seen.add(entry.real);
    const refuse = (refusal: string): void => void found.push({ ...entry, refusal });
    const children = namesIn(entry.real, () => refuse("is a folder that cannot be listed"));
    for (const child of children.sort((a, b) => a.name < b.name ? -1 : 1)) {
      if (left-- <= 0) return;
      if (!isPassedOver(child.name)) visit(entryOf(bounds, entry, child));
    }
  };
  visit(start);
  const refusal = `has over ${grouped(MAX_ENTRIES)} entries, so the rest were not looked at`;
  return left < 0 ? [...found, { ...start, refusal }] : found;
}

/** A child of a folder. A link must lead to something inside `bounds`. */
export function entryOf(bounds: string, parent: Entry, child: Deno.DirEntry): Entry {
  const source = parent.source ? `${parent.source}/${child.name}` : child.name;
  const path = `${parent.real}/${child.name}`;
  if (!child.isSymlink) {
    return { source, real: path, isFolder: child.isDirectory, refusal: parent.refusal };
  }
  const [real, info] = [realPath(path), stat(path)];
  const isFolder = info?.isDirectory ?? false;
  const inside = real === bounds ? "" : pathInside(bounds, real);
  let refusal: string | undefined;
  if (!info) refusal = "is a link that leads nowhere";
  else if (inside === undefined) refusal = "is a link out of the repository, so it was not read";
  // Zed's `.rules` is a common target.
  else if (isHidden(`/${inside}${isFolder ? "/" : ""}`) && inside !== ".rules") {
    refusal = "is a link to a hidden file, so it was not read";
  }
  return { source, real, isFolder, refusal };
}
