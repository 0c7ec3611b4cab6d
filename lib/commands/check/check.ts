import type { Agent } from "../../agents/agent.ts";
import { COLLECTIONS } from "../../model/item.ts";
import { LAYER } from "../../model/layers.ts";
import type { AnyRule } from "../../model/rule_file.ts";
import { mergeBase } from "../../project/git_history.ts";
import type { Workspace } from "../../project/workspace.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import type { Catalog } from "../../store/catalog.ts";
import { BeeError } from "../../util/errors.ts";
import { pathInside } from "../../util/paths.ts";
import { type RepositoryView, viewRepository } from "../common/repository_view.ts";
import { checkChanges, compilePatterns } from "./changes.ts";
import { checkFiles, checkGlobs } from "./files.ts";
import { checkPlan } from "./plan.ts";
import type { Check, CheckOptions, CheckRemark, Remarks } from "./result.ts";
import { checkReferences } from "./stale/stale.ts";

/**
 * Looks for faults in the rules and their files, and forecasts session start, a prompt and a write
 * to every tracked file. With `base` it also runs the checks on the branch's changes. With `staged`
 * it runs them on what is staged, and forecasts nothing. Needs git, but no log and no home.
 */
export function check(workspace: Workspace, options: CheckOptions = {}): Check {
  const { shared = false, base, staged } = options;
  if (staged && base !== undefined) {
    throw new BeeError("usage", "Use --staged or --base, not both.");
  }
  return checkView(viewRepository(workspace, { command: "check", shared }), options);
}

/** `check` for a repository that has been read. */
export function checkView(view: RepositoryView, options: CheckOptions = {}): Check {
  const { maxTokens = Infinity, base, staged = false, strict = false } = options;
  const { ruleSet, tracked } = view;
  const subject: Subject = { ...view, checked: ruleSet.following.checks() };
  const followed = ruleSet.all.byId.size;
  const { checks: { size: checks }, replaced } = ruleSet.following.all;
  // An imported check that is superseded by its original comment is counted only once.
  const stored = ruleSet.stored().filter(({ id, imported }) =>
    !(imported?.check && replaced.has(id))
  );
  const since = base === undefined ? undefined : mergeBase(ruleSet.workspace, base);
  const range = staged ? "staged" : since !== undefined && { since };
  const changes = range ? checkChanges(subject, range) : undefined;
  const plan = staged ? undefined : checkPlan(subject, maxTokens);
  const files = checkFiles(subject);
  const parts: Remarks[] = [
    // With `--staged`, report problems in other files only if they keep a check from running.
    staged ? { findings: files.findings } : files,
    compilePatterns(subject.checked),
    changes ?? {},
    ...plan
      ? [plan.withheld, checkGlobs(subject), checkReferences(subject, since), ...plan.sizes]
      : [],
  ];
  const withSource = sourceFinder(ruleSet.catalog);
  const findings = parts.flatMap(({ findings = [] }) => findings).map(withSource);
  const warnings = parts.flatMap(({ warnings = [] }) => warnings).map(withSource);
  return {
    ok: findings.length + (strict ? warnings.length : 0) === 0,
    findings,
    warnings,
    counts: {
      rules: stored.length + followed + checks,
      followed,
      checks,
      notes: ruleSet.catalog.items("notes").length,
      files: tracked.length,
      findings: findings.length,
      warnings: warnings.length,
      ...changes?.counts,
    },
    surfaces: plan?.surfaces ?? [],
  };
}

/**
 * Returns a function that sets the `source` of a finding about a shared item, if it has no location
 * yet.
 */
function sourceFinder(catalog: Catalog): <T extends CheckRemark>(remark: T) => T {
  const holders = new Map(COLLECTIONS.flatMap((name) => [...catalog.holders(name)]));
  return (remark) => {
    const file = holders.get(remark.id ?? "")?.[0];
    if (!file || !LAYER[file.layer].committed || remark.source || remark.line) return remark;
    return { ...remark, source: pathInside(catalog.workspace.project.root, file.path) };
  };
}

/**
 * What one run of `bee check` examines: everything here, or only what a teammate's clone would
 * have.
 */
export interface Subject {
  ruleSet: RuleSet;
  /** The enabled rules that check or deny something, with those in rule files, followed or not. */
  checked: AnyRule[];
  /** The tracked files, relative to the root. */
  tracked: string[];
  agents: Agent[];
}
