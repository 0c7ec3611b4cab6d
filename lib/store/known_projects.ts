import { asString, dig, isStringList } from "../base/json.ts";
import { parseLoosely } from "./document.ts";
import { listFolder, stat, tryReadText } from "./files.ts";
import { type Project, projectFolder } from "./project.ts";

/** Every project that has a folder in the bee folder, with the work trees where it was changed. */
export function knownProjects(home: string | undefined): (Project & { roots: string[] })[] {
  if (!home || !stat(`${home}/projects`)?.isDirectory) return [];
  return listFolder(`${home}/projects`).filter(({ isFile }) => !isFile).map(({ name: id }) => {
    const folder = projectFolder(home, id);
    const label = readLabel(`${folder}/project.json`);
    const listed = dig(label, "roots");
    const roots = isStringList(listed) ? listed : [];
    const name = asString(dig(label, "name")) ?? id;
    return { id, ids: [id], name, roots, root: roots.at(-1) ?? folder, kind: "known" };
  });
}

function readLabel(file: string): unknown {
  try {
    return parseLoosely(tryReadText(file) ?? "{}");
  } catch {
    return undefined;
  }
}
