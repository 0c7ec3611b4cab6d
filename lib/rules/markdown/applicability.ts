// Works out when a rule file applies, from its place and its front matter.
import { basename } from "@std/path/posix/basename";
import { dirname } from "@std/path/posix/dirname";
import { escapeGlob, validatePattern } from "../../match/glob/match.ts";
import { MAX_GLOBS } from "../../model/checks.ts";
import { anyFormat, FORMAT_SPECS, type FrontMatterSpec, placementOf } from "../../model/formats.ts";
import type { RuleFile } from "../../model/rule_file.ts";
import { LineError, messageOf } from "../../util/errors.ts";
import { realPath } from "../../util/files.ts";
import { pathInside, resolvePath } from "../../util/paths.ts";
import { type FrontMatter, globsOf, keyword, scalar } from "./front_matter.ts";

/** Records that something on a line is left out, and why. */
export type Skip = (line: number, reason: string) => void;

/** Room for `MAX_GLOBS` long globs, with comments. */
const MAX_GLOB_TEXT = 20_000;
const DESCRIPTION_ONLY =
  "It has a description but no globs, so its editor loads it only on request.";

/** When the file's own agent would load it, as a scope and paths. `folder` is its package. */
export function applicabilityOf(
  name: string,
  frontMatter: FrontMatter,
  spec: FrontMatterSpec,
  folder: string,
  skip: Skip,
): Pick<RuleFile, "globs" | "applicability" | "refusedGlobs" | "offReason" | "forReview"> {
  const { globKeys = [], modeKeys = [], excludeKey = "" } = spec;
  skipUnusedKeys(frontMatter, spec, skip);
  for (const key of globKeys) {
    const { line = 0, values = [] } = frontMatter.fields.get(key) ?? {};
    if (values.join().length <= MAX_GLOB_TEXT) continue;
    throw new LineError("limit", name, line, "has too long a list of globs. Use wider ones.");
  }
  const written = globsOf(frontMatter, globKeys);
  const refusedGlobs: string[] = [];
  const quoteLine = (key: string, more = ""): string => {
    const { written, line } = frontMatter.fields.get(key)!;
    return `Line ${line} says ${written}: ${scalar(frontMatter, key).slice(0, 40)}${more}.`;
  };
  const excluded = /(coding|cloud)-agent/i.test(scalar(frontMatter, excludeKey))
    ? quoteLine(excludeKey, ", so it is for code review only")
    : undefined;
  const result = (paths: string[], offReason = excluded): ReturnType<typeof applicabilityOf> => ({
    globs: written.map(({ glob }) => glob),
    applicability: { scope: paths.length > 0 ? "file" : "session", paths, enabled: !offReason },
    refusedGlobs,
    ...offReason && { offReason },
    ...excluded && { forReview: true },
  });
  const everywhere = folder ? [inPackage(folder, "/**")] : [];
  const keys = modeKeys.filter((key) => frontMatter.fields.has(key));
  const modes = keys.map((key) => keyword(frontMatter, key));
  const always = modes.some((mode) => /^(true|yes|on|always(_on)?)$/.test(mode));
  if (always && (spec.alwaysWins || written.length === 0)) return result(everywhere);

  if (written.length > MAX_GLOBS) {
    throw new LineError(
      "limit",
      name,
      written[0].line,
      `has over ${MAX_GLOBS} globs. Use wider ones.`,
    );
  }
  const globs = written.flatMap(({ glob, line }) => {
    const rooted = spec.fromRoot && glob.replace(/^!?(\.?\/)?/, "").startsWith(`${folder}/`);
    const path = rooted ? glob : inPackage(folder, glob);
    try {
      new Set([glob, path]).forEach((pattern) => validatePattern(pattern));
      return [path];
    } catch (error) {
      refusedGlobs.push(messageOf(error));
      skip(line, messageOf(error));
      return [];
    }
  });
  if (globs.every((glob) => glob[0] === "!")) {
    if (written.length > 0) return result(everywhere, "It has no glob that can match a file.");
    const mode = keys.find((key, at) => key === "alwaysapply" || modes[at]);
    if (mode) return result(everywhere, quoteLine(mode, ", and it has no globs"));
    const isDescribed = spec.describedIsManual && scalar(frontMatter, "description");
    return result(everywhere, isDescribed ? DESCRIPTION_ONLY : undefined);
  }
  const manual = keys.find((_, at) => /^(manual|model_decision|auto)$/.test(modes[at]));
  const all = !folder && globs.every((glob) => glob[0] !== "!") &&
    globs.some((glob) => spec.everything?.test(glob));
  return result(all ? [] : globs, manual && quoteLine(manual));
}

function skipUnusedKeys({ fields }: FrontMatter, spec: FrontMatterSpec, skip: Skip): void {
  const { globKeys = [], modeKeys = [], excludeKey, tool } = spec;
  for (const [key, { written, line }] of fields) {
    if (["description", excludeKey, ...globKeys, ...modeKeys].includes(key)) continue;
    const why = tool ? `does not tell ${tool} when to load this file` : "is of no use to bee";
    skip(line, `The front matter key "${written}" ${why}.`);
  }
}

/** Converts a glob that is relative to a package's folder into one relative to the root. */
export function inPackage(folder: string, glob: string): string {
  if (!folder) return glob;
  if (glob[0] === "!") return `!${inPackage(folder, glob.slice(1))}`;
  const prefix = escapeGlob(folder);
  const floats = !/\/./.test(glob) && glob !== "**";
  return `${prefix}/${floats ? "**/" : ""}${glob.replace(/^\.?\//, "")}`;
}

/**
 * The format and package of any file, from its given path or else from its real folder.
 * Outside the project it has no package.
 */
export function formatAt(root: string, file: string): { spec: FrontMatterSpec; folder: string } {
  const paths = [file, resolvePath(realPath(dirname(file)), basename(file))];
  const inside = paths.flatMap((path) => pathInside(root, path) ?? []);
  const placement = (inside.length > 0 ? inside : paths).map(placementOf).find(Boolean);
  return {
    spec: placement ? FORMAT_SPECS[placement.format] : anyFormat(file.endsWith(".mdc")),
    folder: inside.length > 0 ? placement?.folder ?? "" : "",
  };
}
