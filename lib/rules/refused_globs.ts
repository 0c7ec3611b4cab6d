import { LAYER } from "../model/layers.ts";
import type { AnyRule, RuleFile } from "../model/rule_file.ts";
import { lacksItsGlobs } from "./followed.ts";
import { applicabilityOf, formatAt, readFrontMatter } from "./markdown/front_matter.ts";
import { readSource } from "./markdown/read_source.ts";
import type { RuleSet } from "./rule_set.ts";
import { BeeError } from "../util/errors.ts";
import { realPath } from "../util/files.ts";
import { pathInside, resolvePath } from "../util/paths.ts";

/**
 * Why a disabled rule cannot be enabled, and what to do: its file meant it for some paths, but no
 * glob could be used, so it would apply to every task. Undefined for any other rule.
 */
export function refusedGlobs(ruleSet: RuleSet, rule: AnyRule): string | undefined {
  if (rule.enabled) return undefined;
  const file = ruleSet.all.find(rule.id)?.file ?? importedFile(ruleSet, rule);
  if (!file || !lacksItsGlobs(file)) return undefined;
  // A scope or paths that the user gave it stand in for the file's.
  if (
    rule.scope !== file.applicability.scope || `${rule.paths}` !== `${file.applicability.paths}`
  ) {
    return undefined;
  }
  const cure = rule.layer === "file"
    ? "Fix the glob there."
    : "Fix it there and import again, or give the rule a --path with bee rule edit.";
  return `${file.source} has no glob that bee can use. ${file.refusedGlobs.join(" ")} ${cure}`;
}

/** Reads an imported rule's file, which need not be a followed one. */
function importedFile({ catalog }: RuleSet, rule: AnyRule): RuleFile | undefined {
  const source = rule.imported && (rule.imported.via ?? rule.source);
  if (typeof source !== "string") return undefined;
  const { root } = catalog.workspace.project;
  const path = resolvePath(root, source);
  // A clone's rule must not make bee read outside the repository.
  if (rule.layer !== "file" && LAYER[rule.layer].committed && !pathInside(root, realPath(path))) {
    return undefined;
  }
  const { spec, folder } = formatAt(root, path);
  try {
    const frontMatter = readFrontMatter(readSource(path, source));
    return { source, ...applicabilityOf(source, frontMatter, spec, folder, () => {}) } as RuleFile;
  } catch (error) {
    // The file is gone or unreadable, and the stored rule is all there is.
    if (error instanceof BeeError) return undefined;
    throw error;
  }
}
