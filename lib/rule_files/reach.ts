import { messageOf } from "../base/errors.ts";
import { validatePattern } from "../glob/match.ts";
import type { Rule } from "../model/item.ts";
import type { Placement } from "./formats.ts";
import { type FrontMatter, globsOf, keyword, scalar } from "./front_matter.ts";

/** When the rules of a file apply. */
export type Reach = Pick<Rule, "scope" | "paths" | "enabled">;

const EVERYTHING = /^(\.?\/)?(\*\*(\/\*\*?)?)$|^\*$/;

/** When the file's own agent would load it, as a scope and paths. */
export function reachOf(
  frontMatter: FrontMatter,
  { folder, forFolder }: Placement,
  skip: (line: number, reason: string) => void,
): Reach {
  const mode = keyword(frontMatter, "trigger") || keyword(frontMatter, "inclusion");
  const alwaysApply = keyword(frontMatter, "alwaysapply");
  const everywhere = (enabled: boolean): Reach =>
    folder && forFolder
      ? { scope: "file", paths: [inPackage(folder, "/**")], enabled }
      : { scope: "session", paths: [], enabled };
  if (/^(true|yes|on)$/.test(alwaysApply) || /^always(_on)?$/.test(mode)) return everywhere(true);

  const manual = /^(manual|model_decision|auto)$/.test(mode);
  const written = globsOf(frontMatter);
  const globs = written.flatMap(({ glob, line }) => {
    try {
      validatePattern(glob);
      return [glob];
    } catch (error) {
      skip(line, messageOf(error));
      return [];
    }
  });
  if (globs.every((glob) => glob[0] === "!")) {
    // CLAUDE.md and its kin are loaded whatever they say of themselves.
    const described = !forFolder && scalar(frontMatter, "description");
    const onRequest = mode || frontMatter.fields.has("alwaysapply") || written.length > 0 ||
      described;
    return everywhere(!onRequest);
  }
  const exceptions = globs.some((glob) => glob[0] === "!");
  if (!folder && !exceptions && globs.some((glob) => EVERYTHING.test(glob))) {
    return everywhere(!manual);
  }
  return { scope: "file", paths: globs.map((glob) => inPackage(folder, glob)), enabled: !manual };
}

/** A glob that counts from a package's folder, as one that counts from the root. */
function inPackage(folder: string, glob: string): string {
  if (!folder) return glob;
  if (glob[0] === "!") return `!${inPackage(folder, glob.slice(1))}`;
  const prefix = folder.replace(/[\\[\]{}*?,]|^!/g, "\\$&");
  const floats = !/\/./.test(glob) && glob !== "**";
  return `${prefix}/${floats ? "**/" : ""}${glob.replace(/^\.?\//, "")}`;
}
