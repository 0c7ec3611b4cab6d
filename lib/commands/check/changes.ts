// Runs the checks on what a branch changes, or on what is staged.
import { globPath } from "../../match/glob/match.ts";
import { compilePatternSync } from "../../match/regex/engine.ts";
import type { LineTest } from "../../match/regex/pattern.ts";
import { checksMessage, FINISH, isObligation, modeOf, REGEX_KEYS } from "../../model/checks.ts";
import type { AnyRule } from "../../model/rule_file.ts";
import { GitError, runGit } from "../../project/git.ts";
import {
  type ComparedFile,
  compareFiles,
  firstBytes,
  isGenerated,
} from "../../project/git_diff.ts";
import { type FileChange, GitTree } from "../../project/git_tree.ts";
import { expandBuiltIns } from "../../rules/built_ins.ts";
import {
  appliesTo,
  type CompiledPatterns,
  isAllowed,
  judge,
  triggeringFiles,
  type Violation,
} from "../../rules/judge.ts";
import { describeMissing, isCommitPattern, neededCommands } from "../../rules/needs.ts";
import { isRuleSource } from "../../rules/triggers.ts";
import { BeeError } from "../../util/errors.ts";
import { type Loading, runSync } from "../../util/loading.ts";
import { encodingOf } from "../../util/text.ts";
import type { Subject } from "./check.ts";
import { judgeCommits, type JudgedRemark, rulesOnBranch, skippedRulesWarning } from "./commits.ts";
import { changedChecks, protectedFiles, quotedRule } from "./guards.ts";
import type { CheckCounts, CheckFinding, CheckWarning, Remarks } from "./result.ts";

/** What is judged: the work tree against a commit, or the index against `HEAD`. */
export type Range = { since: string } | "staged";

type Result = Remarks & { counts: Pick<CheckCounts, "contentRules" | "addedLines"> };

/**
 * Runs the checks on the changes in a range. The `deny` checks from the start of the range apply
 * too, so a change cannot remove a check that it violates.
 */
export function checkChanges(subject: Subject, range: Range): Result {
  const tree = new GitTree(subject.ruleSet.workspace.project.root, runGit, true);
  try {
    return runSync(judgeRange(subject, tree, range));
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw new BeeError("no_git", `git cannot compare the work tree:\n${error.detail}`);
  }
}

function* judgeRange(subject: Subject, tree: GitTree, range: Range): Loading<Result> {
  const { ruleSet } = subject;
  const checked = expandBuiltIns(subject.checked);
  const isStaged = range === "staged";
  const changes = isStaged ? yield* stagedChanges(tree) : yield* tree.changesSince(
    range.since,
    (path) =>
      checked.some((rule) =>
        isObligation(rule) || watchesLines(rule, path) ||
        rule.forbidsFiles && appliesTo(rule, { path: globPath(path) })
      ),
  );
  const paths = changes.map(({ path }) => path);
  const start = isStaged ? (yield* tree.status()).head : range.since;
  const former = start ? changedChecks(ruleSet.workspace, start, paths) : [];
  const { rules, warnings: ofBranch } = rulesOnBranch(
    tree.root,
    [...checked, ...expandBuiltIns(former.map(({ rule }) => rule).filter(isDenial))]
      .filter((rule) =>
        !isStaged || (isObligation(rule) ? isDueByCommit(rule) : !checksMessage(rule))
      ),
  );
  const { compiled } = compilePatterns(rules);
  const files = yield* compareFiles(tree, changes, {
    lines: (path) =>
      rules.some((rule) => watchesLines(rule, path)) &&
      !isRuleSource(path, ruleSet.following.all.files),
    moves: () => rules.some(({ needsFile }) => needsFile.length > 0),
  });
  ruleSet.workspace.onProgress?.("Checking the changes");
  let all: string[] | undefined;
  const violations = yield* judge(rules, files, {
    compiled,
    *alsoChanged() {
      return isStaged && (yield* tree.changedOnBranch()) || [];
    },
    *allFiles() {
      return all ??= yield* tree.files();
    },
  });
  const { findings = [], warnings = [] } = Object.groupBy(
    distinct([
      ...violations.map((violation) => remarkOn(violation, tree.root)),
      ...isStaged ? [] : yield* judgeCommits(tree, range.since, rules, compiled),
    ]),
    ({ fails }) => fails ? "findings" : "warnings",
  );
  return {
    findings: findings.map(({ remark }) => remark as CheckFinding),
    warnings: [
      ...warnings.map(({ remark }) => remark),
      ...files.flatMap((file) => uncheckedFileWarning(file, tree.root)),
      ...ofBranch,
      ...uncheckedRunWarnings(rules, files, compiled),
      ...protectedFiles(rules, files),
      ...former.map(({ warning }) => warning),
    ],
    counts: {
      contentRules:
        new Set(rules.filter(({ content }) => content.length > 0).map(({ id }) => id)).size,
      addedLines: files.reduce((sum, { added }) => sum + (added?.().length ?? 0), 0),
    },
  };
}

