// Finds the rules that a sparse checkout leaves out. The hook reads only the disk, so it cannot
// detect them.
import { dirname } from "@std/path/posix/dirname";
import type { Finding } from "../../model/finding.ts";
import { placementOf } from "../../model/formats.ts";
import { sparseFiles } from "../../project/git.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { stat } from "../../util/files.ts";
import { resolvePath } from "../../util/paths.ts";
import { listed, shellQuote } from "../../util/text.ts";

/** A finding if git leaves out rule files that apply to what is checked out. */
export function sparseCheckoutGaps(ruleSet: RuleSet): (Finding & { code: "sparse_checkout" })[] {
  const { cwd, project: { root } } = ruleSet.workspace;
  const isHere = (path: string): boolean => stat(`${root}/${path}`, false) !== undefined;
  const absent = sparseFiles(ruleSet.workspace);
  if (absent.length === 0) return [];
  const lacksStore = absent.some((path) => path.startsWith(".bee/") && !isHere(path));
  // The setting that follows the rule files may be missing too.
  const ruleFiles = ruleSet.runsChecks || lacksStore
    ? ruleFilesAmong(absent, ruleSet.following, isHere)
    : [];
  const missing = [...new Set([...lacksStore ? [".bee"] : [], ...ruleFiles])];
  if (missing.length === 0) return [];
  const git = ["git", ...cwd === root ? [] : ["-C", root], "sparse-checkout", "add"];
  const names = missing.map((path) => path[0] === "-" ? `./${path}` : path);
  return [{
    code: "sparse_checkout",
    message: `This sparse checkout leaves out rules in ${
      listed(missing, 5)
    }, so bee neither sends nor checks them.`,
    cure: [...git, ...names].map(shellQuote).join(" "),
  }];
}

/**
 * The paths to add to the sparse checkout, for missing rule files whose package is checked out, or
 * that `ruleFolders` or an `@file` names.
 */
function ruleFilesAmong(
  absent: readonly string[],
  { all, workspace }: RuleSet,
  isHere: (path: string) => boolean,
): string[] {
  const { root } = workspace.project;
  const named = new Set(
    all.files.flatMap(({ skipped }) => skipped).flatMap(({ source, reason }) => {
      const [, reference] = /^@(.+) was not found\.$/.exec(reason) ?? [];
      return reference
        ? [dirname(`${root}/${source}`), root].map((base) => resolvePath(base, reference))
        : [];
    }),
  );
  const ofSetting = all.files.filter(({ isMissingFolder }) => isMissingFolder).map(({ source }) =>
    source
  );
  return absent.flatMap((path) => {
    const folder = ofSetting.find((folder) => `${path}/`.startsWith(`${folder}/`));
    if (folder) return folder;
    const placement = placementOf(path);
    const isNeeded = (placement && isHere(placement.folder)) || named.has(`${root}/${path}`);
    if (!isNeeded || isHere(path)) return [];
    // In cone mode, the default, `git sparse-checkout` accepts only folders.
    const [top, inner] = placement?.format.split("/") ?? [];
    if (inner) return placement!.folder ? `${placement!.folder}/${top}` : top;
    return path.includes("/") ? dirname(path) : path;
  });
}
