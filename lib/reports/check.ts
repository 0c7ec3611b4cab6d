import { pathInside } from "../base/paths.ts";
import { COLLECTIONS } from "../model/item.ts";
import type { Catalog } from "../store/catalog.ts";
import { mergeBase } from "../store/git_base.ts";
import type { Workspace } from "../store/workspace.ts";
import { checkContent } from "./check_content.ts";
import { checkFiles } from "./check_files.ts";
import { checkGlobs } from "./check_globs.ts";
import { checkPlan } from "./check_plan.ts";
import type { Check, CheckOptions, CheckRemark } from "./check_result.ts";
import { subjectOf } from "./check_subject.ts";

export type { Check };

/**
 * Plans session start, a prompt and a write to every tracked file, and with `base` holds the added
 * lines against the content rules. Needs git, but no log and no home.
 */
export function check(
  workspace: Workspace,
  { shared = false, maxTokens = Infinity, base }: CheckOptions = {},
): Check {
  const subject = subjectOf(workspace, shared);
  const { survey, tracked, followed } = subject;
  const content = checkContent(subject, base === undefined ? base : mergeBase(workspace, base));
  const { surfaces, withheld, sizes } = checkPlan(subject, maxTokens);
  const parts = [checkFiles(subject), content, withheld, checkGlobs(subject), ...sizes];
  const withSource = sourceFinder(survey.catalog);
  const findings = parts.flatMap(({ findings = [] }) => findings).map(withSource);
  const warnings = parts.flatMap(({ warnings = [] }) => warnings).map(withSource);
  return {
    ok: findings.length === 0,
    findings,
    warnings,
    counts: {
      rules: survey.stored().length + followed.length,
      followed: followed.length,
      notes: survey.catalog.items("notes").length,
      files: tracked.length,
      findings: findings.length,
      warnings: warnings.length,
      ...content.counts,
    },
    surfaces,
  };
}

/** Gives a remark on a shared item that item's file, unless it has a place already. */
function sourceFinder(catalog: Catalog): <T extends CheckRemark>(remark: T) => T {
  const holders = new Map(COLLECTIONS.flatMap((name) => [...catalog.holders(name)]));
  return (remark) => {
    const file = holders.get(remark.id ?? "")?.[0];
    if (file?.layer !== "shared" || remark.source || remark.line) return remark;
    return { ...remark, source: pathInside(catalog.workspace.project.root, file.path) };
  };
}
