// What a branch does to the guards themselves: it changes a protected file, or a check.
import { dirname } from "@std/path/posix/dirname";
import { globPath, matchPatterns } from "../../match/glob/match.ts";
import { hasCheck } from "../../model/checks.ts";
import { isMarkdown, placementOf } from "../../model/formats.ts";
import { type AnyRule, sameSettings } from "../../model/rule_file.ts";
import { git, sparseFiles } from "../../project/git.ts";
import type { BranchChanges } from "../../project/git_added.ts";
import type { Workspace } from "../../project/workspace.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { holdsRules } from "../../rules/triggers.ts";
import { Catalog } from "../../store/catalog.ts";
import { resolvePath } from "../../util/paths.ts";
import { withTempFolder } from "../../util/temp.ts";
import { when } from "../rule/words.ts";
import type { Subject } from "./check.ts";
import { quotedRule } from "./content.ts";
import type { CheckWarning, Remarks } from "./result.ts";

/** An `@file` that names Markdown, for `git grep`. */
const INCLUDE = "(^|[[:space:](])@[^[:space:]]+\\.(md|markdown)";

/** Warnings for a reviewer. Either change may be intended, so neither fails a build. */
export function checkGuards(subject: Subject, commit: string, { files }: BranchChanges): Remarks {
  const paths = files.map(({ path }) => path);
  return {
    warnings: [
      ...protectedFiles(subject, paths),
      ...changedChecks(subject.ruleSet.workspace, commit, paths),
    ],
  };
}

function protectedFiles({ checked }: Subject, changed: readonly string[]): CheckWarning[] {
  return checked.filter((rule) => rule.deny && !hasCheck(rule)).flatMap((rule) =>
    changed.filter((path) => matchPatterns(rule.paths, globPath(path)) !== undefined).map((
      path,
    ): CheckWarning => ({
      code: "protected_changed",
      id: rule.id,
      message: `The branch changes ${path}, which ${rule.id} protects: ${quotedRule(rule)}`,
      path,
    }))
  );
}

function changedChecks(
  workspace: Workspace,
  commit: string,
  changed: readonly string[],
): CheckWarning[] {
  if (!changed.some((path) => isMarkdown(path) || holdsRules(path, []))) return [];
  const [before, team] = [checksAt(workspace, commit, changed), teamRules(workspace)];
  // A branch that sets `ruleFiles` to `off` switches their checks off in the hook.
  const checks = (before.runsChecks ? team : team.following).checks();
  const now = new Map(checks.map((rule) => [rule.id, rule]));
  return before.checks.flatMap((rule): CheckWarning[] => {
    const current = now.get(rule.id);
    if (current && sameSettings(current, rule)) return [];
    const what = current ? "changes" : "removes, rewrites or switches off";
    const place = rule.layer === "file" ? { source: rule.source } : {};
    const message = `The branch ${what} the check ${rule.id} (${when(rule)}): ${quotedRule(rule)}`;
    return [{ code: "check_changed", id: rule.id, message, ...place }];
  });
}

function teamRules(workspace: Workspace): RuleSet {
  return openRuleSet(new Catalog(workspace, ["shared"]));
}

/** The team's checks as they were at a commit, read from a scratch copy of the files that hold them. */
function checksAt(
  workspace: Workspace,
  commit: string,
  changed: readonly string[],
): { checks: AnyRule[]; runsChecks: boolean } {
  const { project } = workspace;
  return withTempFolder((root) => {
    for (const [path, text] of filesWithChecks(workspace, commit, changed)) {
      Deno.mkdirSync(dirname(`${root}/${path}`), { recursive: true });
      Deno.writeTextFileSync(`${root}/${path}`, text);
    }
    const { runsChecks, following } = teamRules({
      cwd: root,
      home: undefined,
      project: { ...project, root, kind: "current" },
    });
    return { checks: following.checks(), runsChecks };
  });
}

/** The path and text of each file at a commit that may hold a check, lead to one, or switch one off. */
function filesWithChecks(
  workspace: Workspace,
  commit: string,
  changed: readonly string[],
): [string, string][] {
  const { root } = workspace.project;
  // The checks of a file that a sparse checkout leaves out would seem to be removed.
  const leftOut = new Set(sparseFiles(workspace));
  const list = (...args: string[]): string[] => git(root, args)?.split("\0").filter(Boolean) ?? [];
  const read = (path: string): string => git(root, ["cat-file", "blob", `${commit}:${path}`]) ?? "";
  const matching = (pattern: string): string[] =>
    list("grep", "-lzIiE", pattern, commit).map((name) => name.slice(commit.length + 1))
      .filter(isMarkdown);
  const commented = matching("<!(--|–|—)-?[^a-z]*(bee|$)");
  // A file that is no rule file itself counts only through those that pull it in, or link to it.
  const hasOthers = commented.some((path) => !placementOf(path));
  const wanted = new Set([...commented, ...hasOthers ? matching(INCLUDE) : []]);
  return list("ls-tree", "-rz", commit).flatMap((entry): [string, string][] => {
    const path = entry.slice(entry.indexOf("\t") + 1);
    if (path.split("/").includes("..") || leftOut.has(path)) return [];
    if (path.startsWith(".bee/")) {
      return /^\.bee\/(overrides\/|config\.json$)/.test(path) || changed.includes(path)
        ? [[path, read(path)]]
        : [];
    }
    const isLink = entry.startsWith("120000") && placementOf(path) !== undefined;
    const holder = isLink ? resolvePath(`/${dirname(path)}`, read(path)).slice(1) : path;
    return wanted.has(holder) && !leftOut.has(holder) ? [[path, read(holder)]] : [];
  });
}