/** The staged changes, except files brought in by an unfinished merge or rebase. */
function* stagedChanges(tree: GitTree): Loading<FileChange[]> {
  const incomingFiles = yield* tree.incomingFiles();
  return yield* tree.uncommitted(
    (path) => incomingFiles.has(path) ? undefined : "index",
    () => false,
  );
}

function isDenial(rule: AnyRule): boolean {
  return modeOf(rule) === "deny";
}

/** A need that is checked only before a later command, such as `git push`, may still be met after a commit. */
function isDueByCommit(rule: AnyRule): boolean {
  return rule.before.includes(FINISH) || rule.before.some(isCommitPattern);
}

function watchesLines(rule: AnyRule, path: string): boolean {
  return rule.content.length > 0 && appliesTo(rule, { path: globPath(path) });
}

/** Compiles every regular expression, with a finding for each that cannot be used. */
export function compilePatterns(
  rules: readonly AnyRule[],
): { compiled: CompiledPatterns; findings: CheckFinding[] } {
  const compiled = new Map<string, LineTest>();
  const findings: CheckFinding[] = [];
  for (const rule of rules) {
    const { id } = rule;
    for (const pattern of REGEX_KEYS.flatMap((key) => rule[key])) {
      try {
        compiled.set(pattern, compilePatternSync(pattern));
      } catch (error) {
        if (!(error instanceof BeeError)) throw error;
        findings.push({ code: "bad_pattern", id, message: `${id}: ${error.message}` });
      }
    }
  }
  return { compiled, findings };
}

/** A line's text is never shown: it may be the very secret that the rule is about. */
function remarkOn(violation: Violation<ComparedFile>, root: string): JudgedRemark {
  const { rule, file: { relative: path, lineNumbers }, line: added } = violation;
  const { id } = rule;
  const about = `${id}: ${quotedRule(rule)}`;
  if (rule.forbidsFiles) {
    const remark = {
      code: "rule_broken",
      id,
      message: `The new file ${path} breaks ${about}`,
      path,
    } as const;
    return { remark, fails: modeOf(rule) !== "remind" };
  }
  if (!added) {
    const message = `${path} breaks ${about} To fix it, ${describeMissing(rule, path)}.`;
    return { remark: { code: "rule_broken", id, message, path }, fails: isDenial(rule) };
  }
  const line = lineNumbers![added.index];
  const remark = (code: CheckWarning["code"], text: string): CheckWarning => (
    { code, id, message: `${text} ${about}`, path, line }
  );
  const exemption = isAllowed(violation)
    ? `bee-allow at ${path}:${line} exempts from`
    : isGenerated(root, path) && `The generated line ${path}:${line} is exempt from`;
  return exemption
    ? { remark: remark("rule_exempted", exemption), fails: false }
    : { remark: remark("rule_broken", `${path}:${line} breaks`), fails: modeOf(rule) !== "remind" };
}

/**
 * Removes duplicate findings, keeping the stricter. They arise when the branch changes a check,
 * since both its old and new forms may apply.
 */
function distinct(all: readonly JudgedRemark[]): JudgedRemark[] {
  const byPlace = Map.groupBy(
    all,
    ({ remark: { id, path, line, commit } }) => `${id} ${line} ${commit} ${path}`,
  );
  return [...byPlace.values()].map((same) => same.find(({ fails }) => fails) ?? same[0]);
}

/** A warning for a file that git treats as binary, unless it really is binary. */
function uncheckedFileWarning(
  { relative: path, isBinary }: ComparedFile,
  root: string,
): CheckWarning[] {
  if (!isBinary) return [];
  const bytes = firstBytes(`${root}/${path}`);
  const isUtf16 = encodingOf(bytes) !== "utf-8";
  const isData = bytes.includes(0) &&
    new TextDecoder().decode(bytes).slice(0, -1).includes("\ufffd");
  if (isData && !isUtf16) return [];
  const cause = isUtf16
    ? "it is UTF-16. Save it as UTF-8"
    : "git treats it as binary: it has a NUL byte, is over 64 MiB, or is marked binary in .gitattributes";
  const message = `The lines of ${path} were not checked, because ${cause}.`;
  return [{ code: "file_not_checked", id: null, message, path }];
}

function uncheckedRunWarnings(
  rules: readonly AnyRule[],
  files: readonly ComparedFile[],
  compiled: CompiledPatterns,
): CheckWarning[] {
  const due = rules.filter((rule) =>
    neededCommands(rule).length > 0 && triggeringFiles(rule, files, compiled).length > 0
  );
  return skippedRulesWarning(
    "run_not_checked",
    due,
    "bee check cannot know which commands were run",
  );
}
