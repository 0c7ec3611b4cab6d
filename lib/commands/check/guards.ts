// Finds where a branch changes a protected file, or a check itself.
import { dirname } from "@std/path/posix/dirname";
import { hasCheck, modeOf } from "../../model/checks.ts";
import type { RuleFolder } from "../../model/config.ts";
import { isMarkdown, placementOf } from "../../model/formats.ts";
import { type AnyRule, sameSettings } from "../../model/rule_file.ts";
import { fileAt, git, sparseFiles } from "../../project/git.ts";
import type { Workspace } from "../../project/workspace.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import { appliesTo, type ChangedFile } from "../../rules/judge.ts";
import { folderName, listRuleFolder } from "../../rules/markdown/listing.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { isRuleSource } from "../../rules/triggers.ts";
import { Catalog } from "../../store/catalog.ts";
import { stat, withTempFolder } from "../../util/files.ts";
import { resolvePath } from "../../util/paths.ts";
import { summarizeCheck } from "../../rules/describe.ts";
import type { CheckWarning } from "./result.ts";

/** An `@file` that names Markdown, for `git grep`. */
const INCLUDE = "(^|[[:space:](])@[^[:space:]]+\\.(md|markdown)";

type FileCopy = [path: string, content: Uint8Array];

/** A check at the base commit that has been removed or changed, with the warning about it. */
export interface ChangedCheck {
  rule: AnyRule;
  warning: CheckWarning;
}

/**
 * A warning for each changed file that an always-blocking rule protects. It is not a finding,
 * because a generator may have written the file.
 */
export function protectedFiles(
  rules: readonly AnyRule[],
  changed: readonly ChangedFile[],
): CheckWarning[] {
  const guards = rules.filter((rule) => modeOf(rule) === "deny" && !hasCheck(rule));
  return [...new Map(guards.map((rule) => [rule.id, rule])).values()].flatMap((rule) =>
    changed.filter((file) => appliesTo(rule, file)).map(({ relative: path }): CheckWarning => ({
      code: "protected_changed",
      id: rule.id,
      message: `The branch changes ${path}, which ${rule.id} protects: ${quotedRule(rule)}`,
      path,
    }))
  );
}

/**
 * The shared checks that existed at `commit`, and that the changed files remove, alter or disable.
 */
export function changedChecks(
  workspace: Workspace,
  commit: string,
  changed: readonly string[],
): ChangedCheck[] {
  if (!changed.some((path) => isMarkdown(path) || isRuleSource(path, []))) return [];
  const [before, team] = [checksAt(workspace, commit, changed), teamRules(workspace)];
  // A branch that sets `ruleFiles` to `off` switches their checks off in the hook.
  const checks = (before.runsChecks ? team : team.following).checks();
  const now = new Map(checks.map((rule) => [rule.id, rule]));
  return before.checks.flatMap((rule): ChangedCheck[] => {
    const current = now.get(rule.id);
    if (current && sameSettings(current, rule)) return [];
    const what = current ? "changes" : "removes, rewrites or switches off";
    const place = rule.layer === "file" ? { source: rule.source } : {};
    const message = `The branch ${what} the check ${rule.id} (${summarizeCheck(rule)}): ${
      quotedRule(rule)
    }`;
    return [{ rule, warning: { code: "check_changed", id: rule.id, message, ...place } }];
  });
}

/** The start of a rule's text, on one line. */
export function quotedRule({ text }: AnyRule): string {
  const [opening] = /^.{0,200}/su.exec(text)!;
  return opening.replace(/\s+/g, " ") + (opening === text ? "" : "…");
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
    const copy = (files: FileCopy[]): void => {
      for (const [path, bytes] of files) {
        Deno.mkdirSync(dirname(`${root}/${path}`), { recursive: true });
        Deno.writeFileSync(`${root}/${path}`, bytes);
      }
    };
    copy(filesWithChecks(workspace, commit, changed));
    const team = teamRules({
      cwd: root,
      home: undefined,
      project: { ...project, root, kind: "current" },
    });
    copy(team.catalog.ruleFolders().flatMap((one) => fetchedRuleFiles(project.root, commit, one)));
    return { checks: team.following.checks(), runsChecks: team.runsChecks };
  });
}

/**
 * The rule files in a `ruleFolders` entry that is a submodule or a package. The commit does not
 * contain them, so they are read from the work tree.
 */
function fetchedRuleFiles(root: string, commit: string, folder: RuleFolder): FileCopy[] {
  const name = folderName(root, folder.path);
  if (git(root, ["cat-file", "-t", `${commit}:${name}`]) === "tree\n") return [];
  return listRuleFolder(root, folder)
    .filter(({ source, real, refusal }) => !refusal && isMarkdown(source) && stat(real)?.isFile)
    .map(({ source, real }) => [source, Deno.readFileSync(real)]);
}

/** The files at a commit that may contain a check, include a file that does, or disable a check. */
function filesWithChecks(
  workspace: Workspace,
  commit: string,
  changed: readonly string[],
): FileCopy[] {
  const { root } = workspace.project;
  // The checks of a file that a sparse checkout leaves out would seem to be removed.
  const leftOut = new Set(sparseFiles(workspace));
  const list = (...args: string[]): string[] => git(root, args)?.split("\0").filter(Boolean) ?? [];
  const read = (path: string): Uint8Array => fileAt(root, commit, path);
  const matching = (pattern: string): string[] =>
    list("grep", "-lzIiE", pattern, commit).map((name) => name.slice(commit.length + 1))
      .filter(isMarkdown);
  // `git grep` skips what git takes for binary, such as UTF-16, so changed rule files are always read.
  const commented = [
    ...matching("<!(--|–|—)-?[^a-z]*(bee|$)"),
    ...changed.filter((path) => placementOf(path)),
  ];
  // A file that is not itself a rule file counts only if a rule file includes it or links to it.
  const hasOthers = commented.some((path) => !placementOf(path));
  const wanted = new Set([...commented, ...hasOthers ? matching(INCLUDE) : []]);
  return list("ls-tree", "-rz", commit).flatMap((entry): FileCopy[] => {
    const path = entry.slice(entry.indexOf("\t") + 1);
    if (path.split("/").includes("..") || leftOut.has(path)) return [];
    if (path.startsWith(".bee/")) {
      return /^\.bee\/(overrides\/|config\.json$)/.test(path) || changed.includes(path)
        ? [[path, read(path)]]
        : [];
    }
    const isLink = entry.startsWith("120000") && placementOf(path) !== undefined;
    const target = isLink && new TextDecoder().decode(read(path));
    const holder = target ? resolvePath(`/${dirname(path)}`, target).slice(1) : path;
    return wanted.has(holder) && !leftOut.has(holder) ? [[path, read(holder)]] : [];
  });
}
