// What a user may choose for a rule, and what each choice means for the other fields.
import { compilePattern } from "../../match/regex/pattern.ts";
import {
  type CheckFields,
  hasCheck,
  isObligation,
  mapChecks,
  REGEX_KEYS,
} from "../../model/checks.ts";
import type { Rule } from "../../model/item.ts";
import type { Layer } from "../../model/layers.ts";
import type { Scope } from "../../model/scope.ts";
import { patternMistakes } from "../../rules/pattern_mistakes.ts";
import { BeeError } from "../../util/errors.ts";
import { storedPaths } from "./items.ts";

/** The fields of a rule that a user chooses. In an edit, a list replaces the old one. */
export interface RuleFields extends Partial<CheckFields> {
  /** What the agent is told. */
  text: string;
  /** By default `match` with a trigger, else `file` if there are paths, else `always`. */
  scope?: Scope;
  /** Globs of the files that the rule is for. Beside a check, they say which files or folders that is about. */
  paths?: string[];
  /** `project` by default. */
  layer?: Layer;
  /** The higher goes first under a cap; 0 by default. */
  priority?: number;
  /** Refuse the first matching attempt. True by default for a rule with a trigger. */
  gate?: boolean;
  /** Refuse every matching attempt. */
  deny?: boolean;
}

/** Throws for a pattern that cannot be compiled or never matches. Reading a stored rule does not check. */
export async function checkContent(fields: Partial<RuleFields>): Promise<void> {
  const [mistake] = patternMistakes(fields);
  if (mistake) throw new BeeError("usage", mistake);
  for (const pattern of REGEX_KEYS.flatMap((key) => fields[key] ?? [])) {
    await compilePattern(pattern);
  }
}

/** The fields of a rule after some changes, with those that follow from them. */
export function edited(old: Rule, changes: Partial<RuleFields>): Partial<Rule> {
  const checks = mapChecks((key) => changes[key] ?? old[key]);
  // With its last need gone, a rule has nothing to check before anything.
  if (!isObligation(checks) && !changes.before) checks.before = [];
  // The paths only say where the check holds. A new command does not take over the old paths.
  const narrows = checks.content.length > 0 || isObligation(checks) ||
    (checks.commands.length > 0 && (old.commands.length > 0 || !!changes.paths));
  const watches = hasCheck(checks);
  const given = changes.paths && storedPaths(changes.paths);
  const scope = changes.scope ?? impliedScope(old, given, narrows, watches);
  const paths = given ?? (scope === "file" || narrows ? old.paths : []);
  // Left on a plain path rule, a trigger's refusal would stop every write to those files.
  const refuses = watches || (scope === "file" && !hasCheck(old));
  if (!watches && paths.length === 0 && !changes.unless) checks.unless = [];
  return {
    text: changes.text?.trim() ?? old.text,
    scope,
    paths,
    ...checks,
    gate: changes.gate ?? (refuses && (old.gate || (watches && !hasCheck(old)))),
    // A gate, no gate and a denial are alternatives.
    deny: changes.deny ?? (refuses && old.deny && changes.gate === undefined),
    priority: changes.priority ?? old.priority,
    layer: changes.layer ?? old.layer,
  };
}

/** The old scope if the rule can keep it, else the one that `add` would give. */
function impliedScope(
  old: Rule,
  given: string[] | undefined,
  narrows: boolean,
  watches: boolean,
): Scope {
  if (given?.length && !narrows) return "file";
  const hasPaths = (given ?? old.paths).length > 0;
  if (old.scope === "file" && !hasPaths) return watches ? "match" : "always";
  if (old.scope === "match" && !watches) return hasPaths ? "file" : "always";
  return old.scope;
}
