// Which file holds what.
import type { Collection, Layer } from "../model/item.ts";
import { resolvePath } from "../base/paths.ts";
import { Damage } from "./document.ts";
import { isMissing, stat } from "./files.ts";
import { projectFolder } from "./project.ts";
import type { Workspace } from "./workspace.ts";

/** False if a layer's folder is known to be missing. */
export function mayExist({ home, project }: Workspace, layer: Layer): boolean {
  if (layer === "project") return true;
  try {
    Deno.lstatSync(layer === "global" ? `${home}/global` : resolvePath(project.root, ".bee"));
    return true;
  } catch (error) {
    return !isMissing(error);
  }
}

/** The files of a personal layer, the one for new items last. */
export function personalFiles(
  { home, project }: Workspace,
  layer: Exclude<Layer, "shared">,
  name: Collection | "config",
): string[] {
  if (!home) return [];
  if (layer === "global") return [`${home}/global/${name}.json`];
  return project.ids.map((id) => `${projectFolder(home, id)}/${name}.json`);
}

/**
 * A path under the repository's `.bee/`, and whether it is there. Throws `Damage` if it or `.bee` is
 * a symlink or of the wrong type: a clone must not lead bee outside that folder.
 */
export function sharedPath(
  { project }: Workspace,
  name: Collection | "config.json",
): { path: string; exists: boolean } {
  const folder = resolvePath(project.root, ".bee");
  const path = `${folder}/${name}`;
  for (const step of [folder, path]) {
    const info = stat(step, false);
    if (!info) return { path, exists: false };
    const wanted = step.endsWith(".json") ? "file" : "folder";
    if (!(wanted === "file" ? info.isFile : info.isDirectory)) throw notPlain(step, wanted);
  }
  return { path, exists: true };
}

/** The damage of something under `.bee/` that is not a plain file or folder. */
export function notPlain(path: string, wanted: "file" | "folder"): Damage {
  return new Damage(path, `It must be a plain ${wanted}: bee follows no link under .bee.`, []);
}
