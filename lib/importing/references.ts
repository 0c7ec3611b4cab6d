// `@file` in a rule file.
import { dirname } from "@std/path/posix/dirname";
import type { Layer } from "../core/item.ts";
import { pathInside, resolvePath } from "../core/paths.ts";
import { realPath, stat } from "../store/files.ts";
import { isIgnored } from "../store/git.ts";
import type { Workspace } from "../store/workspace.ts";
import { placementOf } from "./formats.ts";
import type { Block } from "./markdown.ts";

const REFERENCE = /(?<=^|[\s(])@([^\s`()<>"',;]{1,500})/g;
/** Past this many in one file, `@name` stays text. */
const MAX_REFERENCES = 500;

/** Follows each `@file` of a block, and says whether the block holds nothing else. */
export function followAll(
  block: Block,
  followed: Set<string>,
  follow: (reference: string, line: number, alone: boolean) => void,
): boolean {
  const alone = block.prose !== "" && /^[\s-]*$/.test(block.text.replace(REFERENCE, ""));
  for (const [, written] of block.prose.matchAll(REFERENCE)) {
    if (followed.has(written) || followed.add(written).size > MAX_REFERENCES) continue;
    const before = block.text.slice(0, Math.max(0, block.text.indexOf(`@${written}`)));
    follow(written.replace(/[.:!?]+$/, ""), block.line + before.split("\n").length - 1, alone);
  }
  return alone && followed.size <= MAX_REFERENCES;
}

/** The file that a reference names: from the file that holds it, else from `bounds`, and inside those. */
export function locate(
  reference: string,
  from: string,
  bounds: string,
): { file: string } | { refusal: string } {
  const outside = { refusal: "is outside the repository, so it was not followed" };
  if (reference[0] === "~") return outside;
  const paths = [dirname(from), bounds].map((base) => realPath(resolvePath(base, reference)));
  const file = paths.find((path) => pathInside(bounds, path) && stat(path)?.isFile);
  if (!file) return pathInside(bounds, paths[0]) ? { refusal: "was not found" } : outside;
  return { file };
}

/**
 * Whether a file may hold credentials, which a rule would carry to the model and perhaps into git.
 * Markdown that git ignores is someone's own, and fine in a personal layer.
 */
export function isPrivate(workspace: Workspace, file: string, layer: Layer): boolean {
  const prose = /\.mdc?$/i.test(file) || placementOf(file).loadedBy.length > 0;
  if (prose && layer !== "shared") return false;
  return (!prose && /\/(\.git\/|\.[^/]*$)/.test(file)) || isIgnored(workspace, file);
}
