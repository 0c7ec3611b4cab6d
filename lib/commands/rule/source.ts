// Which rules a command means: a list of ids, or `--source FILE`.
import type { Args } from "../../cli/command.ts";
import type { Rule } from "../../model/item.ts";
import { LAYERS } from "../../model/layers.ts";
import type { Workspace } from "../../project/workspace.ts";
import type { FoundRule } from "../../rules/followed.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { sourceName } from "../../rules/imports.ts";
import type { Catalog } from "../../store/catalog.ts";
import { listNames } from "../../store/migrate.ts";
import { requireReadable } from "../../store/read_error.ts";
import { BeeError } from "../../util/errors.ts";
import { resolvePath } from "../../util/paths.ts";

/** Some rules: by their ids or unique id prefixes, or all that come from a file or folder. */
export type RuleChoice = readonly string[] | { source: string };

/** The rules that come from a file or folder. */
export interface FromSource {
  /** The stored rules, including those that a followed file replaces. */
  imported: Rule[];
  /** The followed files, by the names that overrides use. */
  files: string[];
  followed: FoundRule[];
}

/** The rules that come from a file or folder, or from the files that it includes with `@file`. */
export function fromSource(ruleSet: RuleSet, given: string): FromSource {
  if (given === "") throw new BeeError("usage", "A source must not be empty: name a file.");
  const found = fromPath(ruleSet, resolvePath(ruleSet.workspace.cwd, given));
  // The source name that `show` prints works from any folder. A path with `.` or `..` is not such a
  // name.
  const isName = !given.split("/").some((part) => part === "." || part === "..");
  return isName && found.imported.length + found.files.length === 0
    ? fromPath(ruleSet, given)
    : found;
}

function fromPath(ruleSet: RuleSet, path: string): FromSource {
  const { catalog, workspace } = ruleSet;
  const names = new Map(LAYERS.map((layer) => [layer, sourceName(workspace, path, layer)]));
  const imported = catalog.items("rules").filter(({ source, imported, layer }) =>
    [source, imported?.via].some((name) =>
      typeof name === "string" && name !== "" && isUnder(workspace, name, names.get(layer)!)
    )
  );
  const isMeant = (name: string): boolean => isUnder(workspace, name, names.get("project")!);
  const files = new Set(
    ruleSet.filesInUse().flatMap(({ source, sections, checks }) =>
      // Naming a link's target also selects the link, or the same text would still be sent under
      // the link's name.
      isMeant(source) || isMeant(sourceName(workspace, source, "project"))
        ? [source]
        : [...sections, ...checks].map((part) => part.source).filter(isMeant)
    ),
  );
  const followed = [...ruleSet.all.followed, ...ruleSet.all.checks.values()]
    .filter(({ file, rule }) => files.has(file.source) || files.has(rule.source));
  return { imported, files: [...files], followed };
}

function isUnder({ project: { root } }: Workspace, name: string, folder: string): boolean {
  return `${resolvePath(root, name)}/`.startsWith(`${resolvePath(root, folder)}/`);
}

/** Throws if a stored rules file is damaged, since it may contain some of the source's rules. */
export function requireReadableRules({ readErrors }: Catalog): void {
  const isRulesPath = new RegExp(`/(${listNames("rules").join("|")})(\\.json$|/|$)`);
  requireReadable(
    readErrors.filter(({ file }) => isRulesPath.test(file)),
  );
}

/** The rules that a command's ids or `--source` name. */
export function readRuleChoice<V extends { source?: string }>(args: Args<V>): RuleChoice {
  const { flags: { source }, operands, command } = args;
  if (source === "" || (source === undefined) === (operands.length === 0)) {
    throw args.usageError(`${command.name} needs either <id>... or --source FILE.`);
  }
  return source === undefined ? operands : { source };
}
