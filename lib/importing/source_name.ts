import { basename } from "@std/path/posix/basename";
import type { Layer } from "../core/item.ts";
import { pathInside } from "../core/paths.ts";
import { realPath } from "../store/files.ts";
import type { Workspace } from "../store/workspace.ts";

/**
 * How a rule names the file that it came from: from the project's root where that is unambiguous. A
 * global rule needs the whole path, and a shared one must hold no path of this machine.
 */
export function sourceName({ project }: Workspace, file: string, layer: Layer): string {
  const real = realPath(file);
  if (layer === "global") return real;
  return pathInside(project.root, real) ?? (layer === "shared" ? basename(real) : real);
}
