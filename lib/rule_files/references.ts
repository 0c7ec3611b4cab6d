// `@file` in a rule file.
import { dirname } from "@std/path/posix/dirname";
import type { Layer } from "../model/item.ts";
import { pathInside, resolvePath } from "../base/paths.ts";
import { realPath, stat } from "../store/files.ts";
import { isIgnored } from "../store/git.ts";
import type { Workspace } from "../store/workspace.ts";
import { placementOf } from "./formats.ts";
import type { Block } from "./markdown.ts";

const REFERENCE = /(?<=^|[\s(])@([^\s`()<>"',;]{1,500})/g;
/** Past this many in one file, `@name` stays text. */
const MAX_REFERENCES = 500;

/**
 * Follows each `@file` of a block, and says whether the block holds nothing else. `follow` says
 * whether a reference means a file; `followed` keeps its answers.
 */
export function followAll(
  block: Block,
  followed: Map<string, boolean>,
  follow: (reference: string, line: number, alone: boolean) => boolean,
): boolean {
  const alone = block.prose !== "" && /^[\s-]*$/.test(block.text.replace(REFERENCE, ""));
  let allFiles = true;
  for (const [, written] of block.prose.matchAll(REFERENCE)) {
    if (!followed.has(written) && followed.size < MAX_REFERENCES) {
      const before = block.text.slice(0, Math.max(0, block.text.indexOf(`@${written}`)));
      const line = block.line + before.split("\n").length - 1;
      followed.set(written, follow(written.replace(/[.:!?]+$/, ""), line, alone));
    }
    allFiles &&= followed.get(written) ?? false;
  }
  return alone && allFiles;
}

/** Whether a reference that leads nowhere was meant as a file, and not as a package or a person. */
export function looksLikeFile(reference: string): boolean {
  return /^[.~/]|\.(mdc?|mdx|markdown|txt|json|ya?ml|toml)$|\/.*\.(?!js$)\w+$/i.test(reference);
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
