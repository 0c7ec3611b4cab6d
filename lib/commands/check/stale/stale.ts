// The warning `stale_reference`: a rule names a path, a package script or a make target that is gone.
import { dirname } from "@std/path/posix/dirname";
import { spellingsOf } from "../../../match/shell/tasks.ts";
import { isMarkdown } from "../../../model/formats.ts";
import { LAYER } from "../../../model/layers.ts";
import { type AnyRule, sectionsIn } from "../../../model/rule_file.ts";
import { UNSHALLOW } from "../../../project/git_history.ts";
import { readSource } from "../../../rules/markdown/read_source.ts";
import { neededCommands } from "../../../rules/needs.ts";
import { describesProject } from "../../../rules/ownership.ts";
import type { RuleSet } from "../../../rules/rule_set.ts";
import { BeeError } from "../../../util/errors.ts";
import { ancestors, resolvePath } from "../../../util/paths.ts";
import { counted, listed } from "../../../util/text.ts";
import type { Subject } from "../check.ts";
import type { CheckWarning, Remarks } from "../result.ts";
import { findMentions, type Mention } from "./mentions.ts";
import { findLostPaths, type NamedPath } from "./paths.ts";
import { Manifests } from "./tasks.ts";

/** A mention of a path or command, with its location in a rule. */
interface Reference extends NamedPath, Pick<Mention, "kind"> {
  place: Pick<CheckWarning, "id" | "source" | "line">;
}

const DEFINED_IN = { script: "package.json", target: "makefile" };

/** Finds the stale references of the repository's own rules. `base` is where the branch started. */
export function checkReferences({ ruleSet, tracked, checked }: Subject, base?: string): Remarks {
  const { workspace } = ruleSet;
  const { path: paths = [], command: commands = [] } = Object.groupBy([
    ...referencesInRuleFiles(ruleSet.following),
    ...referencesInStoredRules(ruleSet.following),
    ...checked.filter((rule) => isOwn(ruleSet.following, rule)).flatMap(referencesInNeeds),
  ], ({ kind }) => kind);
  const manifests = new Manifests(workspace.project.root, tracked);
  const losses = [...findLostPaths(workspace, tracked, paths, base)];
  const warnings = [
    ...losses.filter(([, loss]) => loss !== "unknown").map(([{ place, text }, loss]) =>
      staleReferenceWarning(
        place,
        `${text}, which ${
          loss === "deleted" ? "was deleted or moved" : "this branch deletes or moves"
        }`,
      )
    ),
    ...commands.flatMap(({ place, text }) =>
      manifests.undefinedIn(text).map(({ kind, name }) =>
        staleReferenceWarning(place, `the ${kind} '${name}', which no ${DEFINED_IN[kind]} defines`)
      )
    ),
  ];
  return {
    warnings: [
      ...new Map(warnings.map((warning) => [warning.message, warning])).values(),
      ...missingHistoryWarning(
        losses.flatMap(([{ text }, loss]) => loss === "unknown" ? text : []),
      ),
    ],
  };
}

function staleReferenceWarning(place: Reference["place"], what: string): CheckWarning {
  const where = place.source ? `${place.source}:${place.line}` : `Rule ${place.id}`;
  return { code: "stale_reference", ...place, message: `${where} names ${what}.` };
}

function missingHistoryWarning(paths: readonly string[]): CheckWarning[] {
  if (paths.length === 0) return [];
  const names = [...new Set(paths)];
  const message = "This clone is shallow or partial, so bee could not check whether " +
    `${counted(names.length, "missing path")} used to exist: ${listed(names, 3)}. ` +
    `To get the history: ${UNSHALLOW}`;
  return [{ code: "history_not_checked", id: null, message }];
}

/** A global rule is meant for other repositories too, and so is one from `ruleFolders`. */
function isOwn({ all }: RuleSet, { id, layer }: AnyRule): boolean {
  if (layer !== "file") return !LAYER[layer].everyProject;
  return all.find(id)?.file.format !== "ruleFolders";
}

function referencesInRuleFiles({ all, workspace: { project: { root } } }: RuleSet): Reference[] {
  const files = all.files.filter(describesProject);
  const sections = sectionsIn(files).filter(({ source, included }) =>
    !included || isMarkdown(source)
  );
  return [...Map.groupBy(sections, ({ source }) => source)].flatMap(([source, own]) => {
    const folders = [...ancestors(dirname(source)), "."];
    // The sections have lost their line numbers, and the file has more than rules, such as front matter.
    return findMentions(textOf(root, source)).flatMap(({ kind, text, line }) => {
      const id = own.find((section) => section.line <= line && line <= section.endLine)?.id;
      return id ? [{ kind, text, folders, place: { id, source, line } }] : [];
    });
  });
}

/** A file's text, or "" if it cannot be decoded. That case has its own warning elsewhere. */
function textOf(root: string, source: string): string {
  try {
    return readSource(resolvePath(root, source), source);
  } catch (error) {
    if (error instanceof BeeError) return "";
    throw error;
  }
}

function referencesInStoredRules(ruleSet: RuleSet): Reference[] {
  return ruleSet.stored().filter((rule) => rule.enabled && !rule.imported && isOwn(ruleSet, rule))
    .flatMap(({ id, text }) =>
      findMentions(text).map(({ kind, text }) => ({ kind, text, folders: ["."], place: { id } }))
    );
}

function referencesInNeeds(rule: AnyRule): Reference[] {
  const { id } = rule;
  const place = rule.layer === "file" ? { id, source: rule.source, line: rule.line } : { id };
  return neededCommands(rule).flatMap(spellingsOf)
    .map((text) => ({ kind: "command", text, folders: [], place }));
}
