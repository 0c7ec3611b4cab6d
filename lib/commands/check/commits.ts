// Selects the checks that apply to the current branch, and runs them on its commit messages.
import { cleanMessage } from "../../match/shell/message.ts";
import { checksMessage, modeOf, watchedCommands } from "../../model/checks.ts";
import type { AnyRule } from "../../model/rule_file.ts";
import { git } from "../../project/git.ts";
import type { GitTree } from "../../project/git_tree.ts";
import { readHead } from "../../project/git_folder.ts";
import { env } from "../../project/workspace.ts";
import { appliesOnBranch, type CompiledPatterns, messageViolation } from "../../rules/judge.ts";
import { isCommitPattern } from "../../rules/needs.ts";
import type { Loading } from "../../util/loading.ts";
import { listed } from "../../util/text.ts";
import { quotedRule } from "./guards.ts";
import type { CheckWarning } from "./result.ts";

/** A check's verdict on one change: the message to show, and whether it fails `bee check`. */
export interface JudgedRemark {
  remark: CheckWarning;
  fails: boolean;
}

/**
 * The variables in which GitHub Actions and GitLab CI name the branch, since they check out a
 * detached HEAD.
 */
const BRANCH_VARIABLES = [
  "GITHUB_HEAD_REF",
  "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME",
  "CI_COMMIT_BRANCH",
];

/**
 * The rules that apply on the current branch. Warns if some rules depend on the branch and it is
 * unknown.
 */
export function rulesOnBranch(
  root: string,
  rules: readonly AnyRule[],
): { rules: AnyRule[]; warnings: CheckWarning[] } {
  // `check` never runs a check that only watches a command.
  const narrowed = rules.filter((rule) =>
    rule.branch.length > 0 &&
    (rule.commands.length === 0 || rule.content.length > 0 || checksCommits(rule))
  );
  const branch = narrowed.length === 0 ? undefined : currentBranch(root);
  return {
    rules: rules.filter((rule) => appliesOnBranch(rule, branch)),
    warnings: skippedRulesWarning(
      "branch_unknown",
      branch ? [] : narrowed,
      "bee check cannot know the branch of a detached HEAD",
      " To name the branch, first run: git switch -C NAME",
    ),
  };
}

function currentBranch(root: string): string | undefined {
  return (readHead(root).branch ?? git(root, ["branch", "--show-current"])?.trim()) ||
    BRANCH_VARIABLES.map((name) => env(name)).find(Boolean);
}

/** Judges the messages of the commits after `since`. A merge commit passes. */
export function* judgeCommits(
  tree: GitTree,
  since: string,
  rules: readonly AnyRule[],
  compiled: CompiledPatterns,
): Loading<JudgedRemark[]> {
  const { anywhere = [], inFolders = [] } = Object.groupBy(
    rules.filter(checksCommits),
    ({ paths }) => paths.length > 0 ? "inFolders" : "anywhere",
  );
  const format = ["--format=%h %B%x00", "--encoding=UTF-8"];
  const log = anywhere.length === 0
    ? ""
    : yield* tree.ask(["rev-list", "--no-merges", "--reverse", ...format, `${since}..HEAD`]);
  const broken = [...log.matchAll(/commit \w+\n(\w+) ([^\0]*)\0/g)].flatMap(
    ([, commit, written]) => {
      const text = cleanMessage(written);
      return anywhere.flatMap((rule): JudgedRemark[] => {
        const fault = messageViolation(rule, { text }, compiled);
        if (!fault) return [];
        const { id } = rule;
        const message = `The message of ${commit} ${fault}, and so breaks ${id}: ${
          quotedRule(rule)
        }`;
        const remark = { code: "rule_broken", id, message, commit } as const;
        return [{ remark, fails: modeOf(rule) !== "remind" }];
      });
    },
  );
  const cause = "bee check cannot know in which folder a commit was made";
  const unchecked = skippedRulesWarning("run_not_checked", inFolders, cause);
  return [...broken, ...unchecked.map((remark) => ({ remark, fails: false }))];
}

function checksCommits(rule: AnyRule): boolean {
  return checksMessage(rule) && watchedCommands(rule).some(isCommitPattern);
}

/** A warning that lists the skipped rules. Empty if there are none. */
export function skippedRulesWarning(
  code: CheckWarning["code"],
  rules: readonly AnyRule[],
  cause: string,
  advice = "",
): CheckWarning[] {
  const ids = [...new Set(rules.map(({ id }) => id))];
  const message = `${cause}, so it skipped ${listed(ids, 5)}.${advice}`;
  return ids.length > 0 ? [{ code, id: ids[0], message }] : [];
}
