import { basename } from "@std/path/posix/basename";
import type { Rule } from "../model/item.ts";
import { LAYER, type Layer } from "../model/layers.ts";
import type { Workspace } from "../project/workspace.ts";
import { realPath } from "../util/files.ts";
import { hash } from "../util/hash.ts";
import { pathInside, resolvePath } from "../util/paths.ts";

/**
 * How a rule names the file that it came from: from the project's root where that is unambiguous. A
 * global rule needs the whole path, and a shared one must hold no path of this machine.
 *
 * @param file An absolute path, or the name that another layer has for it.
 */
export function sourceName({ project }: Workspace, file: string, layer: Layer): string {
  if (isOutside(file)) return file;
  const real = realPath(resolvePath(project.root, file));
  if (LAYER[layer].everyProject) return real;
  const outside = LAYER[layer].committed
    ? `outside-${hash(real).slice(8)}/${basename(real)}`
    : real;
  return pathInside(project.root, real) ?? outside;
}

/** Whether a name is the shared layer's placeholder for a file outside the repository. */
export function isOutside(source: string): boolean {
  return /^outside-[0-9a-f]{8}\//.test(source);
}

/** The fields that name a rule's files, as `layer` names them. */
export function sourceFields(
  workspace: Workspace,
  { source, imported }: Pick<Rule, "source" | "imported">,
  layer: Layer,
): Pick<Rule, "source" | "imported"> {
  const name = (file: unknown): string | undefined =>
    typeof file === "string" ? sourceName(workspace, file, layer) : undefined;
  return { source: name(source), imported: imported && { ...imported, via: name(imported.via) } };
}

/** A file that an imported rule names, from the root. The global layer names it by its whole path. */
export function sourceInTree(root: string, name: string, { layer }: Rule): string | undefined {
  return LAYER[layer].everyProject ? pathInside(root, name) : name;
}
